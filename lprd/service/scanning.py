"""`lprd scan`: the pipeline on a file, with no store and the same result each time."""

import hashlib
import socket
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lprd.capture.files import VideoFile
from lprd.errors import LprdError
from lprd.recognition.recognizer import Recognizer
from lprd.service.announcer import Announcer, Match
from lprd.service.faults import Faults
from lprd.service.lane import Counts, Lane, Reads
from lprd.service.origins import ScanOrigin
from lprd.service.passes import Passes
from lprd.service.repeats import Repeats
from lprd.service.workers import WorkerPool
from lprd.values import Frame, Hit, PlateEvent
from lprd.voting.voter import Voter

FINGERPRINT_BYTES = 1 << 18


class Scan:
    """One file. `on_pass` gets each pass's last state once nothing can change it."""

    def __init__(
        self,
        video: VideoFile,
        recognizer: Recognizer,
        on_pass: Callable[[PlateEvent], None],
        match: Match | None = None,
        *,
        skipping: bool = True,
    ) -> None:
        self.video = video
        self.voter = Voter(recognizer.formats)
        self.origin = ScanOrigin(unit=socket.gethostname(), seed=_fingerprint(video.path))
        self._recognizer = recognizer
        self._on_pass = on_pass
        self._match = match
        self._skipping = skipping
        self._latest: dict[str, PlateEvent] = {}
        self._closed: list[PlateEvent] = []

    def run(
        self,
        pool: WorkerPool,
        advance: Callable[[float], None] = lambda _: None,
        on_read: Callable[[Frame, Reads], None] | None = None,
    ) -> Counts:
        """For a damaged file, raises LprdError after the passes of all that could be read."""
        announcer = Announcer(self._hits, self._note, Repeats(0))
        passes = Passes(self.voter, self.origin, announcer, pictures=False, on_closed=self._close)
        read = partial(self._recognizer.read, video=True)
        lane = Lane(pool, read, passes, Faults(), live=False, skipping=self._skipping, on_read=on_read)
        try:
            for frame in self.video:
                lane.offer(frame)
                advance(1)
                if self._closed:
                    self._hand_over()
        finally:
            lane.finish()
            self._hand_over()
        if lane.counts.failed:
            raise LprdError(f"{self.video.path}: {lane.counts.failed} frames were lost to an internal error")
        return lane.counts

    def _hits(self, event: PlateEvent) -> tuple[Hit, ...]:
        # A list's age would make each run differ from the last.
        return tuple(replace(hit, list_age_seconds=None) for hit in self._match(event)) if self._match else ()

    def _note(self, event: PlateEvent) -> None:
        self._latest[event.id] = event

    def _close(self, pass_id: str) -> None:
        # A pass without candidates was withdrawn.
        if (event := self._latest.pop(pass_id, None)) and event.candidates:
            self._closed.append(replace(event, type="pass"))

    def _hand_over(self) -> None:
        while self._closed:
            self._on_pass(self._closed.pop(0))


def _fingerprint(path: Path) -> uuid.UUID:
    """Ids differ between files, and stay the same for one file."""
    digest = hashlib.blake2b(bytes(path.absolute()), digest_size=16)
    if path.is_file():
        with path.open("rb") as file:
            digest.update(file.read(FINGERPRINT_BYTES))
    return uuid.UUID(bytes=digest.digest())
