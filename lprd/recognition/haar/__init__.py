"""Verifies plate regions with boosted Haar-like features (Wang and Lee, section III-C)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lprd.recognition.haar.rejecters import Rejecters, Survivors, load_rejecters
from lprd.recognition.haar.tables import Tables, summed_area_tables
from lprd.recognition.models import Models
from lprd.recognition.stages import Regions, Scene
from lprd.values import Floats

MODEL = "plate_haar.npz"
# These bound the work on a frame of noise or print: after the first cascade, and after each later one.
MOST_ROUGH = 160
MOST_SURVIVORS = 48
# Boxes that differ by less than this share of their width show the same thing.
ROUGH_NEARNESS = 0.15
NEARNESS = 0.35


def sift_plates(cascades: Sequence[Rejecters], tables: Tables, boxes: Floats) -> Survivors:
    """The first cascade moves its survivors onto their plates, so the later ones judge boxes that fit."""
    survivors = cascades[0].sift(tables, boxes, nearness=ROUGH_NEARNESS, most=MOST_ROUGH)
    for cascade in cascades[1:]:
        boxes, scores, origins = cascade.sift(tables, survivors.boxes, nearness=NEARNESS, most=MOST_SURVIVORS)
        survivors = Survivors(boxes, scores, survivors.origins[origins])
    return survivors


class HaarCascade:
    def __init__(self, models: Models) -> None:
        self._cascades = load_rejecters(models, MODEL)
        fine = self._cascades[:2][-1]
        self._scorer = replace(fine, thresholds=np.full_like(fine.thresholds, -np.inf))

    def reject(self, scene: Scene, regions: Regions) -> Regions:
        if not len(regions):
            return regions
        scale = np.float32(scene.scale)
        boxes = np.ascontiguousarray(regions.boxes / scale, np.float32)
        survivors = sift_plates(self._cascades, summed_area_tables(scene.search), boxes)
        if regions.rows is not None:
            # An earlier stage has found the text, which is closer than any move.
            return regions.take(survivors.origins)
        return Regions(survivors.boxes * scale, survivors.scores)

    def scores(self, scene: Scene, boxes: Floats) -> Floats:
        """How much each box looks like a plate, whichever stage gave it: about half the log of the odds."""
        scaled = np.ascontiguousarray(boxes / scene.scale, np.float32)
        _, scores, origins = self._scorer.sift(summed_area_tables(scene.search), scaled)
        return scores[np.argsort(origins)]
