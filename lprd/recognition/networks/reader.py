"""Reads each rectified text row, and keeps the probabilities of its characters."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lprd._ext.align import blend
from lprd._ext.ctc import marked, summary, with_stack_odds
from lprd.recognition.check import MIN_DISTANT_PLATENESS
from lprd.recognition.formats.ctc import to_slots
from lprd.recognition.models import Models
from lprd.recognition.networks import geometry, surroundings
from lprd.recognition.networks.paper_tags import row_beside_date
from lprd.recognition.networks.plateness import Clues, Plateness, certainty, clues_of
from lprd.recognition.networks.session import load_network
from lprd.recognition.networks.unstacking import unstack
from lprd.recognition.stages import RawRead, Regions, Scene
from lprd.values import COLUMNS, Box, Floats, Slots

MODEL, QUICK_MODEL = "reader.onnx", "quick-reader.onnx"
STEPS = geometry.READER_SHAPE[1] // 4
# After the alphabet's columns, two logits: that the row is a plate's, and that this step's character is a stacked one.
PLATE_LOGIT, STACKED, OUTPUTS = COLUMNS, COLUMNS + 1, COLUMNS + 2
# The reader in an older model folder lacks the last output.
OUTPUT_SHAPES = (STEPS, OUTPUTS), (STEPS, OUTPUTS - 1)

# The quick reader's read stands where both its certainty and its plateness reach this.
_QUICK_SURE = 0.95
# It also stands under this certainty or this plateness, where the full reader next to never reads a plate.
_QUICK_HOPELESS, _QUICK_NO_PLATE = 0.02, 0.2
# In pixels. The quick reader is seldom sure of so narrow a plate, and no stack on it is legible.
_NARROW = 40
# In a frame of video, for the likeliest plates. This bounds the time that a wall of them can cost.
_MAX_FULL_READS = 8
# A read whose certainty lies between these is read again from other crops: below, nothing would help.
_HOPELESS, _SURE = 0.05, 0.9
_MAX_RECROPS = 3
# Fitted on held-aside plates, clean and degraded. In video, the vote has its own calibration.
_STILL_TEMPERATURE = 1.2
# A row that is less certain than the first is read again with any stacks spread out. That read is dropped if it is less
# certain than the second, and else counts this many times as much.
_SURE_OF_STACK, _MIN_UNSTACKED, _UNSTACKED_WEIGHT = 0.99, 0.3, 10
# A stack's odds are multiplied by the first to decide where to look for one, and by the second if none comes apart.
_SUSPICION, _DOUBT = 150, 0.2
# By a text's length: the room, in its heights, that shows it to end short of the frame's edge. A short text may be one
# group of a longer one, with a space and half a character between it and the edge.
_ROOM = 2.5, 2.5, 2.5, 2.5, 2.5, 2.2, 1.0, 0.7, 0.4
# A picture with less room than this on both sides of the text, in its heights, shows the plate alone on purpose.
_CLOSE_UP = 1.5
# Other ways to cut a row, as corners in its own frame: leaning left, and leaning right.
_RECROPS = np.array(
    [
        [(-1.06, -0.8), (0.96, -0.8), (1.02, 1.05), (-1.0, 1.05)],
        [(-0.96, -1.2), (1.06, -1.2), (1.0, 1.0), (-1.02, 1.0)],
    ],
    np.float32,
)


class Rows(NamedTuple):
    slots: Slots
    # The logit that they are a plate's.
    plate_logit: float
    # Whether each character is a stacked one.
    stacked: tuple[bool, ...]
    steps: Sequence[Floats]


class RowReader:
    # Only within this range are the surroundings checked. They can only lower a plateness.
    doubtful_plateness = MIN_DISTANT_PLATENESS, 0.99

    def __init__(self, models: Models) -> None:
        self._network = load_network(models.path(MODEL), geometry.READER_SHAPE, *OUTPUT_SHAPES)
        quick = models.beside(QUICK_MODEL, MODEL)
        self._quick_network = quick and load_network(quick, geometry.READER_SHAPE, OUTPUT_SHAPES[0])
        self._plateness, self._surroundings = Plateness.load(models), surroundings.Surroundings(models)

    def read(self, scene: Scene, regions: Regions) -> list[RawRead]:
        return [read for read, _ in self.findings(scene, regions)]

    def findings(self, scene: Scene, regions: Regions) -> Iterator[tuple[RawRead, Clues]]:
        """Each region's read, and the clues that it is a plate."""
        if regions.rows is None:
            # No stage found rows, so each box is taken as one, with a neutral score.
            plates = tuple(geometry.scaled(geometry.box_quads(regions.boxes), 1, 0.75)[:, None])
            scores = [0.0] * len(regions)
        else:
            plates, scores = regions.rows, regions.scores.tolist()
        recrops, temperature = (0, 1.0) if scene.video else (_MAX_RECROPS, _STILL_TEMPERATURE)
        for rank, (rows, sides, score) in enumerate(zip(plates, regions.boxes.tolist(), scores, strict=True)):
            box = Box(*map(round, sides))
            crops = geometry.reading_crops(rows)
            quick = self._quick_read(scene, crops, box, score, rank)
            read = quick or interpreted(self._network.infer(scene.luma, scene.search, crops))
            if len(rows) == 2 and (row := row_beside_date(read.steps)) is not None:
                rows, read = rows[row : row + 1], interpreted([read.steps[row]])
            if not quick and (spread := self._unstack(scene, rows[0], box, read)):
                read = spread
            elif not quick and certainty(read.slots) < _SURE:
                read = _doubting_stacks(read.steps)
                if (scene.cropped or score > 0) and recrops > 0 and certainty(read.slots) > _HOPELESS:
                    read, recrops = read._replace(slots=self._recrop(scene, rows, read.slots)), recrops - 1
            slots, plate_logit, stacked, steps = read
            clues = clues_of(score, plate_logit, slots, 0.0)
            plateness = 1.0 if scene.cropped else self._plateness.of(clues)
            if self.doubtful_plateness[0] <= plateness < self.doubtful_plateness[1]:
                clues = (*clues[:-1], self._surroundings.of(scene, box))
                plateness = self._plateness.of(clues)
            yield RawRead(box, slots, plateness, _is_cut(scene, rows, slots), stacked, steps, rows, temperature), clues

    def _quick_read(self, scene: Scene, crops: Floats, box: Box, score: float, rank: int) -> Rows | None:
        """None if the full reader is needed: the read is neither sure nor hopeless, nor left to other frames."""
        if not self._quick_network:
            return None
        read = interpreted(self._quick_network.infer(scene.luma, scene.search, crops))
        sureness, plateness = certainty(read.slots), 1.0
        if not scene.cropped:
            plateness = self._plateness.of(clues_of(score, read.plate_logit, read.slots, 0))
            if plateness < _QUICK_NO_PLATE or sureness < _QUICK_HOPELESS:
                return read
        is_sure = min(sureness, plateness) >= _QUICK_SURE and not any(read.stacked)
        return read if is_sure or (scene.video and (box.width <= _NARROW or rank >= _MAX_FULL_READS)) else None

    def _unstack(self, scene: Scene, row: Floats, box: Box, read: Rows) -> Rows | None:
        """What comes of also reading the row with its stacks spread out, if it has any and that reads clearly."""
        may_be_stacked = any(read.stacked) or (bool(read.stacked) and certainty(read.slots) < _SURE_OF_STACK)
        if not may_be_stacked or box.width <= _NARROW:
            return None
        steps = read.steps[0]
        if not (spread := unstack(scene.luma, row, steps[:, :COLUMNS], steps[:, STACKED], _SUSPICION)):
            return None
        (again,) = self._network.infer(spread.picture, spread.picture, geometry.reading_crops(spread.row[None]))
        second = to_slots(again[:, :COLUMNS])
        sureness, characters, _ = summary(second)
        if characters != len(spread.stacked) or sureness < _MIN_UNSTACKED:
            return None
        weight = _UNSTACKED_WEIGHT * sureness**2
        slots = blend(read.slots, second, weight / (weight + certainty(read.slots) ** 2))
        return read._replace(slots=slots, stacked=spread.stacked)

    def _recrop(self, scene: Scene, rows: Floats, slots: Slots) -> Slots:
        """The mean of several cuts, in which the clearer ones count for more."""
        total = certainty(slots)
        for recrop in _RECROPS:
            crops = geometry.reading_crops(geometry.from_frame(rows, recrop))
            other = _doubting_stacks(self._network.infer(scene.luma, scene.search, crops)).slots
            if len(other):
                weight = certainty(other)
                total += weight
                slots = blend(slots, other, weight / total)
        return slots


def interpreted(rows: Iterable[Floats]) -> Rows:
    """Takes any reader's outputs for each row of one plate."""
    steps = list(rows)
    votes = [vote for each in steps for vote in each[:, PLATE_LOGIT].tolist()]
    slots = _joined([to_slots(each[:, :COLUMNS]) for each in steps])
    # Only plates of one row have stacks.
    has_marks = len(steps) == 1 and steps[0].shape[1] > STACKED
    stacked = marked(steps[0][:, :COLUMNS], steps[0][:, STACKED]) if has_marks else ()
    return Rows(slots, sum(votes) / len(votes), stacked, steps)


def _doubting_stacks(rows: Iterable[Floats]) -> Rows:
    """As `interpreted`. Seals and logos are taken for stacks more often than a real stack fails to come apart."""
    return interpreted(
        np.hstack([with_stack_odds(steps[:, :COLUMNS], steps[:, STACKED], _DOUBT), steps[:, COLUMNS:]])
        if steps.shape[1] > STACKED
        else steps
        for steps in rows
    )


def _joined(parts: Sequence[Floats]) -> Floats:
    # There is nearly always one, and numpy would give up the GIL to copy it.
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _is_cut(scene: Scene, rows: Floats, slots: Slots) -> bool:
    """Whether there is no room for another character between the text and the frame's edge."""
    if scene.cropped:
        return False
    points, (height, width) = rows.ravel().tolist(), scene.luma.shape
    xs, ys = points[::2], points[1::2]
    room, other_room = sorted(side / max(ys[3] - ys[0], 1) for side in (min(xs), width - max(xs)))
    if other_room < _CLOSE_UP and room > 0:
        return False
    if min(ys) < 0 or max(ys) > height:
        return True
    return bool(room < _ROOM[0] and room < _ROOM[min(summary(slots)[1], len(_ROOM) - 1)])
