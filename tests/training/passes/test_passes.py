import av
import numpy as np
import pytest

from lprd.training.passes import demo
from lprd.training.passes.calibration import Outcome, fit_odds
from lprd.training.passes.filming import film, random_pass
from lprd.training.render.plate import render_plate


def filmed(seed):
    rng = np.random.default_rng(seed)
    return list(film(random_pass(rng, render_plate(rng)), rng))


def test_a_pass_repeats_with_its_seed_and_no_two_of_its_frames_are_equal():
    first, again = filmed(3), filmed(3)
    assert all(np.array_equal(one.luma, other.luma) for one, other in zip(first, again, strict=True))
    assert len({frame.luma.tobytes() for frame in first}) == len(first) >= 3


def test_the_fit_finds_a_known_overconfidence():
    rng = np.random.default_rng(0)
    odds = rng.normal(2, 4, 3000)
    right = rng.random(len(odds)) < 1 / (1 + np.exp(-(0.5 * odds - 1)))
    _, slope, shift = fit_odds(list(map(Outcome, 1 / (1 + np.exp(-odds)), right)))
    assert (slope, shift) == pytest.approx((0.5, -1), abs=0.16)


def test_the_demo_is_written_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "SECONDS", 1)
    monkeypatch.setattr(demo, "STILL_AT", 0.5)
    demo.write_demo(tmp_path)
    with av.open(tmp_path / "clip.mp4") as container:
        assert [(frame.width, frame.height) for frame in container.decode(video=0)] == [(640, 480)] * demo.FPS
    assert "7KXR492" in (tmp_path / "hotlist.csv").read_text()
    assert (tmp_path / "still.jpg").stat().st_size > 0
