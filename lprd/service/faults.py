"""Reports exceptions that no input should have caused, without flooding the log or putting a plate in it."""

import logging
import math
import threading
import time
import traceback

log = logging.getLogger(__name__)

REPORT_EVERY_SECONDS = 60.0


class Faults:
    def __init__(self) -> None:
        self.count = 0
        self._lock = threading.Lock()
        self._reported_at = -math.inf

    def report(self, doing: str, error: Exception) -> None:
        with self._lock:
            self.count += 1
            if time.monotonic() - self._reported_at < REPORT_EVERY_SECONDS:
                return
            self._reported_at = time.monotonic()
        # The exception's own text may quote a plate or a secret.
        calls = traceback.extract_tb(error.__traceback__)[-3:]
        place = ", from ".join(f"{call.filename}:{call.lineno}" for call in reversed(calls))
        log.error("%s failed (fault %d): %s at %s", doing, self.count, type(error).__name__, place)
