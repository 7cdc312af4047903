"""Which frames need no reading. Only pixels, frame times and reads decide, so a file always gives one answer."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from lprd._ext.cells import Reference
from lprd.values import Box, Frame, PlateRead

# The longest waits for a reading: in any picture, which keeps a parked car's track alive, and in one where something
# moves. Each is a little under a whole number of frames at the usual rates.
MAX_UNCHANGED_SECONDS = 0.19
MAX_MOVING_SECONDS = 0.09
# At any frame rate, what is in view for one frame more than this is seen.
MAX_MOVING_FRAMES = 2
# In cells of 8x8 pixels: the smallest readable plate covers three, and sensor noise averages to an eighth.
CHANGE_LEVELS = 8
# Reads after which a plate that is still unsure counts as settled too.
ENOUGH_READS = 6
# Below this a read is more likely a sign or a grille, which flicker in and out of any busy scene.
MIN_PLATENESS = 0.5
# A distant plate is found in some frames and not in others.
MEMORY_SECONDS = 0.5
MAX_PLACES = 32
SURE = 0.9


class Change(Enum):
    # Nothing has appeared, or moved by more than a cell: a still road, leaves in the wind, a camera that sways.
    UNCHANGED = auto()
    MOVEMENT = auto()
    # Its turn has come: it is read whatever the plates in view need.
    DUE = auto()


class ChangeDetector:
    """Compares each frame with the last one that was due, so that a slow change adds up."""

    def __init__(self) -> None:
        self._reference = Reference(CHANGE_LEVELS)
        self._shape: tuple[int, ...] = ()
        self._due_at, self._moving_frames = -math.inf, 0

    def classify(self, frame: Frame) -> Change:
        unchanged, waited = self._reference.holds(frame.luma), frame.time - self._due_at
        if waited < MAX_UNCHANGED_SECONDS and frame.luma.shape == self._shape:
            if unchanged:
                return Change.UNCHANGED
            if waited < MAX_MOVING_SECONDS and self._moving_frames < MAX_MOVING_FRAMES:
                self._moving_frames += 1
                return Change.MOVEMENT
        self._due_at, self._shape, self._moving_frames = frame.time, frame.luma.shape, 0
        self._reference.renew()
        return Change.DUE


class _Place(NamedTuple):
    box: Box
    text: str | None
    time: float
    read_count: int


class RecentPlates:
    """Where plates have lately been seen. One that lingers gains nothing from being read in every frame, since
    neighbouring frames share their faults. One that is new needs them all.
    """

    def __init__(self) -> None:
        self._places: list[_Place] = []
        self._unsettled = self._lingering = False

    def need(self, change: Change) -> bool:
        return change is Change.DUE or self._unsettled

    def will_need(self, change: Change) -> bool:
        """A guess for workers that are ahead of the vote. It errs toward no, so that no frame is read in vain."""
        return change is Change.DUE or (self.need(change) and not self._lingering)

    def know(self, reads: Sequence[PlateRead]) -> bool:
        return all(self._place_of(read) for read in reads if read.plateness >= MIN_PLATENESS)

    def add(self, time: float, reads: Sequence[PlateRead], *, votes_settled: bool) -> None:
        seen, found = [], set()
        for read in reads:
            if read.plateness >= MIN_PLATENESS:
                found.add(place := self._place_of(read))
                seen.append(_Place(read.box, _sure_text(read), time, place.read_count + 1 if place else 1))
        missed = [place for place in self._places if place not in found and time - place.time < MEMORY_SECONDS]
        self._places = (seen + missed)[:MAX_PLACES]
        self._unsettled = not votes_settled and any(place.read_count < ENOUGH_READS for place in seen)
        self._lingering = any(place.read_count >= ENOUGH_READS - 1 for place in self._places)

    def _place_of(self, read: PlateRead) -> _Place | None:
        text = _sure_text(read)
        for place in self._places:
            # Two different texts in one place are two cars, or a vote that needs more frames.
            if text == place.text if text and place.text else read.box.shared_area(place.box):
                return place
        return None


def _sure_text(read: PlateRead) -> str | None:
    return read.text if read.confidence >= SURE else None
