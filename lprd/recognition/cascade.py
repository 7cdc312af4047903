"""Runs a list of stages over a frame. Each counts what it took in, what it passed and its time."""

from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple

import numpy as np

from lprd.recognition.area import SearchArea
from lprd.recognition.check import FormatCheck
from lprd.recognition.engines import STAGES
from lprd.recognition.models import Models
from lprd.recognition.stages import Proposer, Reader, Regions, Rejecter, Scene
from lprd.values import Box, Floats, PlateRead


class StageReport(NamedTuple):
    name: str
    taken: int
    passed: int
    seconds: float
    # What it passed: rows of x, y, width and height.
    boxes: Floats | Sequence[Box]


class Trace(NamedTuple):
    reads: list[PlateRead]
    stages: tuple[StageReport, ...]


class _Reports:
    def __init__(self) -> None:
        self.stages: list[StageReport] = []
        self._since = perf_counter()

    def add(self, name: str, boxes: Floats | Sequence[Box]) -> None:
        now = perf_counter()
        taken = self.stages[-1].passed if self.stages else 1
        self.stages.append(StageReport(name, taken, len(boxes), now - self._since, boxes))
        self._since = now


class Cascade:
    def __init__(self, names: Sequence[str], models: Models, check: FormatCheck) -> None:
        self.names = (*names, "check")
        self._proposer: Proposer = STAGES[names[0]].build(models)
        self._rejecters: list[tuple[str, Rejecter]] = [(name, STAGES[name].build(models)) for name in names[1:-1]]
        self._reader: Reader = STAGES[names[-1]].build(models)
        self._check = check

    def run(self, scene: Scene, area: SearchArea | None = None) -> Trace:
        reports, shape = _Reports(), scene.luma.shape
        if min(scene.search.shape) < 4:
            regions = Regions(np.zeros((0, 4), np.float32), np.zeros(0, np.float32))
        elif scene.cropped:
            regions = Regions(np.array([(0, 0, shape[1], shape[0])], np.float32), np.zeros(1, np.float32))
        else:
            regions = self._proposer.propose(scene)
        reports.add(self.names[0], regions.boxes)
        for name, rejecter in self._rejecters:
            if len(regions) and (STAGES[name].locates or not scene.cropped):
                regions = rejecter.reject(scene, regions)
                regions = area.select(regions, shape) if area else regions
            reports.add(name, regions.boxes)
        readings = self._reader.read(scene, regions) if len(regions) else []
        reports.add(self.names[-2], [reading.box for reading in readings])
        reads = [read for read in self._check.check(scene, readings) if not area or area.holds(read.box, shape)]
        reports.add(self.names[-1], [read.box for read in reads])
        return Trace(reads, tuple(reports.stages))
