"""Rejects what the Haar cascade let through, and finds the corners of each text row in the rest."""

import math

import numpy as np

from lprd._ext.quads import Guess, closer_views, guesses
from lprd.recognition.models import Models
from lprd.recognition.networks import geometry
from lprd.recognition.networks.session import Session
from lprd.recognition.stages import Regions, Scene
from lprd.values import Floats

MODEL, GLANCE_MODEL = "locator.onnx", "glance.onnx"
OUTPUTS = 2 + 3 * 8

# Logits. A rough view only has to be worth a closer one.
_WORTH_A_LOOK, _PLATE = -2.0, -1.0
# The text of a plate that is 30 pixels wide is wider than this.
_LEAST_WIDTH = 17
# A guess that overlaps the last one this much has settled. In video the vote makes up for a rougher one.
_SETTLED, _SETTLED_IN_VIDEO = 0.86, 0.7
_MOST_CLOSE_LOOKS = 3
_BEYOND_DOUBT, _WIDTH_MERIT = 5.0, 10.0
# As many as a voter takes from one frame. This bounds the time that a wall of plates can cost a camera.
_MOST_IN_VIDEO = 16
# Between a plate's text and its sides, and its top, in character heights.
_MARGINS = 0.45, 0.42


class Locator:
    def __init__(self, models: Models) -> None:
        self._locator = Session(models.path(MODEL), geometry.LOCATOR_SHAPE, OUTPUTS)
        self._glance = Session(models.path(GLANCE_MODEL), geometry.LOCATOR_SHAPE, OUTPUTS)

    def reject(self, scene: Scene, regions: Regions) -> Regions:
        if scene.cropped:
            moving = _guess(self._locator, scene, geometry.whole_views(regions.boxes))
        else:
            moving = _distinct(_guess(self._glance, scene, geometry.first_views(regions.boxes)), 0.5)
        if scene.video:
            # A few more, since some will turn out to be the same plate, or none.
            del moving[_MOST_IN_VIDEO + 4 :]
        settled, enough = [], _SETTLED_IN_VIDEO if scene.video else _SETTLED
        for look in range(1, _MOST_CLOSE_LOOKS + 1):
            if not moving:
                break
            earlier, moving = moving, []
            for guess in _guess(self._locator, scene, closer_views(earlier)):
                if look < _MOST_CLOSE_LOOKS and guess.overlap(earlier[guess.view]) < enough:
                    moving.append(guess)
                elif scene.cropped or guess.score > _PLATE:
                    settled.append(guess)
            moving = [guess for guess in _distinct(moving, enough) if not guess.repeats(settled, enough)]
        plates = _distinct(settled, 0.0)[: _MOST_IN_VIDEO if scene.video else None]
        boxes = np.array([guess.box(*_MARGINS) for guess in plates], np.float32).reshape(-1, 4)
        scores = np.array([guess.score for guess in plates], np.float32)
        return Regions(boxes, scores, tuple(guess.rows() for guess in plates))


def _guess(session: Session, scene: Scene, views: Floats) -> list[Guess]:
    outputs = session.look(scene, views)[:, 0]
    if scene.cropped:
        # The caller says that this is a plate, so the only question is where its rows are.
        return guesses(views, outputs, -math.inf, 0)
    return guesses(views, outputs, _WORTH_A_LOOK, _LEAST_WIDTH)


def _distinct(found: list[Guess], same: float) -> list[Guess]:
    """The best of each group."""
    kept: list[Guess] = []
    for guess in sorted(found, key=_merit, reverse=True):
        if not guess.repeats(kept, same):
            kept.append(guess)
    return kept


def _merit(guess: Guess) -> float:
    """A part of a plate, or one of its rows, also looks like a plate: among likely guesses, the larger one wins."""
    width = guess.box(0, 0)[2]
    return min(guess.score, _BEYOND_DOUBT) + guess.row_count + _WIDTH_MERIT * math.log(width + 1)
