import numpy as np
from numpy.typing import NDArray

def count_matches(
    query: NDArray[np.uint8],
    database: NDArray[np.uint8],
    epsilon: float,
    distances: NDArray[np.int32],
    matches: NDArray[np.int32],
) -> None: ...
