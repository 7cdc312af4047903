"""`lprd scan` against decoding alone, and two workers against one.

    python -m scripts.benchmarks.scan LABELLED_VIDEO_FOLDER

The road clips are fitted to one size, encoded and joined. The scan's CPU time is the whole process's, start-up
included; decoding is PyAV's loop on one thread, without start-up.
"""

import json
import resource
import subprocess
import sys
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import av

from lprd import Recognizer
from lprd.capture.files import VideoFile
from lprd.daemon.scan import Scan, ScanSettings
from lprd.pipeline.workers import WorkerPool
from scripts.benchmarks.speed_material import joined

ROUNDS = 3
# The size, the bit rate and the frames of each clip.
LARGE = ((1920, 1080), 6_000_000, 60), ((3840, 2160), 16_000_000, 60)


def decoding_seconds(path):
    start = time.process_time()
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        frames = sum(1 for _ in container.decode(video=0))
    return time.process_time() - start, frames


def scan_seconds(path, *options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "lprd", "scan", "--json", *options, path], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class Decoded(VideoFile):
    """Held in memory, so that on two cores the decoder does not take one from the workers."""

    def __init__(self, path):
        super().__init__(path)
        self.frames = list(islice(super().__iter__(), 1500))

    def __iter__(self):
        return iter(self.frames)


def frames_a_second(video, recognizer, workers):
    with closing(WorkerPool(workers)) as pool:
        start = time.perf_counter()
        scan = Scan(video, ScanSettings(recognizer, skipping=False))
        list(scan.passes(pool))
        return scan.counts.read / (time.perf_counter() - start)


def compare(path):
    runs = [(*decoding_seconds(path), scan_seconds(path)) for _ in range(ROUNDS)]
    decoding, frames, scanning = map(min, zip(*runs, strict=True))
    figures = {
        "frames": frames,
        "decoding_cpu_s": decoding,
        "scan_cpu_s": scanning,
        "scan_over_decoding": scanning / decoding,
        "every_frame_over_decoding": scan_seconds(path, "--every-frame") / decoding,
    }
    print(json.dumps({"video": path.name} | {name: round(value, 2) for name, value in figures.items()}), flush=True)


def main():
    compare(path := joined(Path(sys.argv[1])))
    for size, bit_rate, each in LARGE:
        compare(joined(Path(sys.argv[1]), size, bit_rate, each))
    recognizer = Recognizer()
    with Decoded(path) as video:
        runs = [[frames_a_second(video, recognizer, workers) for workers in (1, 2)] for _ in range(ROUNDS)]
    one, two = map(max, zip(*runs, strict=True))
    print(json.dumps({"one_worker_fps": round(one), "two_workers_fps": round(two), "ratio": round(two / one, 2)}))


if __name__ == "__main__":
    main()
