"""Reads each rectified text row, and keeps the probabilities of its characters."""

import math

import numpy as np

from lprd.alphabet import COLUMNS
from lprd.recognition.formats.ctc import to_slots
from lprd.recognition.models import Models
from lprd.recognition.networks import geometry
from lprd.recognition.networks.session import Session
from lprd.recognition.stages import Reading, Regions, Scene
from lprd.values import Box, Floats

MODEL = "reader.onnx"


class RowReader:
    def __init__(self, models: Models) -> None:
        self._session = Session(models.path(MODEL), geometry.READER_SHAPE, COLUMNS)

    def read(self, scene: Scene, regions: Regions) -> list[Reading]:
        if regions.rows is None:
            # No stage found rows, so each box is taken as one.
            plates = tuple(geometry.scaled(geometry.box_quads(regions.boxes), 1, 0.75)[:, None])
            scores = [math.inf] * len(regions)
        else:
            plates, scores = regions.rows, regions.scores.tolist()
        steps = iter(self._session.look(scene, geometry.reading_views(np.concatenate(plates))))
        readings = []
        for rows, box, score in zip(plates, regions.boxes.tolist(), scores, strict=True):
            slots = np.concatenate([to_slots(next(steps)) for _ in rows])
            plateness = 1.0 if scene.cropped else 1 / (1 + math.exp(-score))
            readings.append(Reading(Box(*map(round, box)), slots, plateness, _is_cut(scene, rows)))
        return readings


def _is_cut(scene: Scene, rows: Floats) -> bool:
    """Whether there is no room for another character between the text and the frame's edge."""
    if scene.cropped:
        return False
    points, (height, width) = rows.ravel().tolist(), scene.luma.shape
    xs, ys = points[::2], points[1::2]
    room = 0.35 * (ys[3] - ys[0])
    return bool(min(xs) < room or max(xs) > width - room or min(ys) < 0 or max(ys) > height)
