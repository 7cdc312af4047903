"""The probability that a region is a plate, from the locator's score and from what the reader made of it."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass

from lprd._ext.ctc import summary
from lprd.errors import LprdError
from lprd.recognition.models import Models
from lprd.values import Slots

MODEL = "plateness.npz"
CLUES = ("constant", "locator", "clarity", "shortness", "only letters", "only digits")


def certainty(slots: Slots) -> float:
    return summary(slots)[0]


def clues(score: float, slots: Slots) -> tuple[float, ...]:
    """A grille reads unclearly, a badge is short, a shop sign has no digits and a clock has no letters."""
    sureness, characters, digits = summary(slots)
    return 1, score, sureness ** (1 / max(characters, 1)), max(6 - characters, 0), digits == 0, digits == characters


@dataclass(frozen=True, slots=True)
class Plateness:
    """A logistic model of the clues."""

    weights: Sequence[float]

    @classmethod
    def load(cls, models: Models) -> "Plateness":
        weights = models.arrays(MODEL, ["weights"])["weights"]
        if weights.shape != (len(CLUES),) or weights.dtype.kind != "f":
            raise LprdError(f"{models.path(MODEL)}: not a usable model: it must hold {len(CLUES)} weights")
        return cls(weights.tolist())

    def of(self, score: float, slots: Slots) -> float:
        logit = sum(map(operator.mul, self.weights, clues(score, slots)), 0.0)
        return (1 + math.tanh(logit / 2)) / 2
