"""Fits the probability that a located region is a plate, on held-aside pictures and fresh lookalikes."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from lprd.evaluation.dataset import Sample
from lprd.recognition.haar import HaarCascade
from lprd.recognition.models import Models, save_arrays
from lprd.recognition.networks import plateness
from lprd.recognition.networks.locator import Locator
from lprd.recognition.networks.reader import RowReader
from lprd.recognition.scan import RunScan
from lprd.recognition.stages import Scene
from lprd.training.networks.examples import Studio
from lprd.values import Box, Picture
from scripts.models.logistic import fit_logistic

_RENDERED_PLATES, _LOOKALIKES = 1200, 3000
_ZOOMS = 1, 0.6
# In plate widths: all that the network of the surroundings sees.
_CONTEXT = 1.4


def fit_plateness(rng: np.random.Generator, samples: Sequence[Sample], studio: Studio, out: Path) -> None:
    """Uses the networks in `out`."""
    models = Models(out)
    scan, haar, locator, reader = RunScan(models), HaarCascade(models), Locator(models), RowReader(models)
    reader.doubtful_plateness = 0, math.inf
    clues, truths = [], []
    for picture, plates in _pictures(rng, samples, studio):
        scene = Scene(picture)
        regions = haar.reject(scene, scan.propose(scene))
        if not len(regions) or not len(regions := locator.reject(scene, regions)):
            continue
        for read, found in reader.findings(scene, regions):
            overlap = max((read.box.overlap(plate) for plate in plates), default=0)
            if not 0 < overlap < 0.3:
                clues.append(found)
                truths.append(overlap > 0)

    shares = np.ones(len(truths), np.float32)
    weights = fit_logistic(np.array(clues, np.float32), np.array(truths), shares, ridge=1.0)
    save_arrays(out / plateness.MODEL, {"weights": weights})


def _pictures(
    rng: np.random.Generator, samples: Sequence[Sample], studio: Studio
) -> Iterator[tuple[Picture, list[Box]]]:
    for sample in samples:
        picture = sample.picture()
        for zoom in _ZOOMS:
            zoomed = np.asarray(cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8)
            yield zoomed, [Box(*(round(zoom * side) for side in plate.pixels)) for plate in sample.plates]
    for _ in range(_RENDERED_PLATES):
        example = studio.plate(rng, _CONTEXT, mounted=0.9)
        yield example.picture, [example.box]
    for _ in range(_LOOKALIKES):
        yield studio.lookalike(rng, _CONTEXT).picture, []
