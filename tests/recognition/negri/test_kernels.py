from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprd._ext.a_contrario import count_matches
from lprd._ext.components import component_boxes
from lprd._ext.text_segments import text_clues
from lprd.recognition.negri.clues import RULES


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 40), st.floats(0, 1), st.integers(0, 4))
def test_component_boxes_are_opencvs(seed, height, width, density, min_height):
    mask = np.uint8(255) * (np.random.default_rng(seed).random((height, width)) < density)
    boxes = cv2.connectedComponentsWithStats(mask)[2][1:, :4].tolist()
    assert sorted(component_boxes(mask, min_height)) == sorted(tuple(box) for box in boxes if box[3] >= min_height)


def plain_segments(row, rules):
    """The mean MGD of each text segment, as the paper words it."""
    gradients, reach = np.diff(row.astype(int)), rules["reach"]
    mgd = np.array([np.ptp(gradients[max(x - reach, 0) : x + reach + 1]) for x in range(len(gradients))])
    for strong, run in groupby(range(len(mgd)), lambda x: mgd[x] > rules["min_mgd"]):
        run = list(run)
        edges = [x for x in run if abs(gradients[x]) > rules["edge_share"] * mgd[run].mean()]
        transitions = [next(same) for _, same in groupby(edges, lambda x: gradients[x] > 0)]
        if strong and len(transitions) >= rules["min_transitions"]:
            distances = np.diff(transitions)
            spaced = rules["min_distance"] <= distances.mean() <= rules["max_distance"]
            if spaced and distances.std() <= rules["max_spread"] * distances.mean():
                yield mgd[run].mean()


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 120), st.integers(0, 20))
def test_text_segments_are_those_of_a_plain_implementation(seed, height, width, reach):
    rng = np.random.default_rng(seed)
    region = np.repeat(rng.integers(0, 256, (height, 120), np.uint8), rng.integers(1, 5, 120), axis=1)[:, :width].copy()
    rules = RULES | {"reach": reach, "min_mgd": 150, "min_transitions": 3, "edge_share": 0.2377, "max_spread": 0.613}
    expected = [mgd for row in region for mgd in plain_segments(row, rules)]
    count, mgd, share = text_clues(region, rules)
    assert (count, mgd) == (len(expected), pytest.approx(np.mean(expected or [0]), rel=1e-4))
    assert 0 <= share <= 1


def test_only_segments_that_are_alike_over_several_rows_make_a_block():
    region = np.zeros((16, 96), np.uint8)
    region[4:12] = np.tile([20, 20, 20, 120, 120, 120], 16)
    count, mgd, share = text_clues(region, RULES)
    assert (count, mgd, share) == (8, 200, pytest.approx(0.5, abs=0.04))
    region[4:12:2] += 100
    assert text_clues(region, RULES) == (8, 200, 0)


def test_a_region_too_wide_for_the_kernel_is_refused():
    with pytest.raises(ValueError, match="too wide"):
        text_clues(np.zeros((2, 600), np.uint8), RULES)


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 6), st.sampled_from([0.0013, 0.31, 1.07, 99.0]))
def test_meaningful_matches_are_those_with_few_false_alarms(seed, points, features, epsilon):
    rng = np.random.default_rng(seed)
    database = rng.integers(0, 9, (points, features, 30), np.uint8)
    query = np.concatenate([database[:2] ^ (rng.random(30) < 0.2), rng.integers(0, 9, (2, features, 30), np.uint8)])
    expected = np.zeros(points, int)
    for context in query:
        distances = np.abs(database.astype(int) - context).sum(axis=2)
        chances = (distances[None] <= distances.max(axis=1)[:, None, None]).mean(axis=1)
        expected += points * chances.prod(axis=1) <= epsilon
    distances, matches = np.zeros((2, points), np.int32)
    count_matches(query, database, epsilon, distances, matches)
    np.testing.assert_array_equal(matches, expected)
