"""Homes in on each plate's rows: a glance at every region, then closer looks at the likely ones until they settle."""

import numpy as np

from libc.math cimport INFINITY, logf
from libc.stdlib cimport free, malloc

from lprd._ext.network cimport Frame, Network, frame_of
from quad_axes cimport (
    Axes, Point, axes_of, block_of, close_view_of, first_view_of, length, point_at, upright_view_of, write,
)

cdef enum:
    # Is it a plate, has it two rows, and the corners of the only, the upper and the lower row.
    OUTPUTS = 2 + 3 * 8
    MOST_CLOSE_LOOKS = 3
    # As many as a voter takes from one frame. This bounds the time that a wall of plates can cost a camera.
    MOST_IN_VIDEO = 16

# Logits. A rough view only has to be worth a closer one.
cdef float WORTH_A_LOOK = -2, PLATE = -1
# The text of a plate that is 30 pixels wide is wider than this.
cdef float LEAST_WIDTH = 17
# A guess that overlaps the last one this much has settled. In video the vote makes up for a rougher one.
cdef float SETTLED = 0.86, SETTLED_IN_VIDEO = 0.7
# A part of a plate, or one of its rows, also looks like a plate: among likely guesses, the larger one wins.
cdef float BEYOND_DOUBT = 5, WIDTH_MERIT = 10
# What is under this share of a larger guess is no part of its text, and must not be lost to it.
cdef float LEAST_PART = 0.1
# Between a plate's text and its sides, and its top, in character heights.
cdef float BESIDE = 0.45, ABOVE = 0.42


cdef struct Guess:
    float score, merit
    int row_count
    Point corners[8]
    Point low, high


cdef inline float area(const Guess* guess) noexcept nogil:
    return (guess.high.x - guess.low.x) * (guess.high.y - guess.low.y) + 1e-3


cdef inline float shared_area(const Guess* one, const Guess* other) noexcept nogil:
    cdef float width = min(one.high.x, other.high.x) - max(one.low.x, other.low.x)
    cdef float height = min(one.high.y, other.high.y) - max(one.low.y, other.low.y)
    return max(width, 0) * max(height, 0)


cdef inline float overlap(const Guess* one, const Guess* other) noexcept nogil:
    cdef float shared = shared_area(one, other)
    return shared / (area(one) + area(other) - shared)


cdef bint repeats(const Guess* guess, const Guess* others, Py_ssize_t count, float same) noexcept nogil:
    """Whether one of them mostly covers the same text, and overlaps this by more than `same`."""
    cdef Py_ssize_t index
    for index in range(count):
        if shared_area(guess, others + index) > 0.4 * min(area(guess), area(others + index)):
            if overlap(guess, others + index) > same:
                return True
    return False


cdef Py_ssize_t keep_distinct(Guess* guesses, Py_ssize_t count, float same) noexcept nogil:
    """Leaves the best of each group at the front, best first, and returns how many they are."""
    cdef Py_ssize_t index, place, kept = 0
    cdef Guess guess
    for index in range(1, count):
        guess, place = guesses[index], index
        while place and guesses[place - 1].merit < guess.merit:
            guesses[place] = guesses[place - 1]
            place -= 1
        guesses[place] = guess
    for index in range(count):
        if not repeats(guesses + index, guesses, kept, same):
            guesses[kept] = guesses[index]
            kept += 1
    return kept


cdef bint read_guess(const Point* view, const float* outputs, bint cropped, Guess* guess) noexcept nogil:
    """Takes a network's outputs to the picture's pixels. Returns whether they are worth a look."""
    # The caller says that a crop is a plate, so the only question is where its rows are.
    if not outputs[0] > (-INFINITY if cropped else WORTH_A_LOOK):
        return False
    guess.score, guess.row_count = outputs[0], 1 + (outputs[1] > 0)
    guess.low, guess.high = Point(1e9, 1e9), Point(-1e9, -1e9)
    cdef Axes axes = axes_of(view)
    cdef const Point* found = <const Point*>(outputs + (2 if guess.row_count == 1 else 10))
    cdef Point point
    cdef int corner
    for corner in range(4 * guess.row_count):
        point = guess.corners[corner] = point_at(axes, found[corner].x, found[corner].y)
        guess.low = Point(min(guess.low.x, point.x), min(guess.low.y, point.y))
        guess.high = Point(max(guess.high.x, point.x), max(guess.high.y, point.y))
    cdef float width = guess.high.x - guess.low.x
    guess.merit = min(guess.score, BEYOND_DOUBT) + guess.row_count + WIDTH_MERIT * logf(width + 1)
    return width >= (0 if cropped else LEAST_WIDTH)


# Each array has room for one entry a region.
cdef struct Search:
    Frame frame
    bint cropped, video
    Point* views
    float* outputs
    Guess* moving
    Guess* settled


cdef Py_ssize_t look_first(Network network, Search* search, const float* boxes, Py_ssize_t count) except -1 nogil:
    """Returns how many guesses are moving."""
    cdef Py_ssize_t index, moving = 0
    cdef const float* box
    for index in range(count):
        box = boxes + 4 * index
        write(upright_view_of(box, 1.4, 2.3) if search.cropped else first_view_of(box), search.views + 4 * index)
    network.answer(&search.frame, <float*>search.views, count, search.outputs)
    for index in range(count):
        moving += read_guess(
            search.views + 4 * index, search.outputs + OUTPUTS * index, search.cropped, search.moving + moving
        )
    moving = keep_distinct(search.moving, moving, 0.5)
    # A few more than are wanted, since some will turn out to be the same plate, or none.
    return min(moving, MOST_IN_VIDEO + 4) if search.video else moving


cdef Py_ssize_t look_closer(Network network, Search* search, Py_ssize_t count) except -1 nogil:
    """Returns how many plates have settled."""
    cdef float enough = SETTLED_IN_VIDEO if search.video else SETTLED
    cdef Py_ssize_t look, index, moving, settled = 0
    cdef Guess guess
    for look in range(1, MOST_CLOSE_LOOKS + 1):
        for index in range(count):
            guess = search.moving[index]
            write(close_view_of(block_of(guess.corners, guess.row_count), guess.row_count), search.views + 4 * index)
        network.answer(&search.frame, <float*>search.views, count, search.outputs)
        moving = 0
        for index in range(count):
            if not read_guess(search.views + 4 * index, search.outputs + OUTPUTS * index, search.cropped, &guess):
                continue
            if look < MOST_CLOSE_LOOKS and overlap(&guess, search.moving + index) < enough:
                search.moving[moving] = guess
                moving += 1
            elif search.cropped or guess.score > PLATE:
                search.settled[settled] = guess
                settled += 1
        moving, count = keep_distinct(search.moving, moving, enough), 0
        for index in range(moving):
            if not repeats(search.moving + index, search.settled, settled, enough):
                search.moving[count] = search.moving[index]
                count += 1
    settled = keep_distinct(search.settled, settled, LEAST_PART)
    return min(settled, MOST_IN_VIDEO) if search.video else settled


cdef tuple as_arrays(const Guess* plates, Py_ssize_t count):
    cdef float[:, ::1] boxes = np.empty((count, 4), np.float32)
    cdef float[::1] scores = np.empty(count, np.float32)
    cdef float[:, :, ::1] quads
    cdef const Guess* plate
    cdef Py_ssize_t index, corner
    cdef float height
    rows = []
    for index in range(count):
        plate = plates + index
        height = 2 * length(axes_of(plate.corners + 4 * (plate.row_count - 1)).down)
        boxes[index, 0], boxes[index, 1] = plate.low.x - BESIDE * height, plate.low.y - ABOVE * height
        boxes[index, 2] = plate.high.x - plate.low.x + 2 * BESIDE * height
        boxes[index, 3] = plate.high.y - plate.low.y + 2 * ABOVE * height
        scores[index] = plate.score
        quads = np.empty((plate.row_count, 4, 2), np.float32)
        for corner in range(4 * plate.row_count):
            (<Point*>&quads[0, 0, 0])[corner] = plate.corners[corner]
        rows.append(quads.base)
    return boxes.base, scores.base, tuple(rows)


def locate(
    Network first not None, Network closer not None, luma, reduced, const float[:, ::1] boxes, bint cropped, bint video
):
    if boxes.shape[1] != 4 or first.steps * first.outputs != OUTPUTS or closer.steps * closer.outputs != OUTPUTS:
        raise ValueError(f"each box needs four numbers, and each network {<int>OUTPUTS} outputs")
    cdef Py_ssize_t count = boxes.shape[0]
    cdef Search search
    search.frame, search.cropped, search.video = frame_of(luma, reduced), cropped, video
    search.moving = <Guess*>malloc(count * (2 * sizeof(Guess) + 4 * sizeof(Point) + OUTPUTS * sizeof(float)) + 1)
    if not search.moving:
        raise MemoryError
    search.settled = search.moving + count
    search.views = <Point*>(search.settled + count)
    search.outputs = <float*>(search.views + 4 * count)
    try:
        with nogil:
            count = look_closer(closer, &search, look_first(first, &search, &boxes[0, 0], count))
        return as_arrays(search.settled, count)
    finally:
        free(search.moving)
