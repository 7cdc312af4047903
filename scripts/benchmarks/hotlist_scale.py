"""Times a large hotlist through the daemon's HotlistManager: first load, restart, memory, matching and a refresh."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from lprd.config.hotlists import HotlistSettings, MatchingSettings
from lprd.hotlist.manager import HotlistManager
from lprd.hotlist.typed import TypedRead
from lprd.recognition.formats import PlateFormats
from lprd.util.clock import Clock
from tests.slots import text_slots

HEADERS = {"csv": "Plate,State,Category,Description,Expires\n", "ncic": "EXTRACT\n", "plain": ""}
ROWS = {
    "csv": '{0},CA,Stolen,"2019 Honda Civic, grey",2099-{1:02}-{2:02}\n',
    "ncic": "V         XX00000002026{1:02}{2:02}{0}   CA2026PC2019HOND   4DGRY    \n",
    "plain": "{0}\n",
}
QUESTIONS = 5000


def random_plates(count, rng):
    codes = np.hstack([rng.integers(65, 91, (count, 3), np.uint8), rng.integers(48, 58, (count, 4), np.uint8)])
    return codes.view("S7").ravel().astype(str).tolist()


def write_list(path, layout, count):
    rng = np.random.default_rng(1)
    with path.open("w") as file:
        file.write(HEADERS[layout])
        for start in range(0, count, 100_000):
            plates = enumerate(random_plates(min(100_000, count - start), rng))
            file.writelines(ROWS[layout].format(plate, at % 12 + 1, at % 28 + 1) for at, plate in plates)


def smudged_reads(plates):
    """Each has one character in real doubt."""
    formats, rng = PlateFormats(), np.random.default_rng(2)
    for plate in plates:
        slots = text_slots(plate)
        place = rng.integers(7)
        slots[place] = 0.7 * slots[place] + 0.3 * rng.dirichlet(np.full(36, 0.1))
        candidates = formats.decode(slots)
        yield TypedRead(candidates[0].text, candidates[0].confidence, candidates, slots)


def megabytes(name):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) * 1024 / 1e6


def cpu_seconds():
    return sum(os.times()[:4])


def measure(path, refresh):
    """One life of the daemon's lists."""
    began, cpu = time.perf_counter(), cpu_seconds()
    hotlists = HotlistManager(
        [HotlistSettings(name="large", path=path)], MatchingSettings(), path.parent, Clock(), lambda _: None
    )
    hotlists.start()
    # On a slow machine, the daemon starts without waiting for the list.
    while not (hotlists.states()[0].entries or hotlists.states()[0].failures):
        time.sleep(0.1)
    figures = {"seconds": time.perf_counter() - began, "cpu_seconds": cpu_seconds() - cpu}
    assert hotlists.states()[0].entries, hotlists.states()
    listed = random_plates(min(hotlists.states()[0].entries, 100_000), np.random.default_rng(1))[:QUESTIONS]
    for name, plates in (("match", random_plates(QUESTIONS, np.random.default_rng(3))), ("hit", listed)):
        times = []
        for read in list(smudged_reads(plates)):
            began = time.perf_counter()
            hotlists.match(read)
            times.append(time.perf_counter() - began)
        figures[f"{name}_microseconds"] = statistics.median(times) * 1e6
    figures["resident_mb"] = megabytes("VmRSS")
    figures["peak_mb"] = megabytes("VmHWM") + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    if refresh:
        figures |= measure_refresh(hotlists, path)
    hotlists.close()
    print(json.dumps(figures))


def measure_refresh(hotlists, path):
    """How long a thread that wakes every millisecond, as one that handles frames might, is ever kept waiting."""
    entries = hotlists.states()[0].entries
    with path.open("a") as file:
        file.write(ROWS[path.stem].format("NEW1234", 1, 1))
    began = last = time.perf_counter()
    longest, done = 0.0, None
    while done is None or last < done + 1:
        time.sleep(0.001)
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        done = done or (last if hotlists.states()[0].entries > entries else None)
    return {"refresh_seconds": done - began, "pause_ms": longest * 1e3}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--layout", choices=list(ROWS), default="csv")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--refresh", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure, options.refresh)
        return
    for count in options.entries:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{options.layout}.txt")
            write_list(path, options.layout, count)
            command = [sys.executable, __file__, "--measure", str(path)]
            first, again = (json.loads(subprocess.check_output(command + more)) for more in ([], ["--refresh"]))
            print(
                f"{count:,} entries, {options.layout}, {path.stat().st_size / 1e6:.0f} MB\n"
                f"  first load {first['seconds']:.2f} s ({first['cpu_seconds']:.2f} s of CPU), "
                f"peak {first['peak_mb']:.0f} MB, then resident {first['resident_mb']:.0f} MB\n"
                f"  restart {again['seconds']:.2f} s\n"
                f"  median match {again['match_microseconds']:.0f} us, with a hit {again['hit_microseconds']:.0f} us\n"
                f"  refresh {again['refresh_seconds']:.1f} s, longest pause {again['pause_ms']:.0f} ms"
            )


if __name__ == "__main__":
    main()
