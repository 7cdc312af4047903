"""Notices when a camera loses so many frames that cars can pass unread."""

import logging
import math
from collections.abc import Callable, Iterable

from lprd.monitoring.status import CameraSnapshot
from lprd.util.rate_limited_log import RateLimitedLog

log = logging.getLogger(__name__)

PERIOD_SECONDS = 5.0
# A fast car is legible for a few tenths of a second, and a sure vote needs two frames of it.
MIN_FPS = 10.0
# A slow camera that loses a frame now and then is not overloaded.
MIN_LOST_SHARE = 0.25


class OverloadDetector:
    def __init__(self) -> None:
        self._log = RateLimitedLog(log, "reading every camera in time")
        self._time = -math.inf
        self._counts: dict[str, tuple[int, int]] = {}

    @property
    def cause(self) -> str | None:
        return self._log.cause

    def observe(self, cameras: Callable[[], Iterable[CameraSnapshot]], now: float) -> None:
        if (seconds := now - self._time) < PERIOD_SECONDS:
            return
        before, self._time = self._counts, now
        self._counts = {camera.name: (camera.captured, camera.dropped) for camera in cameras()}
        causes = []
        for name in sorted(before.keys() & self._counts.keys()):
            captured, lost = (new - old for new, old in zip(self._counts[name], before[name], strict=True))
            fps = max(captured - lost, 0) / seconds
            if captured > 0 and lost >= MIN_LOST_SHARE * captured and fps < MIN_FPS:
                causes.append(f"camera {name} at {fps:.0f} of its {captured / seconds:.0f} frames a second")
        if causes:
            self._log.report(f"overload leaves {', '.join(causes)}")
        else:
            self._log.clear()
