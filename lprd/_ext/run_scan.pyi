import numpy as np
from numpy.typing import NDArray

def scan(maps: NDArray[np.uint64], sizes: NDArray[np.int32], found: NDArray[np.float32]) -> int: ...
