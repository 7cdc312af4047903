import numpy as np
from numpy.typing import NDArray

def vertical_gradients(luma: NDArray[np.uint8], out: NDArray[np.uint8]) -> None: ...
def threshold(
    gradients: NDArray[np.uint8], width: int, thresholds: NDArray[np.int32], maps: NDArray[np.uint64]
) -> int: ...
