"""The shipped networks on rendered plates of the kinds that they once misread."""

import cv2
import numpy as np
import pytest

import lprd
from lprd.recognition.models import Models
from lprd.recognition.networks.paper_tags import number_beside_date
from lprd.recognition.networks.surroundings import Surroundings
from lprd.recognition.stages import Scene
from lprd.synthetic.lettering import stacked_places
from lprd.synthetic.ornaments import texture
from lprd.synthetic.plate import render_plate
from lprd.synthetic.styles import Style
from lprd.values import Box, fold

PLAIN = Style(0, "us", ("american",), (0.5, 0.6), (0.4, 0.5), (0.3, 0.4), legends=1, side_marks=0, two_rows=0)


@pytest.fixture(scope="module")
def recognizer():
    return lprd.Recognizer()


@pytest.mark.parametrize("text", ["5[BN] 0461", "[PC] 19765", "7364 [HC]", "5BN 0461"])
def test_stacked_characters_are_read_from_the_top_and_marked(recognizer, text):
    wanted = fold(text), tuple(np.flatnonzero(stacked_places(text)).tolist())
    plates = (render_plate(np.random.default_rng(seed), text=text, style=PLAIN, worn=False) for seed in range(20))
    reads = [read for plate in plates for read in recognizer.read(plate.picture, cropped=True)]
    assert sum((fold(read.text or ""), read.stacked) == wanted for read in reads) >= 12


@pytest.mark.parametrize("rows", [("08-19-28", "T604518"), ("T604518", "08-19-28")])
def test_a_paper_tags_large_date_is_no_part_of_its_number(recognizer, rows):
    tag = np.full((110, 220), 235, np.uint8)
    for text, baseline in zip(rows, (46, 96), strict=True):
        cv2.putText(tag, text, (14, baseline), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 20, 3)
    assert [read.text for read in recognizer.read(tag, cropped=True)] == ["T604518"]


@pytest.mark.parametrize(
    ("texts", "number"),
    [
        (("AUG192028", "7654321"), 1),
        (("AUG192028", "1234567"), None),
        (("DEALER", "1234567"), None),
        (("59X1", "12345"), None),
        (("DL10CA", "13356"), None),
    ],
)
def test_a_row_is_left_out_only_if_it_is_plainly_a_date(texts, number):
    assert number_beside_date(texts) == number


def test_foliage_speaks_against_a_plate_and_darkness_hardly_does():
    def verdict(picture):
        picture[225:255, 260:380] = 200
        return Surroundings(Models()).of(Scene(picture), Box(260, 225, 120, 30))

    assert verdict(texture(np.random.default_rng(0), (640, 480), 60) // 2) < -3
    assert verdict(np.full((480, 640), 10, np.uint8)) > -1.5
