"""What the locator and the readers learn from, once a draft of each has mended the real plates' labels."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lprd.evaluation.dataset import read_labels
from lprd.recognition.models import Models
from lprd.recognition.networks import locator, reader
from lprd.synthetic.faces import Faces
from lprd.training.networks.decoys import without_plates
from lprd.training.networks.examples import Example, Studio, real_examples
from lprd.training.networks.export import load_weights
from lprd.training.networks.layers import locator_network, reader_network
from lprd.training.networks.locator_task import Crop
from lprd.training.networks.negatives import mine_negatives
from lprd.training.networks.relabel import tightened
from scripts.models.close_ups import close_ups, with_mended_labels
from scripts.models.glyphs import harvest
from scripts.models.marks import harvest_marks
from scripts.models.self_labelling import self_labelled, without_doubtful_texts


@dataclass(frozen=True, slots=True)
class Material:
    studio: Studio
    frames: list[Example]
    crops: list[Example]
    # Plates of the frames that came without a text.
    harder: list[Example]
    negatives: list[Crop]
    held_aside_frames: list[Example]
    held_aside_crops: list[Example]


def negatives_of(rng: np.random.Generator, data: Path, models: Models) -> list[Crop]:
    scenes, empty = read_labels(data / "frames", "fit"), read_labels(data / "empty", "fit")
    distant = mine_negatives(rng, scenes[::3] + empty * 2, models, distant=True)
    return mine_negatives(rng, scenes + empty, models) + distant


def load_material(rng: np.random.Generator, data: Path, faces: Faces, models: Models) -> Material:
    """`models` holds the locator and the reader that mend the labels."""
    locating = load_weights(locator_network(), models, locator.MODEL)
    reading = load_weights(reader_network(), models, reader.MODEL)
    frames, other_frames, crops, other_crops = (
        tightened(locating, real_examples(read_labels(data / name, split)))
        for name in ("frames", "crops")
        for split in ("fit", "tune")
    )
    crops = without_doubtful_texts(reading, crops)
    american = with_mended_labels(locating, reading, real_examples(read_labels(data / "crops-us", "fit")))
    glyphs = harvest(crops + [example for example in american if "[" not in example.texts[0]])
    studio = Studio(read_labels(data / "frames", "fit")[::2], faces)
    studio.materials = replace(studio.materials, faces=faces.with_glyphs(glyphs), marks=harvest_marks(reading, crops))
    studio.close_ups = close_ups(rng, american, faces)
    harder = self_labelled(locating, reading, frames)
    negatives = without_plates(locating, reading, negatives_of(rng, data, models))
    return Material(studio, frames, crops, harder, negatives, other_frames, other_crops)
