"""Trains the shipped state network from nothing."""

from pathlib import Path

import numpy as np
import torch

from lprd.evaluation.dataset import read_labels
from lprd.recognition.attributes.state import OUTPUTS, STATES, UNKNOWN
from lprd.recognition.formats import PlateFormats
from lprd.recognition.models import Models, save_arrays
from lprd.recognition.networks.locator import Locator
from lprd.synthetic.faces import Faces, pick
from lprd.synthetic.mounting import Mounter
from lprd.synthetic.ornaments import Materials
from lprd.training.networks.fitting import Schedule, fit
from lprd.training.networks.layers import Network, state_network
from lprd.training.networks.state_task import (
    REHEARSAL,
    Design,
    StateTask,
    coloured,
    designs,
    features_of,
    rendered_design,
)

SCHEDULE = Schedule(17_000, 3e-3, cooling=0.7)
RENDERED, REHEARSED = 2500, 30
# The other sources have some American plates, whose states are not labelled.
FOREIGN_SOURCES = ("openlpr", "vrp-vn", "eu-kaggle", "indonesia", "turkey", "romania", "india", "srilanka")


def foreign_designs(data: Path, split: str, locator: Locator) -> list[Design]:
    samples = [sample for sample in read_labels(data / "crops", split) if sample.source.startswith(FOREIGN_SOURCES)]
    # Two sources hold over half of the plates.
    common = [sample for sample in samples if sample.source in ("openlpr", "vrp-vn-moto")]
    return designs(
        [sample for sample in samples if sample.source not in ("openlpr", "vrp-vn-moto")] + common[::3], locator
    )


def favouring_current(known: list[Design]) -> list[Design]:
    """Many of the plates are collectors' pieces. Those whose serial has a format now in use count three times."""
    formats = {code: PlateFormats(f"us-{code}") for code in STATES}
    current = [design for design in known if design.text and formats[STATES[design.label]].fits(design.text)]
    return known + 2 * current


def train_state(data: Path, faces: Faces, out: Path, seed: int, checkpoints: Path) -> None:
    """Run again, it resumes from its checkpoint."""
    torch.manual_seed(seed)
    rng, locator = np.random.default_rng(seed), Locator(Models(out))
    photos = [sample.picture() for sample in read_labels(data / "frames", "fit")[::20]]
    materials = Materials(faces, photos)
    known, held_aside = (designs(read_labels(data / "crops-us", split), locator) for split in ("fit", "tune"))
    unknown = foreign_designs(data, "fit", locator) + [rendered_design(rng, materials) for _ in range(RENDERED)]
    mounter, known = Mounter(rng, faces, photos), favouring_current(known)
    task = StateTask(rng, mounter, known, unknown, held_aside)
    task.export(network := fit(state_network(), task, SCHEDULE, checkpoints / "state.pt"), out)
    save_rehearsal(rng, network, mounter, known + unknown, out)


def save_rehearsal(
    rng: np.random.Generator, network: Network, mounter: Mounter, plates: list[Design], out: Path
) -> None:
    """What `lprd train` needs to keep the known designs while it learns a site's."""
    views = []
    for label in range(OUTPUTS):
        own = [design.closeup for design in plates if design.label == label]
        drawn = [pick(rng, own) for _ in range(REHEARSED if label != UNKNOWN else 6 * REHEARSED)]
        views += [mounter.photograph(rng, coloured(rng, each) if label == UNKNOWN else each) for each in drawn]
    # Rounded, so that it compresses.
    save_arrays(out / REHEARSAL, {"features": ((features_of(network, views) * 32).round() / 32).half().numpy()})
