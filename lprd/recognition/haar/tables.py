"""The summed area tables that Haar-like features are read from."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lprd._ext import summed_areas
from lprd.recognition.buffers import Buffer, with_adjacent_pixels
from lprd.values import Picture

# (rows + 1, columns + 1, 4) over cells of 2x2 pixels. The last axis is indexed by features.Channel.
Tables: TypeAlias = NDArray[np.uint32]

_TABLES = Buffer(np.uint32)


def summed_area_tables(luma: Picture) -> Tables:
    """Good until this thread asks for another picture's."""
    if min(luma.shape) < 2:
        luma = np.pad(luma, (0, 1), "edge")
    tables = _TABLES.shaped(luma.shape[0] // 2 + 1, luma.shape[1] // 2 + 1, 4)
    summed_areas.build(with_adjacent_pixels(luma), tables)
    return tables
