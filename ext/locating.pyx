"""Finds the corners of each plate's rows, by cascaded regression with non-maximum suppression between the steps.

A coarse detector looks at every region. The locator then looks at a crop around each detection, again and again,
until two detections in a row overlap. All corners are in the full-size picture's pixels, and scores are logits.
"""

import numpy as np

from libc.math cimport INFINITY, logf
from libc.stdlib cimport free, malloc

from lprd._ext.network cimport Frame, Network, frame_of
from quad_axes cimport (
    Axes, Point, axes_of, block_of, close_crop_of, coarse_crop_of, length, point_at, upright_crop_of, write,
)

cdef enum:
    # Is it a plate, has it two rows, and the corners of the only, the upper and the lower row.
    OUTPUTS = 2 + 3 * 8
    MAX_REFINEMENTS = 3
    # As many as a voter takes from one frame. This bounds the time that a wall of plates can cost a camera.
    MAX_IN_VIDEO = 16

# Logits. A rough crop only has to be worth a closer one.
cdef float MIN_COARSE_SCORE = -3, PLATE = -1
# The text of a plate that is 30 pixels wide is wider than this.
cdef float MIN_WIDTH = 17
# A detection that overlaps the last one this much has settled.
cdef float SETTLED = 0.7
# Coarse detections that overlap this much lead to the same plate.
cdef float SAME_COARSE = 0.3
# A part of a plate, or one of its rows, also looks like a plate: among likely detections, the larger one wins.
cdef float MAX_COUNTED_SCORE = 5, WIDTH_MERIT = 10
# What is under this share of a larger detection is no part of its text, and must not be lost to it.
cdef float MIN_PART = 0.1
# Between a plate's text and its sides, and its top, in character heights.
cdef float BESIDE = 0.45, ABOVE = 0.42


cdef struct Detection:
    float score, merit
    int row_count
    Point corners[8]
    Point low, high


cdef inline float area(const Detection* detection) noexcept nogil:
    return (detection.high.x - detection.low.x) * (detection.high.y - detection.low.y) + 1e-3


cdef inline float shared_area(const Detection* one, const Detection* other) noexcept nogil:
    cdef float width = min(one.high.x, other.high.x) - max(one.low.x, other.low.x)
    cdef float height = min(one.high.y, other.high.y) - max(one.low.y, other.low.y)
    return max(width, 0) * max(height, 0)


cdef inline float overlap(const Detection* one, const Detection* other) noexcept nogil:
    cdef float shared = shared_area(one, other)
    return shared / (area(one) + area(other) - shared)


cdef bint repeats(const Detection* detection, const Detection* others, Py_ssize_t count, float same) noexcept nogil:
    """Whether one of them mostly covers the same text, and overlaps this by more than `same`."""
    cdef Py_ssize_t index
    for index in range(count):
        if shared_area(detection, others + index) > 0.4 * min(area(detection), area(others + index)):
            if overlap(detection, others + index) > same:
                return True
    return False


cdef Py_ssize_t non_maximum_suppression(Detection* detections, Py_ssize_t count, float same) noexcept nogil:
    """Leaves the best of each group at the front, best first, and returns how many they are."""
    cdef Py_ssize_t index, place, kept = 0
    cdef Detection detection
    for index in range(1, count):
        detection, place = detections[index], index
        while place and detections[place - 1].merit < detection.merit:
            detections[place] = detections[place - 1]
            place -= 1
        detections[place] = detection
    for index in range(count):
        if not repeats(detections + index, detections, kept, same):
            detections[kept] = detections[index]
            kept += 1
    return kept


cdef bint decode_detection(
    const Point* crop, const float* outputs, bint cropped, float min_score, Detection* detection
) noexcept nogil:
    """Takes a network's outputs to the picture's pixels. Returns whether they are worth refining."""
    # The caller says that a crop is a plate, so the only question is where its rows are.
    if not outputs[0] > (-INFINITY if cropped else min_score):
        return False
    detection.score, detection.row_count = outputs[0], 1 + (outputs[1] > 0)
    detection.low, detection.high = Point(1e9, 1e9), Point(-1e9, -1e9)
    cdef Axes axes = axes_of(crop)
    cdef const Point* found = <const Point*>(outputs + (2 if detection.row_count == 1 else 10))
    cdef Point point
    cdef int corner
    for corner in range(4 * detection.row_count):
        point = detection.corners[corner] = point_at(axes, found[corner].x, found[corner].y)
        detection.low = Point(min(detection.low.x, point.x), min(detection.low.y, point.y))
        detection.high = Point(max(detection.high.x, point.x), max(detection.high.y, point.y))
    cdef float width = detection.high.x - detection.low.x
    detection.merit = min(detection.score, MAX_COUNTED_SCORE) + detection.row_count + WIDTH_MERIT * logf(width + 1)
    return width >= (0 if cropped else MIN_WIDTH)


# Each array has room for one entry a region.
cdef struct Search:
    Frame frame
    bint cropped, video
    Point* crops
    float* outputs
    Detection* moving
    Detection* settled


cdef Py_ssize_t detect_coarse(
    Network network, Search* search, const float* boxes, Py_ssize_t count
) except -1 nogil:
    """Returns how many detections are moving."""
    cdef Py_ssize_t index, moving = 0
    cdef const float* box
    for index in range(count):
        box = boxes + 4 * index
        write(upright_crop_of(box, 1.4, 2.3) if search.cropped else coarse_crop_of(box), search.crops + 4 * index)
    network.infer_crops(&search.frame, <float*>search.crops, count, search.outputs)
    for index in range(count):
        moving += decode_detection(
            search.crops + 4 * index, search.outputs + OUTPUTS * index, search.cropped, MIN_COARSE_SCORE,
            search.moving + moving,
        )
    moving = non_maximum_suppression(search.moving, moving, SAME_COARSE)
    # A few more than are wanted, since some will turn out to be the same plate, or none.
    return min(moving, MAX_IN_VIDEO + 4) if search.video else moving


cdef Py_ssize_t refine(Network network, Search* search, Py_ssize_t count) except -1 nogil:
    """Returns how many plates have settled."""
    cdef Py_ssize_t refinement, index, moving, settled = 0
    cdef Detection detection
    for refinement in range(1, MAX_REFINEMENTS + 1):
        for index in range(count):
            detection = search.moving[index]
            write(
                close_crop_of(block_of(detection.corners, detection.row_count), detection.row_count),
                search.crops + 4 * index,
            )
        network.infer_crops(&search.frame, <float*>search.crops, count, search.outputs)
        moving = 0
        for index in range(count):
            if not decode_detection(
                search.crops + 4 * index, search.outputs + OUTPUTS * index, search.cropped, PLATE, &detection
            ):
                continue
            if refinement < MAX_REFINEMENTS and overlap(&detection, search.moving + index) < SETTLED:
                search.moving[moving] = detection
                moving += 1
            else:
                search.settled[settled] = detection
                settled += 1
        moving, count = non_maximum_suppression(search.moving, moving, SETTLED), 0
        for index in range(moving):
            if not repeats(search.moving + index, search.settled, settled, SETTLED):
                search.moving[count] = search.moving[index]
                count += 1
    settled = non_maximum_suppression(search.settled, settled, MIN_PART)
    return min(settled, MAX_IN_VIDEO) if search.video else settled


cdef tuple as_arrays(const Detection* plates, Py_ssize_t count):
    cdef float[:, ::1] boxes = np.empty((count, 4), np.float32)
    cdef float[::1] scores = np.empty(count, np.float32)
    cdef float[:, :, ::1] quads
    cdef const Detection* plate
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
    search.moving = <Detection*>malloc(
        count * (2 * sizeof(Detection) + 4 * sizeof(Point) + OUTPUTS * sizeof(float)) + 1
    )
    if not search.moving:
        raise MemoryError
    search.settled = search.moving + count
    search.crops = <Point*>(search.settled + count)
    search.outputs = <float*>(search.crops + 4 * count)
    try:
        with nogil:
            count = refine(closer, &search, detect_coarse(first, &search, &boxes[0, 0], count))
        return as_arrays(search.settled, count)
    finally:
        free(search.moving)
