"""What test_a_really_full_disk runs, on a 16 MB file system."""

import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from lprd.config.outputs import FileSettings, WebhookSettings
from tests.clocks import FakeClock
from tests.events import make_alert, make_read, on_disk, running, save, texts
from tests.servers.receiver import Receiver
from tests.support import free_port, wait_until

FRAME = bytes(50_000)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(65536))


def stored(disk, table):
    with closing(sqlite3.connect(disk / "state" / "lprd.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return {plate for (plate,) in connection.execute(f"SELECT plate FROM {table}")}


def fills_while_running(disk, clock, receiver, webhook):
    receiver.answer = lambda message: 503
    file = FileSettings(path=disk / "events.jsonl", send="all")
    with running(disk / "state", clock, webhook, file, reserve="4MB", keep_reads=180) as store:
        save(store, make_read("EXPIRES"))
        wait_until(lambda: on_disk(disk, '"late"'))
        for number in range(5):
            fill(disk)
            save(store, make_read(f"R{number}", frame_jpeg=FRAME), make_alert(f"H{number}", frame_jpeg=FRAME))
            assert f"H{number}" in stored(disk, "hits")
        assert "full" in store.status().error
        assert "EXPIRES" in stored(disk, "reads")
        clock.advance(181)
        store.tidy()
        wait_until(lambda: not on_disk(disk, "EXPIRES"))
    fill(disk)
    receiver.answer = lambda message: 200
    down = WebhookSettings(url=f"http://127.0.0.1:{free_port()}", pictures=False)
    with running(disk / "state", clock, webhook, down, reserve="4MB") as store:
        assert set(receiver.texts(5)) == {f"H{number}" for number in range(5)}
        # Far more than the reserve holds.
        hits = {f"M{number}" for number in range(50)}
        for text in hits:
            fill(disk)
            save(store, make_alert(text, frame_jpeg=FRAME))
        wait_until(lambda: not store.outputs.status()[0].waiting, timeout=120)
        assert hits <= set(receiver.texts(55))
        assert not hits <= stored(disk, "hits")
        (disk / "filler").unlink()
        store.tidy()
        assert hits <= stored(disk, "hits")
        wait_until(lambda: (store.status().error, (disk / "state" / "reserve").stat().st_size) == (None, 4_000_000))


def full_from_the_start(disk, clock, receiver, webhook):
    fill(disk)
    with running(disk / "state", clock, webhook, reserve="4MB") as store:
        save(store, make_alert("HIT1"))
        assert receiver.texts(1) == ["HIT1"]
        (disk / "filler").unlink()
        store.tidy()
        assert stored(disk, "hits") == {"HIT1"}


def smaller_than_the_quota(disk, clock, receiver, webhook):
    with running(disk / "state", clock, webhook, reserve="4MB") as store:
        save(store, make_alert("HIT1"))
        for number in range(350):
            clock.advance(1)
            save(store, make_read(f"R{number:03}", frame_jpeg=FRAME))
            if number % 5 == 4:
                store.tidy()
        store.tidy()
        reads = sorted(stored(disk, "reads"))
        assert len(reads) > 100
        assert reads == [f"R{number:03}" for number in range(350 - len(reads), 350)]
        assert stored(disk, "hits") == {"HIT1"}


def read_only(disk, clock, receiver, webhook):
    with running(disk / "state", clock):
        pass
    subprocess.run(["mount", "-o", "remount,bind,ro", disk], check=True)
    with running(disk / "state", clock, webhook) as store:
        save(store, make_alert("HIT1"))
        assert receiver.texts(1) == ["HIT1"]
        assert store.status().error
        subprocess.run(["mount", "-o", "remount,bind,rw", disk], check=True)
        store.tidy()
        store.tidy()
        assert stored(disk, "hits") == {"HIT1"}
        assert texts(store) == ["HIT1"]


if __name__ == "__main__":
    with Receiver() as receiver:
        globals()[sys.argv[1]](Path(sys.argv[2]), FakeClock(), receiver, WebhookSettings(url=receiver.url))
