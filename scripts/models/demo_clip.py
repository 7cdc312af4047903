"""The demo's clip and hotlist."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import numpy as np

from lprd.synthetic.plate import RenderedPlate, render_plate
from lprd.synthetic.styles import STYLES
from lprd.values import Picture
from scripts.models.road_drawing import HEIGHT, WIDTH, Car, Colour, draw_car, draw_road

FPS = 25
SECONDS = 10
STILL_AT = 3.9
# Metres a second beside the camera. Further off the cars go faster, which keeps the clip short.
SPEED = 3.0
PLATE_GROUND = 238
HOTLIST = """\
Plate,Reason,Vehicle
7KXR492,Stolen vehicle,Red hatchback
BD51SMR,Stolen plate,Grey van
5TWM318,Missing person,White saloon
"""


@dataclass(frozen=True, slots=True)
class Journey:
    text: str
    style: str
    colour: Colour
    oncoming: bool
    # When its plate is at the bottom of the picture, in seconds.
    passes_at: float

    def distance(self, time: float) -> float:
        ahead = (self.passes_at - time) if self.oncoming else (time - self.passes_at)
        return 6.0 + SPEED * ahead + 0.45 * max(ahead - 0.6, 0) ** 4


JOURNEYS = (
    Journey("LM68 TRV", "gb", (176, 108, 44), oncoming=False, passes_at=0.5),
    Journey("7KXR492", "us", (52, 48, 186), oncoming=True, passes_at=4.6),
    Journey("GH 274 PK", "eu", (64, 178, 226), oncoming=False, passes_at=5.7),
    Journey("HZE 5836", "us", (128, 132, 52), oncoming=True, passes_at=9.0),
)


def frames(seed: int = 1) -> Iterator[Picture]:
    rng = np.random.default_rng(seed)
    road = draw_road(rng)
    cars = [(journey, _car(rng, journey)) for journey in JOURNEYS]
    for index in range(SECONDS * FPS):
        picture = road.copy()
        placed = [(journey.distance(index / FPS), car) for journey, car in cars]
        for distance, car in sorted(placed, key=lambda pair: -pair[0]):
            if 0 < distance < 600:
                draw_car(picture, car, distance)
        yield picture


def write_demo(folder: Path) -> None:
    (folder / "hotlist.csv").write_text(HOTLIST)
    with av.open(folder / "clip.mp4", "w", options={"movflags": "faststart"}) as container:
        # No B-frames and a key frame each second, as a camera would send it.
        options = {"crf": "24", "g": str(FPS), "bf": "0", "threads": "1"}
        stream = container.add_stream("libx264", rate=FPS, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = WIDTH, HEIGHT
        for index, picture in enumerate(frames()):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
            if index == round(STILL_AT * FPS):
                cv2.imwrite(str(folder / "still.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 92])
        container.mux(stream.encode(None))


def _car(rng: np.random.Generator, journey: Journey) -> Car:
    """Its plate is the rendered number alone, in black on a clean ground."""
    plain = replace(STYLES[journey.style], artwork=0, light_on_dark=0, stickers=0, embossed=0, separators=("space",))
    plate = render_plate(rng, text=journey.text, style=plain, two_rows=False, worn=False)
    (left, top), _, (right, bottom), _ = np.rint(plate.rows[0].corners).astype(int)
    number = plate.picture[top:bottom, left:right].copy()
    cv2.normalize(number, number, 15, PLATE_GROUND, cv2.NORM_MINMAX)
    picture = np.pad(number, ((7, 7), (10, 10)), constant_values=PLATE_GROUND)
    lane = -1.2 if journey.oncoming else 1.2
    return Car(RenderedPlate(picture, np.full_like(picture, 255), ()), 0.56, journey.colour, lane, journey.oncoming)
