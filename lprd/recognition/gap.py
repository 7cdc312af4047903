"""Finds the gap after a German plate's district, which alone tells B-NO 1234 from BN-O 1234."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lprd.values import COLUMNS, NOTHING, Floats, fold

# Across the seals, letters stand nearly twice as far apart as elsewhere. Without a gap, this ratio is at most 4:3.
MIN_RATIO = 1.4

_MAY_HAVE_GAP = re.compile(r"(?P<letters>[A-Z0]{3,4})[1-9]\d{0,3}[EH]?")


def letters_before_gap(text: str, rows: Sequence[Floats]) -> int | None:
    """`rows` holds a CTC reader's steps for each row of the plate. None unless they show such a gap in this text."""
    found = _MAY_HAVE_GAP.fullmatch(fold(text))
    centres = [_character_centres(steps) for steps in rows] if found else []
    if not found or sum(map(len, centres)) != len(text):
        return None
    letters = len(found["letters"])
    # On two rows, the district has the first to itself.
    if len(centres[0]) < letters:
        return len(centres[0]) or None
    pitches = [right - left for left, right in pairwise(centres[0][:letters])]
    *_, second, widest = sorted(pitches)
    return pitches.index(widest) + 1 if widest >= MIN_RATIO * second else None


def _character_centres(steps: Floats) -> list[float]:
    """In steps, for each character of the best path."""
    best = steps[:, :COLUMNS].argmax(axis=1).tolist()
    edges = [step for step, (last, symbol) in enumerate(pairwise([-1, *best, -1])) if symbol != last]
    return [(start + end) / 2 for start, end in pairwise(edges) if best[start] != NOTHING]
