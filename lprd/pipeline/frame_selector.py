"""Decides, in frame order, which of a camera's frames are read and voted on."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lprd.pipeline.event_builder import EventBuilder
from lprd.pipeline.motion_gate import MAX_MOVING_FRAMES, MAX_UNCHANGED_SECONDS, Change, RecentPlates
from lprd.recognition.check import MIN_PLATENESS
from lprd.util.internal_errors import InternalErrors
from lprd.values import Frame, PlateRead

Reads: TypeAlias = Sequence[PlateRead]
# What a worker made of a frame: None if it expected the frame to be skipped.
ReadAhead: TypeAlias = Reads | Exception | None


@dataclass(slots=True)
class FrameCounts:
    captured: int = 0
    unchanged: int = 0
    settled: int = 0
    read: int = 0
    failed: int = 0

    @property
    def processed(self) -> int:
        return self.read + self.unchanged + self.settled


class FrameSelector:
    """Unless a plate in view is unsettled, frames between one reading and the next are deferred. If that next
    reading shows a new plate they are read after all, so a new car loses none of its first frames.

    Workers only guess which frames will be needed. This decides, and reads any frame that they wrongly left, so the
    result depends neither on timing nor on the number of workers. Only `will_need` may be called from several threads.
    """

    def __init__(
        self,
        read: Callable[[Frame], Reads],
        events: EventBuilder,
        errors: InternalErrors,
        on_read: Callable[[Frame, Reads], None] | None,
    ) -> None:
        self.events = events
        self.counts = FrameCounts()
        # The time of the last frame that was voted on.
        self.read_time = -math.inf
        # Since when no frame has come through without an exception.
        self.failing_since: float | None = None
        self._read = read
        self._errors = errors
        self._on_read = on_read
        self._plates = RecentPlates()
        self._deferred: list[Frame] = []

    def will_need(self, change: Change) -> bool:
        return self._plates.will_need(change)

    def add(self, frame: Frame, change: Change, read_ahead: ReadAhead) -> None:
        try:
            self._select(frame, change, read_ahead)
        except Exception as error:
            self._fail(error)

    def advance(self, to: float) -> None:
        self._read_deferred()
        self.events.advance(to)

    def finish(self) -> None:
        self._read_deferred()
        self._plates = RecentPlates()
        self.events.finish()

    def _select(self, frame: Frame, change: Change, read_ahead: ReadAhead) -> None:
        # Under overload the frame that was due may have been dropped.
        overdue = frame.time - self.read_time >= MAX_UNCHANGED_SECONDS or len(self._deferred) >= MAX_MOVING_FRAMES
        if not (overdue or self._plates.need(change)):
            if change is Change.MOVEMENT:
                self._deferred.append(frame)
            else:
                if not self._deferred:
                    self.events.follow(frame)
                self.counts.unchanged += 1
            return
        if isinstance(read_ahead, Exception):
            raise read_ahead
        reads = self._read(frame) if read_ahead is None else read_ahead
        if self._deferred and self._plates.know(reads):
            while self._deferred:
                self.events.follow(self._deferred.pop(0))
                self.counts.settled += 1
        self._read_deferred()
        self._vote(frame, reads)
        self.failing_since = None

    def _read_deferred(self) -> None:
        while self._deferred:
            frame = self._deferred.pop(0)
            try:
                self._vote(frame, self._read(frame))
            except Exception as error:
                self._fail(error)

    def _vote(self, frame: Frame, reads: Reads) -> None:
        self.read_time = frame.time
        self.events.add(frame, reads)
        self._plates.add(frame.time, reads, votes_settled=bool(reads) and self.events.settled)
        self.counts.read += 1
        if self._on_read:
            # The others are only places for the voter to follow.
            self._on_read(frame, [read for read in reads if read.plateness >= MIN_PLATENESS])

    def _fail(self, error: Exception) -> None:
        self.counts.failed += 1
        self.failing_since = self.failing_since or time.monotonic()
        self._errors.survive("reading a frame", error)
