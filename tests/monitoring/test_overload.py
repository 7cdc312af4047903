import pytest

from lprd.monitoring.health import warnings
from lprd.monitoring.overload import OverloadDetector
from tests.statuses import camera_status, make_status


def after(watch, now, captured, dropped):
    camera = camera_status(dropped=dropped)
    camera.counts.captured = captured
    watch.observe(lambda: [camera], now)
    return warnings(make_status(overload=watch.cause))


def test_overload_is_logged_and_shown_while_it_lasts(caplog):
    watch = OverloadDetector()
    assert after(watch, 0, 0, 0) == []
    cause = "overload leaves camera front at 3 of its 30 frames a second"
    assert after(watch, 5, 150, 135) == [f"Cars may be missed: {cause}"] and cause in caplog.text
    assert after(watch, 10, 300, 135) == []


@pytest.mark.parametrize(("captured", "dropped"), [(300, 200), (10, 1), (0, 0)], ids=["fast", "slow", "down"])
def test_losses_that_leave_enough_frames_are_no_overload(captured, dropped):
    watch = OverloadDetector()
    assert after(watch, 0, 0, 0) == after(watch, 5, captured, dropped) == []
