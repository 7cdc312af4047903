from lprd.values import Floats

def first_views(boxes: Floats) -> Floats:
    """Upright views, wide enough to hold the whole plate when a box is only a part of it."""

def block(rows: Floats) -> Floats:
    """The quad around one plate's rows."""

def close_views(blocks: Floats, row_counts: Floats) -> Floats:
    """Views turned and stretched to fit each block of text, with the plate's edges just in sight."""

def reading_views(rows: Floats, height: float, width: float, row_height: float, row_width: float) -> Floats: ...
