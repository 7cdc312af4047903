"""One camera's way through the workers: motion gate, queue, reading in parallel, reordering, selection."""

import time
from collections.abc import Callable

from lprd.pipeline.event_builder import EventBuilder
from lprd.pipeline.frame_queue import FrameQueue
from lprd.pipeline.frame_selector import FrameSelector, ReadAhead, Reads
from lprd.pipeline.motion_gate import Change, ChangeDetector
from lprd.pipeline.reordering import ReorderBuffer
from lprd.pipeline.workers import WorkerPool
from lprd.util.internal_errors import InternalErrors
from lprd.values import Frame

# A live camera that has been silent this long has no frame on its way through the workers.
SILENCE_SECONDS = 1.0


class CameraPipeline:
    def __init__(
        self,
        pool: WorkerPool,
        read: Callable[[Frame], Reads],
        events: EventBuilder,
        errors: InternalErrors,
        *,
        live: bool,
        skipping: bool = True,
        on_read: Callable[[Frame, Reads], None] | None = None,
    ) -> None:
        self.queue: FrameQueue[tuple[Frame, Change]] = FrameQueue(
            lambda: pool.queue_turn(self._work), lambda waiting: waiting[1] is Change.UNCHANGED, live=live
        )
        self.selector = FrameSelector(read, events, errors, on_read)
        self.counts = self.selector.counts
        self._read = read
        self._errors = errors
        self._changes = ChangeDetector() if skipping else None
        # Deferring or batching a frame delays it, so a live camera does that only while the workers are short of time.
        self._has_time_to_spare = pool.has_time_to_spare if live else lambda: False
        self._in_order = ReorderBuffer(self._select)

    def offer(self, frame: Frame) -> None:
        """Called by one thread, the camera's."""
        self.counts.captured += 1
        change = self._changes.classify(frame) if self._changes else Change.DUE
        at_once = self._has_time_to_spare()
        if change is Change.MOVEMENT and at_once:
            change = Change.DUE
        self.queue.put((frame, change), may_wait=not (at_once or self.selector.will_need(change)))

    def notice_silence(self) -> None:
        """Ends the passes of a live camera that has stopped sending."""
        long_ago = time.monotonic() - SILENCE_SECONDS
        if self.selector.read_time < long_ago and not self.queue.flush():
            self._between_frames(lambda: self.selector.advance(long_ago), timeout=0)

    def replace_events(self, events: EventBuilder, timeout: float) -> None:
        def replace() -> None:
            self.selector.finish()
            self.selector.events = events

        self._between_frames(replace, timeout)

    def finish(self, deadline: float | None = None) -> None:
        """Waits for the frames on their way, then ends every open pass."""
        self.queue.close(deadline)
        self._between_frames(self.selector.finish, -1 if deadline is None else max(deadline - time.monotonic(), 1))

    def _work(self) -> None:
        number, batch = self.queue.take()
        self._in_order.put(number, [(frame, change, self._read_ahead(frame, change)) for frame, change in batch])

    def _read_ahead(self, frame: Frame, change: Change) -> ReadAhead:
        try:
            return self._read(frame) if self.selector.will_need(change) else None
        except Exception as error:
            return error

    def _select(self, batch: list[tuple[Frame, Change, ReadAhead]]) -> None:
        for finished in batch:
            self.selector.add(*finished)
        self.queue.finished(len(batch))

    def _between_frames(self, work: Callable[[], None], timeout: float) -> None:
        try:
            self._in_order.between_items(work, timeout)
        except Exception as error:
            self._errors.survive("ending passes", error)
