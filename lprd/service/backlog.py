"""One camera's frames between its capture thread and the vote."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")

# Enough for the burst that follows a hiccup in the network or the scheduler; 0.13 s at 30 fps.
MOST_WAITING = 4
# Those being read, and those read early that wait for a slower one before them.
MOST_UNFINISHED = 12


class Backlog(Generic[Item]):
    """Bounded. A live camera loses its oldest expendable frame, or else its oldest; a file's reader waits instead."""

    def __init__(self, ask_for_turn: Callable[[], None], expendable: Callable[[Item], bool], *, live: bool) -> None:
        self.dropped = 0
        self._ask_for_turn = ask_for_turn
        self._expendable = expendable
        self._live = live
        self._lock = threading.Lock()
        self._waiting: deque[Item] = deque()
        self._room = threading.Semaphore(MOST_UNFINISHED)
        self._taken = 0
        self._closed = False

    def put(self, frame: Item) -> None:
        if not self._live:
            self._room.acquire()
        with self._lock:
            if self._closed:
                self._room.release()
            elif not self._live or (len(self._waiting) < MOST_WAITING and self._room.acquire(blocking=False)):
                self._waiting.append(frame)
                if len(self._waiting) == 1:
                    self._ask_for_turn()
            else:
                self._waiting.append(frame)
                del self._waiting[next((at for at, each in enumerate(self._waiting) if self._expendable(each)), 0)]
                self.dropped += 1

    def take(self) -> tuple[int, Item]:
        """The oldest frame and its place in the order, for a worker whose turn has come."""
        with self._lock:
            frame = self._waiting.popleft()
            self._taken += 1
            if self._waiting:
                self._ask_for_turn()
            return self._taken - 1, frame

    def finished_one(self) -> None:
        self._room.release()

    def close(self, deadline: float | None) -> None:
        """Takes no more frames, and waits for those it has until `deadline` on the monotonic clock."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        for _ in range(MOST_UNFINISHED):
            self._room.acquire(timeout=None if deadline is None else max(deadline - time.monotonic(), 0))
        self._room.release(MOST_UNFINISHED)
