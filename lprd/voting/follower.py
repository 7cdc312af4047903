"""Follows an unsure plate by its pixels, also where the search misses it, and reads its frames together."""

import numpy as np

from lprd.recognition.fusion.reader import FusedReader
from lprd.recognition.fusion.stack import MAX_SCALE, FrameStack, has_room_for, scale_for
from lprd.recognition.stages import RawRead
from lprd.values import Box, Floats, Picture, PlateRead
from lprd.voting.motion import centre
from lprd.voting.tally import weight_of

# The stack is read at this many frames, again whenever its weight has doubled, and once more when the plate has gone.
FIRST_READ = 4
MAX_READS = 10
# Frames add nothing once the stack is worth this many of them. They do again if the plate comes nearer.
FULL_DEPTH = 50
# The share of new weight that is worth a last read.
MIN_NEW_WEIGHT_SHARE = 0.1
# Reads in a row that do not fit the stack, after which it begins anew: the plate has turned, or was half seen at first.
MAX_MISFITS = 3
# Under this plateness, a stack of this many frames is given up.
NO_PLATE, ENOUGH_TO_TELL = 0.15, 8


class Follower:
    def __init__(self, reader: FusedReader) -> None:
        self._reader = reader
        self._stack: FrameStack | None = None
        # The latest read's box, in the fused picture's pixels from its centre.
        self._offset = self._size = 0j
        # For one row and for two: the weight of the reads that found as many, and their mean corners in the stack.
        self._rows: dict[int, tuple[float, Floats]] = {}
        self._misfits = self._reads = 0
        self._read_weight = 0.0

    @property
    def frames(self) -> int:
        return self._stack.frames if self._stack else 0

    @property
    def wants_frames(self) -> bool:
        return self._stack is not None and self._reads < MAX_READS and self._stack.depth < FULL_DEPTH

    def add(self, luma: Picture, read: PlateRead) -> None:
        """Takes a frame in which the search found the plate."""
        if read.rows is None or self._reads >= MAX_READS or (scale := scale_for(read.rows)) > MAX_SCALE:
            return
        stack = self._stack
        if stack and stack.depth >= FULL_DEPTH and scale < 1.2 * stack.scale:
            return
        if stack and self._find(stack, luma, read.box) and has_room_for(rows := stack.from_frame(read.rows)):
            self._misfits = 0
            stack.add(luma)
        elif stack and (misfits := self._misfits + 1) < min(MAX_MISFITS, stack.frames):
            self._misfits = misfits
            return
        else:
            stack = self._stack = FrameStack(luma, read.rows)
            self._misfits, self._rows, rows = 0, {}, stack.from_frame(read.rows)
        weight = weight_of(read)
        held, mean = self._rows.get(len(rows), (0.0, rows))
        self._rows[len(rows)] = held + weight, mean + (rows - mean) * np.float32(weight / (held + weight))
        self._offset = (centre(read.box) - stack.centre) / stack.scale
        self._size = complex(read.box.width, read.box.height) / stack.scale

    def seek(self, luma: Picture, expected: complex, taken: list[Box]) -> Box | None:
        """Looks for the plate in a frame without a read of it. `taken` are the boxes of other plates."""
        stack = self._stack
        if not (stack and stack.find(luma, expected - self._offset * stack.scale)):
            return None
        size = self._size * stack.scale
        corner = stack.centre + self._offset * stack.scale - size / 2
        box = Box(round(corner.real), round(corner.imag), round(size.real), round(size.imag))
        if any(box.overlap(other) > 0.3 for other in taken):
            return None
        stack.add(luma)
        return box

    def read(self, *, last: bool = False) -> RawRead | None:
        """The read of all the frames so far, if one is due."""
        stack = self._stack
        if not stack or self._reads >= MAX_READS:
            return None
        if last or stack.depth >= FULL_DEPTH:
            due = stack.frames > 1 and self._read_weight < (1 - MIN_NEW_WEIGHT_SHARE) * stack.weight
        else:
            due = stack.frames >= FIRST_READ and (stack.weight >= 1.9 * self._read_weight)
        if not due:
            return None
        read = self._reader.read(stack, max(self._rows.values(), key=lambda pair: pair[0])[1])
        self._reads, self._read_weight = self._reads + 1, stack.weight
        if read.plateness < NO_PLATE and stack.frames >= ENOUGH_TO_TELL:
            self._reads = MAX_READS
        return read

    def restart(self) -> None:
        self._stack, self._read_weight = None, 0.0

    def _find(self, stack: FrameStack, luma: Picture, box: Box) -> bool:
        # A box's width is too rough to start from, unless the last size does not fit: frames may be far apart.
        growths = 1.0, box.width / max(self._size.real * stack.scale, 1)
        return any(stack.find(luma, centre(box) - self._offset * stack.scale * each, each) for each in growths)
