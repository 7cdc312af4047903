"""The locator's guesses, and the views that follow from rows of text. A quad's corners run clockwise from top left."""

import numpy as np

cimport cython
from libc.math cimport hypotf

cdef struct Point:
    float x
    float y

# A quad as vectors: its centre, half its width, half its height, and how it departs from a parallelogram.
cdef struct Axes:
    Point centre
    Point along
    Point down
    Point taper

cdef float[4] RIGHT = [-1, 1, 1, -1]
cdef float[4] BELOW = [-1, -1, 1, 1]


cdef inline Point plus(Point point, Point step, float times) noexcept:
    return Point(point.x + times * step.x, point.y + times * step.y)


cdef inline Point scaled(Point vector, float factor) noexcept:
    return Point(vector.x * factor, vector.y * factor)


cdef inline float length(Point vector) noexcept:
    return hypotf(vector.x, vector.y) + 1e-3


cdef Axes axes_of(const Point* quad) noexcept:
    cdef Point zero = Point(0, 0)
    cdef Axes axes = Axes(zero, zero, zero, zero)
    cdef int corner
    for corner in range(4):
        axes.centre = plus(axes.centre, quad[corner], 0.25)
        axes.along = plus(axes.along, quad[corner], RIGHT[corner] / 4)
        axes.down = plus(axes.down, quad[corner], BELOW[corner] / 4)
        axes.taper = plus(axes.taper, quad[corner], RIGHT[corner] * BELOW[corner] / 4)
    return axes


cdef inline Point point_at(Axes axes, float right, float below) noexcept:
    return plus(plus(plus(axes.centre, axes.along, right), axes.down, below), axes.taper, right * below)


cdef void write(Axes axes, Point* quad) noexcept:
    cdef int corner
    for corner in range(4):
        quad[corner] = point_at(axes, RIGHT[corner], BELOW[corner])


cdef Axes block_of(const Point* rows, Py_ssize_t count) noexcept:
    cdef Axes first = axes_of(rows)
    if count == 1:
        return first
    cdef Point along = plus(first.along, axes_of(rows + 4).along, 1)
    along = scaled(along, 1 / length(along))
    cdef Point down = Point(-along.y, along.x), low = Point(1e9, 1e9), high = Point(-1e9, -1e9)
    cdef float x, y
    cdef int corner
    for corner in range(8):
        x = rows[corner].x * along.x + rows[corner].y * along.y
        y = rows[corner].x * down.x + rows[corner].y * down.y
        low, high = Point(min(low.x, x), min(low.y, y)), Point(max(high.x, x), max(high.y, y))
    cdef Point centre = plus(scaled(along, (low.x + high.x) / 2), down, (low.y + high.y) / 2)
    return Axes(centre, scaled(along, (high.x - low.x) / 2), scaled(down, (high.y - low.y) / 2), Point(0, 0))


cdef Axes close_view_of(Axes block, float row_count) noexcept:
    cdef Point along = scaled(block.along, 1 / length(block.along))
    cdef float height = length(block.down) * (4.4 - 1.2 * row_count)
    cdef float width = max(1.55 * length(block.along), height)
    return Axes(block.centre, scaled(along, width), scaled(Point(-along.y, along.x), height), Point(0, 0))


cdef float[:, :, ::1] packed(quads):
    """A copy that may be written over."""
    cdef float[:, :, ::1] copy = np.array(quads, np.float32, order="C")
    if copy.shape[1] != 4 or copy.shape[2] != 2:
        raise ValueError("each quad needs four corners")
    return copy


def block(rows):
    cdef float[:, :, ::1] quads = packed(rows)
    if not 1 <= quads.shape[0] <= 2:
        raise ValueError("a plate has one row or two")
    write(block_of(<Point*>&quads[0, 0, 0], quads.shape[0]), <Point*>&quads[0, 0, 0])
    return quads.base[0]


def close_views(blocks, row_counts):
    cdef float[:, :, ::1] quads = packed(blocks)
    cdef Py_ssize_t index
    for index in range(quads.shape[0]):
        write(close_view_of(axes_of(<Point*>&quads[index, 0, 0]), row_counts[index]), <Point*>&quads[index, 0, 0])
    return quads.base


def reading_views(rows, float height, float width, float row_height, float row_width):
    cdef float[:, :, ::1] quads = packed(rows)
    cdef Py_ssize_t index
    cdef Axes row
    cdef float shown, across, down = height / row_height
    for index in range(quads.shape[0]):
        row = axes_of(<Point*>&quads[index, 0, 0])
        shown = 1.4 * row_height * length(row.along) / length(row.down)
        across = width / min(max(shown, row_width / 3), row_width)
        row = Axes(row.centre, scaled(row.along, across), scaled(row.down, down), scaled(row.taper, across * down))
        write(row, <Point*>&quads[index, 0, 0])
    return quads.base


@cython.final
@cython.auto_pickle(False)
cdef class Guess:
    cdef readonly Py_ssize_t view
    cdef readonly float score
    cdef readonly int row_count
    cdef Point corners[8]
    cdef Point low
    cdef Point high

    cdef float area(self) noexcept:
        return (self.high.x - self.low.x) * (self.high.y - self.low.y) + 1e-3

    cdef float shared_area(self, Guess other) noexcept:
        cdef float width = min(self.high.x, other.high.x) - max(self.low.x, other.low.x)
        cdef float height = min(self.high.y, other.high.y) - max(self.low.y, other.low.y)
        return max(width, 0) * max(height, 0)

    cpdef float overlap(self, Guess other) noexcept:
        cdef float shared = self.shared_area(other)
        return shared / (self.area() + other.area() - shared)

    def repeats(self, list others, float same):
        cdef Guess other
        for other in others:
            if self.shared_area(other) > 0.4 * min(self.area(), other.area()) and self.overlap(other) > same:
                return True
        return False

    def rows(self):
        cdef float[:, :, ::1] quads = np.empty((self.row_count, 4, 2), np.float32)
        cdef int corner
        for corner in range(4 * self.row_count):
            (<Point*>&quads[0, 0, 0])[corner] = self.corners[corner]
        return quads.base

    def box(self, float beside, float above):
        cdef float height = 2 * length(axes_of(self.corners + 4 * (self.row_count - 1)).down)
        beside, above = beside * height, above * height
        cdef Point size = plus(self.high, self.low, -1)
        return self.low.x - beside, self.low.y - above, size.x + 2 * beside, size.y + 2 * above


def guesses(const float[:, :, ::1] views, const float[:, ::1] outputs, float floor, float least_width):
    if outputs.shape[0] != views.shape[0] or outputs.shape[1] != 26 or views.shape[1] * views.shape[2] != 8:
        raise ValueError("each view needs four corners and 26 outputs")
    cdef Py_ssize_t index
    cdef int corner
    cdef Guess guess
    cdef Axes view
    cdef Point point
    cdef const Point* found
    passed = []
    for index in range(outputs.shape[0]):
        if not outputs[index, 0] > floor:
            continue
        guess = Guess.__new__(Guess)
        guess.view, guess.score, guess.row_count = index, outputs[index, 0], 1 + (outputs[index, 1] > 0)
        guess.low, guess.high = Point(1e9, 1e9), Point(-1e9, -1e9)
        view = axes_of(<const Point*>&views[index, 0, 0])
        found = <const Point*>&outputs[index, 2 if guess.row_count == 1 else 10]
        for corner in range(4 * guess.row_count):
            point = guess.corners[corner] = point_at(view, found[corner].x, found[corner].y)
            guess.low = Point(min(guess.low.x, point.x), min(guess.low.y, point.y))
            guess.high = Point(max(guess.high.x, point.x), max(guess.high.y, point.y))
        if guess.high.x - guess.low.x >= least_width:
            passed.append(guess)
    return passed


def closer_views(list earlier):
    cdef float[:, :, ::1] quads = np.empty((len(earlier), 4, 2), np.float32)
    cdef Py_ssize_t index
    cdef Guess guess
    for index, guess in enumerate(earlier):
        write(close_view_of(block_of(guess.corners, guess.row_count), guess.row_count), <Point*>&quads[index, 0, 0])
    return quads.base
