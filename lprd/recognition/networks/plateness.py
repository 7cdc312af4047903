"""The probability that a region is a plate, from the locator's score and from what the reader made of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from lprd.alphabet import NOTHING
from lprd.errors import LprdError
from lprd.recognition.models import Models
from lprd.values import Slots

MODEL = "plateness.npz"
CLUES = ("constant", "locator", "clarity", "shortness", "only letters", "only digits")


def certainty(slots: Slots) -> float:
    return float(math.prod(slots.max(axis=1).tolist()))


def clues(score: float, slots: Slots) -> tuple[float, ...]:
    """A grille reads unclearly, a badge is short, a shop sign has no digits and a clock has no letters."""
    columns = [column for column in slots.argmax(axis=1).tolist() if column != NOTHING]
    digits = sum(column < 10 for column in columns)
    clarity = certainty(slots) ** (1 / max(len(columns), 1))
    return 1, score, clarity, max(6 - len(columns), 0), digits == 0, digits == len(columns)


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
        logit = sum(weight * clue for weight, clue in zip(self.weights, clues(score, slots), strict=True))
        return (1 + math.tanh(logit / 2)) / 2
