"""The part of a camera's picture in which plates count."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from lprd.recognition.stages import Regions
from lprd.values import Box

# Corners as fractions of the frame's width and height.
Polygon: TypeAlias = Sequence[tuple[float, float]]


@dataclass(frozen=True, slots=True)
class SearchArea:
    # With none, the whole frame.
    regions: Sequence[Polygon] = ()
    masks: Sequence[Polygon] = ()
    # In full-size pixels.
    min_width: float = 0
    max_width: float | None = None

    def holds(self, box: Box, shape: tuple[int, ...]) -> bool:
        fits = self.min_width <= box.width and (self.max_width is None or box.width <= self.max_width)
        return fits and self._covers(box, shape)

    def select(self, regions: Regions, shape: tuple[int, ...]) -> Regions:
        """By position alone: a proposal's size says little about its plate's."""
        if not self.regions and not self.masks:
            return regions
        return regions.take(np.flatnonzero([self._covers(box, shape) for box in regions.boxes.tolist()]))

    def _covers(self, box: Sequence[float], shape: tuple[int, ...]) -> bool:
        centre = (box[0] + box[2] / 2) / shape[1], (box[1] + box[3] / 2) / shape[0]

        def inside(polygon: Polygon) -> bool:
            return cv2.pointPolygonTest(np.array(polygon, np.float32), centre, measureDist=False) >= 0

        return (not self.regions or any(map(inside, self.regions))) and not any(map(inside, self.masks))
