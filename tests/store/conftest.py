import pytest

from tests.clocks import FakeClock
from tests.events import running


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def store(tmp_path, clock):
    with running(tmp_path, clock) as store:
        yield store
