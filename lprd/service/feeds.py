"""The running cameras, each joined to its lane."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from lprd.capture.camera import Camera
from lprd.config.cameras import CameraSettings
from lprd.errors import LprdError
from lprd.recognition.area import SearchArea
from lprd.service.faults import Faults
from lprd.service.funnel import Funnel
from lprd.service.lane import Lane, Reads
from lprd.service.passes import Passes
from lprd.service.signs import Latencies, Signs
from lprd.service.workers import WorkerPool
from lprd.values import Frame

log = logging.getLogger(__name__)

# How long closing waits for the frames that the workers still have.
FINISH_SECONDS = 5.0


class Feed:
    def __init__(self, settings: CameraSettings, feeds: "Feeds") -> None:
        self.settings = settings
        self.signs = Signs()
        self.latencies = Latencies()
        self.finished = False
        self.error: LprdError | None = None
        self._feeds = feeds
        read = partial(feeds.funnel.read, area=search_area(settings))
        passes = feeds.new_passes(settings, self.signs)
        self.lane = Lane(feeds.pool, read, passes, feeds.faults, live=settings.is_live, on_read=self._on_read)
        self.camera = Camera(settings, self.lane.offer, self._on_end)

    @property
    def captured(self) -> int:
        return self.lane.counts.captured + self.camera.status.dropped

    @property
    def dropped(self) -> int:
        return self.camera.status.dropped + self.lane.backlog.dropped + self.lane.counts.failed

    def _on_read(self, frame: Frame, reads: Reads) -> None:
        self.latencies.add(time.monotonic() - frame.captured)
        self._feeds.show(frame, reads)

    def _on_end(self, error: LprdError | None) -> None:
        self.lane.finish()
        if self.lane.counts.failed and not error:
            error = LprdError(f"{self.lane.counts.failed} frames were lost to an internal error")
        if error:
            log.error("camera %s: %s", self.settings.name, error)
        self.error, self.finished = error, True


class Feeds:
    def __init__(
        self,
        pool: WorkerPool,
        funnel: Funnel,
        new_passes: Callable[[CameraSettings, Signs], Passes],
        show: Callable[[Frame, Reads], None],
    ) -> None:
        self.pool = pool
        self.funnel = funnel
        self.new_passes = new_passes
        self.show = show
        self.faults = Faults()
        # Replaced whole, so that other threads can walk it.
        self._feeds: tuple[Feed, ...] = ()

    def __iter__(self) -> Iterator[Feed]:
        return iter(self._feeds)

    def configure(self, cameras: Sequence[CameraSettings], *, new_voters: bool = False) -> None:
        """A camera whose settings are unchanged keeps its connection and, unless `new_voters`, its open passes."""
        kept = {feed.settings.name: feed for feed in self._feeds if feed.settings in cameras}
        # First, because a device can be opened only once.
        _close([feed for feed in self._feeds if feed.settings.name not in kept])
        if new_voters:
            for feed in kept.values():
                feed.lane.replace_passes(self.new_passes(feed.settings, feed.signs), FINISH_SECONDS)
        self._feeds = tuple(kept.get(settings.name) or Feed(settings, self) for settings in cameras)
        for feed in self._feeds:
            if feed.settings.name not in kept:
                feed.camera.start()

    def notice_silence(self) -> None:
        for feed in self._feeds:
            if feed.settings.is_live:
                feed.lane.notice_silence()

    def stalled_seconds(self) -> float:
        """How long the workers have been stuck on one frame, or failing on every frame of every camera."""
        now = time.monotonic()
        failing = (now - (feed.lane.failing_since or now) for feed in self._feeds if feed.camera.status.up)
        return max(self.pool.longest_turn(), min(failing, default=0.0))

    def close(self) -> None:
        _close(self._feeds)


def _close(feeds: Sequence[Feed]) -> None:
    for feed in feeds:
        feed.camera.stop()
    deadline = time.monotonic() + FINISH_SECONDS
    for feed in feeds:
        feed.lane.finish(deadline)
    for feed in feeds:
        feed.camera.close()


def search_area(camera: CameraSettings) -> SearchArea | None:
    limits = camera.regions, camera.masks, camera.min_plate_width, camera.max_plate_width
    return SearchArea(*limits) if any(limits) else None
