"""Where a plate has been, and where to expect it next."""

import math
from typing import NamedTuple

from lprd.values import Box, Direction

# All distances are in plate widths, so they hold at any range and resolution.
JITTER = 0.2
# Widths a second by which a prediction may be off: shake and braking, or a speed that is not known yet.
DRIFT = 2.5
FIRST_DRIFT = 12.0
# The log odds that a box just where one was expected is the same plate, and not another.
BEST_FIT = 6.0
STANDING_RADIUS = 0.3
STANDING_TIME = 1.5


def centre(box: Box) -> complex:
    return complex(box.x + box.width / 2, box.y + box.height / 2)


def widths_apart(first: Box, second: Box) -> float:
    return abs(centre(first) - centre(second)) / max(first.width, second.width, 1)


class Forecast(NamedTuple):
    last: Box
    middle: complex
    # Standard deviations: of the place, and of the logarithm of the height.
    spread: float
    growth: float

    def fit(self, box: Box) -> float:
        """The log odds, from its place and size alone, that this box continues the motion."""
        miss = abs(centre(box) - self.middle) / max(self.last.width, box.width, 1) / self.spread
        if miss * miss > 2 * BEST_FIT:
            return -math.inf
        growth = math.log((box.height or 1) / (self.last.height or 1)) / self.growth
        return BEST_FIT - 2 * math.log(self.spread / JITTER) - (miss * miss + growth * growth) / 2


class Motion:
    __slots__ = ("_anchor", "_anchor_time", "_velocity", "_whole", "box", "first_box", "first_time", "time")

    def __init__(self, time: float, box: Box) -> None:
        self.first_time = self.time = self._anchor_time = time
        self.first_box = self.box = self._anchor = box
        # The first and the last box that held the whole plate.
        self._whole: tuple[Box, Box] | None = None
        # Pixels a second.
        self._velocity: complex | None = None

    @property
    def standing(self) -> bool:
        return self.time - self._anchor_time >= STANDING_TIME

    def apart_from(self, other: "Motion") -> bool:
        """Too far apart to be two halves, or two rows, of one plate."""
        width = max(self.box.width, other.box.width, self._anchor.width, other._anchor.width)
        return abs(centre(self.box) - centre(other.box)) > 1.25 * width

    def forecast(self, time: float) -> Forecast:
        elapsed = min(time - self.time, 0.2) if self.standing else time - self.time
        travel = (self._velocity or 0) * elapsed
        drift = FIRST_DRIFT if self._velocity is None else DRIFT
        spread = JITTER + drift * elapsed + 0.3 * abs(travel) / (self.box.width or 1)
        return Forecast(self.box, centre(self.box) + travel, spread, 0.35 + elapsed)

    def move(self, time: float, box: Box, *, smoothly: bool) -> None:
        if not smoothly:
            self._velocity = None
        elif time > self.time:
            step = (centre(box) - centre(self.box)) / (time - self.time)
            self._velocity = step if self._velocity is None else (self._velocity + step) / 2
        if widths_apart(box, self._anchor) > STANDING_RADIUS:
            self._anchor, self._anchor_time = box, time
        self.time, self.box = time, box

    def note_whole(self, box: Box) -> None:
        self._whole = (self._whole[0] if self._whole else box), box

    def join(self, other: "Motion") -> None:
        first, last = min(self, other, key=lambda m: m.first_time), max(self, other, key=lambda m: m.time)
        if wholes := [motion._whole for motion in (first, self, other, last) if motion._whole]:
            self._whole = wholes[0][0], wholes[-1][1]
        if widths_apart(last.box, self._anchor) > STANDING_RADIUS:
            self._anchor, self._anchor_time = last._anchor, last._anchor_time
        self.first_time, self.first_box = first.first_time, first.first_box
        self.time, self.box, self._velocity = last.time, last.box, last._velocity

    def direction(self) -> Direction:
        first, last = self._whole or (self.first_box, self.box)
        growth = math.log(max(last.width, 1) / max(first.width, 1))
        shift = (centre(last) - centre(first)) / max(first.width, last.width, 1)
        # A vehicle that crosses the view at a slant grows a little too.
        if abs(growth) > max(0.2, abs(shift.real) / 15):
            return "approaching" if growth > 0 else "receding"
        if abs(shift) < 0.75:
            return "still"
        if abs(shift.real) > abs(shift.imag):
            return "right" if shift.real > 0 else "left"
        return "down" if shift.imag > 0 else "up"
