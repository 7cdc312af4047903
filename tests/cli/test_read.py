import subprocess
import sys

import cv2
import pytest

from lprd.values import Box
from tests.scenes import street


@pytest.fixture
def car(tmp_path):
    cv2.imwrite(str(tmp_path / "car.png"), street({"KT62 XRA": (320, 240)})[0])
    return tmp_path / "car.png"


def test_each_picture_gets_one_json_line(cli, car, tmp_path):
    cv2.imwrite(str(tmp_path / "road.jpg"), street({})[0])
    outcome = cli("read", "--json", car, tmp_path / "road.jpg")
    first, second = outcome.records
    assert (outcome.status, outcome.stderr, second) == (0, "", {"image": str(tmp_path / "road.jpg"), "plates": []})
    (plate,) = first["plates"]
    assert plate["candidates"][0] == {"text": "KT62XRA", "confidence": plate["confidence"]}
    assert plate["text"] == "KT62XRA"
    assert Box(*plate["box"]).overlap(street({"KT62 XRA": (320, 240)})[1][0]) > 0.5


def test_plain_output_names_picture_and_plate(cli, car):
    assert cli("read", car, "--engine", "negri", "--region", "gb").stdout.startswith(f"{car}: KT62XRA (")


def test_cropped(cli, tmp_path):
    picture, ((x, y, width, height),) = street({"KT62 XRA": (320, 240)})
    cv2.imwrite(str(tmp_path / "crop.png"), picture[y : y + height, x : x + width])
    assert cli("read", "--json", "--cropped", tmp_path / "crop.png").records[0]["plates"][0]["text"] == "KT62XRA"


def test_unreadable_files_are_named_and_the_rest_are_done(cli, car, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    (tmp_path / "empty.png").touch()
    bad = [tmp_path / "notes.jpg", tmp_path / "empty.png", tmp_path / "gone.jpg", tmp_path]
    outcome = cli("read", "--json", *bad, car)
    assert (outcome.status, [record["image"] for record in outcome.records]) == (1, [str(car)])
    assert [line.split(": ")[1] for line in outcome.stderr.splitlines()] == list(map(str, bad))


@pytest.mark.parametrize("option", ["--engine", "--region", "--models"])
def test_an_unknown_choice_is_refused(cli, car, option):
    outcome = cli("read", car, option, "nonesuch")
    assert (outcome.status, outcome.stdout) == (1, "")
    assert "nonesuch" in outcome.stderr


def test_annotated_copies_overwrite_neither_inputs_nor_each_other(cli, car, tmp_path):
    earlier = tmp_path / "car.read.jpg"
    cv2.imwrite(str(earlier), street({})[0])
    before = earlier.read_bytes()
    assert cli("read", car, car, earlier, "--annotate", tmp_path).status == 0
    assert earlier.read_bytes() == before
    for name in ("car-2.read.jpg", "car-3.read.jpg"):
        blue, green, _ = cv2.split(cv2.imread(str(tmp_path / name)))
        assert cv2.subtract(green, blue).max() > 100


@pytest.mark.parametrize("engine", ["default", "negri"])
def test_reading_imports_no_library_that_only_training_or_the_daemon_needs(car, engine):
    command = [sys.executable, "-X", "importtime", "-m", "lprd", "read", "--engine", engine, car]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "cv2" in imported
    assert not imported & {"av", "httpx", "libsvm", "scipy", "torch"}
