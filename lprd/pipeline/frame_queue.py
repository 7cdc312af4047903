"""One camera's frames between its capture thread and the vote."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")

# Enough for the burst that follows a hiccup in the network, or several passes ending together; 0.27 s at 30 fps.
MAX_WAITING = 8
# Those being read, and those read early that wait for a slower one before them.
MAX_UNFINISHED = 12
# A file's reader is woken for several frames at once, since each waking takes the GIL from a worker.
REFILL_AT = 6
# Likewise a worker: frames that need no search wait for one that does, in batches of up to this many.
MAX_BATCH = 3


class FrameQueue(Generic[Item]):
    """Bounded. A live camera loses its oldest expendable frame, or else its oldest; a file's reader waits instead."""

    def __init__(self, ask_for_turn: Callable[[], None], expendable: Callable[[Item], bool], *, live: bool) -> None:
        self.dropped = 0
        self._ask_for_turn = ask_for_turn
        self._expendable = expendable
        self._live = live
        self._lock = threading.Lock()
        # Each with whether it ends a batch.
        self._waiting: deque[tuple[Item, bool]] = deque()
        self._since_batch = 0
        self._has_turn = False
        self._room = threading.Condition(self._lock)
        self._batches = self._taken = self._finished = 0
        self._closed = False

    @property
    def _unfinished(self) -> int:
        return len(self._waiting) + self._taken - self._finished

    def put(self, frame: Item, *, may_wait: bool = False) -> None:
        with self._lock:
            full = self._unfinished >= MAX_UNFINISHED
            if full and not self._live:
                self._room.wait_for(lambda: self._closed or self._unfinished <= REFILL_AT)
            if self._closed:
                return
            self._since_batch = (self._since_batch + 1) % MAX_BATCH if may_wait else 0
            self._waiting.append((frame, not self._since_batch))
            if self._live and (full or len(self._waiting) > MAX_WAITING):
                expendable = (at for at, (each, _) in enumerate(self._waiting) if self._expendable(each))
                del self._waiting[next(expendable, 0)]
                self.dropped += 1
            if not self._since_batch:
                self._queue_turn()

    def flush(self) -> bool:
        """Sends on the frames that wait for a later one. Returns whether any frame is unfinished."""
        with self._lock:
            self._queue_turn()
            return self._unfinished > 0

    def take(self) -> tuple[int, list[Item]]:
        """The oldest batch and its place in the order, for a worker whose turn has come."""
        with self._lock:
            frames, ended, self._has_turn = list[Item](), False, False
            while self._waiting and not ended and len(frames) < MAX_BATCH:
                frame, ended = self._waiting.popleft()
                frames.append(frame)
            self._taken += len(frames)
            self._batches += 1
            if self._closed or any(ends_batch for _, ends_batch in self._waiting):
                self._queue_turn()
            return self._batches - 1, frames

    def finished(self, frames: int) -> None:
        with self._lock:
            self._finished += frames
            if REFILL_AT - frames < self._unfinished <= REFILL_AT or self._closed:
                self._room.notify_all()

    def close(self, deadline: float | None) -> None:
        """Takes no more frames, and waits for those it has until `deadline` on the monotonic clock."""
        with self._lock:
            if not self._closed:
                self._closed = True
                self._queue_turn()
                self._room.notify_all()
                self._room.wait_for(lambda: not self._unfinished, deadline and max(deadline - time.monotonic(), 0))

    def _queue_turn(self) -> None:
        if self._waiting and not self._has_turn:
            self._has_turn = True
            self._ask_for_turn()
