"""Trains the plate rejecters on what the run scan proposes."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lprd.evaluation.dataset import Sample
from lprd.recognition.haar import MODEL, filter_plates
from lprd.recognition.haar.rejecters import Rejecters, load_rejecters, save_rejecters
from lprd.recognition.haar.tables import summed_area_tables
from lprd.recognition.models import Models
from lprd.recognition.scan import RunScan
from lprd.recognition.stages import Scene
from lprd.training.boosting.cascade import BACKGROUND, UNSURE, Effort, Target, Windows, add_moves, add_stages
from lprd.training.boosting.pruning import pruned
from lprd.training.boosting.views import View, varied_view
from lprd.values import Floats

# A box takes 16 x 8 squares of the grid, and the rest is its surroundings.
CORE = (4, 8, 20, 16)
ROUGH = (Target(0.9985, 0.3, 6), Target(0.9985, 0.4, 16), Target(0.9985, 0.5, 32))
FINE = (Target(0.9985, 0.5, 40), Target(0.9985, 0.5, 64), Target(0.998, 0.3, 200))
SITE = (Target(1.0, 0.5, 40),)
MOVE_FEATURES = 24
# The next stage looks at five times a box's height, which must not dwarf a square plate.
MIN_ASPECT = 2.5
HELD_OUT_EVERY = 5
# The share of plates that each stage may lose to pruning.
PRUNING_LOSS = 0.0003


def fit_of(boxes: Floats, plates: Floats) -> NDArray[np.int_]:
    """For each box and plate: 2 if the box fits it, 1 if the stage that follows can still find it from there, or 0."""
    box, plate = boxes[:, None], plates[None]
    seen = np.maximum(1.6 * box[..., 2], 5 * box[..., 3])
    offset = np.abs(box[..., :2] - plate[..., :2] + (box[..., 2:] - plate[..., 2:]) / 2)
    across, down, share = offset[..., 0] / seen, 2 * offset[..., 1] / seen, plate[..., 2] / seen
    findable = (across < 0.3) & (down < 0.3) & (share > 0.25) & (share < 1.15)
    width, height = box[..., 2] / plate[..., 2], box[..., 3] / plate[..., 3]
    close = (across < 0.17) & (down < 0.25) & (share > 0.3) & (share < 1) & (width > 0.5) & (width < 1.5)
    return np.asarray(findable.astype(int) + (findable & close & (height < 1.4)))


def view_windows(view: View, earlier: Sequence[Rejecters], held_out: bool) -> Windows:
    tables = summed_area_tables(view.picture)
    boxes = RunScan(Models()).propose(Scene(view.picture)).boxes
    if earlier:
        boxes = filter_plates(earlier, tables, boxes).boxes
    fit = fit_of(boxes, view.plates)
    owners, exemplary = np.where(fit.any(axis=1), UNSURE, BACKGROUND), np.zeros(len(boxes), np.bool_)
    for plate in np.flatnonzero(view.legible):
        shown = fit[:, plate] > 0
        owners[shown] = plate
        exemplary |= shown & (fit[:, plate] == fit[:, plate].max(initial=0))
    ideal = view.plates.copy()
    ideal[:, 3] = np.minimum(ideal[:, 3], ideal[:, 2] / MIN_ASPECT)
    ideal[:, 1] += (view.plates[:, 3] - ideal[:, 3]) / 2
    return Windows(tables, boxes, owners, exemplary, ideal, view.required, held_out)


def plate_windows(
    samples: Sequence[Sample], earlier: Sequence[Rejecters], rng: np.random.Generator
) -> Iterator[Windows]:
    """Without end: the boxes that pass the scan and the `earlier` cascades, in ever new views of the samples."""
    # Scenes without plates are few, and hold the widest range of backgrounds.
    indices = np.repeat(np.arange(len(samples)), [1 if sample.plates else 4 for sample in samples])
    for _ in count():
        for index in rng.permutation(indices).tolist():
            sample, held_out = samples[index], index % HELD_OUT_EVERY == 0
            picture = sample.picture()
            # Thresholds rest on the few worst plates, so these need more views.
            for _ in range(3 if held_out else 2):
                yield view_windows(varied_view(sample, picture, rng), earlier, held_out)


def train_plate_rejecters(
    samples: Sequence[Sample], folder: Path, *, seed: int = 0, base: Models | None = None
) -> None:
    """Writes the model into `folder`. With `base`, its cascades are kept and one learnt from the samples follows."""
    rng = np.random.default_rng(seed)
    effort = Effort(pictures=min(12 * len(samples), 10_000))
    if base:
        cascades = list(load_rejecters(base, MODEL))
        site = add_stages(Rejecters(CORE), plate_windows(samples, cascades, rng), SITE, effort, rng)
        cascades += [site] if len(site.ends) else []
    else:
        cascades = []
        for targets in (ROUGH, FINE):
            source = plate_windows(samples, tuple(cascades), rng)
            stages = add_stages(Rejecters(CORE), source, targets, effort, rng)
            cascades.append(add_moves(stages, source, MOVE_FEATURES, effort, rng))
    save_rejecters(folder / MODEL, cascades)


def prune_plate_rejecters(samples: Sequence[Sample], folder: Path, *, seed: int = 0) -> None:
    """Makes the model in `folder`, or else the shipped one, reject sooner. It takes thousands of plates to be safe."""
    pictures = plate_windows([sample for sample in samples if sample.plates], (), np.random.default_rng(seed))
    cascades = load_rejecters(Models(folder), MODEL)
    save_rejecters(folder / MODEL, pruned(cascades, islice(pictures, 4 * len(samples)), PRUNING_LOSS))
