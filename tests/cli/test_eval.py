import cv2
import pytest

from tests.scenes import write_labelled


@pytest.fixture
def folder(tmp_path):
    return write_labelled(tmp_path / "site", [("KT62 XRA", "KT62XRA"), ("LP34 HEC", "LP34HEG"), (None, None)])


@pytest.mark.parametrize(("engine", "first_stage"), [("default", "scan"), ("negri", "morphology")])
def test_figures_as_json(cli, folder, engine, first_stage):
    (figures,) = cli("eval", "--json", folder, "--engine", engine).records
    assert [figures[key] for key in ("exact", "misread", "found", "tpr", "fpr", "accuracy")] == [
        0.5,
        0.5,
        1,
        0.5,
        0,
        0.75,
    ]
    assert (figures["stages"][0]["name"], figures["stages"][-1]["name"]) == (first_stage, "check")


def test_report_and_contact_sheet(cli, folder, tmp_path):
    outcome = cli("eval", folder, "--errors", tmp_path / "errors.png")
    assert outcome.status == 0
    assert "50.0%  of 2 plates with a known text" in outcome.stdout
    assert cv2.imread(str(tmp_path / "errors.png")).std() > 10


def test_a_missing_picture_is_named_and_the_rest_are_measured(cli, folder):
    (folder / "1.png").unlink()
    outcome = cli("eval", "--json", folder)
    assert (outcome.status, outcome.records[0]["exact"]) == (1, 1)
    assert "1.png: No such file" in outcome.stderr


def test_a_split_that_no_picture_is_in_is_refused(cli, folder):
    assert "no picture is in the split 'tune'" in cli("eval", folder, "--split", "tune").stderr
