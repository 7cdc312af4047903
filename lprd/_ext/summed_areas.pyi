import numpy as np
from numpy.typing import NDArray

def build(luma: NDArray[np.uint8], tables: NDArray[np.uint32]) -> None: ...
