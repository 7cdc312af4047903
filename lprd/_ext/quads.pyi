from lprd.values import Floats

class Guess:
    # The index of the view in which it was seen.
    view: int
    score: float
    row_count: int

    def overlap(self, other: Guess) -> float: ...
    def repeats(self, others: list[Guess], same: float) -> bool:
        """Whether one of them mostly covers the same text, and overlaps this by more than `same`."""

    def rows(self) -> Floats: ...
    def box(self, beside: float, above: float) -> tuple[float, float, float, float]:
        """Around the text, with margins in character heights."""

def guesses(views: Floats, outputs: Floats, floor: float, least_width: float) -> list[Guess]:
    """The locator's outputs, in the picture's pixels, for the views that score above `floor`."""

def closer_views(earlier: list[Guess]) -> Floats: ...
def block(rows: Floats) -> Floats:
    """The quad around one plate's rows."""

def close_views(blocks: Floats, row_counts: Floats) -> Floats:
    """Views turned and stretched to fit each block of text, with the plate's edges just in sight."""

def reading_views(rows: Floats, height: float, width: float, row_height: float, row_width: float) -> Floats: ...
