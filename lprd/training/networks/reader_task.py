"""Teaches the reader: rows of text, cut a little wrongly, under the CTC loss."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as logistic_loss
from torch.nn.functional import logsigmoid

from lprd._ext import patches
from lprd.recognition.formats.ctc import to_slots
from lprd.recognition.networks import geometry, reader
from lprd.recognition.networks.plateness import certainty
from lprd.synthetic.faces import pick
from lprd.synthetic.lettering import NON_LATIN, stacked_places
from lprd.training.networks.examples import Example, Pool, Studio, balanced, cut_out, worsened
from lprd.training.networks.export import export
from lprd.training.networks.layers import Network
from lprd.values import COLUMNS, NOTHING, SYMBOLS, Floats, Picture, fold

BATCH, DECOYS = 96, 10


class TextRow(NamedTuple):
    picture: Picture
    quad: Floats
    # -1 for a character of another script.
    symbols: list[int]
    plate: bool = True
    # Whether each symbol is a stacked one. Empty where that is not known.
    stacked: Sequence[bool] = ()


def text_rows(example: Example) -> list[TextRow]:
    if len(example.texts) != len(example.rows):
        return []
    rows = []
    for quad, text in zip(example.rows, example.texts, strict=True):
        parts = [fold(part) for part in text.split(NON_LATIN)]
        if set("".join(parts)) <= set(SYMBOLS):
            symbols = [SYMBOLS.find(symbol) for symbol in NON_LATIN.join(parts)]
            stacked = stacked_places(text) if example.precision == 1 else ()
            rows.append(TextRow(example.picture, quad, symbols, stacked=stacked))
    return rows


def cut_each(pictures: Sequence[Picture], crops: Floats, shape: tuple[int, int]) -> Floats:
    out, crops = np.empty((len(pictures), *shape), np.float32), np.ascontiguousarray(crops, np.float32)
    for index, picture in enumerate(pictures):
        patches.cut(picture, crops[index : index + 1], out[index : index + 1])
    return out


def row_patches(rows: Sequence[TextRow]) -> Floats:
    crops = geometry.reading_crops(np.stack([row.quad for row in rows]))
    return cut_each([row.picture for row in rows], crops, geometry.READER_SHAPE)


class ReaderTask:
    model = reader.MODEL
    # How often each rendered row is learnt from.
    uses = 8

    def __init__(
        self,
        rng: np.random.Generator,
        studio: Studio,
        real: Sequence[Example],
        held_aside: Sequence[Example],
        decoys: Sequence[TextRow] = (),
        real_share: float = 0.14,
        pool: int = 100_000,
    ) -> None:
        self._rng, self._studio, self._real_share = rng, studio, real_share
        self._decoys = decoys
        self._real = balanced([example for example in real if example.precision and text_rows(example)])
        self._pool = Pool(rng, self._make, uses=self.uses, size=pool)
        fixed = np.random.default_rng(0)
        rendered = [row for _ in range(pool // 60) for row in text_rows(studio.plate(fixed, 0.2))]
        self._checks = {
            "real": [row for example in held_aside if example.precision for row in text_rows(example)],
            "rendered": [row for row in rendered if not any(row.stacked) and -1 not in row.symbols],
            "stacked": [row for row in rendered if any(row.stacked)],
        }

    def _make(self) -> TextRow:
        rng, kind = self._rng, self._rng.random()
        if kind < self._real_share:
            example = pick(rng, self._real)
            example = worsened(rng, example, 0.4) if rng.random() < 0.7 else example
        elif kind < 0.99 or not self._studio.backdrops:
            example = self._studio.plate(rng, 0.25)
        else:
            # Anywhere in a picture without plates: there is nothing to read.
            backdrop = pick(rng, self._studio.backdrops)
            corner = rng.random(2) * backdrop.picture.shape[::-1]
            box = np.array([[*(corner - 20), backdrop.mount.width, backdrop.mount.width / 5]], np.float32)
            return TextRow(backdrop.picture, geometry.box_quads(box)[0], [], plate=False)
        if rng.random() < 0.25:
            example = cut_out(rng, example)
        return pick(rng, text_rows(example))

    def loss(self, network: Network) -> Tensor:
        rng, count = self._rng, BATCH - DECOYS * bool(self._decoys)
        rows = self._pool.draw(count) + [pick(rng, self._decoys) for _ in range(BATCH - count)]
        crops = geometry.reading_crops(self._miscut(np.stack([row.quad for row in rows])))
        inputs = cut_each([row.picture for row in rows], crops, geometry.READER_SHAPE)
        inputs *= (np.where(rng.random(BATCH) < 0.1, -1, 1) * rng.uniform(0.85, 1.15, BATCH))[:, None, None]
        outputs = network(torch.from_numpy(inputs))
        # A decoy's text is unknown.
        # A non-Latin character is given a new symbol each time, so the reader learns to be unsure of it.
        texts = [[each if each >= 0 else int(rng.integers(NOTHING)) for each in row.symbols] for row in rows[:count]]
        steps = outputs[:count, :, :COLUMNS].log_softmax(2)
        # Grows slowly past a few characters' worth, since such a row is illegible or wrongly labelled.
        loss = 4 * torch.log1p(_ctc_losses(steps, texts) / 4).mean()
        loss += _stacking_loss(steps.detach(), outputs[:count, :, reader.STACKED], rows[:count])
        if self._decoys:
            # Softened, since a few decoys are plates that nobody labelled.
            plates = torch.tensor([0.995 if row.plate else 0.03 for row in rows])
            loss += 0.7 * logistic_loss(outputs[..., reader.PLATE_LOGIT].mean(1), plates)
        return loss

    def _miscut(self, quads: Floats) -> Floats:
        """The errors that the locator makes. Sideways they stay within the patch's margin."""
        rng, count = self._rng, len(quads)
        spread = rng.uniform(0.3, 1.3, (count, 1))
        width, height = geometry.sizes(quads).T
        local = np.repeat(geometry.SIGNS[None], count, axis=0)
        # The locator errs by a part of a character, which is a larger share of a short row.
        shortness = np.maximum(2.5 * height / width, 1).clip(max=3)[:, None]
        ends = (rng.laplace(0.015, 0.08, (count, 2)) * spread * shortness).clip(-0.28, 0.4 * shortness)
        local[..., 0] += ends[:, [0, 1, 1, 0]] * geometry.SIGNS[:, 0]
        local[..., 0] += rng.normal(0, 0.2, (count, 1)) * spread * (height / width)[:, None] * geometry.SIGNS[:, 1]
        local[..., 1] *= np.exp(rng.normal(0.02, 0.09, (count, 1)) * spread)
        local[..., 1] += (
            rng.laplace(0, 0.1, (count, 2)).clip(-0.4, 0.4)[:, [0, 1, 1, 0]] + rng.normal(0, 0.05, (count, 4))
        ) * spread
        return geometry.from_frame(quads, local)

    def review(self, network: Network) -> str:
        report = []
        for name, rows in self._checks.items():
            if rows:
                right = [text == row.symbols for text, row in zip(greedy_texts(network, rows), rows, strict=True)]
                report.append(f"{name} rows right {np.mean(right):.1%}")
        return ", ".join(report)

    def export(self, network: Network, out: Path) -> None:
        typical = row_patches(self._pool.draw(512))
        export(network, out / self.model, typical, softmax=COLUMNS, trainable=self.model == reader.MODEL)


def _ctc_losses(steps: Tensor, texts: Sequence[Sequence[int]]) -> Tensor:
    """`steps` are (rows, steps, columns) log probabilities."""
    return torch.nn.functional.ctc_loss(
        steps.transpose(0, 1),
        torch.tensor([symbol for text in texts for symbol in text], dtype=torch.long),
        torch.full((len(texts),), steps.shape[1]),
        torch.tensor([len(text) for text in texts]),
        NOTHING,
        reduction="none",
        zero_infinity=True,
    )


def _stacking_loss(steps: Tensor, logits: Tensor, rows: Sequence[TextRow]) -> Tensor:
    """CTC over an alphabet that has each symbol twice, plain and stacked. So no label need say where a stack is."""
    known = [index for index, row in enumerate(rows) if len(row.stacked) == len(row.symbols) and -1 not in row.symbols]
    if not known:
        return torch.zeros(())
    symbols, blank, logits = steps[known, :, :NOTHING], steps[known, :, NOTHING:], logits[known, :, None]
    doubled = torch.cat([symbols + logsigmoid(-logits), blank, symbols + logsigmoid(logits)], 2)
    texts = [np.add(rows[index].symbols, COLUMNS * np.array(rows[index].stacked, int)).tolist() for index in known]
    return 2 * torch.log1p(_ctc_losses(doubled, texts) / 8).mean()


@torch.no_grad()
def reader_outputs(network: Network, rows: Sequence[TextRow]) -> Tensor:
    starts = range(0, len(rows), BATCH)
    return torch.cat([network(torch.from_numpy(row_patches(rows[start : start + BATCH]))) for start in starts])


def _symbol_logits(network: Network, rows: Sequence[TextRow]) -> Tensor:
    return reader_outputs(network, rows)[..., :COLUMNS]


def greedy_texts(network: Network, rows: Sequence[TextRow]) -> list[list[int]]:
    paths = _symbol_logits(network, rows).argmax(2)
    return [[symbol for symbol, _ in groupby(path) if symbol != NOTHING] for path in paths.tolist()]


def sureness(network: Network, rows: Sequence[TextRow]) -> float:
    """The mean of the rows' certainties."""
    return float(np.mean([certainty(to_slots(steps)) for steps in _symbol_logits(network, rows).softmax(2).numpy()]))
