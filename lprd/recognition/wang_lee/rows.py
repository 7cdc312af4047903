"""From a loose region to compact ones: the rows that its distinct characters stand in, straightened."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from lprd._ext import text_lines
from lprd.recognition.stages import resized
from lprd.recognition.wang_lee.segmentation import HEIGHT, MARGIN, distinct_characters, histogram_thresholds
from lprd.values import Floats, Picture

# A region is searched at this width, with this much around it. Its rows may run on much further.
WIDTH, AROUND, BEYOND = 136, 27, 80
# In whole, well-placed characters.
LEAST_SUPPORT = 1.8
# A strip reaches this far beyond the outermost components, since characters that touch the frame give none.
REACH = 3 * HEIGHT
LONGEST = 12 * HEIGHT
# Wider than any stroke, so that only the ground and the frame's long edges are taken away.
_GROUND = np.ones((1, HEIGHT + 5), np.uint8)


@dataclass(frozen=True, slots=True)
class Row:
    # Light characters, HEIGHT high, on a ground near 0.
    strip: Picture
    # From the strip's pixels to the frame's.
    to_frame: Floats


class _Line(NamedTuple):
    support: float
    # Of every component: its centre x and y, width, height and worth.
    parts: Floats
    # Above 0 for those on the line.
    fits: Floats
    light: bool

    def members(self) -> Floats:
        on_line = self.fits > 0
        members = self.parts[on_line]
        members[:, 4] *= self.fits[on_line]
        return members


def find_rows(luma: Picture, box: Floats) -> Iterator[list[Row]]:
    """Guesses at the plate's one or two rows, the likelier polarity first. The best supported row leads each."""
    x, y, width, height = box.tolist()
    scale = WIDTH / max(width, 1)
    side, above = BEYOND / scale, max(AROUND / scale, 0.4 * width - height / 2)
    left, top = max(int(x - side), 0), max(int(y - above), 0)
    crop = luma[top : max(int(y + height + above), 0), left : max(int(x + width + side), 0)]
    size = round(crop.shape[1] * scale), min(round(crop.shape[0] * scale), 2 * WIDTH)
    if min(*size, *crop.shape) < 5:
        return
    small = resized(crop, size)
    across, down = crop.shape[1] / size[0], crop.shape[0] / size[1]
    to_crop = np.array([(across, 0, (across - 1) / 2), (0, down, (down - 1) / 2), (0, 0, 1)])
    to_frame = to_crop + np.array([(0, 0, left), (0, 0, top), (0, 0, 0)])
    start = max(int((x - left) / across) - AROUND, 0)
    searched = small[:, start : start + WIDTH + 2 * AROUND]
    if not searched.size:
        return
    centre = (x + width / 2 - left) / across - start, (y + height / 2 - top) / down

    # Uneven light would need a threshold for each character.
    even = np.asarray(cv2.addWeighted(searched, 0.75, cv2.blur(searched, (31, 21)), -0.6, 110), np.uint8)
    middle = even[max(int(centre[1]) - 14, 0) :, max(int(centre[0]) - 54, 0) :][:28, :108]
    levels = histogram_thresholds(middle)
    lines = [_line(_components(even, levels, centre), True), _line(_components(~even, ~levels, centre), False)]
    lines.sort(key=lambda line: -line.support)
    for line in lines:
        if line.support >= max(LEAST_SUPPORT, 0.65 * lines[0].support):
            picture = small if line.light else ~small
            first = line.members()
            rows = (first, *_second_row(line, first))
            yield [_straightened(picture, start, members, to_frame) for members in rows]


def _components(picture: Picture, levels: Picture, centre: tuple[float, float]) -> Floats:
    boxes = distinct_characters(picture, levels, 10, 2 * WIDTH // 3)
    parts = np.empty((len(boxes), 5), np.float32)
    text_lines.describe(boxes, *centre, WIDTH, parts)
    return parts


def _line(parts: Floats, light: bool) -> _Line:
    fits = np.zeros(len(parts), np.float32)
    support = text_lines.best_line(parts, fits) if len(parts) else 0.0
    return _Line(support, parts, fits, light)


def _second_row(line: _Line, first: Floats) -> list[Floats]:
    x, y, _, heights, worths = first.T
    height = float(heights.sum()) / len(heights)
    if x[-1] - x[0] > 4.5 * height or len(line.parts) < len(first) + 2:
        return []
    slope, offset = text_lines.fit(x, y, worths, 1)
    others = line.parts[line.fits <= 0]
    away = np.abs(others[:, 1] - slope * others[:, 0] - offset) / (height + others[:, 3]) * 2
    alike = (others[:, 3] > 0.6 * height) & (others[:, 3] < 1.6 * height)
    beside = (others[:, 0] > x[0] - 1.5 * height) & (others[:, 0] < x[-1] + 1.5 * height)
    second = _line(others[alike & beside & (away > 0.95) & (away < 1.65)], line.light)
    return [second.members()] if second.support > 0.8 else []


def _straightened(picture: Picture, start: int, members: Floats, to_frame: cv2.typing.MatLike) -> Row:
    x, y, widths, heights, worths = members.T
    slope, offset = text_lines.fit(x, y, worths, 1)
    # An upright box around a turned character is too high.
    heights = heights - 0.6 * min(abs(slope), 0.5) * np.minimum(widths, heights)
    height = float(worths @ heights / worths.sum())
    growth, base = text_lines.fit(x, heights, worths, 0.3 * height**2)
    ends = float(x[0] - widths[0] / 2), float(x[-1] + widths[-1] / 2)
    halves = [min(max(growth * end + base, 0.8 * height), 1.25 * height) / 2 for end in ends]
    corners = [
        (end, slope * end + offset + way * half) for way in (-1, 1) for end, half in zip(ends, halves, strict=True)
    ]
    # Plates seen from the side, and narrow typefaces, are widened so that their characters come apart.
    widen = min(max(0.5 * height / float(np.sort(widths)[2 * len(widths) // 3]), 1), 1.5)
    length = min(max(widen * (ends[1] - ends[0]) * HEIGHT / height, HEIGHT), LONGEST)
    upright = [(column, row - 0.5) for row in (MARGIN, MARGIN + HEIGHT) for column in (REACH, REACH + length)]
    source = _moved(start, 0) @ cv2.getPerspectiveTransform(
        np.array(upright, np.float32), np.array(corners, np.float32)
    )

    text = _warped(picture, source @ _moved(REACH - HEIGHT / 2, MARGIN), (int(length) + HEIGHT, HEIGHT))
    slant = text_lines.slant(text)
    source = source @ _moved(-slant * (MARGIN + HEIGHT / 2), 0, slant)
    strip = _warped(picture, source, (int(length) + 2 * REACH, HEIGHT + 2 * MARGIN))
    return Row(np.asarray(cv2.morphologyEx(strip, cv2.MORPH_TOPHAT, _GROUND)), (to_frame @ source).astype(np.float32))


def _moved(x: float, y: float, shear: float = 0) -> Floats:
    return np.array([(1, shear, x), (0, 1, y), (0, 0, 1)], np.float32)


def _warped(picture: Picture, source: cv2.typing.MatLike, size: tuple[int, int]) -> Picture:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(picture, source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))
