"""The accuracy gate: the default engine on a fixed sample of real pictures and clips that no model was trained on.

Each bound lies a little short of what the shipped models reach. Tighten it when they improve.
"""

import json

import pytest

from lprd.evaluation.folders import read_folder
from lprd.evaluation.measure import Evaluation
from lprd.recognition.recognizer import Recognizer
from tests.support import require_shared

PHOTOGRAPHS = ["frames-ar", "frames-br", "frames-eu", "frames-in", "frames-pl", "frames-us"]
CROPS = ["crops-br", "crops-eu", "crops-tw", "crops-two-row", "crops-us"]
# Dense traffic with small plates, a barrier, and an infrared camera.
CLIPS = ["gb_motorway_overpass.mp4", "ae_barrier.mov", "rs_infrared_overhead.mp4"]


def evaluate(folders):
    recognizer, evaluation = Recognizer(), Evaluation()
    for folder in folders:
        for sample in list(read_folder(require_shared("data", "dev", folder)))[::2]:
            evaluation.add(recognizer, sample.colour_picture(), sample.plates, sample.path.name, None)
    return evaluation


@pytest.mark.parametrize(
    ("folders", "min_exact", "max_misread"),
    # A point of the crops' misreads is stacked characters, rightly read, that the labels leave out.
    [pytest.param(PHOTOGRAPHS, 0.92, 0.04, id="photographs"), pytest.param(CROPS, 0.935, 0.055, id="crops")],
)
def test_stills_are_read(folders, min_exact, max_misread):
    evaluation = evaluate(folders)
    assert evaluation.exact >= min_exact
    assert evaluation.misread <= max_misread


def test_scenes_without_plates_give_next_to_no_reads():
    evaluation = evaluate(["empty"])
    assert evaluation.fpr <= 0.01


@pytest.mark.parametrize("clip", CLIPS)
def test_each_vehicle_in_a_clip_is_read_once(cli, clip):
    folder = require_shared("data", "dev", "video")
    labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    plates = next(label["plates"] for label in labels if label["video"] == clip)
    texts = [event["text"].replace("O", "0") for event in cli("scan", "--json", folder / clip).records if event["text"]]
    unsure = {plate["text"].replace("O", "0") for plate in plates if not plate["sure"]}
    sure = [plate["text"].replace("O", "0") for plate in plates if plate["sure"]]
    assert sorted(text for text in texts if text not in unsure) == sorted(sure)
