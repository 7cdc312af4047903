from lprd._ext.network import Network
from lprd.values import Floats, Picture

def locate(
    first: Network, closer: Network, luma: Picture, reduced: Picture, boxes: Floats, cropped: bool, video: bool
) -> tuple[Floats, Floats, tuple[Floats, ...]]:
    """The boxes, scores and rows of the plates, best first."""
