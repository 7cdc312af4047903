"""Prepares real US plates, which come without margins or corners, to be mounted on vehicles as rendered ones are.

Their labels usually leave out stacked characters, so a draft reader that knows stacks mends or drops those plates.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

import cv2
import numpy as np

from lprd._ext.ctc import with_stack_odds
from lprd.recognition.formats.ctc import to_slots
from lprd.recognition.networks import geometry, reader
from lprd.recognition.networks.plateness import certainty
from lprd.recognition.networks.unstacking import unstack
from lprd.synthetic.faces import GLYPH_HEIGHT, Faces, pick
from lprd.synthetic.lettering import paint, random_text, stack_of
from lprd.synthetic.plate import UNIT, RenderedPlate, Row
from lprd.training.networks.examples import Example
from lprd.training.networks.layers import Network
from lprd.training.networks.reader_task import TextRow, reader_outputs
from lprd.training.networks.relabel import tightened
from lprd.values import COLUMNS, NOTHING, SYMBOLS, Floats, Picture, fold

# Below this probability at every step, the reader has seen no stack.
_NO_STACK = 0.2
# A stack that was spread out is real if the row then reads with the first certainty, and is a logo below the second.
_SURE, _UNCLEAR = 0.8, 0.25
# The plates that tempt the reader to see a stack, rightly or not, are few and teach the most.
_REPEATS = 3


def with_mended_labels(locator: Network, reading: Network, examples: Sequence[Example]) -> list[Example]:
    """The one-row plates whose text can be trusted, with their corners."""
    found = [each for each in tightened(locator, [each for each in examples if each.texts]) if each.precision]
    found = [each for each in found if len(each.rows) == 1]
    outputs = reader_outputs(reading, [TextRow(each.picture, each.rows[0], []) for each in found])
    mended = []
    for example, steps in zip(found, outputs, strict=True):
        label, chances, logits = fold(example.texts[0]), steps[:, :COLUMNS].softmax(1), steps[:, reader.STACKED]
        if ((1 - chances[:, NOTHING]) * logits.sigmoid()).max() < _NO_STACK:
            if SequenceMatcher(None, label, _text(chances.numpy())).ratio() > 0.65:
                mended.append(replace(example, texts=(label,)))
        elif text := _mended(reading, example, chances.numpy(), logits.numpy()):
            mended += [replace(example, texts=(text,))] * _REPEATS
    return mended


def _mended(reading: Network, example: Example, chances: Floats, logits: Floats) -> str | None:
    """The text with any stacks in brackets, if it is clear what they are and the rest agrees with the label."""
    label = fold(example.texts[0])
    if spread := unstack(example.picture, example.rows[0], chances, logits, 10):
        again = reader_outputs(reading, [TextRow(spread.picture, spread.row, [])])[0, :, :COLUMNS].softmax(1).numpy()
        text, sureness = _text(again), certainty(to_slots(again))
        if sureness > _SURE and len(text) == len(spread.stacked):
            runs = groupby(zip(spread.stacked, text, strict=True), itemgetter(0))
            parts = [(is_stack, "".join(map(itemgetter(1), run))) for is_stack, run in runs]
            if label in (text, "".join(part for is_stack, part in parts if not is_stack)):
                return "".join(f"[{part}]" if is_stack else part for is_stack, part in parts)
        if sureness > _UNCLEAR:
            return None
    return label if _text(with_stack_odds(chances, logits, 0)) == label else None


def _text(chances: Floats) -> str:
    return "".join(SYMBOLS[symbol] for symbol, _ in groupby(chances.argmax(axis=1)) if symbol != NOTHING)


def close_ups(rng: np.random.Generator, examples: Sequence[Example], faces: Faces) -> list[RenderedPlate]:
    """Each plate as it is, and where its characters stand clear, again with one of them painted over."""
    return [plate for example in examples for plate in _variants(rng, example, faces)]


def _variants(rng: np.random.Generator, example: Example, faces: Faces) -> Iterator[RenderedPlate]:
    (text,), zoom = example.texts, UNIT / float(geometry.sizes(example.rows)[0, 1])
    picture = np.asarray(cv2.resize(example.picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8)
    quad = np.asarray(example.rows[0] * zoom, np.float32)
    blots = _characters(picture, quad, len(text))
    if not blots:
        yield _plate(picture, text, quad)
        return
    boxes = np.array([cv2.boundingRect(blot) for blot in blots], np.float32)
    yield _plate(picture, text, _around(boxes))
    if len(text) < 4 or rng.random() < 0.15:
        return
    place = pick(rng, (0, 0, 0, 1, 1, len(text) - 1, len(text) - 1))
    (x, y, width, height), tone = boxes[place], float(np.median(picture[blots[place] > 0]))
    picture = np.asarray(cv2.inpaint(picture, cv2.dilate(blots[place], np.ones((5, 5), np.uint8)), 2, cv2.INPAINT_NS))
    room = np.median(boxes[:, 2])
    if place != 1 and (ink := faces.pictogram(rng)) is not None and rng.random() < 0.2:
        ink = np.asarray(cv2.resize(ink, (round(1.3 * room), round(0.85 * height)), interpolation=cv2.INTER_AREA))
        paint(picture, ink, x if place else x + width - ink.shape[1], y + 0.1 * height, tone)
        yield _plate(picture, text[:place] + text[place + 1 :], _around(np.delete(boxes, place, axis=0)))
        return
    stack = random_text(rng, pick(rng, (2, 2, 2, 2, 3)), pick(rng, (0, 0, 0, 0.3, 1)))
    ink = stack_of(rng, faces.choose(rng, "american"), stack)
    size = round(room * rng.uniform(0.65, 1.05)), round(len(ink) * height / GLYPH_HEIGHT)
    ink = np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA))
    paint(picture, ink, x + (width - size[0]) / 2, y + (height - size[1]) / 2, tone)
    yield _plate(picture, f"{text[:place]}[{stack}]{text[place + 1 :]}", _around(boxes))


def _plate(picture: Picture, text: str, quad: Floats) -> RenderedPlate:
    return RenderedPlate(picture, np.full_like(picture, 255), (Row(text, quad, np.zeros((0, 4, 2), np.float32)),))


def _around(boxes: Floats) -> Floats:
    """From the first box's left side to the last one's right."""
    quads = geometry.box_quads(boxes)
    return np.stack([quads[0, 0], quads[-1, 1], quads[-1, 2], quads[0, 3]])


def _characters(picture: Picture, quad: Floats, count: int) -> list[Picture]:
    """The masks of a level row's characters from left to right, if some threshold gives just `count` like blots."""
    left, top, width, height = geometry.bounds(quad[None])[0]
    band = picture[max(round(top), 0) : round(top + height), max(round(left), 0) : round(left + width)]
    if height > 1.2 * UNIT or not band.size:
        return []
    dark, light = np.percentile(band, (5, 95))
    for share in (0.5, 0.35, 0.65):
        darker = picture < dark + share * (light - dark)
        for ink in (darker, ~darker):
            _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8))
            x, y, across, down, _ = stats.T
            tall = (abs(down / UNIT - 1) < 0.13) & (abs(y + down / 2 - top - height / 2) < 0.15 * UNIT)
            found = np.flatnonzero(tall & (across < 0.75 * UNIT) & (x > 0) & (x + across < picture.shape[1]))
            found = found[np.argsort(x[found])]
            if len(found) == count and abs(x[found[0]] - left) + abs((x + across)[found[-1]] - left - width) < UNIT:
                return [(labels == label).astype(np.uint8) for label in found]
    return []
