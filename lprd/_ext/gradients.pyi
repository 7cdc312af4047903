import numpy as np
from numpy.typing import NDArray

def edge_maps(
    luma: NDArray[np.uint8], gradients: NDArray[np.uint8], thresholds: NDArray[np.int32], maps: NDArray[np.uint64]
) -> None: ...
