import numpy as np
from numpy.typing import NDArray

MAX_CASCADES: int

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

def run_cascades(
    cascades: list[tuple[Rejecters, float, int, float]],
    sums: NDArray[np.uint32],
    boxes: NDArray[np.float32],
    scale: float = 1,
    luma: NDArray[np.uint8] | None = None,
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.intp]]:
    """The boxes, scores and origins of what passes each (cascade, nearness, max_boxes, beam) in turn.

    After a cascade's last stage, about `beam` unlikely boxes are kept; after earlier ones, more.
    Boxes are in pixels of a picture that is `scale` times as large as the one that was summed. Given `luma`, it fills
    `sums` from that first, without taking the GIL back in between.
    """
