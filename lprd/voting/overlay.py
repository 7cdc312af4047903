"""Tells text that is burned into the picture from the plate of a parked car.

Neither moves. But the world goes by right next to an overlay, while a plate is surrounded by its car; and where the
world stands still too, an overlay is given away by its looks: pure white strokes, at the picture's edge.
"""

import cv2
import numpy as np

from lprd.values import Box, Frame, Picture
from lprd.voting.motion import widths_apart

FIRST_INTERVAL, LATER_INTERVAL = 0.1, 0.5
FIRST_LOOKS = 10
# Grey levels that noise and compression do not reach.
STROKE_CHANGE, SURROUNDING_CHANGE = 14, 6
# The share of the text's pixels, those that stand out most, that is watched.
STROKE_SHARE = 0.06
PURE_WHITE = 225
EDGE_BAND = 0.12
CELLS = 8


class OverlayWatch:
    """Looks at the place where a track began, several times a second, until the text is seen to move."""

    def __init__(self, frame: Frame, box: Box) -> None:
        self._box = box
        self._shape = frame.luma.shape
        self._time = frame.time
        self._text = _cut(frame.luma, box).copy()
        self._surroundings = _surroundings(frame.luma, box)
        self._looks = self._shifts = self._passings = 0
        self._pure = False
        self.moved = min(self._text.shape) < 4

    @property
    def undecided(self) -> bool:
        return not self.moved and (not self._looks or self._shifts > 0)

    def look(self, frame: Frame, box: Box) -> None:
        self.moved |= frame.luma.shape != self._shape or _left(self._box, box)
        interval = FIRST_INTERVAL if self._looks < FIRST_LOOKS or self._shifts else LATER_INTERVAL
        if self.moved or frame.time - self._time < interval * 0.95:
            return
        text, surroundings = _cut(frame.luma, self._box).copy(), _surroundings(frame.luma, self._box)
        if _strokes_stayed(self._text, text):
            self._shifts = 0
            self._looks += 1
            self._passings += _mostly_changed(self._surroundings, surroundings)
            self._pure = _pure_white_strokes(text)
        else:
            # One change may be a clock's tick.
            self._shifts += 1
            self.moved = self._shifts >= 2 and self._looks < FIRST_LOOKS
        self._time, self._text, self._surroundings = frame.time, text, surroundings

    def is_overlay(self, *, plate_like: bool, formatted: bool) -> bool:
        if self.moved:
            return False
        middle = (self._box.y + self._box.height / 2) / self._shape[0]
        at_edge = not EDGE_BAND < middle < 1 - EDGE_BAND
        signs = 1.0 * at_edge + 1.5 * self._pure + 1.5 * (not plate_like) + 0.5 * (not formatted)
        return signs >= 2 or self._passings > self._looks / 3


def _left(start: Box, box: Box) -> bool:
    """Sideways it takes more, since a reader may catch different parts of one long line."""
    rise = abs(box.y + box.height / 2 - start.y - start.height / 2)
    return rise > 0.6 * max(start.height, box.height) or widths_apart(start, box) > 1


def _cut(luma: Picture, box: Box) -> Picture:
    return luma[max(box.y, 0) : max(box.y + box.height, 0), max(box.x, 0) : max(box.x + box.width, 0)]


def _surroundings(luma: Picture, box: Box) -> Picture:
    """A coarse view of the area that a car would fill around this plate."""
    area = _cut(luma, Box(box.x - box.width // 2, box.y - 3 * box.height // 2, 2 * box.width, 4 * box.height))
    if not area.size:
        return np.zeros((CELLS, CELLS), np.uint8)
    sampled = cv2.resize(area, (3 * CELLS, 3 * CELLS), interpolation=cv2.INTER_NEAREST)
    return np.asarray(cv2.resize(sampled, (CELLS, CELLS), interpolation=cv2.INTER_AREA))


def _mostly_changed(before: Picture, after: Picture) -> bool:
    return bool(np.count_nonzero(cv2.absdiff(before, after) > SURROUNDING_CHANGE) > 0.4 * before.size)


def _strokes_stayed(before: Picture, after: Picture) -> bool:
    """Whether the light or the dark side of the sharpest edges kept its value: the other may be the scene behind."""
    relief = (before.astype(np.int16) - cv2.blur(before, (5, 5))).ravel()
    count = max(int(STROKE_SHARE * relief.size), 1)
    order = np.argpartition(relief, (count, -count))
    changed = cv2.absdiff(before, after).ravel() > STROKE_CHANGE
    return bool(min(changed[order[:count]].mean(), changed[order[-count:]].mean()) < 0.25)


def _pure_white_strokes(text: Picture) -> bool:
    """White fills a small part of the box; on a white plate it fills most."""
    return bool(0.04 < np.mean(text >= PURE_WHITE) < 0.4 and np.median(text) < 0.7 * PURE_WHITE)
