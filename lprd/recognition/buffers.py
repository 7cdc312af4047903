"""Large arrays that a thread uses again for each frame, since fresh pages cost more than the work done on them."""

import math
import threading
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from lprd.values import Picture

Item = TypeVar("Item", bound=np.generic)


class Buffer(threading.local, Generic[Item]):
    def __init__(self, dtype: type[Item]) -> None:
        self._memory: NDArray[Item] = np.empty(0, dtype)

    def shaped(self, *shape: int) -> NDArray[Item]:
        """An array of undefined content, good until this thread asks again."""
        size = math.prod(shape)
        if size > self._memory.size:
            self._memory = np.empty(size, self._memory.dtype)
        return self._memory[:size].reshape(shape)


def with_adjacent_pixels(picture: Picture) -> Picture:
    """The kernels take padded rows, but not a turned or strided view."""
    return picture if picture.strides[1] == 1 else np.ascontiguousarray(picture)
