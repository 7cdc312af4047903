"""The daemon through mediamtx: memory, 16 cameras, three of 1080p, and twice what the machine can carry.

    python -m scripts.benchmarks.cameras LABELLED_VIDEO_FOLDER [one] [sixteen] [1080p] [overload] [CHECKOUT...]

The daemon has a console, a self-test, a hotlist and a webhook, and shares the machine with server and publishers.
Each camera starts at another place in the video. For each CHECKOUT, a folder with lprd built in place, it finds the
most cameras that drop under 0.5% of their frames.
"""

import json
import math
import os
import sys
import tempfile
import time
from pathlib import Path

from lprd.capture.files import VideoFile
from scripts.benchmarks.speed_material import FPS, joined
from tests.daemon.running import RunningDaemon
from tests.daemon.traffic import write_hotlist
from tests.servers.receiver import Receiver
from tests.servers.rtsp import MediaMtx
from tests.support import ROOT, wait_until

WARM_UP_SECONDS = 5
FRAMES_OF_EACH_CLIP = 60
SECONDS = 30
MAX_DROPPED_PERCENT = 0.5


def measure(video, cameras, checkout=ROOT):
    with VideoFile(video) as file:
        key_frames = file.frame_count // FPS
    with tempfile.TemporaryDirectory() as folder, MediaMtx(Path(folder)) as server, Receiver() as receiver:
        names = [f"camera-{number}" for number in range(cameras)]
        for number, name in enumerate(names):
            server.publish(video, name, skipped=FPS * (number * key_frames // cameras))
        sources = [{"name": name, "source": server.url(name)} for name in names]
        with RunningDaemon(
            folder,
            checkout=checkout,
            cameras=sources,
            console={"listen": "127.0.0.1:0"},
            self_test={},
            hotlists=[{"name": "stolen", "path": write_hotlist(Path(folder, "stolen.csv"))}],
            outputs=[{"type": "webhook", "url": receiver.url, "send": "all"}],
        ) as daemon:
            wait_until(lambda: daemon.metrics()("lprd_camera_up") == cameras, "every camera", 120)
            time.sleep(WARM_UP_SECONDS)
            before, start = daemon.metrics(), time.monotonic()
            time.sleep(SECONDS)
            after, seconds = daemon.metrics(), time.monotonic() - start
            peak = daemon.status("VmHWM")

    def rise(name, **labels):
        return after(name, **labels) - before(name, **labels)

    def lost(**labels):
        return round(
            100 * rise("lprd_frames_dropped_total", **labels) / rise("lprd_frames_captured_total", **labels), 2
        )

    def latency_bound(share):
        """The histogram's first bound under which this share of frames was read."""
        name = "lprd_frame_latency_seconds_bucket"
        bounds = [sample.labels["le"] for sample in after.each(name, camera="camera-0")]
        return 1000 * float(next(le for le in bounds if rise(name, le=le) >= share * rise(name, le="+Inf")))

    losses = [lost(camera=source["name"]) for source in sources]
    return {
        "cameras": cameras,
        "captured_fps": round(rise("lprd_frames_captured_total") / seconds),
        "processed_fps": round(rise("lprd_frames_processed_total") / seconds),
        "skipped_percent": round(100 * rise("lprd_frames_skipped_total") / rise("lprd_frames_captured_total")),
        "dropped_percent": lost(),
        "dropped_percent_least_and_most": [min(losses), max(losses)],
        "median_latency_under_ms": latency_bound(0.5),
        "p99_latency_under_ms": latency_bound(0.99),
        "cores": round(rise("process_cpu_seconds_total") / seconds, 2),
        "peak_memory_mb": round(peak * 1024 / 1e6),
    }


def most_cameras(video, checkouts):
    """By bisection, up to 24 for each core. The checkouts take turns, since a shared machine's speed drifts."""
    bounds = dict.fromkeys(checkouts, (0, 24 * len(os.sched_getaffinity(0))))
    while unsettled := {checkout: (low, high) for checkout, (low, high) in bounds.items() if high - low > 1}:
        for checkout, (low, high) in unsettled.items():
            run = measure(video, cameras := (low + high) // 2, checkout)
            print(json.dumps({"checkout": checkout, **run}), flush=True)
            bounds[checkout] = (cameras, high) if run["dropped_percent"] < MAX_DROPPED_PERCENT else (low, cameras)
    return {checkout: low for checkout, (low, _) in bounds.items()}


def main():
    folder, wanted = Path(sys.argv[1]), sys.argv[2:] or ["one", "sixteen", "1080p", "overload"]
    small, runs = joined(folder, each=FRAMES_OF_EACH_CLIP), {}

    def run(name, video, cameras):
        runs[name] = measure(video, cameras)
        print(json.dumps({"run": name, **runs[name]}), flush=True)

    if "one" in wanted:
        run("one", small, 1)
    if "sixteen" in wanted or "overload" in wanted:
        run("sixteen", small, 16)
    if {"one", "sixteen"} <= runs.keys():
        further = (runs["sixteen"]["peak_memory_mb"] - runs["one"]["peak_memory_mb"]) / 15
        print(json.dumps({"memory_for_each_further_camera_mb": round(further, 1)}), flush=True)
    if "1080p" in wanted:
        run("1080p", joined(folder, (1920, 1080), 4_000_000, FRAMES_OF_EACH_CLIP), 3)
    if "overload" in wanted:
        carried = 16 * len(os.sched_getaffinity(0)) / runs["sixteen"]["cores"]
        run("overload", small, math.ceil(2 * carried))
    if checkouts := list(filter(os.path.isdir, wanted)):
        print(json.dumps({"most_cameras": most_cameras(small, checkouts)}), flush=True)


if __name__ == "__main__":
    main()
