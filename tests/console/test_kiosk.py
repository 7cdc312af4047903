import re
import shlex
import subprocess

from lprd.config.console import ConsoleConfig
from tests.support import ROOT, require_program

KIOSK = (ROOT / "systemd" / "lprd-kiosk.service").read_text()
AGENT = (ROOT / "configs" / "prometheus" / "lprd-agent.service").read_text()


def test_systemd_finds_no_fault(tmp_path):
    for name, text in (("lprd-kiosk.service", KIOSK), ("lprd-agent.service", AGENT)):
        # verify wants the program to exist.
        (tmp_path / name).write_text(re.sub(r"ExecStart=\w+", "ExecStart=/bin/true", text))
        command = [require_program("systemd-analyze"), "verify", "--recursive-errors=no", tmp_path / name]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stdout + result.stderr) == (0, "")


def test_the_kiosk_opens_the_default_address_with_sound_and_a_sandbox():
    command = shlex.split(re.search("ExecStart=(.*)", KIOSK.replace("\\\n", ""))[1])
    assert f"Environment=LPRD_CONSOLE=http://{ConsoleConfig().listen}/" in KIOSK.splitlines()
    assert {"--kiosk", "--autoplay-policy=no-user-gesture-required", "${LPRD_CONSOLE}"} <= set(command)
    assert "--no-sandbox" not in command
