"""Trains the shipped models from the training data and the renderer. Every random choice follows from the seed."""

import argparse
import logging
from pathlib import Path

import numpy as np

from lprd.evaluation.dataset import read_labels
from lprd.recognition.models import SHIPPED
from lprd.synthetic.faces import Faces
from lprd.training.boosting.plates import prune_plate_rejecters, train_plate_rejecters
from lprd.training.networks.examples import Studio
from scripts.models.negri import build_negri
from scripts.models.plateness import fit_plateness
from scripts.models.wang_lee import build_wang_lee

# In this order, since the later ones learn from what the Haar cascade lets through.
MODELS = (
    "haar", "pruning", "wang-lee", "negri", "locator", "readers",
    "surroundings", "plateness", "fused", "state", "colour"
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds frames/, crops/, crops-us/ and empty/")
    parser.add_argument("--only", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--fonts", type=Path, nargs="*", default=[], help="folders of fonts")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--checkpoints", type=Path, default=Path("build/checkpoints"), help="the networks resume here")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    out, seed, faces = options.out, options.seed, Faces(options.fonts)
    for folder in (out, options.checkpoints):
        folder.mkdir(parents=True, exist_ok=True)
    frames, crops, empty = (read_labels(options.data / name, "fit") for name in ("frames", "crops", "empty"))
    if "haar" in options.only:
        train_plate_rejecters(frames + empty, out, seed=seed)
    if "pruning" in options.only:
        prune_plate_rejecters(frames, out, seed=seed)
    if "wang-lee" in options.only:
        build_wang_lee(crops, frames + empty, out, seed=seed, faces=faces)
    if "negri" in options.only:
        build_negri(frames, crops, out, seed, faces)
    # Only the networks need PyTorch.
    if "locator" in options.only:
        from scripts.models.locator import train_locator

        train_locator(options.data, faces, out, seed, options.checkpoints)
    # The locator's training leaves only a draft of the reader.
    if {"locator", "readers"} & set(options.only):
        from scripts.models.readers import train_readers

        train_readers(options.data, faces, out, seed, options.checkpoints)
    if "surroundings" in options.only:
        from scripts.models.surroundings import train_surroundings

        train_surroundings(frames, crops, empty, out, seed)
    if "plateness" in options.only:
        frames, empty = (read_labels(options.data / name, "tune") for name in ("frames", "empty"))
        fit_plateness(np.random.default_rng(seed), frames + empty, Studio(frames, faces), out)
    if "fused" in options.only:
        from scripts.models.fused_reader import train_fused_reader

        train_fused_reader(options.data, faces, out, seed, options.checkpoints)
    if "state" in options.only:
        from scripts.models.state_network import train_state

        train_state(options.data, faces, out, seed, options.checkpoints)
    if "colour" in options.only:
        from scripts.models.colour_classifier import train_colour

        train_colour(options.data, out, seed)


if __name__ == "__main__":
    main()
