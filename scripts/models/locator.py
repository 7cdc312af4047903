"""Trains the shipped locator and coarse detector from nothing, and a draft of the reader on the way."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from lprd.evaluation.dataset import read_labels
from lprd.recognition.models import Models
from lprd.recognition.networks import locator
from lprd.synthetic.faces import Faces
from lprd.training.networks.examples import Example, Studio, real_examples
from lprd.training.networks.fitting import Schedule, fit
from lprd.training.networks.layers import Network, coarse_detector_network, locator_network, reader_network
from lprd.training.networks.locator_task import LocatorTask
from lprd.training.networks.reader_task import ReaderTask
from scripts.models.material import load_material, negatives_of

DRAFT_LOCATOR, DRAFT_READER = Schedule(10_000, 3e-3), Schedule(8000)
LOCATOR, COARSE_DETECTOR = Schedule(160_000, 1.5e-3, cooling=0.7), Schedule(40_000, 3e-3)
# The share of stacked plates while the draft reader learns to notice them.
_STACKED_IN_DRAFT = 0.35


def train_locator(data: Path, faces: Faces, out: Path, seed: int, checkpoints: Path) -> None:
    """Uses the Haar cascade in `out`, if there is one. Run again, it resumes from its checkpoints."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    draft = _train_drafts(rng, data, faces, out, checkpoints)
    material = load_material(rng, data, faces, Models(out))
    plates = material.frames + _with_rows(material.crops)[::2] + material.harder
    lessons = material.studio, plates, material.held_aside_frames, material.negatives
    task = LocatorTask(rng, *lessons, real_share=0.33)
    task.export(fit(draft, task, LOCATOR, checkpoints / "locator.pt"), out)
    task = LocatorTask(rng, *lessons, model=locator.COARSE_DETECTOR_MODEL)
    task.export(fit(coarse_detector_network(), task, COARSE_DETECTOR, checkpoints / "coarse-detector.pt"), out)


def _train_drafts(rng: np.random.Generator, data: Path, faces: Faces, out: Path, checkpoints: Path) -> Network:
    """They learn mostly from rendered plates, so that they can mend the real ones' labels. Returns the locator's."""
    studio = Studio(read_labels(data / "frames", "fit")[::2], faces)
    frames, other_frames, crops, other_crops = (
        real_examples(read_labels(data / name, split)) for name in ("frames", "crops") for split in ("fit", "tune")
    )
    negatives = negatives_of(rng, data, Models(out))
    task = LocatorTask(rng, studio, _with_rows(frames + crops), other_frames, negatives, real_share=0.3)
    task.export(draft := fit(locator_network(), task, DRAFT_LOCATOR, checkpoints / "draft-locator.pt"), out)
    studio.stacked_share = _STACKED_IN_DRAFT
    rows = ReaderTask(rng, studio, _with_rows(crops), other_crops)
    rows.export(fit(reader_network(), rows, DRAFT_READER, checkpoints / "draft-reader.pt"), out)
    return draft


def _with_rows(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.precision]
