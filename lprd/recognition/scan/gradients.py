"""Maps of strong vertical edges (Wang and Lee, section III-A)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lprd._ext import gradients
from lprd.recognition.buffers import Buffer, with_adjacent_pixels
from lprd.values import Picture


class Threshold(NamedTuple):
    """A floor, plus shares of Otsu's threshold and of the local mean."""

    floor: int
    otsu_percent: int = 0
    local_percent: int = 0
    # The local mean reaches this many blocks of 8x8 pixels to each side of a pixel's own.
    reach_x: int = 0
    reach_y: int = 0


_GRADIENTS = Buffer(np.uint8)


def edge_maps(luma: Picture, thresholds: NDArray[np.int32]) -> NDArray[np.uint64]:
    """For each Threshold, a map with a bit for each pixel of every second row."""
    rows, words = luma.shape[0] // 2, (luma.shape[1] + 63) // 64
    strengths = _GRADIENTS.shaped(rows, 64 * words)
    gradients.vertical_gradients(with_adjacent_pixels(luma), strengths)
    maps = np.empty((len(thresholds), rows, words), np.uint64)
    gradients.threshold(strengths, luma.shape[1], thresholds, maps)
    return maps
