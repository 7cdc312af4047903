"""Rejects what the Haar cascade let through, and finds the corners of each text row in the rest."""

from typing import NamedTuple

import numpy as np

from lprd.recognition.models import Models
from lprd.recognition.networks import geometry
from lprd.recognition.networks.session import Session
from lprd.recognition.stages import Regions, Scene
from lprd.values import Box, Floats

MODEL, GLANCE_MODEL = "locator.onnx", "glance.onnx"
OUTPUTS = 2 + 3 * 8

# Logits. The glance is rough, so it only has to be worth a closer one.
_WORTH_A_LOOK, _PLATE = -2.5, -1.5
# A guess that overlaps the last one this much has settled.
_SETTLED = 0.7
_MOST_CLOSE_LOOKS = 3
_MOST_PLATES = 24


class _Guess(NamedTuple):
    score: float
    rows: Floats
    block: Floats
    box: Box


class Locator:
    def __init__(self, models: Models) -> None:
        self._session = Session(models.path(MODEL), geometry.LOCATOR_SHAPE, OUTPUTS)
        self._glance = Session(models.path(GLANCE_MODEL), geometry.LOCATOR_SHAPE, OUTPUTS)

    def reject(self, scene: Scene, regions: Regions) -> Regions:
        if scene.cropped:
            # The caller says that this is a plate, so the only question is where its rows are.
            first, floor = _guess(self._session, scene, geometry.whole_views(regions.boxes), -np.inf), -np.inf
        else:
            first, floor = _guess(self._glance, scene, geometry.first_views(regions.boxes), _WORTH_A_LOOK), _PLATE
        moving = _distinct([guess for _, guess in first], 0.7)
        settled = []
        for look in range(1, _MOST_CLOSE_LOOKS + 1):
            if not moving:
                break
            row_counts = np.array([len(guess.rows) for guess in moving], np.float32)
            views = geometry.close_views(np.array([guess.block for guess in moving]), row_counts)
            earlier, moving = moving, []
            for index, guess in _guess(self._session, scene, views, floor):
                if look == _MOST_CLOSE_LOOKS or guess.box.overlap(earlier[index].box) >= _SETTLED:
                    settled.append(guess)
                else:
                    moving.append(guess)
        plates = _distinct(settled, 0.0)[: 1 if scene.cropped else None]
        boxes = np.array([_plate_box(guess) for guess in plates], np.float32).reshape(-1, 4)
        scores = np.array([guess.score for guess in plates], np.float32)
        return Regions(boxes, scores, tuple(guess.rows for guess in plates))


def _guess(session: Session, scene: Scene, views: Floats, floor: float) -> list[tuple[int, _Guess]]:
    outputs = session.look(scene, views)[:, 0]
    passed = [(index, *logits) for index, logits in enumerate(outputs[:, :2].tolist()) if logits[0] > floor]
    if not passed:
        return []
    corners = geometry.from_view(views, outputs[:, 2:].reshape(-1, 12, 2)).reshape(-1, 3, 4, 2)
    guesses = []
    for index, score, two_rows in passed:
        rows = corners[index, 1:] if two_rows > 0 else corners[index, :1]
        points = rows.ravel().tolist()
        xs, ys = points[::2], points[1::2]
        box = Box(round(min(xs)), round(min(ys)), round(max(xs) - min(xs)), round(max(ys) - min(ys)))
        guesses.append((index, _Guess(score, rows, geometry.block(rows), box)))
    return guesses


def _distinct(guesses: list[_Guess], same: float) -> list[_Guess]:
    """The best of each group that mostly covers the same text and overlaps by more than `same`."""
    kept: list[_Guess] = []
    for guess in sorted(guesses, key=lambda guess: -guess.score - (len(guess.rows) - 1)):
        box = guess.box
        if len(kept) < _MOST_PLATES and not any(
            box.shared_area(other) > 0.4 * min(box.width * box.height, other.width * other.height)
            and box.overlap(other) > same
            for *_, other in kept
        ):
            kept.append(guess)
    return kept


def _plate_box(guess: _Guess) -> tuple[float, float, float, float]:
    """The text's box, with the margins that plates usually have."""
    box, height = guess.box, float(geometry.sizes(guess.rows)[-1, 1])
    beside, above = 0.45 * height, 0.42 * height
    return box.x - beside, box.y - above, box.width + 2 * beside, box.height + 2 * above
