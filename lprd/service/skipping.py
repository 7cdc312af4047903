"""Which frames need no reading. Only pixels and frame times decide, so a file gives the same answer each time."""

import math
from collections.abc import Sequence

import cv2

from lprd.values import Frame, Picture, PlateRead

# A picture that does not change is still read this often, which keeps a parked car's track alive.
UNCHANGED_SECONDS = 0.19
# While every plate in view is settled. Just under 0.1 s, so that rounding does not cost a further frame at 30 fps.
SETTLED_SECONDS = 0.09
# Bounds memory where frame times stand still, as in a damaged file.
MOST_SET_ASIDE = 5
# Cells of 8x8 pixels: the smallest readable plate covers three, and sensor noise averages to an eighth.
HALVINGS = 3
CHANGE_LEVELS = 8


class ChangeDetector:
    """Compares each frame with the last one that it let through, so that a slow change adds up."""

    def __init__(self) -> None:
        self._reference: Picture | None = None
        self._due = -math.inf

    def worth_reading(self, frame: Frame) -> bool:
        cells = _cell_means(frame.luma)
        if (
            frame.time < self._due
            and self._reference is not None
            and self._reference.shape == cells.shape
            and cv2.norm(cells, self._reference, cv2.NORM_INF) < CHANGE_LEVELS
        ):
            return False
        self._reference, self._due = cells, frame.time + UNCHANGED_SECONDS
        return True


def _cell_means(luma: Picture) -> Picture:
    height, width = luma.shape[0] >> HALVINGS, luma.shape[1] >> HALVINGS
    if not (height and width):
        return luma
    # Exact halvings are vectorised in OpenCV; one reduction by eight is not.
    cells = luma[: height << HALVINGS, : width << HALVINGS]
    for step in reversed(range(HALVINGS)):
        cells = cv2.resize(cells, (width << step, height << step))  # type: ignore[assignment]
    return cells


def best_guesses(reads: Sequence[PlateRead]) -> frozenset[str | None]:
    return frozenset(read.candidates[0].text if read.candidates else None for read in reads)
