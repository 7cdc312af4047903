"""`lprd scan`, `demo` and `bench`, with the real engine."""

import signal
import subprocess
import sys

import av
import httpx
import numpy as np
import pytest

from lprd.daemon.demo import CLIP
from lprd.values import Box
from tests.daemon.traffic import PLATES, write_hotlist, write_traffic
from tests.support import ROOT

TEXTS = [plate.replace(" ", "") for plate in PLATES]


@pytest.fixture(scope="module")
def traffic(tmp_path_factory):
    return write_traffic(tmp_path_factory.mktemp("traffic") / "traffic.mp4", frames=16)


def test_scan_prints_the_last_state_of_each_pass(cli, traffic, tmp_path):
    outcome = cli("scan", "--json", "--hotlist", write_hotlist(tmp_path / "stolen.csv", PLATES[1:2]), traffic)
    assert outcome.status == 0
    passes = outcome.records
    assert [record["text"] for record in passes] == TEXTS and len({record["id"] for record in passes}) == len(TEXTS)
    assert [[hit["kind"] for hit in record["hits"]] for record in passes] == [[], ["exact"], [], [], [], []]
    assert passes[1]["type"] == "pass" and passes[1]["video_span"][0] == pytest.approx(24 / 30, abs=0.1)
    assert passes[1]["first_seen"].startswith("1970-01-01T00:00:00.8")


def test_scan_gives_the_same_result_each_time_with_any_number_of_workers(cli):
    first, second = (cli("scan", "--json", "--workers", workers, CLIP).stdout for workers in (1, 5))
    assert first == second != ""


def test_skipping_changes_no_text(cli, traffic):
    skipping, every = (cli("scan", "--json", *options, traffic).records for options in ([], ["--every-frame"]))
    assert [record["text"] for record in skipping] == [record["text"] for record in every]
    assert sum(record["frames"] for record in skipping) < sum(record["frames"] for record in every)


def test_scan_names_an_unreadable_file_and_does_the_rest(cli, traffic, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    outcome = cli("scan", tmp_path / "notes.mp4", tmp_path / "absent.mp4", tmp_path, traffic)
    assert outcome.status == 1 and outcome.stderr.count("lprd: ") == 3 and "passes 6, unread 0" in outcome.stderr
    assert "notes.mp4" in outcome.stderr and all(text in outcome.stdout for text in TEXTS)


def test_the_annotated_video_has_every_frame_and_marks_a_hit_in_red(cli, traffic, tmp_path):
    hotlist = write_hotlist(tmp_path / "stolen.csv", PLATES[1:2])
    assert cli("scan", "--hotlist", hotlist, "--annotate", tmp_path / "new" / "out.mp4", traffic).status == 0
    with av.open(str(tmp_path / "new" / "out.mp4")) as video:
        pictures = [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]
    # How much redder than green, at the most coloured place: a box is one or the other.
    tints = [max((picture[..., 0] - picture[..., 1]).ravel(), key=abs) for picture in pictures[:48]]
    assert len(pictures) == 24 * len(PLATES)
    assert np.round(np.array(tints) / 200).tolist() == [-1] * 16 + [0] * 8 + [1] * 16 + [0] * 8


@pytest.mark.parametrize(("target", "cause"), [("out.txt", "must end in"), (None, "would replace")])
def test_a_bad_target_for_annotation_is_refused_before_the_scan(cli, traffic, tmp_path, target, cause):
    size = traffic.stat().st_size
    outcome = cli("scan", "--annotate", tmp_path / target if target else traffic, traffic)
    assert (outcome.status, outcome.stdout, traffic.stat().st_size) == (1, "", size) and cause in outcome.stderr


def test_the_demo_prints_each_vehicle_and_one_alert_and_ends(cli):
    outcome = cli("demo", "--json")
    assert outcome.status == 0
    assert [record["text"] for record in outcome.records if record["type"] == "alert"] == ["7KXR492"]
    shown = [record for record in outcome.records if record["hits"]]
    assert {record["colour"] for record in shown} - {None} == {"red"}
    # Its last frames are its largest, and their plate is cut by the bottom edge.
    assert len(shown) > 1 and all(Box(*each["box"]).is_clear_of_edges(each["frame_size"][::-1]) for each in shown)
    passes = {record["text"] for record in outcome.records if record["type"] == "pass"}
    assert passes == {record["text"] for record in cli("scan", "--json", CLIP).records} and len(passes) > 2


def test_the_demo_with_its_console_prints_the_address_and_runs_until_interrupted():
    command = [sys.executable, "-m", "lprd", "demo", "--console"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=ROOT) as demo:
        try:
            url = next(line for line in demo.stderr if line.startswith("Console: ")).split()[1]
            assert httpx.get(url, timeout=30).status_code == 200
            assert any("ALERT" in line for line in demo.stdout)
            demo.send_signal(signal.SIGINT)
            assert demo.wait(60) == 0
        finally:
            demo.kill()


def test_bench_reports_each_stage_and_the_cameras(cli, traffic):
    (figures,) = cli("bench", "--json", "--seconds", 0.3, "--workers", 2, traffic).records
    assert figures["size"] == [256, 112] and figures["stages"][-1]["name"] == "check"
    assert 0 < sum(stage["ms"] for stage in figures["stages"]) <= figures["read_ms"]
    assert 0 <= figures["cameras"] < figures["fps"] / 30
    assert "such cameras" in cli("bench", "--seconds", 0.1).stdout
