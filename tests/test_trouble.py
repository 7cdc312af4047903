import logging

import pytest

from lprd.trouble import Trouble, describe_fault


def test_a_flapping_failure_is_logged_once(caplog):
    caplog.set_level(logging.INFO)
    trouble = Trouble(logging.getLogger("test"), "disk")
    for _ in range(50):
        trouble.report("full")
        trouble.clear()
    assert caplog.messages == ["disk: full", "disk: working again"]
    assert (trouble.count, trouble.cause) == (50, None)


def test_a_fault_is_placed_but_not_quoted():
    with pytest.raises(KeyError) as raised:
        {}["ABC123"]
    assert describe_fault(raised.value).startswith(f"KeyError at {__file__}:")
    assert "ABC123" not in describe_fault(raised.value)
