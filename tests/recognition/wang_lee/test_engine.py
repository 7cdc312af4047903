import numpy as np
import pytest

from lprd import Recognizer
from lprd.errors import LprdError
from lprd.recognition.models import save_arrays
from lprd.recognition.wang_lee.weighing import WEIGHTS_MODEL
from tests.scenes import street

MIDDLE = {"KX64 PRT": (320, 240)}


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer("wang-lee", "gb")


def texts(reads):
    return sorted(read.text for read in reads if read.text)


@pytest.mark.parametrize(
    "plate",
    [{}, {"width": 80}, {"width": 500}, {"roll": 14}, {"yaw": 35, "roll": -6}, {"width": 100, "two_rows": True}],
    ids=str,
)
@pytest.mark.parametrize("alter", [lambda p: p, np.invert, lambda p: p // 4 + 40], ids=["plain", "inverted", "dim"])
def test_reads_a_plate(recognizer, plate, alter):
    picture, [box] = street(MIDDLE, **plate)
    reads = recognizer.read(alter(picture))
    assert texts(reads) == ["KX64PRT"]
    assert reads[0].box.overlap(box) > 0.5


def test_reads_every_plate(recognizer):
    places = {f"KX6{n + 2} PRT": (160 + 320 * (n % 2), 80 + 150 * (n // 2)) for n in range(6)}
    assert texts(recognizer.read(street(places, width=120)[0])) == [text.replace(" ", "") for text in places]


def test_reads_a_picture_that_is_one_plate(recognizer):
    picture, [(x, y, width, height)] = street(MIDDLE)
    assert texts(recognizer.read(picture[y : y + height, x : x + width], cropped=True)) == ["KX64PRT"]


def test_half_height_reads_an_interlaced_frame():
    picture = street(MIDDLE, width=180)[0]
    picture[1::2] = np.roll(picture[1::2], 11, axis=1)
    assert texts(Recognizer("wang-lee", "gb", half_height=True).read(picture)) == ["KX64PRT"]


def test_text_that_runs_off_the_frame_is_marked_as_cut(recognizer):
    assert [read.cut for read in recognizer.read(street(MIDDLE)[0][:, :366])] == [True]


@pytest.mark.parametrize("stages", [["scan", "haar", "locator", "wang-lee"], ["morphology", "clues", "wang-lee"]])
def test_follows_the_stages_of_other_engines(stages):
    assert texts(Recognizer(region="gb", stages=stages).read(street(MIDDLE)[0])) == ["KX64PRT"]


@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (5, 5), (6, 900), (900, 6), (40, 150), (480, 640)])
def test_noise_bars_and_blanks_give_no_text(recognizer, shape, cropped):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    y, x = np.indices(shape)
    fence = ((x % 12 < 4) & (y % 60 > 10) & (y % 60 < 35)).astype(np.uint8) * 200
    for picture in (noise, noise * 0, *[fence] * (not cropped)):
        assert not texts(recognizer.read(picture, cropped=cropped))


def test_damaged_weights_are_refused(tmp_path):
    save_arrays(tmp_path / WEIGHTS_MODEL, {"character": np.zeros(3, np.float32), "plate": np.zeros(11, np.float32)})
    with pytest.raises(LprdError, match="not a usable model: `character` must be 18 numbers"):
        Recognizer("wang-lee", models=tmp_path)
