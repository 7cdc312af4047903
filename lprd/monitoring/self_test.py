"""Runs a labelled set through the live engine: the only TPR that a unit without ground truth can honestly give."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lprd.config.monitoring import SelfTestSettings
from lprd.errors import LprdError
from lprd.recognition.recognizer import Recognizer
from lprd.util.internal_errors import InternalErrors
from lprd.util.throttle import CpuThrottle
from lprd.values import Picture

if TYPE_CHECKING:
    from lprd.evaluation.dataset import PlateLabel

log = logging.getLogger(__name__)

SHARE_OF_A_CORE = 0.1
# After each picture, while the cameras leave no time to spare.
BUSY_PAUSE_SECONDS = 1.0
# Lets cameras connect first, and spares a short run on a file the cost of the renderer.
FIRST_PAUSE_SECONDS = 1.0
RENDERED_PICTURES = 200
MAX_SITE_PICTURES = 2000


@dataclass(frozen=True, slots=True)
class SelfTestResult:
    """A rate is None where the set has no picture to measure it on."""

    tpr: float | None = 0.0
    fpr: float | None = 0.0
    accuracy: float | None = 0.0
    ended: float = 0.0
    runs: int = 0


@dataclass(frozen=True, slots=True)
class SelfTestStatus:
    set_name: str
    result: SelfTestResult
    error: str | None


class SelfTest:
    def __init__(
        self,
        settings: SelfTestSettings,
        recognizer: Recognizer,
        errors: InternalErrors,
        has_time_to_spare: Callable[[], bool],
        earlier: "SelfTest | None" = None,
    ) -> None:
        self.settings = settings
        self.set_name = "site" if settings.folder else "rendered"
        self.result: SelfTestResult = (
            earlier.result if earlier and earlier.set_name == self.set_name else SelfTestResult()
        )
        self.error: str | None = None
        self._recognizer = recognizer
        self._errors = errors
        self._has_time_to_spare = has_time_to_spare
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._repeat, name="self-test", daemon=True)

    def status(self) -> SelfTestStatus:
        return SelfTestStatus(self.set_name, self.result, self.error)

    def start(self) -> None:
        if self.settings.enabled:
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(5)

    def _repeat(self) -> None:
        pause = FIRST_PAUSE_SECONDS
        while not self._closing.wait(pause):
            pause = self.settings.every
            try:
                self._measure()
            except LprdError as error:
                # A crop's file name is its plate, so the journal is told only where to look.
                self.error = f"its pictures cannot be used: `lprd eval {self.settings.folder}` says why"
                log.error("self-test: %s (%s)", self.error, type(error.__cause__ or error).__name__)
            except Exception as error:
                self.error = "an internal error"
                self._errors.survive("the self-test", error)

    def _measure(self) -> None:
        from lprd.evaluation.measure import Evaluation

        evaluation = Evaluation()
        pictures = _site_pictures(self.settings.folder) if self.settings.folder else _rendered(self._recognizer)
        throttle = CpuThrottle(SHARE_OF_A_CORE)
        for picture, plates in pictures:
            evaluation.add(self._recognizer, picture, plates)
            if self._closing.wait(0 if self._has_time_to_spare() else BUSY_PAUSE_SECONDS):
                return
            throttle.rest()
        rates = evaluation.tpr, evaluation.fpr, evaluation.accuracy
        self.result, self.error = SelfTestResult(*rates, time.time(), self.result.runs + 1), None
        shown = ("not measured" if rate is None else f"{rate:.1%}" for rate in rates)
        log.info("self-test on %s pictures: TPR %s, FPR %s, accuracy %s", self.set_name, *shown)


def _site_pictures(folder: Path) -> Iterator[tuple[Picture, Sequence["PlateLabel"]]]:
    from lprd.evaluation.folders import read_folder

    samples = read_folder(folder)
    for sample in samples[:: len(samples) // MAX_SITE_PICTURES + 1]:
        yield sample.picture(), sample.plates


def _rendered(recognizer: Recognizer) -> Iterator[tuple[Picture, Sequence["PlateLabel"]]]:
    from lprd.monitoring.rendered_set import rendered_set

    return rendered_set(recognizer.formats, RENDERED_PICTURES)
