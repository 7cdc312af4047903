import numpy as np
from numpy.typing import NDArray

def measure(
    sums: NDArray[np.uint32],
    boxes: NDArray[np.float32],
    core: NDArray[np.uint8],
    features: NDArray[np.uint8],
    out: NDArray[np.float32] | NDArray[np.uint8],
) -> None: ...

class Rejecters:
    def __init__(
        self,
        core: NDArray[np.uint8],
        features: NDArray[np.uint8],
        votes: NDArray[np.float32],
        moves: NDArray[np.float32],
        ends: NDArray[np.int32],
        thresholds: NDArray[np.float32],
    ) -> None: ...
    def sift(
        self,
        sums: NDArray[np.uint32],
        boxes: NDArray[np.float32],
        nearness: float,
        kept: NDArray[np.float32],
        scores: NDArray[np.float32],
        origins: NDArray[np.intp],
    ) -> int: ...
