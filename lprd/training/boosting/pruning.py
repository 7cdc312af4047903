"""Multiple-instance pruning (Zhang and Viola, 2007): early thresholds that keep one good box of nearly every plate.

Boosting sets a stage's threshold before the later stages exist, so it must keep many boxes that they reject anyway.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lprd.recognition.haar.features import feature_bins
from lprd.recognition.haar.rejecters import Rejecters
from lprd.training.boosting.cascade import Windows
from lprd.values import Floats

# The numbers of features after which a stage is added.
_ENDS = (3, 6, 10, 16, 26, 38, 54, 94, 150, 220)
# Covers the kernel's adding in single precision.
_MARGIN = 1e-3


def pruned(cascades: Sequence[Rejecters], pictures: Iterable[Windows], loss: float) -> list[Rejecters]:
    """Each stage may lose the share `loss` of the pictures' required plates."""
    traces, owners, plate_count = [], [], 0
    for windows in pictures:
        shown = np.flatnonzero(np.isin(windows.owners, np.flatnonzero(windows.required)))
        passed, running = _running_scores(cascades, windows, shown)
        traces.append(running)
        owners.append(windows.owners[passed] + plate_count)
        plate_count += len(windows.required)
    plates = np.concatenate(owners)
    alive, result = np.ones(len(plates), np.bool_), []
    for cascade, parts in zip(cascades, zip(*traces, strict=True), strict=True):
        scores, thresholds = np.concatenate(parts), dict(zip(cascade.ends.tolist(), cascade.thresholds, strict=True))
        for end in sorted({*thresholds, *(end for end in _ENDS if end < len(cascade.features))})[:-1]:
            best = np.full(plate_count, -np.inf)
            np.maximum.at(best, plates[alive], scores[alive, end - 1])
            threshold = np.quantile(best[best > -np.inf], loss, method="lower") - _MARGIN
            thresholds[end] = max(threshold, thresholds.get(end, threshold))
            alive &= scores[:, end - 1] >= threshold
        ends, limits = zip(*sorted(thresholds.items()), strict=True)
        result.append(replace(cascade, ends=np.array(ends, np.int32), thresholds=np.array(limits, np.float32)))
    return result


def _running_scores(
    cascades: Sequence[Rejecters], windows: Windows, chosen: NDArray[np.intp]
) -> tuple[NDArray[np.intp], list[Floats]]:
    """Those of the chosen boxes that pass every cascade, and for each cascade their scores after each feature."""
    boxes, scores = windows.boxes[chosen], list[Floats]()
    for cascade in cascades:
        moved, _, passed = cascade.filter_boxes(windows.tables, boxes)
        bins = feature_bins(windows.tables, boxes[passed], cascade.core, cascade.features)
        scores = [each[passed] for each in scores] + [cascade.votes[np.arange(bins.shape[1]), bins].cumsum(axis=1)]
        boxes, chosen = moved, chosen[passed]
    return chosen, scores
