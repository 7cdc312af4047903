import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprd.recognition.networks.unstacking import unstack
from lprd.synthetic.plate import rectangle
from lprd.values import COLUMNS, NOTHING

ROW = rectangle(60, 30, 360, 90)


def seen_at(*steps, stacked):
    """A reader's outputs with a new symbol at each of the steps."""
    probabilities, logits = np.zeros((36, COLUMNS), np.float32), np.full(36, -5, np.float32)
    probabilities[:, NOTHING] = 0.1
    probabilities[steps, range(len(steps))] = 1
    logits[list(stacked)] = 5
    return probabilities, logits


def plate(*spans):
    """Four bars, after a first cell that is inked between each pair of heights."""
    picture = np.full((120, 420), 220, np.uint8)
    for left in range(140, 360, 65):
        picture[30:90, left : left + 25] = 30
    for top, bottom in spans:
        picture[top:bottom, 60:85] = 30
    return picture


@pytest.mark.parametrize("spans", [[(30, 56), (64, 90)], [(30, 46), (52, 68), (74, 90)]])
@pytest.mark.parametrize("light_on_dark", [False, True])
def test_each_stacked_character_becomes_a_full_size_one(spans, light_on_dark):
    picture = 255 - plate(*spans) if light_on_dark else plate(*spans)
    spread = unstack(picture, ROW, *seen_at(5, 6, 13, 18, 24, 30, stacked=(5, 6)))
    assert spread.stacked == (True,) * len(spans) + (False,) * 4
    top, bottom = spread.row[[0, 3], 1].astype(int)
    solid = (spread.picture[top + 5 : bottom - 5] < 115).all(axis=0)
    assert np.count_nonzero(np.diff(solid)) == 2 * (len(spans) + 4)


def test_a_solid_mark_is_no_stack():
    assert unstack(plate((30, 90)), ROW, *seen_at(5, 6, 13, 18, 24, 30, stacked=(5, 6))) is None


@given(st.integers(0, 10**6))
def test_any_picture_and_row_give_a_strip_or_nothing(seed):
    rng = np.random.default_rng(seed)
    picture = rng.integers(0, rng.choice([1, 256]), rng.integers(2, 60, 2), np.uint8)
    row = (rng.normal(0, rng.choice([0, 1, 40]), (4, 2)) + 20).astype(np.float32)
    spread = unstack(picture, row, rng.random((36, COLUMNS), np.float32) ** 9, rng.normal(-1.5, 1, 36).astype("f"))
    assert spread is None or np.isfinite(spread.row).all()
