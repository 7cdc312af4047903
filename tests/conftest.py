import json
from dataclasses import dataclass

import cv2
import pytest
from hypothesis import HealthCheck, settings

from lprd.cli import main
from tests.servers.mosquitto import Mosquitto
from tests.servers.rtsp import MediaMtx

cv2.setNumThreads(1)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture
def cli(capfd):
    """Runs `lprd ARGUMENTS...` in this process."""

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def mediamtx(tmp_path):
    with MediaMtx(tmp_path / "mediamtx") as server:
        yield server


@pytest.fixture
def mosquitto(tmp_path):
    with Mosquitto(tmp_path / "mosquitto") as server:
        yield server
