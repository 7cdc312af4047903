"""Verifies plate regions with boosted Haar-like features (Wang and Lee, section III-C)."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lprd._ext import haar_cascade
from lprd.recognition.haar.rejecters import Rejecters, Survivors, load_rejecters
from lprd.recognition.haar.tables import Tables, summed_area_tables, table_buffers
from lprd.recognition.models import Models
from lprd.recognition.stages import SEARCH_PIXELS, Regions, Scene
from lprd.values import Floats

MODEL = "plate_haar.npz"
# These bound the work on a frame of noise or print: after the first cascade, and after each later one.
MAX_ROUGH = 160
MAX_SURVIVORS = 48
# How many unlikely boxes are kept, at 640x480. A plate nearly always outranks the rest of its picture.
ROUGH_BEAM = 48
BEAM = 8
# Boxes that differ by less than this share of their width show the same thing.
ROUGH_NEARNESS = 0.15
NEARNESS = 0.35


def _kernel_cascades(
    cascades: Sequence[Rejecters], beam_factor: float
) -> list[tuple[haar_cascade.Rejecters, float, int, float]]:
    """The first cascade moves its survivors onto their plates, so the later ones judge boxes that fit."""
    later = [(cascade.kernel, NEARNESS, MAX_SURVIVORS, beam_factor * BEAM) for cascade in cascades[1:]]
    return [(cascades[0].kernel, ROUGH_NEARNESS, MAX_ROUGH, beam_factor * ROUGH_BEAM), *later]


def filter_plates(cascades: Sequence[Rejecters], tables: Tables, boxes: Floats) -> Survivors:
    """Without a beam, for training."""
    return Survivors(*haar_cascade.run_cascades(_kernel_cascades(cascades, math.inf), tables, boxes))


class HaarCascade:
    def __init__(self, models: Models) -> None:
        self._cascades = load_rejecters(models, MODEL)
        fine = self._cascades[:2][-1]
        self._scorer = replace(fine, thresholds=np.full_like(fine.thresholds, -np.inf))

    def reject(self, scene: Scene, regions: Regions) -> Regions:
        if not len(regions):
            return regions
        luma, tables = table_buffers(scene.search)
        cascades = _kernel_cascades(self._cascades, max(luma.size / SEARCH_PIXELS, 1))
        boxes, scores, origins = haar_cascade.run_cascades(cascades, tables, regions.boxes, scene.scale, luma)
        # Where an earlier stage has found the text, that is closer than any move.
        return Regions(boxes, scores) if regions.rows is None else regions.take(origins)

    def scores(self, scene: Scene, boxes: Floats) -> Floats:
        """How much each box looks like a plate, whichever stage gave it: about half the log of the odds."""
        scaled = np.ascontiguousarray(boxes / scene.scale, np.float32)
        _, scores, origins = self._scorer.filter_boxes(summed_area_tables(scene.search), scaled)
        return scores[np.argsort(origins)]
