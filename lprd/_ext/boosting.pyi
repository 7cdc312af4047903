import numpy as np
from numpy.typing import NDArray

def histograms(
    bins: NDArray[np.uint8], samples: NDArray[np.intp], weights: NDArray[np.float32], out: NDArray[np.float32]
) -> None: ...
