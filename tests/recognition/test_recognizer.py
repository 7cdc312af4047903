import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import lprd
from lprd.errors import LprdError
from lprd.recognition.area import SearchArea
from lprd.recognition.models import SHIPPED
from lprd.synthetic.ornaments import texture
from lprd.synthetic.plate import render_plate
from lprd.synthetic.scene import paste, pose
from lprd.values import Box, fold
from tests.scenes import painted_car

LEFT_HALF = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]


@pytest.fixture(scope="module")
def recognizer():
    return lprd.Recognizer()


def street(*plates, size=(640, 480), **angles):
    """Each plate is (text, x, y, width)."""
    picture = texture(np.random.default_rng(0), size, 5) // 3 + 30
    for text, x, y, width in plates:
        plate = render_plate(np.random.default_rng(7), text=text, style="gb", two_rows=False, worn=False)
        paste(picture, plate, pose(plate, (x, y), width / plate.picture.shape[1], **angles))
    return picture


def texts(reads):
    return sorted(read.text for read in reads if read.text)


@pytest.mark.parametrize("width", [60, 100, 250, 600])
def test_a_plate_is_read_at_any_size(recognizer, width):
    (read,) = recognizer.read(street(("LM68 TRV", 320, 240, width)))
    assert read.text == "LM68TRV"
    assert read.box.overlap(Box(320 - width // 2, 240 - width // 8, width, width // 4)) > 0.5


def test_a_plate_thirty_pixels_wide_is_seen(recognizer):
    (read,) = recognizer.read(street(("LM68 TRV", 320, 240, 30)))
    assert read.box.shared_area(Box(310, 238, 20, 4)) == 80


@pytest.mark.parametrize("angles", [{"yaw": 50}, {"roll": 25}, {"roll": -20, "yaw": -30, "pitch": 20}])
def test_a_plate_is_read_at_an_angle(recognizer, angles):
    assert texts(recognizer.read(street(("LM68 TRV", 320, 240, 170), **angles))) == ["LM68TRV"]


def test_light_on_dark_is_read(recognizer):
    assert texts(recognizer.read(255 - street(("LM68 TRV", 320, 240, 130)))) == ["LM68TRV"]


def test_every_plate_in_a_frame_is_read(recognizer):
    numbers = [f"KD{51 + n} XRE" for n in range(12)]
    cars = [painted_car((60 + 15 * n,) * 3, text)[100:420, 120:520] for n, text in enumerate(numbers)]
    car_park = np.vstack([np.hstack(cars[first : first + 4]) for first in (0, 4, 8)])
    assert texts(recognizer.read(car_park)) == [fold(text) for text in numbers]


def test_a_large_frame_is_read_at_full_size(recognizer):
    (read,) = recognizer.read(street(("LM68 TRV", 1500, 800, 110), size=(1920, 1080)))
    assert (read.text, read.box.x) == ("LM68TRV", pytest.approx(1445, abs=15))


@pytest.mark.parametrize("two_rows", [False, True])
def test_a_cropped_plate_is_read(recognizer, two_rows):
    plate = render_plate(np.random.default_rng(2), text="LM68 TRV", style="gb", two_rows=two_rows, worn=False)
    assert texts(recognizer.read(plate.picture, cropped=True)) == ["LM68TRV"]


def test_a_blurred_plate_is_seen_but_not_guessed(recognizer):
    (read,) = recognizer.read(
        cv2.GaussianBlur(street(("LM68 TRV", 320, 240, 46)), (0, 0), 1.6)[232:248, 295:345], cropped=True
    )
    assert read.text is None
    assert read.candidates[0].confidence == read.confidence < 0.5


def test_a_plate_that_leaves_the_frame_is_marked(recognizer):
    reads = recognizer.read(street(("LM68 TRV", 600, 100, 150), ("KD51 XRE", 300, 300, 150)))
    assert {read.box.y < 200: read.cut for read in reads} == {True: True, False: False}


@pytest.mark.parametrize("x", [20, 35, 50, 590, 605, 620])
def test_a_plate_that_the_edge_cuts_has_a_text_only_in_video(recognizer, x):
    picture = street(("LM68 TRV", x, 240, 150))
    assert texts(recognizer.read(picture)) == []
    assert all(read.cut for read in recognizer.read(picture, video=True))


def test_a_picture_of_little_but_the_plate_is_not_taken_for_a_cut_one(recognizer):
    assert texts(recognizer.read(street(("LM68 TRV", 80, 30, 156), size=(160, 60)))) == ["LM68TRV"]


@pytest.mark.parametrize(
    ("area", "expected"),
    [
        (SearchArea(regions=[LEFT_HALF]), "KD51XRE"),
        (SearchArea(masks=[LEFT_HALF]), "LM68TRV"),
        (SearchArea(min_width=140), "LM68TRV"),
        (SearchArea(max_width=140), "KD51XRE"),
    ],
)
def test_only_plates_in_the_search_area_count(recognizer, area, expected):
    picture = street(("KD51 XRE", 150, 240, 100), ("LM68 TRV", 470, 240, 200))
    assert texts(recognizer.read(picture, area=area)) == [expected]


def test_colour_views_and_threads_give_the_same_reads(recognizer):
    grey = street(("LM68 TRV", 320, 240, 130))
    forms = [
        cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR),
        grey[..., None],
        np.asfortranarray(grey),
        np.pad(grey, 9)[9:-9, 9:-9],
    ]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(recognizer.read, forms * 5)) == [recognizer.read(grey)] * 20


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (5, 5), (17, 33), (480, 640), (4, 200_000)])
@pytest.mark.parametrize("cropped", [False, True])
def test_noise_of_any_shape_gives_no_text(recognizer, shape, cropped):
    assert texts(recognizer.read(np.random.default_rng(0).integers(0, 256, shape, np.uint8), cropped=cropped)) == []


def test_each_stage_takes_what_the_last_one_passed(recognizer):
    stages = recognizer.trace(street(("LM68 TRV", 320, 240, 130))).stages
    assert [stage.name for stage in stages] == ["scan", "haar", "locator", "reader", "check"]
    assert [stage.taken for stage in stages] == [1] + [stage.passed for stage in stages[:-1]]
    assert stages[0].passed > stages[1].passed >= stages[-1].passed == 1


def test_a_wrong_array_is_refused(recognizer):
    with pytest.raises(ValueError, match="8-bit grey or BGR, not float64"):
        recognizer.read(np.zeros((48, 64)))
    with pytest.raises(TypeError, match="not NoneType"):
        recognizer.read(None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "fast"}, "no engine 'fast'; choose from default"),
        ({"stages": ["scan", "ocr"]}, "no stage 'ocr'"),
        ({"stages": ["haar", "reader"]}, "one that proposes"),
        ({"models": "/nowhere"}, "no such model folder"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(LprdError, match=message):
        lprd.Recognizer(**options)


@pytest.mark.parametrize(("name", "source"), [("reader.onnx", "locator.onnx"), ("reader.onnx", "plateness.npz"),
                                              ("plateness.npz", "locator.onnx")])  # fmt: skip
def test_a_wrong_model_file_is_named(tmp_path, name, source):
    shutil.copy(SHIPPED / source, tmp_path / name)
    with pytest.raises(LprdError, match=f"{name}: not a usable model"):
        lprd.Recognizer(models=tmp_path)


def test_reading_leaves_no_telemetry_behind(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    program = "import lprd, numpy; lprd.Recognizer().read(numpy.eye(64, dtype='uint8'), cropped=True)"
    subprocess.run([sys.executable, "-c", program], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("width", range(160, 300, 20))
def test_a_part_of_a_large_plate_does_not_stand_for_the_whole(recognizer, width):
    assert texts(recognizer.read(street(("LM68 TRV", 400, 240, width)), video=True)) == ["LM68TRV"]


def test_the_quick_reader_changes_no_text_and_a_sites_reader_replaces_it(recognizer, tmp_path):
    shutil.copy(SHIPPED / "reader.onnx", tmp_path)
    picture = street(*((f"KD{51 + n} XRE", 110 + 210 * (n % 3), 80 + 150 * (n // 3), 50 + 12 * n) for n in range(9)))
    both, alone = (each.read(picture) for each in (recognizer, lprd.Recognizer(models=tmp_path)))
    assert len(texts(both)) == 9 and texts(both) == texts(alone)
    assert {read.confidence for read in both} != {read.confidence for read in alone}
