"""A flat-shaded drawing of a country road and its cars, from a gantry. Places are in metres: across, up, away."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from lprd.synthetic.plate import RenderedPlate
from lprd.synthetic.scene import paste
from lprd.values import Floats, Picture

WIDTH, HEIGHT = 640, 480
FOCAL_LENGTH = 1250
HORIZON = 120
CAMERA_HEIGHT = 2.2
NEAREST = 1.5
CAR_LENGTH, ROOF = 4.2, 1.42

Point = tuple[float, float, float]
# Blue, green, red.
Colour = tuple[float, float, float]

GLASS, TRIM, TYRE = (84, 66, 52), (44, 42, 42), (26, 26, 28)


@dataclass(frozen=True, slots=True)
class Car:
    plate: RenderedPlate
    plate_width: float
    colour: Colour
    lane: float
    oncoming: bool


def project(points: Sequence[Point]) -> Floats:
    across, up, away = np.array(points, np.float32).T
    scale = FOCAL_LENGTH / np.maximum(away, NEAREST)
    return np.stack([WIDTH / 2 + across * scale, HORIZON + (CAMERA_HEIGHT - up) * scale], 1).astype(np.float32)


def fill(picture: Picture, points: Sequence[Point], colour: Colour, shade: float = 1.0) -> None:
    outline = np.rint(project(points) * 16).astype(np.int32)
    cv2.fillPoly(picture, [outline], [min(value * shade, 255) for value in colour], cv2.LINE_AA, 4)


def oval(x: float, y: float, z: float, across: float, up: float, squareness: float = 1.0) -> list[Point]:
    """Upright, facing the camera. A `squareness` above 1 gives a rounded rectangle."""
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    ring = np.stack([np.cos(angles), np.sin(angles)], 1)
    ring = np.sign(ring) * np.abs(ring) ** (1 / squareness)
    return [(x + across * dx, y + up * dy, z) for dx, dy in ring]


def strip(left: float, right: float, near: float, far: float) -> list[Point]:
    return [(left, 0, near), (right, 0, near), (right, 0, far), (left, 0, far)]


def draw_road(rng: np.random.Generator) -> Picture:
    picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    picture[:HORIZON] = np.linspace((232, 186, 128), (244, 230, 212), HORIZON)[:, None]
    for x, y in ((-170, 72), (120, 84), (215, 55), (-40, 60)):
        for shift, size in ((-13, 0.7), (0, 1.0), (14, 0.6)):
            fill(picture, oval(x + shift, y + 4 * size, 1000, 17 * size, 7 * size), (252, 248, 246))
    for colour, height in (((196, 178, 150), 36), ((140, 166, 118), 19)):
        across, phase = np.linspace(-270, 270, 90), rng.uniform(0, 6, 2)
        ridge = height * (0.65 + 0.25 * np.sin(across / 55 + phase[0]) + 0.1 * np.sin(across / 21 + phase[1]))
        skyline = [(x, y, 1000.0) for x, y in zip(across, ridge, strict=True)]
        fill(picture, [(-270, 0, 1000), *skyline, (270, 0, 1000)], colour)
    picture[HORIZON:] = np.linspace((118, 178, 140), (70, 142, 88), HEIGHT - HORIZON)[:, None]
    fill(picture, strip(-3.2, 3.2, 4, 2000), (150, 172, 182))
    fill(picture, strip(-2.8, 2.8, 4, 2000), (104, 98, 96))
    for edge in (-2.6, 2.6):
        fill(picture, strip(edge - 0.05, edge + 0.05, 4, 2000), (226, 228, 228))
    for near in range(5, 200, 6):
        fill(picture, strip(-0.05, 0.05, near, near + 2.5), (226, 228, 228))
    for away in range(230, 24, -12):
        for side in (-1, 1):
            _draw_tree(picture, rng, side * rng.uniform(5.5, 7 + away / 12), away + rng.uniform(0, 8))
    return picture


def _draw_tree(picture: Picture, rng: np.random.Generator, x: float, z: float) -> None:
    size, green = rng.uniform(0.8, 1.15), (rng.uniform(50, 75), rng.uniform(115, 140), rng.uniform(55, 85))
    fill(picture, [(x - 0.14, 0, z), (x + 0.14, 0, z), (x + 0.09, 2, z), (x - 0.09, 2, z)], (52, 74, 98))
    for dx, y, radius, shade in ((0.55, 2.2, 0.85, 0.8), (-0.55, 2.3, 0.85, 0.92), (0, 3.0, 1.0, 1.05)):
        fill(picture, oval(x + dx * size, y * size, z, radius * size, radius * size), green, shade)


def draw_car(picture: Picture, car: Car, z: float) -> None:
    """`z` is the distance of its nearer end. Far parts are drawn first."""
    x, inner = car.lane, -np.sign(car.lane)

    def pane(half: float, up: float, back: float, far_half: float, far_up: float, far_back: float) -> list[Point]:
        near, far = z + back, z + far_back
        return [(x - half, up, near), (x + half, up, near), (x + far_half, far_up, far), (x - far_half, far_up, far)]

    def flank(*points: Point) -> list[Point]:
        return [(x + inner * half, up, z + back) for half, up, back in points]

    screen = 1.1 if car.oncoming else 0.45
    fill(picture, strip(x - 0.95, x + 0.95, z - 0.1, z + CAR_LENGTH), (62, 58, 58))
    for side, back in ((inner, 3.3), (-1, 0.5), (1, 0.5)):
        fill(picture, oval(x + side * 0.75, 0.3, z + back, 0.13, 0.3, 2.5), TYRE)
    sill = (0.86, 0.27, 0), (0.86, 0.27, CAR_LENGTH)
    fill(picture, flank(*sill, (0.86, 0.95, CAR_LENGTH), (0.84, 0.97, screen), (0.8, 0.88, 0)), car.colour, 0.7)
    fill(picture, pane(0.8, 0.88, 0, 0.84, 0.97, screen), car.colour, 1.15)
    cabin = (0.84, 0.97, screen), (0.66, ROOF, screen + 0.6), (0.66, ROOF, 3.2), (0.86, 0.95, CAR_LENGTH)
    fill(picture, flank(*cabin), car.colour, 0.78)
    top = (0.69, ROOF - 0.06, screen + 0.7), (0.69, ROOF - 0.06, 3.1)
    fill(picture, flank((0.82, 1.0, screen + 0.3), *top, (0.82, 1.0, 3.6)), GLASS)
    fill(picture, pane(0.66, ROOF, screen + 0.6, 0.66, ROOF, 3.2), car.colour, 1.25)
    fill(picture, pane(0.84, 0.97, screen, 0.66, ROOF, screen + 0.6), car.colour, 0.95)
    fill(picture, pane(0.76, 1.0, screen + 0.04, 0.61, ROOF - 0.04, screen + 0.55), GLASS)
    fill(picture, pane(0.65, ROOF - 0.15, screen + 0.4, 0.61, ROOF - 0.04, screen + 0.55), GLASS, 1.35)
    for side in (-1, 1):
        fill(picture, oval(x + side * 0.95, 1.03, z + screen + 0.3, 0.1, 0.06, 2), car.colour, 0.85)
    _draw_end(picture, car, z)


def _draw_end(picture: Picture, car: Car, z: float) -> None:
    x, plate_middle = car.lane, 0.5 if car.oncoming else 0.62
    fill(picture, oval(x, 0.57, z, 0.88, 0.33, 4), car.colour)
    fill(picture, oval(x, 0.3, z, 0.8, 0.07, 4), TRIM)
    if car.oncoming:
        fill(picture, oval(x, 0.74, z, 0.36, 0.07, 3), TRIM)
    for side in (-1, 1):
        fill(picture, oval(x + side * 0.62, 0.75, z, 0.2, 0.075, 2.5), TRIM)
        fill(
            picture, oval(x + side * 0.62, 0.75, z, 0.18, 0.06, 2.5), (235, 246, 250) if car.oncoming else (44, 40, 214)
        )
    half = car.plate_width / 2
    rise = half * car.plate.picture.shape[0] / car.plate.picture.shape[1]
    fill(picture, oval(x, plate_middle, z, half + 0.025, rise + 0.02, 12), TRIM)
    corners = project([(x + dx * half, plate_middle + dy * rise, z) for dx, dy in ((-1, 1), (1, 1), (1, -1), (-1, -1))])
    if corners[0, 1] < HEIGHT:
        channels = cv2.split(picture)
        for channel in channels:
            paste(np.asarray(channel), car.plate, corners)
        picture[:] = cv2.merge(channels)
