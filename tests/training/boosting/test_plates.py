import cv2
import numpy as np
import pytest

from lprd.evaluation.dataset import PlateLabel, Sample
from lprd.recognition.haar import HaarCascade
from lprd.recognition.models import Models
from lprd.recognition.scan import RunScan
from lprd.recognition.stages import Scene
from lprd.training.boosting.plates import fit_of, prune_plate_rejecters, train_plate_rejecters
from lprd.training.boosting.views import varied_view
from scripts.models.wang_lee_comparisons import FEATURE_SETS, features_needed, stage_counts
from tests.scenes import street


def yard(number):
    """A plate, below lettering that the shipped rejecters take for plates."""
    picture, [box] = street({f"AB{number + 10} CDE": (100 + 3 * number, 150)}, width=90, size=(320, 200))
    for x in (15, 120, 225):
        cv2.putText(picture, "DEPOT 47", (x, 40 + number), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 255, 2)
    return picture, box


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp("site"), []
    for number in range(30):
        picture, box = yard(number)
        cv2.imwrite(str(folder / f"{number}.png"), picture)
        samples.append(Sample(folder / f"{number}.png", (PlateLabel(box=box, text=f"AB{number + 10}CDE"),)))
    return samples


def others_passed(models):
    """In a picture that was not learnt from, whose plate must be kept."""
    picture, box = yard(33)
    scene = Scene(picture)
    boxes = HaarCascade(models).reject(scene, RunScan(models).propose(scene)).boxes
    fit = fit_of(boxes, np.array([box], np.float32))
    assert fit.any()
    return int((fit == 0).sum())


def test_a_site_teaches_the_rejecters_its_backgrounds(site, tmp_path):
    train_plate_rejecters(site, tmp_path, base=Models())
    assert others_passed(Models(tmp_path)) < others_passed(Models())


def test_rejecters_are_learnt_from_nothing(site, tmp_path):
    train_plate_rejecters(site[:15], tmp_path)
    assert others_passed(Models(tmp_path)) <= 3


def test_pruning_rejects_more_and_keeps_the_plates(site, tmp_path):
    prune_plate_rejecters(site, tmp_path)
    assert others_passed(Models(tmp_path)) < others_passed(Models())


def test_a_view_moves_the_label_with_the_picture():
    picture = np.zeros((200, 300), np.uint8)
    picture[90:110, 60:140:2] = picture[90:110, 60:140:8] = 255
    picture[90:110, 80:120] = 255
    picture[90:110, 95:105] = 0
    sample, rng = Sample(None, (PlateLabel(box=(60, 90, 80, 20), text="A"),)), np.random.default_rng(0)
    for _ in range(40):
        view = varied_view(sample, picture, rng)
        levels = abs(view.picture - np.median(view.picture))
        rows, columns = np.nonzero(levels > levels.max() / 2)
        [(x, y, width, height)] = view.plates
        assert np.hypot(columns.mean() - x - width / 2, rows.mean() - y - height / 2) < 0.06 * width + 1


def test_the_papers_comparisons_count_each_stage(site):
    counts = stage_counts(site[:5], Models())
    assert [count.plates for count in counts] == [5] * len(counts)
    assert counts[0].others > counts[-1].others
    needed = features_needed(site, pictures=30)
    assert needed.keys() == FEATURE_SETS.keys()
    assert all(stages and min(stages) >= 1 for stages in needed.values())
