"""Trains the shipped readers of single frames."""

from pathlib import Path

import numpy as np
import torch

from lprd.recognition.models import Models
from lprd.recognition.networks import locator, reader
from lprd.synthetic.faces import Faces
from lprd.training.networks.decoys import find_decoys
from lprd.training.networks.export import load_weights
from lprd.training.networks.fitting import Schedule, fit
from lprd.training.networks.layers import locator_network, quick_reader_network, reader_network
from lprd.training.networks.reader_task import ReaderTask
from scripts.models.material import load_material

SCHEDULE, QUICK_SCHEDULE = Schedule(130_000, 1.5e-3, cooling=0.7), Schedule(30_000, 3e-3, cooling=0.7)
LOOKALIKES = 16_000


class QuickReaderTask(ReaderTask):
    model = reader.QUICK_MODEL
    # So small a network cannot learn rows by heart.
    uses = 30


def train_readers(data: Path, faces: Faces, out: Path, seed: int, checkpoints: Path) -> None:
    """The reader goes on from the one in `out`, or else from the shipped one. Run again, it resumes."""
    torch.manual_seed(seed)
    rng, models = np.random.default_rng(seed), Models(out)
    material = load_material(rng, data, faces, models)
    locating = load_weights(locator_network(), models, locator.MODEL)
    decoys = find_decoys(rng, locating, material.negatives, material.studio, LOOKALIKES)
    for kind, network, schedule in (
        (ReaderTask, load_weights(reader_network(), models, reader.MODEL), SCHEDULE),
        (QuickReaderTask, quick_reader_network(), QUICK_SCHEDULE),
    ):
        real = material.crops + material.harder
        task = kind(rng, material.studio, real, material.held_aside_crops, decoys, real_share=0.2)
        task.export(fit(network, task, schedule, checkpoints / f"{Path(kind.model).stem}.pt"), out)
