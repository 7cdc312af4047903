"""The videos that the speed benchmarks share, made once and kept under build/."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

CACHE = Path(__file__).parents[2] / "build" / "speed"
FPS = 30


def road_clips(folder: Path) -> list[Path]:
    """Those of a labelled folder, without the Delft ones: they are close-ups of parked cars."""
    names = (json.loads(line)["video"] for line in (folder / "labels.jsonl").read_text().splitlines())
    return [folder / name for name in names if not name.startswith("delft")]


def joined(folder: Path, size: tuple[int, int] = (640, 480), bit_rate: int = 1_500_000, each: int = 10**9) -> Path:
    """The first `each` frames of every road clip, fitted to `size` and joined into one file."""
    path = CACHE / f"{folder.name}-roads-{size[0]}x{size[1]}-{bit_rate}-{each}.mp4"
    if not path.exists():
        clips = road_clips(folder)
        encode(path, (picture for clip in clips for picture in _fitted(clip, size, each)), size, bit_rate)
    return path


def encode(path: Path, pictures: Iterable[np.ndarray], size: tuple[int, int], bit_rate: int) -> Path:
    """As an IP camera does: H.264 High without B-frames, and a key frame each second."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial.mp4")
    limits = {"maxrate": str(bit_rate), "bufsize": str(bit_rate)}
    with av.open(str(partial), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "superfast", "bf": "0", "g": str(FPS), **limits})
        encoder = stream.codec_context
        (encoder.width, encoder.height), encoder.bit_rate = size, bit_rate
        encoder.thread_count = 1
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray" if picture.ndim == 2 else "bgr24")))
        container.mux(stream.encode())
    return partial.rename(path)


def _fitted(clip: Path, size: tuple[int, int], most: int) -> Iterator[np.ndarray]:
    with av.open(str(clip)) as container:
        for _, frame in zip(range(most), container.decode(video=0), strict=False):
            turns = round(frame.rotation / 90) % 4
            room = size[::-1] if turns % 2 else size
            scale = min(room[0] / frame.width, room[1] / frame.height)
            width, height = round(frame.width * scale), round(frame.height * scale)
            picture = np.rot90(
                frame.to_ndarray(width=width, height=height, format="bgr24", interpolation="AREA"), turns
            )
            down, across = size[1] - picture.shape[0], size[0] - picture.shape[1]
            margins = down // 2, down - down // 2, across // 2, across - across // 2
            yield cv2.copyMakeBorder(np.ascontiguousarray(picture), *margins, cv2.BORDER_CONSTANT)
