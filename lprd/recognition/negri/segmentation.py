"""Characters from connected components, with joined ones split (section 2.2)."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from lprd._ext.components import component_boxes
from lprd.recognition.negri.rows import HEIGHT, MARGIN, REACH
from lprd.values import Picture

# (n, 2): the left and right edge of each box. Boxes are as tall as the row.
Spans = NDArray[np.intp]

# No one threshold keeps faint strokes whole and close characters apart. These are shares of the way from ground to ink.
THRESHOLDS = (0.62, 0.8, 0.45)
MIN_HEIGHT = 0.62 * HEIGHT
MAX_WIDTH = 1.15 * HEIGHT
# A component wider than this may be two characters.
MIN_JOINED = 0.78 * HEIGHT
USUAL_PITCH = 0.62 * HEIGHT
MAX_SPANS = 64
# Boxes whose edges differ by no more than this in all are one box.
NEAR = 2


def segment(strip: Picture) -> Spans:
    """Every box that may be a character, by left edge. They overlap where thresholds or splits disagree."""
    band = strip[MARGIN:-MARGIN]
    level, bright = cv2.threshold(band[:, REACH:-REACH], 0, 255, cv2.THRESH_OTSU)
    # The ground is followed from place to place, since shadows often cover part of a plate.
    local = cv2.blur(cv2.morphologyEx(band, cv2.MORPH_OPEN, np.ones((9, 15), np.uint8)), (15, 3))
    strokes = cv2.subtract(band, cv2.min(local, (level,)))
    ink = cv2.mean(strokes[:, REACH:-REACH], bright)[0]
    found: list[tuple[int, int]] = []
    # For each left edge, the right edges that would repeat a box already found.
    taken: dict[int, list[int]] = {}
    for share in THRESHOLDS:
        mask = np.asarray(cv2.threshold(strokes, share * ink, 255, cv2.THRESH_BINARY)[1], np.uint8)
        profile = cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0].tolist()
        for left, right in _components(mask):
            for start, end in _with_splits(left, right, profile):
                if end not in taken.get(start, ()):
                    found.append((start, end))
                    for shift in range(-NEAR, NEAR + 1):
                        slack = NEAR - abs(shift)
                        taken.setdefault(start + shift, []).extend(range(end - slack, end + slack + 1))
    return np.array(sorted(found[:MAX_SPANS]), np.intp).reshape(-1, 2)


def _components(mask: Picture) -> list[tuple[int, int]]:
    """Those tall enough, once the pieces of a broken character that lie above each other are put together."""
    groups: list[list[int]] = []
    for x, y, width, height in sorted(component_boxes(mask, HEIGHT // 5)):
        if groups and groups[-1][1] - x > 0.5 * min(width, groups[-1][1] - groups[-1][0]):
            left, right, top, bottom = groups[-1]
            groups[-1] = [left, max(right, x + width), min(top, y), max(bottom, y + height)]
        else:
            groups.append([x, x + width, y, y + height])
    return [(left, right) for left, right, top, bottom in groups if bottom - top >= MIN_HEIGHT and right - left > 1]


def _with_splits(left: int, right: int, profile: list[int]) -> list[tuple[int, int]]:
    width = right - left
    spans = [(left, right)] if width <= MAX_WIDTH else []
    if width >= MIN_JOINED:
        parts = max(round(width / USUAL_PITCH), 2)
        slack = int(0.36 * width / parts)
        even = [left + part * width // parts for part in range(1, parts)]
        # The thinnest column near each even cut, unless the characters touch along their whole height.
        thin = [min((profile[x] + 60 * abs(x - at), x) for x in range(at - slack, at + slack + 1))[1] for at in even]
        for cuts in (thin, even):
            spans += [(start, end) for start, end in pairwise([left, *cuts, right]) if end - start <= MAX_WIDTH]
    return spans
