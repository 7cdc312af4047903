from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprd.errors import LprdError
from lprd.recognition.haar.features import BINS, feature_bins, feature_values
from lprd.recognition.haar.rejecters import Rejecters, load_rejecters, save_rejecters
from lprd.recognition.haar.tables import summed_area_tables
from lprd.recognition.models import Models, save_arrays
from lprd.training.boosting.pool import UPRIGHT_AND_SKEWED, binned, draw_features

CORE = (4, 8, 20, 16)


def random_case(seed, count=100):
    rng = np.random.default_rng(seed)
    tables = summed_area_tables(rng.integers(0, 256, (120, 160), np.uint8))
    boxes = rng.uniform(8, 90, (100, 4)).astype(np.float32)
    rejecters = Rejecters(CORE)
    for size in (4, 6, 9):
        features = draw_features(size, UPRIGHT_AND_SKEWED, rng)
        features = binned(features, feature_values(tables, boxes, CORE, features))
        rejecters = rejecters.with_stage(features, rng.integers(-8, 9, (size, BINS)).astype(np.float32), -4.5)
    return replace(rejecters, moves=rng.normal(0, 0.03, (19, BINS, 4)).astype(np.float32)), tables, boxes[:count]


@given(st.integers(0, 999), st.integers(0, 100))
def test_filtering_matches_a_plain_reference(seed, count):
    rejecters, tables, boxes = random_case(seed, count)
    votes = np.arange(19), feature_bins(tables, boxes, CORE, rejecters.features)
    totals = rejecters.votes[votes].cumsum(axis=1)[:, rejecters.ends - 1]
    passed = np.flatnonzero((totals >= rejecters.thresholds).all(axis=1))
    passed = passed[np.argsort(-totals[passed, -1], kind="stable")]
    moves, before = rejecters.moves[votes].sum(axis=1)[passed], boxes[passed]
    sizes = before[:, 2:] * 2 ** moves[:, 2:]
    centres = before[:, :2] + before[:, 2:] * (0.5 + moves[:, :2])

    survivors = rejecters.filter_boxes(tables, boxes)
    assert survivors.origins.tolist() == passed.tolist()
    assert survivors.scores.tolist() == totals[passed, -1].tolist()
    np.testing.assert_allclose(survivors.boxes, np.hstack([centres - sizes / 2, sizes]), atol=1e-3)
    assert rejecters.filter_boxes(tables, boxes, max_boxes=3).origins.tolist() == passed[:3].tolist()


@given(st.integers(0, 999), st.integers(1, 40))
def test_a_beam_keeps_the_likely_boxes_and_the_best_of_the_others(seed, beam):
    rejecters, tables, boxes = random_case(seed)
    one_stage = {"ends": rejecters.ends[-1:], "thresholds": np.float32([-9])}
    rejecters = replace(rejecters, votes=rejecters.votes / 32, **one_stage)
    scores = rejecters.filter_boxes(tables, boxes).scores
    kept = rejecters.filter_boxes(tables, boxes, beam=beam).scores
    assert kept.tolist() == scores[: len(kept)].tolist()
    wanted = min((scores > 0.5).sum() + beam, len(scores))
    assert wanted <= len(kept) <= (scores > scores[wanted - 1] - 0.05).sum()


def test_near_duplicates_give_way_but_neighbours_and_other_sizes_stay():
    boxes = np.array([(50, 50, 60, 20), (53, 51, 62, 20), (115, 50, 60, 20), (50, 75, 60, 20), (0, 40, 160, 40)], "f")
    tables = summed_area_tables(np.zeros((120, 200), np.uint8))
    assert Rejecters(CORE).filter_boxes(tables, boxes, nearness=0.35).origins.tolist() == [0, 2, 3, 4]


@pytest.fixture
def saved(tmp_path):
    cascades = [random_case(seed)[0] for seed in (1, 2)]
    save_rejecters(tmp_path / "model.npz", cascades)
    return cascades


def test_cascades_load_as_they_were_saved(saved, tmp_path):
    _, tables, boxes = random_case(3)
    for before, after in zip(saved, load_rejecters(Models(tmp_path), "model.npz"), strict=True):
        assert np.array_equal(before.filter_boxes(tables, boxes).boxes, after.filter_boxes(tables, boxes).boxes)


def spoil(field, value):
    def spoiled(features):
        features[field] = value
        return features

    return spoiled


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("votes", lambda votes: votes[:-1], "votes have the wrong type or shape"),
        ("moves", lambda moves: moves.astype(float), "moves have the wrong type or shape"),
        ("votes", lambda votes: votes * np.float32("nan"), "not finite"),
        ("stages", lambda stages: stages + 1, "do not add up"),
        ("ends", lambda ends: ends + 1, "do not match its features"),
        ("ends", lambda ends: ends[::-1], "do not match its features"),
        ("cores", np.zeros_like, "outside the grid"),
        ("features", spoil("rectangles", 25), "outside the grid"),
        ("features", spoil("channel", 7), "unknown kind"),
        ("features", spoil("parts", -1), "unknown kind"),
    ],
)
def test_a_damaged_model_is_refused_with_its_cause(saved, tmp_path, key, change, cause):
    arrays = dict(np.load(tmp_path / "model.npz"))
    del arrays["format_version"]
    save_arrays(tmp_path / "model.npz", {**arrays, key: change(arrays[key])})
    with pytest.raises(LprdError, match=f"model.npz: not a usable model: .*{cause}"):
        load_rejecters(Models(tmp_path), "model.npz")
