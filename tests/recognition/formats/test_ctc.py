import itertools
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lprd._ext.ctc import with_stack_odds
from lprd.recognition.formats.ctc import to_slots
from lprd.values import COLUMNS, NOTHING, SYMBOLS

USED = [1, 2, 10, NOTHING]


def collapsed(path):
    return tuple(symbol for symbol, _ in itertools.groupby(path) if symbol != NOTHING)


def every_text(probabilities):
    texts = defaultdict(float)
    for path in itertools.product(USED, repeat=len(probabilities)):
        texts[collapsed(path)] += np.prod(probabilities[range(len(path)), path], dtype=float)
    return texts


def reference_slots(probabilities):
    texts, best = every_text(probabilities), collapsed(probabilities.argmax(1))
    seen, rows = {best}, []
    for start, end in ((index, index + width) for index in range(len(best) + 1) for width in (0, 1)):
        if end > len(best):
            continue
        row = np.zeros(COLUMNS)
        for column in USED:
            text = best[:start] + (column,) * (column != NOTHING) + best[end:]
            row[column] = texts[text] if text == best or text not in seen else 0
            seen.add(text)
        if end > start or row[:NOTHING].sum() / row.sum() >= 1e-4:
            rows.append(row / row.sum())
    return np.array(rows).reshape(-1, COLUMNS)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 5))
def test_slots_agree_with_a_sum_over_every_path(seed, steps):
    probabilities = np.zeros((steps, COLUMNS), np.float32)
    probabilities[:, USED] = np.random.default_rng(seed).dirichlet([0.5] * len(USED), steps) * 0.96 + 0.01
    np.testing.assert_allclose(to_slots(probabilities), reference_slots(probabilities), atol=1e-5)


def frames(*steps):
    probabilities = np.zeros((len(steps), COLUMNS), np.float32)
    for row, step in zip(probabilities, steps, strict=True):
        for symbol, share in step.items():
            row[SYMBOLS.index(symbol)] = share
        row[NOTHING] = 1 - row.sum()
    return probabilities


def test_a_faint_character_gets_a_slot_and_a_clean_gap_does_not():
    slots = to_slots(frames({"A": 1}, {}, {"1": 0.3}, {}, {"B": 1}, {}, {"B": 1}))
    assert list(slots.argmax(1)) == [SYMBOLS.index("A"), NOTHING, SYMBOLS.index("B"), SYMBOLS.index("B")]
    assert slots[1, 1] == pytest.approx(0.3, abs=1e-4)


@pytest.mark.parametrize("steps", [0, 8])
def test_blanks_give_no_slots(steps):
    assert to_slots(frames(*[{}] * steps)).shape == (0, COLUMNS)


def test_numbers_that_are_not_numbers_give_finite_slots():
    assert np.isfinite(to_slots(np.full((40, COLUMNS), np.nan, np.float32))).all()


def test_the_wrong_width_is_refused():
    with pytest.raises(ValueError, match="36 columns"):
        to_slots(np.zeros((4, 10), np.float32))


@given(st.integers(0, 999), st.sampled_from([0, 0.2, 150]))
def test_stack_odds_change_only_the_characters_that_are_marked_as_stacked(seed, factor):
    rng = np.random.default_rng(seed)
    before, stacked = rng.dirichlet(np.ones(COLUMNS), 12).astype(np.float32), rng.random(12) < 0.5
    after = with_stack_odds(before, np.where(stacked, 100, -100).astype(np.float32), factor)
    odds = [each[:, :NOTHING] / each[:, NOTHING:] for each in (before, after)]
    np.testing.assert_allclose(odds[1], odds[0] * np.where(stacked, factor, 1)[:, None], rtol=1e-4)
    np.testing.assert_allclose(after.sum(axis=1), 1, rtol=1e-5)
