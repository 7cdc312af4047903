"""A cascade of boosted rejecters, and its model file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lprd._ext import haar_cascade
from lprd.errors import LprdError
from lprd.recognition.haar.features import BINS, FEATURE, GRID, Channel, Features, Rectangle, as_bytes
from lprd.recognition.haar.tables import Tables
from lprd.recognition.models import Models, save_arrays
from lprd.values import Floats


class Survivors(NamedTuple):
    boxes: Floats
    scores: Floats
    # Where each stood among the boxes that went in.
    origins: NDArray[np.intp]


@dataclass(frozen=True)
class Rejecters:
    """Each feature votes by the bin that its value falls in. Votes add up from one stage to the next."""

    # The part of the grid that is laid over a box.
    core: Rectangle
    features: Features = field(default_factory=lambda: np.empty(0, FEATURE))
    # (features, BINS)
    votes: Floats = field(default_factory=lambda: np.empty((0, BINS), np.float32))
    # (features, BINS, 4): votes on a survivor's shift, in widths and heights, and on its growth, in doublings.
    moves: Floats = field(default_factory=lambda: np.empty((0, BINS, 4), np.float32))
    # For each stage, how many features have voted by its end, and the least total that passes.
    ends: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    thresholds: Floats = field(default_factory=lambda: np.empty(0, np.float32))

    @cached_property
    def kernel(self) -> haar_cascade.Rejecters:
        core = np.array(self.core, np.uint8)
        return haar_cascade.Rejecters(core, as_bytes(self.features), self.votes, self.moves, self.ends, self.thresholds)

    def filter_boxes(
        self,
        tables: Tables,
        boxes: Floats,
        *,
        nearness: float = 0,
        max_boxes: int | None = None,
        beam: float = math.inf,
    ) -> Survivors:
        """The boxes that pass every stage, moved, best first.

        One that differs from a better one by less than `nearness` times their width is left out.
        """
        max_boxes = len(boxes) if max_boxes is None else max_boxes
        return Survivors(*haar_cascade.run_cascades([(self.kernel, nearness, max_boxes, beam)], tables, boxes))

    def with_stage(self, features: Features, votes: Floats, threshold: float) -> "Rejecters":
        return Rejecters(
            self.core,
            np.concatenate([self.features, features]),
            np.concatenate([self.votes, votes]),
            np.concatenate([self.moves, np.zeros((len(features), BINS, 4), np.float32)]),
            np.append(self.ends, np.int32(len(self.features) + len(features))),
            np.append(self.thresholds, np.float32(threshold)),
        )


_JOINED = ("features", "votes", "moves", "ends", "thresholds")


def save_rejecters(path: Path, cascades: Sequence[Rejecters]) -> None:
    arrays = {key: np.concatenate([getattr(cascade, key) for cascade in cascades]) for key in _JOINED}
    arrays["cores"] = np.array([cascade.core for cascade in cascades], np.uint8)
    arrays["stages"] = np.array([len(cascade.ends) for cascade in cascades], np.int32)
    save_arrays(path, arrays)


def load_rejecters(models: Models, name: str) -> tuple[Rejecters, ...]:
    arrays = models.arrays(name, (*_JOINED, "cores", "stages"))
    if fault := _fault(arrays):
        raise LprdError(f"{models.path(name)}: not a usable model: {fault}")
    cascades, start = [], 0
    for core, last, stages in zip(arrays["cores"], np.cumsum(arrays["stages"]), arrays["stages"], strict=True):
        ends, thresholds = arrays["ends"][last - stages : last], arrays["thresholds"][last - stages : last]
        features, votes, moves = (arrays[key][start : start + ends[-1]] for key in ("features", "votes", "moves"))
        cascades.append(Rejecters(tuple(core.tolist()), features, votes, moves, ends, thresholds))
        start += ends[-1]
    return tuple(cascades)


def _fault(arrays: dict[str, NDArray[Any]]) -> str | None:
    """The kernel trusts every index, so all are checked here."""
    features, ends, stages, cores = (arrays[key] for key in ("features", "ends", "stages", "cores"))
    layouts: dict[str, tuple[Any, tuple[int, ...]]] = {
        "features": (FEATURE, (features.size,)),
        "votes": (np.float32, (features.size, BINS)),
        "moves": (np.float32, (features.size, BINS, 4)),
        "ends": (np.int32, (ends.size,)),
        "thresholds": (np.float32, (ends.size,)),
        "cores": (np.uint8, (stages.size, 4)),
        "stages": (np.int32, (stages.size,)),
    }
    for key, layout in layouts.items():
        if (arrays[key].dtype, arrays[key].shape) != layout or not arrays[key].flags.c_contiguous:
            return f"its {key} have the wrong type or shape"
    if stages.size > haar_cascade.MAX_CASCADES:
        return f"it has more than {haar_cascade.MAX_CASCADES} cascades"
    if not stages.size or stages.min() < 1 or stages.sum() != ends.size:
        return "its stages do not add up"
    cascades = np.split(ends, np.cumsum(stages)[:-1])
    if (
        any(np.diff(own, prepend=0).min() < 1 for own in cascades)
        or sum(int(own[-1]) for own in cascades) != features.size
    ):
        return "its stages do not match its features"
    if max(features["rectangles"].max(), cores.max()) > GRID or (cores[:, 2:] <= cores[:, :2]).any():
        return "a rectangle lies outside the grid"
    if not (np.isin(features["channel"], list(Channel)).all() and np.isin(features["parts"], range(4)).all()):
        return "a feature is of an unknown kind"
    numbers = (arrays["votes"], arrays["moves"], arrays["thresholds"], features["low"], features["scale"])
    return None if all(np.isfinite(array).all() for array in numbers) else "it holds a number that is not finite"
