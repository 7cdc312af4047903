"""Proposes compact plate regions from runs of vertical edges (Wang and Lee, section III-B)."""

import numpy as np

from lprd._ext import run_scan
from lprd.recognition.models import Models
from lprd.recognition.scan.gradients import edge_maps
from lprd.recognition.scan.sizes import SIZES, THRESHOLDS
from lprd.recognition.stages import Regions, Scene

# A cluttered street gives about a thousand.
MOST_REGIONS = 2048

_THRESHOLDS = np.array(THRESHOLDS, np.int32)
_SIZES = np.array(SIZES, np.int32)


class RunScan:
    def __init__(self, models: Models) -> None:
        """The scan learns nothing, so it needs no model."""

    def propose(self, scene: Scene) -> Regions:
        found = np.empty((MOST_REGIONS, 4), np.float32)
        count = run_scan.scan(edge_maps(scene.search, _THRESHOLDS), _SIZES, found)
        return Regions(found[:count] * np.float32(scene.scale), np.zeros(count, np.float32))
