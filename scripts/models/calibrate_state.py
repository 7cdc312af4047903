"""Fits the state judge's Calibration on the `tune` split, as it is and as a camera on the road would see it."""

import argparse
import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np

from lprd.evaluation.dataset import read_labels
from lprd.recognition.attributes.reader import AttributeReader
from lprd.recognition.attributes.state import UNKNOWN, Calibration
from lprd.recognition.models import Models
from lprd.synthetic.faces import STROKES_ONLY
from lprd.synthetic.mounting import Mounter
from lprd.synthetic.ornaments import Materials
from lprd.training.networks.state_task import coloured, designs, patches_of, rendered_design
from scripts.models.state_network import favouring_current, foreign_designs

# On the plates as they are, of which many are vintage and so harder than traffic.
PRECISION = 0.97


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds crops-us/ and crops/")
    parser.add_argument("--models", type=Path)
    options = parser.parse_args()
    rng, (locator, network, _, judge) = np.random.default_rng(0), AttributeReader(Models(options.models)).load()
    mounter = Mounter(
        rng, STROKES_ONLY, [sample.picture() for sample in read_labels(options.data / "frames", "tune")[:50]]
    )
    unknown = foreign_designs(options.data, "tune", locator) + [rendered_design(rng, Materials()) for _ in range(200)]
    plates = favouring_current(designs(read_labels(options.data / "crops-us", "tune"), locator))
    plates += [each._replace(closeup=coloured(rng, each.closeup)) for each in unknown]
    clean = np.arange(2 * len(plates)) < len(plates)
    plates += [each._replace(closeup=mounter.photograph(rng, each.closeup)) for each in plates]
    logits = np.stack([network.logits(patches_of([each.closeup])[0]) for each in plates])
    serials = np.stack([judge.serial_evidence(each.text) for each in plates])
    labels = np.array([each.label for each in plates])

    def loss(calibration: Calibration) -> float:
        judge.calibration = calibration
        return float(-np.log(judge.chances(logits, serials)[np.arange(len(labels)), labels] + 1e-4).mean())

    grid = itertools.product(np.arange(0.8, 1.8, 0.1), np.arange(0.2, 1.05, 0.1), np.arange(-1, 4.5, 0.5))
    judge.calibration = best = min((Calibration(*np.round(values, 1).tolist()) for values in grid), key=loss)
    chances = judge.chances(logits, serials)
    guesses, sureness, american = chances.argmax(axis=1), chances.max(axis=1), labels != UNKNOWN
    chosen = None
    print("threshold  named  right  right on the road  foreign named")
    for threshold in (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98):
        named = (guesses != UNKNOWN) & (sureness >= threshold)
        right, on_road = ((guesses == labels)[named & american & part].mean() for part in (clean, ~clean))
        shares = named[american].mean(), right, on_road, named[~american].mean()
        print(f"{threshold:9}", *(f"{share:5.1%}" for share in shares), sep="  ")
        chosen = chosen or (threshold if right >= PRECISION else None)
    print(replace(best, min_confidence=chosen or 0.98))


if __name__ == "__main__":
    main()
