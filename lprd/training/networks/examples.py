"""The examples that the networks learn from: real plates, and rendered ones pasted where real ones were."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import cv2
import numpy as np

from lprd.evaluation.dataset import PlateLabel, Sample
from lprd.recognition.networks import geometry
from lprd.synthetic.camera import dazzle, degrade, through_video
from lprd.synthetic.dealer_frames import with_dealer_frame
from lprd.synthetic.faces import Faces, pick
from lprd.synthetic.lookalikes import render_lookalike
from lprd.synthetic.ornaments import Materials
from lprd.synthetic.plate import RenderedPlate, render_plate
from lprd.synthetic.scene import Backdrop, Shot, distant_pitch, photograph
from lprd.synthetic.unusual import non_latin_plate, paper_tag, short_plate, stacked_plate
from lprd.values import Box, Floats, Picture

Item = TypeVar("Item")

# The shares of plates that are seen from afar in video, and in too much light.
_DISTANT, _DAZZLED = 0.22, 0.11


@dataclass(frozen=True, slots=True)
class Example:
    picture: Picture
    box: Box
    # (rows, 4, 2)
    rows: Floats
    # One for each row, or none where the text is unknown.
    texts: tuple[str, ...] = ()
    # How far the corners can be trusted, from 0 (a detection from the box) to 1 (rendered).
    precision: float = 1.0
    source: str = ""


def real_examples(samples: Iterable[Sample]) -> list[Example]:
    examples = []
    for sample in samples:
        picture = sample.picture()
        examples += [_labelled(picture, plate, sample.source) for plate in sample.plates if not plate.cut]
    return examples


def _labelled(picture: Picture, plate: PlateLabel, source: str) -> Example:
    if not plate.rows:
        detection = geometry.scaled(geometry.box_quads(np.array([plate.box], np.float32)), 0.82, 0.55)
        return Example(picture, plate.pixels, detection, (plate.text,) if plate.text else (), 0.0, source)
    loose = np.stack([row.quad for row in plate.rows])
    width, height = geometry.sizes(loose).T
    # The labels' corners stand off from the characters by about a seventh of their own height.
    rows = geometry.scaled(loose, 1 - 0.22 * np.minimum(height / width, 1), 0.72)
    return Example(picture, plate.pixels, rows, tuple(row.text for row in plate.rows), 0.15, source)


def balanced(examples: Sequence[Example]) -> list[Example]:
    """Repeats the examples of small sources, and one-row plates, so that no one country's plates dominate."""
    counts = Counter(example.source for example in examples)
    largest = max(counts.values(), default=1)

    def repeats(example: Example) -> int:
        return round(min((largest / counts[example.source]) ** 0.25, 2) * (3 if len(example.rows) == 1 else 1))

    return [example for example in examples for _ in range(repeats(example))]


def worsened(rng: np.random.Generator, example: Example, context: float) -> Example:
    """The plate and its surroundings through a worse camera: the labelled plates are the easy ones."""
    example = cropped(example, context, 0.6 * context)
    height = float(geometry.sizes(example.rows)[:, 1].min())
    kind, zoom = rng.random(), min(max(rng.uniform(0.4, 1.4), 8 / height), 1)
    if distant := kind < _DISTANT:
        pitch = geometry.sizes(example.rows)[-1, 0] / max(len(example.texts[-1]) if example.texts else 7, 1)
        zoom = min(max(distant_pitch(rng) / pitch, 4.5 / height), 1)
    example = _resized(
        example, zoom, zoom, cv2.INTER_AREA if distant else pick(rng, (cv2.INTER_AREA, cv2.INTER_LINEAR))
    )
    curve = (np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.35)) * rng.uniform(90, 255)).astype(np.uint8)
    picture = np.asarray(cv2.LUT(example.picture, curve), np.uint8)
    if distant:
        return replace(example, picture=through_video(rng, picture))
    if kind > 1 - 2 * _DAZZLED and height * zoom > 10:
        picture = dazzle(rng, picture, example.box, height * zoom)
    return replace(example, picture=degrade(rng, picture, height * zoom, 0.8 * rng.random()))


def cut_out(rng: np.random.Generator, example: Example) -> Example:
    """The plate alone, as another program would hand it over: cut close, and perhaps forced to some fixed shape."""
    example = cropped(example, *rng.uniform(-0.05, 0.06, 2))
    if rng.random() < 0.5:
        return example
    stretch = float(np.exp(rng.uniform(-0.35, 0.35)))
    return _resized(example, max(stretch, 1), max(1 / stretch, 1), cv2.INTER_LINEAR)


def _resized(example: Example, across: float, down: float, interpolation: int) -> Example:
    height, width = example.picture.shape
    size = max(round(width * across), 2), max(round(height * down), 2)
    stretch = np.divide(size, (width, height), dtype=np.float32)
    picture = np.asarray(cv2.resize(example.picture, size, interpolation=interpolation), np.uint8)
    box = Box(*np.rint(np.tile(stretch, 2) * example.box).astype(int).tolist())
    return replace(example, picture=picture, rows=example.rows * stretch, box=box)


def cropped(example: Example, beside: float, above: float) -> Example:
    """Keeps the plate and its text, with margins in plate widths."""
    box, points = example.box, example.rows.reshape(-1, 2)
    margin = np.array([beside, above]) * box.width
    left, top = np.minimum(np.array(box[:2]) - margin, points.min(axis=0) - 1).clip(0).astype(int).tolist()
    right, bottom = np.maximum(np.add(box[:2], box[2:]) + margin, points.max(axis=0) + 2).astype(int).tolist()
    picture, shift = example.picture[top:bottom, left:right], np.array([left, top], np.float32)
    if min(picture.shape) < 2:
        return example
    return replace(example, picture=picture, rows=example.rows - shift, box=box._replace(x=box.x - left, y=box.y - top))


class Studio:
    """Renders plates and lookalikes into real pictures from which the plates have been wiped."""

    stacked_share = 0.12

    def __init__(self, frames: Iterable[Sample], faces: Faces) -> None:
        self.backdrops = []
        for sample in frames:
            picture = sample.picture()
            boxes = [plate.pixels for plate in sample.plates]
            for box in boxes:
                _wipe(picture, box)
            self.backdrops += [Backdrop(picture, box) for box in boxes if box.width >= 45 and box.height >= 8]
        self.materials = Materials(faces, [backdrop.picture for backdrop in self.backdrops])
        # Real plates, flat and alone, to be mounted as rendered ones are.
        self.close_ups: Sequence[RenderedPlate] = ()

    def plate(self, rng: np.random.Generator, context: float, mounted: float = 0.7) -> Example:
        # Not always on a vehicle: a locator that leant on the surroundings would miss plates on unfamiliar ones.
        backdrop = pick(rng, self.backdrops) if self.backdrops and rng.random() < mounted else self._anywhere(rng)
        plate, kind = self.flat_plate(rng), rng.random()
        # Stacked characters are half the size, so they need a nearer plate.
        near = "[" in plate.text and rng.random() < 0.85
        distant, dazzled = kind < _DISTANT and not near, kind > 1 - _DAZZLED
        shot = photograph(
            rng,
            plate,
            backdrop,
            text_height=rng.uniform(14, 36) if near or dazzled else None,
            context=context,
            severity=0.6 if near else 1.0,
            distant=distant,
            dazzled=dazzled and not near,
        )
        return _example(shot)

    def flat_plate(self, rng: np.random.Generator) -> RenderedPlate:
        kind, materials = rng.random(), self.materials
        if kind < 0.025:
            return paper_tag(rng, materials)
        if kind < 0.04 and materials.faces.scripts:
            return non_latin_plate(rng, materials)
        if kind < 0.065:
            plate = short_plate(rng, materials)
        elif kind < 0.065 + self.stacked_share:
            plate = stacked_plate(rng, materials)
        elif kind > 0.78 and self.close_ups:
            plate = pick(rng, self.close_ups)
        elif 0.64 < kind < 0.78:
            # So many of the rest are American that two rows, and long ones, would be forgotten.
            plate = render_plate(rng, style=pick(rng, ("eu", "eu", "in")), materials=materials)
        else:
            plate = render_plate(rng, materials=materials)
        american = len(plate.rows) == 1 and plate.picture.shape[1] < 2.6 * len(plate.picture)
        return with_dealer_frame(rng, plate, materials.faces) if american and rng.random() < 0.33 else plate

    def lookalike(self, rng: np.random.Generator, context: float) -> Example:
        thing, height = render_lookalike(rng, self.materials), rng.uniform(6, 16)
        shot = photograph(rng, thing, self._anywhere(rng), text_height=height, context=context)
        return replace(_example(shot), picture=through_video(rng, shot.picture) if height < 8 else shot.picture)

    def _anywhere(self, rng: np.random.Generator) -> Backdrop | None:
        if not self.backdrops or rng.random() < 0.15:
            return None
        picture = pick(rng, self.backdrops).picture
        x, y, width = (round(side * rng.random()) for side in (*picture.shape[::-1], 100))
        return Backdrop(picture, Box(x, y, width + 20, 20))


def _example(shot: Shot) -> Example:
    rows = np.stack([row.corners for row in shot.rows])
    return Example(shot.picture, shot.box, rows, tuple(row.text for row in shot.rows))


def _wipe(picture: Picture, box: Box) -> None:
    area = picture[
        max(box.y - 1, 0) : max(box.y + box.height + 2, 0), max(box.x - 1, 0) : max(box.x + box.width + 2, 0)
    ]
    if area.size:
        area[:] = cv2.resize(cv2.blur(area[[0, -1]], (9, 1)), area.shape[::-1])


class Pool(Generic[Item]):
    """Shows each item about `uses` times, in a new crop each time: making one costs more than learning from it."""

    def __init__(self, rng: np.random.Generator, make: Callable[[], Item], uses: int, size: int) -> None:
        self._rng, self._make, self._uses, self._size = rng, make, uses, size
        self._items = [make() for _ in range(size // 25)]
        self._owed = 0.0

    def draw(self, count: int) -> list[Item]:
        self._owed += count / self._uses
        while self._owed >= 1:
            self._owed -= 1
            if len(self._items) < self._size:
                self._items.append(self._make())
            else:
                self._items[self._rng.integers(self._size)] = self._make()
        return [self._items[index] for index in self._rng.integers(len(self._items), size=count)]
