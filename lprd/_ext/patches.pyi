from lprd.values import Floats, Picture

def cut(picture: Picture, quads: Floats, out: Floats) -> None: ...
def sharpness(picture: Picture, x: float, y: float, width: float, height: float) -> float:
    """From 0 to 1: fine detail across the strokes in the middle third of a box, against their contrast."""
