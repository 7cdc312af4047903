import pytest

from tests.console.rig import Rig


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path / "state") as rig:
        yield rig
