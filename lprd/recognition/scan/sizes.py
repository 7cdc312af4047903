"""The plate sizes that the scan looks for, and the edge map that it uses for each."""

from typing import NamedTuple

from lprd.recognition.scan.gradients import Threshold

# A low share of Otsu's threshold keeps the plates in shadow, and local means part bright ones from their grilles.
FAINT = Threshold(2, otsu_percent=45)
NEAR = Threshold(3, local_percent=150, reach_x=2, reach_y=1)
WIDE = Threshold(2, local_percent=150, reach_x=6, reach_y=3)
THRESHOLDS = (FAINT, NEAR, WIDE)


class PlateSize(NamedTuple):
    """Lengths across are in pixels, and lengths down in scanned rows."""

    map: int
    # Every so many rows of the map are scanned.
    row_step: int
    tallest_run: int
    longest_run: int
    # Gaps up to this long are filled.
    smear: int
    # A region must hold a rectangle of this size.
    shortest: int
    min_rows: int
    min_width: int
    max_width: int
    max_rows: int


def plate_size(height: int, row_step: int, threshold: Threshold, smear: float, shortest: float = 1.3) -> PlateSize:
    """For characters about `height` pixels high. `smear` and `shortest` are multiples of that height."""
    rows = height / (2 * row_step)
    return PlateSize(
        map=THRESHOLDS.index(threshold),
        row_step=row_step,
        tallest_run=round(1.7 * rows),
        longest_run=max(round(0.9 * height), 8),
        smear=round(smear * height),
        shortest=round(shortest * height),
        min_rows=max(round(0.3 * rows), 1),
        min_width=max(2 * height, 14),
        max_width=12 * height,
        max_rows=round(5 * rows),
    )


# Chosen greedily on training pictures, for the most plates that pass the Haar cascade in the time that they take. The
# largest come first, so that a frame full of small print cannot use up the room for regions.
SIZES = (
    plate_size(110, 9, FAINT, 0.9, 2.2),
    plate_size(110, 9, WIDE, 0.9),
    plate_size(70, 6, WIDE, 0.9, 2.2),
    plate_size(56, 5, WIDE, 0.9, 2.2),
    plate_size(45, 4, WIDE, 0.9),
    plate_size(30, 3, FAINT, 0.9),
    plate_size(20, 3, FAINT, 0.55, 1.6),
    plate_size(20, 3, WIDE, 0.5),
    plate_size(16, 2, FAINT, 0.55, 1.6),
    plate_size(13, 2, NEAR, 0.9),
    plate_size(13, 2, NEAR, 0.55, 1.6),
    plate_size(13, 2, WIDE, 0.5),
    plate_size(9, 2, FAINT, 0.5),
    plate_size(9, 1, NEAR, 0.5, 2.2),
    plate_size(7, 1, WIDE, 0.9, 2.8),
)
