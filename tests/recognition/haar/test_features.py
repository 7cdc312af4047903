import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprd.recognition.haar.features import BINS, PLAIN, PROTOTYPES, Channel, feature, feature_bins, feature_values
from lprd.recognition.haar.tables import summed_area_tables
from lprd.training.boosting.pool import UPRIGHT_AND_SKEWED, binned, draw_features

CORE = (4, 8, 20, 16)


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def plain_cells(luma):
    """Luma, vertical edges and horizontal edges of each 2x2 pixels."""
    rows, columns = len(luma) // 2, luma.shape[1] // 2
    padded = np.pad(luma[:, : 2 * columns].astype(int), 1, "edge")

    def halve(values, axis):
        values = np.moveaxis(values, axis, 0)
        return np.moveaxis((values[0::2] + values[1::2] + 1) // 2, 0, axis)

    blended = halve(padded[1 : 2 * rows + 1], 0)
    down = halve(abs(padded[2:] - padded[:-2])[: 2 * rows, 1:-1], 0)
    return [halve(values, 1) for values in (blended[:, 1:-1], abs(blended[:, 2:] - blended[:, :-2]), down)]


@given(st.integers(2, 24), st.integers(2, 90), st.integers(0, 999))
def test_tables_match_their_definitions(height, width, seed):
    luma = noise((height, width + 5), seed)[:, :width]
    tables, cells = summed_area_tables(luma), plain_cells(luma)
    for y, x in np.ndindex(tables.shape[:2]):
        skewed = sum(cells[0][row, : max(x - (y - 1 - row), 0)].sum() for row in range(y))
        assert tables[y, x].tolist() == [*(values[:y, :x].sum() for values in cells), skewed]


def test_there_are_twenty_prototypes_of_the_papers_four_kinds():
    assert 2 * len(set(PROTOTYPES)) == 20
    assert sum(len(prototype.light) > 1 for prototype in PROTOTYPES) == 3


@pytest.mark.parametrize("channel", UPRIGHT_AND_SKEWED)
@pytest.mark.parametrize("prototype", [*PROTOTYPES, PLAIN])
def test_a_feature_is_the_contrast_of_its_rectangles(prototype, channel):
    luma = noise((140, 200))
    cells = plain_cells(luma)
    # Each square of the grid is then 2 x 2 cells, and the grid begins at cell (22, 9).
    box = np.array([(60, 50, 64, 32)], np.float32)
    placed = feature(prototype, channel, (2, 6), (3, 2))
    skewed = channel == Channel.SKEWED_LUMA

    def mean(values, rectangle, lean=False):
        left, top, right, bottom = 2 * np.array(rectangle, int) + (22, 9, 22, 9)
        pivot = 9 + 2 * (6 + prototype.rows)
        shifts = {y: (y - pivot + 1) * lean for y in range(top, bottom)}
        return np.mean([values[y, left + shift : right + shift] for y, shift in shifts.items()])

    values = cells[Channel.LUMA if skewed else channel]
    whole, *light = (
        mean(values, rectangle, skewed) for rectangle in placed["rectangles"][0, : len(prototype.light) + 1]
    )
    contrast = sum(part - whole for part in light) if light else whole - mean(values, CORE)
    edges = mean(cells[1], CORE) + mean(cells[2], CORE) / 2 + 1
    gain = 1 / edges if channel in (Channel.VERTICAL_EDGES, Channel.HORIZONTAL_EDGES) else 160 / (edges * (64 + 80))
    assert feature_values(summed_area_tables(luma), box, CORE, placed)[0, 0] == pytest.approx(contrast * gain, abs=1e-5)


def test_a_skewed_feature_answers_to_a_leaning_stroke():
    y, x = np.mgrid[:120, :160]
    luma = np.where(abs(x - y - 20) < 6, 220, 40).astype(np.uint8)
    lines = np.concatenate([feature(PROTOTYPES[2], c, (9, 8), (2, 8)) for c in (Channel.LUMA, Channel.SKEWED_LUMA)])
    upright, skewed = feature_values(summed_area_tables(luma), np.array([(32, 36, 96, 48)], np.float32), CORE, lines)[0]
    assert skewed > 5 * abs(upright)


ANY_NUMBER = st.floats(-300, 300, width=32) | st.floats(width=32)


@given(st.integers(1, 40), st.integers(1, 40), st.lists(st.tuples(*[ANY_NUMBER] * 4), min_size=1, max_size=20))
def test_no_box_reads_outside_the_tables(height, width, boxes):
    tables = summed_area_tables(np.full((height, width), 77, np.uint8))
    features = draw_features(60, UPRIGHT_AND_SKEWED, np.random.default_rng(0))
    boxes = np.array(boxes, np.float32)
    assert feature_bins(tables, boxes, CORE, features).max() < BINS
    values = feature_values(tables, boxes, CORE, features[np.isin(features["channel"], range(3))])
    assert not np.nan_to_num(values).any()


def test_bins_follow_the_values_whatever_the_batch():
    rng = np.random.default_rng(0)
    tables, boxes = summed_area_tables(noise((100, 200))), rng.uniform(5, 90, (37, 4)).astype(np.float32)
    features = draw_features(50, UPRIGHT_AND_SKEWED, rng)
    values = feature_values(tables, boxes, CORE, features)
    features = binned(features, values)
    expected = ((values - features["low"]) * features["scale"]).astype(int).clip(0, BINS - 1)
    assert np.array_equal(feature_bins(tables, boxes, CORE, features), expected)
    assert np.array_equal(feature_bins(tables, boxes[20:21], CORE, features), expected[20:21])
