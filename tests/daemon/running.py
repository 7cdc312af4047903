"""`lprd run` as a process, for tests and for the scripts that measure the daemon."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support import ROOT, free_port, is_listening, wait_until


class Metrics:
    def __init__(self, text):
        self.text = text
        self.samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def each(self, name, **labels):
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def __call__(self, name, **labels):
        """The sum over the series with these labels, of which there must be some."""
        samples = self.each(name, **labels)
        assert samples, f"no series {name} {labels}"
        return sum(sample.value for sample in samples)


class RunningDaemon:
    def __init__(self, folder, environment=None, checkout=ROOT, **config):
        self.checkout = checkout
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.config_path = self.folder / "lprd.yaml"
        self.state_dir = self.folder / "state"
        self.environment = os.environ | (environment or {})
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=30, trust_env=False)
        self.config = {
            "state_dir": self.state_dir,
            "metrics": {"listen": f"127.0.0.1:{self.port}"},
            "console": {"enabled": False},
            "self_test": {"enabled": False},
        }
        self.configure(**config)

    def configure(self, **changes):
        self.config |= changes
        self.config_path.write_text(json.dumps(self.config, default=str, indent=1))

    def start(self, wait=True):
        command = [sys.executable, "-m", "lprd", "run", "--json", "--config", self.config_path]
        with (self.folder / "stdout").open("ab") as stdout, (self.folder / "stderr").open("ab") as stderr:
            self.process = subprocess.Popen(
                command, stdout=stdout, stderr=stderr, env=self.environment, cwd=self.checkout
            )
        if wait:
            wait_until(lambda: self.process.poll() is not None or is_listening(self.port), "lprd to listen", 60)
            assert self.process.poll() is None, self.log
            wait_until(lambda: self.metrics().each("lprd_camera_up"))

    def reload(self, **changes):
        self.configure(**changes)
        self.process.send_signal(signal.SIGHUP)

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def metrics(self):
        return Metrics(self.client.get("/metrics").raise_for_status().text)

    def status(self, field):
        """A number from /proc/PID/status, such as VmRSS (in kB) or Threads."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))

    @property
    def messages(self):
        # The last piece is empty, or a line that is still being written.
        return [json.loads(line) for line in (self.folder / "stdout").read_text().split("\n")[:-1]]

    @property
    def log(self):
        return (self.folder / "stderr").read_text()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.client.close()
