import cv2
import numpy as np
import pytest

import lprd
from lprd.recognition.gap import letters_before_gap
from lprd.values import COLUMNS, NOTHING, SYMBOLS


def steps(path):
    return np.eye(COLUMNS, dtype=np.float32)[[NOTHING if each == "." else SYMBOLS.index(each) for each in path]]


@pytest.mark.parametrize(
    ("text", "paths", "gap"),
    [
        ("BNO1234", ["B.....NN.0...1..2..3..4"], 1),
        ("BNO1234", [".B..N.....0...1..2..3..4."], 2),
        ("LEVG74E", ["L..E..V.....G...7..4..E"], 3),
        ("BNO1234", ["B.N", "0..1.2.3.4"], 2),
        ("BNO1234", ["B..N...0......1..2..3..4"], None),
        ("BNO1234", ["B.N.0", "1.2.3.4"], None),
        ("BNO1234", ["B.....N..1..2..3..4"], None),
        ("BNO1234", [], None),
        ("AB12CDE", ["A.....B..1..2..C..D..E"], None),
    ],
)
def test_only_a_clear_gap_among_the_letters_counts(text, paths, gap):
    assert letters_before_gap(text, list(map(steps, paths))) == gap


@pytest.mark.parametrize(("written", "gap"), [("K   HE 4821", 1), ("KH   E 4821", 2), ("KHE 4821", None)])
def test_the_gap_is_read_from_a_picture(written, gap):
    picture = np.full((480, 640), 90, np.uint8)
    cv2.rectangle(picture, (200, 210), (450, 265), 235, -1)
    cv2.putText(picture, written, (215, 252), cv2.FONT_HERSHEY_SIMPLEX, 1.25, 20, 3)
    (read,) = lprd.Recognizer().read(picture)
    assert (read.candidates[0].text, read.gap) == ("KHE4821", gap)
