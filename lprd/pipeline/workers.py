"""The worker pool. Cameras with waiting frames take turns, so that they share an overload evenly."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

import cv2

from lprd.util.cores import usable_cores
from lprd.util.throttle import use_batch_scheduling

# Beyond this, workers mostly wait for each other's turns at the Python between the kernels.
MAX_DEFAULT_WORKERS = 8
# A share of all cores, and the time over which it is measured. Optional work that filled every lull would leave no room
# for the next burst.
MAX_SPARE_LOAD, LOAD_SECONDS = 0.6, 0.5


def default_workers() -> int:
    return min(usable_cores(), MAX_DEFAULT_WORKERS)


class WorkerPool:
    def __init__(self, size: int | None = None) -> None:
        # Frames are the unit of parallel work: OpenCV's own threads would only compete with the workers.
        cv2.setNumThreads(1)
        self.size = 0
        self._load, self._load_mark = 0.0, (time.monotonic(), time.process_time())
        self._turns: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._workers: list[_Worker] = []
        # A camera holds at most one place in the line, and goes to the back after each batch.
        self.queue_turn: Callable[[Callable[[], None]], None] = self._turns.put
        self.resize(size)

    def resize(self, size: int | None) -> None:
        size = size or default_workers()
        self._workers = [worker for worker in self._workers if worker.is_alive()]
        for _ in range(size - self.size):
            self._workers.append(_Worker(self._turns))
        for _ in range(self.size - size):
            self._turns.put(None)
        self.size = size

    def has_time_to_spare(self) -> bool:
        """Whether no camera is waiting for a worker, and the process has lately left enough of its cores idle."""
        now, (since, spent) = time.monotonic(), self._load_mark
        if now - since >= LOAD_SECONDS:
            self._load_mark = now, time.process_time()
            self._load = (self._load_mark[1] - spent) / (now - since) / usable_cores()
        return self._load < MAX_SPARE_LOAD and (self._turns.empty() or self._has_idle_worker())

    def _has_idle_worker(self) -> bool:
        return any(not worker.busy_since and worker.is_alive() for worker in self._workers)

    def longest_turn(self) -> float:
        """How many seconds the slowest worker has spent on its present batch."""
        now = time.monotonic()
        return max((now - (worker.busy_since or now) for worker in self._workers), default=0.0)

    def close(self, timeout: float = 5) -> None:
        for _ in range(self.size):
            self._turns.put(None)
        self.size = 0
        deadline = time.monotonic() + timeout
        for worker in self._workers:
            worker.join(max(deadline - time.monotonic(), 0))


class _Worker(threading.Thread):
    def __init__(self, turns: SimpleQueue[Callable[[], None] | None]) -> None:
        super().__init__(name="worker", daemon=True)
        self._turns = turns
        self.busy_since: float | None = None
        self.start()

    def run(self) -> None:
        use_batch_scheduling()
        while turn := self._turns.get():
            # Left set if the turn raises, so that the watchdog takes a dead worker for a stuck one.
            self.busy_since = time.monotonic()
            turn()
            self.busy_since = None
