from lprd.values import Picture

class Reference:
    """A frame in cells of 8x8 pixels: around each, the darkest less `levels` and the lightest plus `levels`."""

    def __init__(self, levels: int) -> None: ...
    def holds(self, luma: Picture) -> bool:
        """Whether every cell of this frame lies within those bounds. None does after a change of size."""

    def renew(self) -> None:
        """Takes the frame last given to `holds` as the reference."""

def thumbnail(luma: Picture) -> bytes:
    """12x9 means of scattered pixels: reading every pixel would cost more than the rest of a vote."""

def compare(first: bytes, second: bytes) -> tuple[float, float]:
    """Two thumbnails' mean difference in grey levels, and their correlation, which is 0 if either is flat."""
