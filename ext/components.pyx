"""Bounding boxes by run-based connected-component labelling, with union-find.

OpenCV's labelling and contours both do much more, several times slower.
"""

from libc.stdint cimport uint8_t
from libc.stdlib cimport free, malloc
from libc.string cimport memchr

from runs cimport Run, join_runs


cdef inline int find(const uint8_t* row, int start, int width, uint8_t value) noexcept nogil:
    cdef const uint8_t* found = <const uint8_t*>memchr(row + start, value, width - start)
    return found - row if found else width


cdef int label(const uint8_t[:, ::1] mask, Run* runs) noexcept nogil:
    cdef int y, start, end, count = 0, width = mask.shape[1]
    for y in range(mask.shape[0]):
        start = find(&mask[y, 0], 0, width, 255)
        while start < width:
            end = find(&mask[y, 0], start, width, 0)
            runs[count].start, runs[count].end = y * (width + 1) + start, y * (width + 1) + end
            count += 1
            start = find(&mask[y, 0], end, width, 255)
    join_runs(runs, count, width + 1, True)
    return count


def component_boxes(const uint8_t[:, ::1] mask, int min_height):
    """x, y, width and height, in pixels, of each 8-connected component that is tall enough.

    mask: (height, width), 0 or 255.
    """
    cdef int index, count
    cdef Run* run
    cdef Run* runs = <Run*>malloc((mask.shape[0] * (mask.shape[1] // 2 + 1) + 1) * sizeof(Run))
    if not runs:
        raise MemoryError
    try:
        with nogil:
            count = label(mask, runs)
        boxes = []
        for index in range(count):
            run = runs + index
            if run.parent == index and run.bottom - run.top >= min_height:
                boxes.append((run.left, run.top, run.right - run.left, run.bottom - run.top))
        return boxes
    finally:
        free(runs)
