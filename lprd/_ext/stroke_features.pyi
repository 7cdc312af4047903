import numpy as np
from numpy.typing import NDArray

def describe(band: NDArray[np.uint8], spans: NDArray[np.int32], out: NDArray[np.uint8]) -> None: ...
