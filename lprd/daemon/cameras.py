"""The running cameras, each joined to its pipeline."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial

from lprd.capture.camera import Camera
from lprd.capture.overview import open_overview
from lprd.config.cameras import CameraSettings
from lprd.errors import LprdError
from lprd.monitoring.status import CameraSnapshot
from lprd.pipeline.camera_pipeline import CameraPipeline
from lprd.pipeline.event_builder import EventBuilder
from lprd.pipeline.frame_selector import Reads
from lprd.pipeline.quality_stats import Latencies, QualityStats
from lprd.pipeline.stage_stats import StageStats
from lprd.pipeline.workers import WorkerPool
from lprd.recognition.area import SearchArea
from lprd.util.internal_errors import InternalErrors
from lprd.values import Frame

log = logging.getLogger(__name__)

# How long closing waits for the frames that the workers still have.
FINISH_SECONDS = 5.0


class CameraRunner:
    def __init__(self, settings: CameraSettings, runners: "CameraRunners") -> None:
        self.settings = settings
        self.quality = QualityStats()
        self.latencies = Latencies()
        self.finished = False
        self.error: LprdError | None = None
        self._runners = runners
        read = partial(runners.stage_stats.read, area=SearchArea.of(settings))
        self.overview = open_overview(settings)
        events = runners.new_events(self)
        self.pipeline = CameraPipeline(
            runners.pool, read, events, runners.errors, live=settings.is_live, on_read=self._on_read
        )
        self.camera = Camera(settings, self.pipeline.offer, self._on_end)

    def snapshot(self) -> CameraSnapshot:
        capture, pipeline = self.camera.status, self.pipeline
        counts, quality, latencies = deepcopy((pipeline.counts, self.quality, self.latencies))
        dropped = capture.dropped + pipeline.queue.dropped + counts.failed
        failing = pipeline.selector.failing_since is not None
        return CameraSnapshot(self.settings, capture, counts, quality, latencies, dropped, failing)

    def _on_read(self, frame: Frame, reads: Reads) -> None:
        self.latencies.add(time.monotonic() - frame.captured)
        self._runners.show(frame, reads)

    def _on_end(self, error: LprdError | None) -> None:
        self.pipeline.finish()
        if self.pipeline.counts.failed and not error:
            error = LprdError(f"{self.pipeline.counts.failed} frames were lost to an internal error")
        if error:
            log.error("camera %s: %s", self.settings.name, error)
        self.error, self.finished = error, True


class CameraRunners:
    def __init__(
        self,
        pool: WorkerPool,
        stage_stats: StageStats,
        new_events: Callable[[CameraRunner], EventBuilder],
        show: Callable[[Frame, Reads], None],
    ) -> None:
        self.pool = pool
        self.stage_stats = stage_stats
        self.new_events = new_events
        self.show = show
        self.errors = InternalErrors()
        # Replaced whole, so that other threads can walk it.
        self._runners: tuple[CameraRunner, ...] = ()

    def __iter__(self) -> Iterator[CameraRunner]:
        return iter(self._runners)

    def configure(self, cameras: Sequence[CameraSettings], *, new_voters: bool = False) -> None:
        """A camera whose settings are unchanged keeps its connection and, unless `new_voters`, its open passes."""
        kept = {runner.settings.name: runner for runner in self._runners if runner.settings in cameras}
        # First, because a device can be opened only once.
        _close([runner for runner in self._runners if runner.settings.name not in kept])
        if new_voters:
            for runner in kept.values():
                runner.pipeline.replace_events(self.new_events(runner), FINISH_SECONDS)
        self._runners = tuple(kept.get(settings.name) or CameraRunner(settings, self) for settings in cameras)
        for runner in self._runners:
            if runner.settings.name not in kept:
                if runner.overview:
                    runner.overview.start()
                runner.camera.start()

    def notice_silence(self) -> None:
        for runner in self._runners:
            if runner.settings.is_live:
                runner.pipeline.notice_silence()

    def stalled_seconds(self) -> float:
        """How long the workers have been stuck on one batch, or failing on every frame of every camera."""
        now = time.monotonic()
        failing = (
            now - (runner.pipeline.selector.failing_since or now) for runner in self._runners if runner.camera.status.up
        )
        return max(self.pool.longest_turn(), min(failing, default=0.0))

    def close(self) -> None:
        _close(self._runners)


def _close(runners: Sequence[CameraRunner]) -> None:
    for runner in runners:
        runner.camera.stop()
    deadline = time.monotonic() + FINISH_SECONDS
    for runner in runners:
        runner.pipeline.finish(deadline)
    for runner in runners:
        runner.camera.close()
        if runner.overview:
            runner.overview.close()
