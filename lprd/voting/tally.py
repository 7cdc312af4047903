"""Merges the reads of one plate into one row of character probabilities."""

import numpy as np

from lprd._ext.align import blend
from lprd.values import PlateRead, Slots
from lprd.voting.calibration import Calibration

# Wider plates are no easier to read.
AMPLE_WIDTH = 140
# Reads that weigh less than this share of the best one add only noise.
NEGLIGIBLE = 0.1
# The tally holds at most this many of its best read, so no number of poor reads outweighs a few good ones.
MEMORY = 12
CUT_WEIGHT = 0.005
# That of a clear read of a plate 45 pixels wide.
LEGIBLE_WEIGHT = 0.035


def weight_of(read: PlateRead) -> float:
    """From 0 to 1: how much this read says about its plate."""
    # A two-row plate has the characters of a one-row plate that is nearly twice as wide.
    width = max(read.box.width, min(2.2 * read.box.height, 1.7 * read.box.width))
    size = min(width / AMPLE_WIDTH, 1.0) ** 2.5
    weight: float = size * (0.2 + 0.8 * min(read.sharpness, 1.0)) * (0.08 + 0.92 * read.confidence)
    return max(weight * read.plateness * (CUT_WEIGHT if read.cut else 1.0), 1e-12)


class Tally:
    """A weighted mean of aligned slots. A mean, unlike a product, cannot be overturned by one wild frame."""

    __slots__ = ("best", "mean", "plateness", "total")

    def __init__(self, read: PlateRead) -> None:
        self.mean: Slots = np.ascontiguousarray(read.slots, np.float32)
        self.plateness = read.plateness
        self.best = self.total = weight_of(read)

    @property
    def reads(self) -> float:
        """How many reads as good as the best one it holds."""
        return self.total / self.best

    def add(self, other: "Tally") -> bool:
        """False when the other is too poor to count."""
        if other.best < NEGLIGIBLE * self.best:
            return False
        share = other.total / (self.total + other.total)
        self.mean = blend(self.mean, other.mean, share)
        self.plateness += share * (other.plateness - self.plateness)
        self.best = max(self.best, other.best)
        self.total = min(self.total + other.total, MEMORY * self.best)
        return True

    def slots(self, calibration: Calibration) -> Slots:
        slots: Slots = self.mean ** np.float32(calibration.independent(self.reads))
        slots /= slots.sum(1, keepdims=True)
        return slots
