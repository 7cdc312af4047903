import numpy as np
from numpy.typing import NDArray

def scan(maps: NDArray[np.uint64], sizes: NDArray[np.int32], found: NDArray[np.float32]) -> int: ...
def propose(
    luma: NDArray[np.uint8],
    gradients: NDArray[np.uint8],
    thresholds: NDArray[np.int32],
    maps: NDArray[np.uint64],
    sizes: NDArray[np.int32],
    found: NDArray[np.float32],
    scale: float,
) -> int:
    """`gradients.edge_maps` and then `scan`, without taking the GIL back between them."""
