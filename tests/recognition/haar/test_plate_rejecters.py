"""The scan and the shipped rejecters together."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from lprd.recognition.haar import MAX_SURVIVORS, HaarCascade
from lprd.recognition.models import Models
from lprd.recognition.scan import RunScan
from lprd.recognition.stages import Regions, Scene
from lprd.training.boosting.plates import fit_of
from tests.scenes import street


@pytest.fixture(scope="module")
def haar():
    return HaarCascade(Models())


def survivors(haar, picture):
    scene = Scene(picture)
    return haar.reject(scene, RunScan(Models()).propose(scene))


@pytest.mark.parametrize("alter", [lambda p: p, np.invert, lambda p: p // 5 + 60], ids=["plain", "inverted", "dim"])
@pytest.mark.parametrize(
    "plate",
    [
        *({"width": width} for width in (30, 45, 80, 150, 300, 600)),
        {"width": 70, "two_rows": True},
        {"width": 120, "roll": 25},
        {"width": 120, "roll": -25},
        {"width": 200, "size": (1920, 1080)},
    ],
    ids=str,
)
def test_a_plate_survives_near_the_top(haar, plate, alter):
    picture, boxes = street({"AB12 CDE": (320, 240)}, **plate)
    assert fit_of(survivors(haar, alter(picture)).boxes[:3], np.array(boxes, np.float32)).any()


def test_every_plate_of_many_survives(haar):
    picture, boxes = street(
        {f"AB{x}{y} CDE": (80 + 160 * x, 60 + 90 * y) for x in range(4) for y in range(5)}, width=90
    )
    found = survivors(haar, picture)
    assert fit_of(found.boxes, np.array(boxes, np.float32)).any(axis=0).all()
    assert (np.diff(found.scores) <= 0).all()


def test_a_page_of_print_gives_a_bounded_number(haar):
    page = np.full((480, 640), 230, np.uint8)
    for y in range(14, 480, 22):
        cv2.putText(page, "AB12CDE     " * 9, (0, y), cv2.FONT_HERSHEY_SIMPLEX, 0.4, 20)
    assert len(survivors(haar, page)) == MAX_SURVIVORS


def test_rows_from_an_earlier_stage_are_kept_with_their_boxes(haar):
    picture, [plate] = street({"AB12 CDE": (320, 240)})
    boxes = np.array([(20, 20, 150, 35), plate], np.float32)
    regions = Regions(boxes, np.ones(2, np.float32), (np.zeros((1, 4, 2)), np.ones((1, 4, 2))))
    kept = haar.reject(Scene(picture), regions)
    assert kept.boxes.tolist() == [list(plate)]
    assert kept.rows[0].all()
    background, score = haar.scores(Scene(picture), boxes)
    assert background < 0 < score


def test_threads_do_not_share_buffers(haar):
    pictures = [street({"AB12 CDE": (100 + 50 * n, 200)}, size=(400 + 30 * n, 400))[0] for n in range(6)] * 10
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda picture: survivors(haar, picture).boxes.tolist(), pictures))
    assert together == [survivors(haar, picture).boxes.tolist() for picture in pictures]


def test_a_faint_plate_is_not_crowded_out_by_many_clear_ones(haar):
    places = {f"AB{x}{y} CDE": (80 + 160 * x, 60 + 90 * y) for x in range(4) for y in range(4)}
    clear, _ = street(places, width=90)
    faint, boxes = street({"XY98 ZWV": (320, 430)}, width=30)
    clear[400:] = cv2.GaussianBlur(faint[400:], (0, 0), 1.2)
    found = survivors(haar, clear)
    scores = found.scores[fit_of(found.boxes, np.array(boxes, np.float32)).any(axis=1)]
    assert len(scores) and scores.max() < np.sort(found.scores)[-len(places)]
