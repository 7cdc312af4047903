"""Trains the fused reader, onward from the reader of single frames."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from lprd.recognition.fusion import reader as fused
from lprd.recognition.models import Models
from lprd.recognition.networks import reader
from lprd.synthetic.faces import Faces
from lprd.training.networks.examples import Example
from lprd.training.networks.export import load_weights
from lprd.training.networks.fitting import Schedule, fit
from lprd.training.networks.layers import reader_network
from lprd.training.networks.reader_task import ReaderTask, TextRow, text_rows
from lprd.values import Floats
from scripts.models.fused_examples import Subjects, fused_examples

SCHEDULE = Schedule(12_000, 1e-3, cooling=0.8)
HELD_ASIDE = 2000


class FusedReaderTask(ReaderTask):
    model = fused.MODEL

    def __init__(self, rng: np.random.Generator, subjects: Subjects, held_aside: list[Example], pool: int) -> None:
        decoys: list[TextRow] = []
        self._rows = _rows(fused_examples(rng, subjects), decoys)
        super().__init__(rng, subjects.studio, (), held_aside, decoys, pool=pool)

    def _make(self) -> TextRow:
        return next(self._rows)

    def _miscut(self, quads: Floats) -> Floats:
        """The corners are the mean of many frames', and so err less than one frame's."""
        return quads + np.float32(0.6) * (super()._miscut(quads) - quads)


def _rows(examples: Iterator[Example], decoys: list[TextRow]) -> Iterator[TextRow]:
    """The plates' rows. Those of all else are added to `decoys`."""
    for example in examples:
        yield from text_rows(example)
        if not example.texts:
            decoys += [TextRow(example.picture, quad, [], plate=False) for quad in example.rows]


def train_fused_reader(data: Path, faces: Faces, out: Path, seed: int, checkpoints: Path) -> None:
    """Starts from the reader in `out`, or else from the shipped one. Run again, it resumes from its checkpoint."""
    torch.manual_seed(seed)
    rng, models = np.random.default_rng(seed), Models(out)
    held_aside = list(itertools.islice(fused_examples(rng, Subjects.load(data, "tune", faces, models)), HELD_ASIDE))
    subjects = Subjects.load(data, "fit", faces, models)
    task = FusedReaderTask(rng, subjects, held_aside, pool=100_000)
    network = load_weights(reader_network(), models, reader.MODEL)
    task.export(fit(network, task, SCHEDULE, checkpoints / "fused-reader.pt"), out)
