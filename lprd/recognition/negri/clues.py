"""The four clues, and their fusion by rank (section 2.1)."""

from typing import TypedDict

import cv2
import numpy as np

from lprd._ext.text_segments import text_clues
from lprd.errors import LprdError
from lprd.recognition.models import Models
from lprd.recognition.negri.morphology import HALVINGS, pyramid
from lprd.recognition.stages import Regions, Scene
from lprd.values import Box, Floats, Picture

PATTERN_FILE = "negri_pattern.npz"
# In the paper's order and names: the number of text segments, their mean maximum gradient difference,
# the share of the region that text blocks cover, and the correlation with the plate pattern.
CLUES = ("nts", "mgd", "ror", "scv")

# Each region is judged at one size, with a margin for the pattern to see where the text ends.
WIDTH, HEIGHT = 96, 16
MARGIN_X, MARGIN_Y = 12, 8
PATTERN_SHAPE = (16, 40)
# The paper keeps one region, since its pictures hold one lorry.
KEPT = 5
SAME_REGION = 0.45


class Rules(TypedDict):
    """What makes a run of pixels a text segment, and segments a block. Lengths are in pixels of the judged region."""

    reach: int
    min_mgd: float
    # The share of a segment's MGD that a gradient must reach to be a transition.
    edge_share: float
    min_transitions: int
    # Bounds on the mean distance between transitions, and on its deviation as a share of that mean.
    min_distance: float
    max_distance: float
    max_spread: float
    # How far the mean and deviation of intensity may differ between rows of a block, as a share of the deviation.
    max_change: float
    min_block_rows: int


RULES = Rules(
    reach=14,
    min_mgd=20,
    edge_share=0.24,
    min_transitions=12,
    min_distance=1.5,
    max_distance=6,
    max_spread=0.9,
    max_change=0.5,
    min_block_rows=4,
)
# A segment's MGD must also reach this share of its region's range of grey.
MGD_SHARE = 0.45


class Clues:
    def __init__(self, models: Models) -> None:
        pattern = models.arrays(PATTERN_FILE, ["pattern"])["pattern"]
        if pattern.shape != PATTERN_SHAPE or pattern.dtype != np.float32 or not np.isfinite(pattern).all():
            raise LprdError(f"{models.path(PATTERN_FILE)}: not a usable model: `pattern` has the wrong shape or type")
        self._spectrum = np.conj(np.fft.rfft2(pattern))

    def reject(self, scene: Scene, regions: Regions) -> Regions:
        if not len(regions):
            return regions
        clues = self.measure(scene, regions.boxes)
        scores = votes(clues)
        boxes = [Box(*box) for box in regions.boxes.astype(int).tolist()]
        kept: list[int] = []
        for index in np.argsort(-scores, kind="stable"):
            if len(kept) < KEPT and all(boxes[index].overlap(boxes[other]) < SAME_REGION for other in kept):
                kept.append(index)
        return Regions(regions.boxes, scores, regions.rows).take(np.array(kept, np.intp))

    def measure(self, scene: Scene, boxes: Floats) -> Floats:
        """(regions, CLUES)"""
        patches = cut_patches(scene, boxes)
        insides = np.ascontiguousarray(patches[:, MARGIN_Y:-MARGIN_Y, MARGIN_X:-MARGIN_X])
        floors = np.maximum(MGD_SHARE * np.ptp(insides, axis=(1, 2)), RULES["min_mgd"])
        text = [text_clues(inside, RULES | {"min_mgd": floor}) for inside, floor in zip(insides, floors, strict=True)]
        maps = np.fft.irfft2(np.fft.rfft2(edge_maps(patches)) * self._spectrum, PATTERN_SHAPE)
        # The mean over the shifts that leave the pattern on the region.
        correlation = np.roll(maps, (1, 1), (1, 2))[:, :3, :3].mean(axis=(1, 2))
        return np.column_stack([text, correlation]).astype(np.float32)


def votes(clues: Floats) -> Floats:
    """The sum of each region's ranks, from 1 for the lowest value of a clue. Equal values share the lower rank."""
    ranks = [np.searchsorted(np.sort(clue), clue) + 1 for clue in clues.T]
    return np.asarray(np.sum(ranks, axis=0), np.float32)


def cut_patches(scene: Scene, boxes: Floats) -> Picture:
    levels = scene.table(pyramid)
    size = WIDTH + 2 * MARGIN_X, HEIGHT + 2 * MARGIN_Y
    patches = np.empty((len(boxes), size[1], size[0]), np.uint8)
    for patch, box in zip(patches, (boxes / scene.scale).tolist(), strict=True):
        halving = min(int(box[2] / (0.8 * WIDTH)).bit_length() - 1, HALVINGS) if box[2] > WIDTH else 0
        x, y, width, height = (value / 2**halving for value in box)
        across, down = width / WIDTH, height / HEIGHT
        source = np.array([[across, 0, x - MARGIN_X * across], [0, down, y - MARGIN_Y * down]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(levels[halving], source, size, patch, flags, cv2.BORDER_REPLICATE)
    return patches


def edge_maps(patches: Picture) -> Floats:
    """Vertical edges less horizontal ones, at the pattern's size, with a mean of 0 and a length of 1.

    Grey levels, which the paper correlates, differ too much between plates of several countries to share a pattern.
    """
    column = patches.reshape(-1, patches.shape[2])
    edges = np.abs(cv2.Sobel(column, cv2.CV_32F, 1, 0)) - np.abs(cv2.Sobel(column, cv2.CV_32F, 0, 1))
    # These rows' gradients reach into the next patch of the column.
    stacked = edges.reshape(patches.shape)
    stacked[:, 0], stacked[:, -1] = stacked[:, 1], stacked[:, -2]
    height, width = PATTERN_SHAPE
    small = cv2.resize(edges, (width, height * len(patches)), interpolation=cv2.INTER_AREA).reshape(-1, height, width)
    small -= small.mean(axis=(1, 2), keepdims=True)
    return np.asarray(small / (np.linalg.norm(small, axis=(1, 2), keepdims=True) + 1e-3), np.float32)
