"""Sets a row's stacked characters side by side at full size, where the reader knows them far better."""

import math
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lprd._ext.ctc import marked, with_stack_odds
from lprd.recognition.networks import geometry
from lprd.values import NOTHING, Floats, Picture

# The work is done on the reader's patch, enlarged by this much.
_ZOOM = 3
_SHAPE = _ZOOM * geometry.READER_SHAPE[0], _ZOOM * geometry.READER_SHAPE[1]
_HEIGHT = _ZOOM * geometry.ROW_HEIGHT
_TOP = (_SHAPE[0] - _HEIGHT) // 2
# A stack may stand this far above or below the row.
_OVERSHOOT = _HEIGHT // 7
_GAP = _HEIGHT // 10
# A blot's cost is the ink on its cuts, with a little for standing away from where the reader saw the stack.
_MAX_COST = 0.9


class Unstacked(NamedTuple):
    picture: Picture
    row: Floats
    # Whether each of its characters comes from a stack.
    stacked: tuple[bool, ...]


class _Stack(NamedTuple):
    left: int
    right: int
    # The first line of each character, and the line after the last one.
    cuts: list[int]


def unstack(
    picture: Picture, row: Floats, probabilities: Floats, logits: Floats, odds_factor: float = 1
) -> Unstacked | None:
    """Takes the reader's symbols at each step, and its logits that they are stacked. None if a stack is not found."""
    suspected = with_stack_odds(probabilities, logits, odds_factor)
    if not any(marked(suspected, logits)):
        return None
    best = suspected.argmax(axis=1).tolist()
    starts = [step for step, (last, symbol) in enumerate(pairwise([NOTHING, *best])) if symbol not in (last, NOTHING)]
    ink, left, right = _ink(picture, row)
    parts, stacked, done = list[Floats](), list[bool](), 0
    for is_stack, run in groupby(starts, lambda step: logits[step] > 0):
        steps = list(run)
        if not is_stack:
            stacked += [False] * len(steps)
            continue
        stack = _stack_near(ink, (sum(steps) / len(steps) + 0.5) / len(best) * _SHAPE[1])
        if not stack or stack.left < done:
            return None
        characters = [_enlarged(ink[top:bottom, stack.left : stack.right]) for top, bottom in pairwise(stack.cuts)]
        parts += [ink[:, done : stack.left], *characters]
        stacked += [True] * len(characters)
        done, left, right = stack.right, min(left, stack.left), max(right, stack.right)
    whole = np.hstack([*parts, ink[:, done:]])
    box = np.array([(left, _TOP, right - left + whole.shape[1] - _SHAPE[1], _HEIGHT)], np.float32)
    return Unstacked((200 - 150 * whole.clip(-0.1, 1.3)).astype(np.uint8), geometry.box_quads(box)[0], tuple(stacked))


def _ink(picture: Picture, row: Floats) -> tuple[Floats, int, int]:
    """The enlarged patch, with its ground at 0 and its ink at about 1, and where the row begins and ends in it."""
    crop = geometry.reading_crops(row[None])
    strip = geometry.cut(picture, crop, _SHAPE)[0]
    margin = round(_SHAPE[1] * (1 - geometry.sizes(row[None])[0, 0] / geometry.sizes(crop)[0, 0]) / 2)
    margin = min(margin, (_SHAPE[1] - _GAP) // 2)
    dark, ground, light = _percentiles(strip[_TOP:-_TOP, margin : _SHAPE[1] - margin], 4, 50, 96)
    # Most of a row is ground, so the ink is on the side that is farther from the median.
    contrast = dark - ground - 1e-3 if ground - dark > light - ground else light - ground + 1e-3
    return (strip - ground) / contrast, margin, _SHAPE[1] - margin


def _stack_near(ink: Floats, x: float) -> _Stack | None:
    """Of the blots near x, the one that is best cut into two or three by clear lines."""
    best, least = None, _MAX_COST
    for level in (0.35, 0.55, 0.75):
        inked = (ink[_TOP + _GAP : -_TOP - _GAP] > level).sum(axis=0) > 1
        for left, right in _runs(inked):
            away = abs((left + right) / 2 - x) / _HEIGHT
            if away > 0.55 or not 0.12 * _HEIGHT < right - left < 0.9 * _HEIGHT:
                continue
            profile = np.sort(ink[:, left:right], axis=1)[:, -3:].mean(axis=1)
            for count in (2, 3):
                cuts, bridge = _cuts(profile, count)
                if (cost := bridge + 0.5 * away + 0.1 * level) < least:
                    best, least = _Stack(max(left - 1, 0), right + 1, cuts), cost
    return best


def _cuts(profile: Floats, count: int) -> tuple[list[int], float]:
    """Where to cut a blot whose lines have this much ink, and how much is on the darkest cut, from 0 to about 1."""
    pitch = _HEIGHT / count

    def clearest(low: float, high: float) -> int:
        return round(low) + int(profile[round(low) : round(high)].argmin())

    inner = [clearest(_TOP + (each - 0.28) * pitch, _TOP + (each + 0.28) * pitch) for each in range(1, count)]
    cuts = [
        clearest(_TOP - _OVERSHOOT, _TOP + _GAP),
        *inner,
        clearest(_TOP + _HEIGHT - _GAP, _TOP + _HEIGHT + _OVERSHOOT),
    ]
    faintest = min(_percentiles(profile[top:bottom], 50)[0] for top, bottom in pairwise(cuts))
    return cuts, float(profile[inner].max().clip(0)) / faintest if faintest > 0.2 else math.inf


def _enlarged(character: Floats) -> Floats:
    """As high as the row, in a cell as high as the strip."""
    ground, ink = _percentiles(character, 10, 92)
    character = (character - ground) / max(ink - ground, 0.2)
    lines = np.flatnonzero(character.max(axis=1) > 0.5)
    if len(lines) > 2:
        character = character[lines[0] : lines[-1] + 1]
    width = round(min(max(1.4 * character.shape[1], 0.3 * _HEIGHT), 0.65 * _HEIGHT))
    return np.pad(cv2.resize(character, (width, _HEIGHT), interpolation=cv2.INTER_CUBIC), ((_TOP, _TOP), (_GAP, _GAP)))


def _percentiles(values: Floats, *percents: int) -> list[float]:
    # numpy's own is slower, and imports its masked arrays in the middle of a frame.
    ordered = np.sort(values, axis=None)
    return [float(ordered[len(ordered) * percent // 100]) for percent in percents]


def _runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
