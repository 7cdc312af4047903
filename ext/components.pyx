"""Bounding boxes of connected components. OpenCV's labelling and contours both do much more, several times slower."""

from libc.stdint cimport uint8_t
from libc.stdlib cimport free, malloc
from libc.string cimport memchr


cdef struct Run:
    # Its own columns, the end excluded.
    int start, end
    int parent
    # Of the whole component, in the run at its root.
    int left, top, right, bottom


cdef inline int root_of(Run* runs, int index) noexcept nogil:
    while runs[index].parent != index:
        runs[index].parent = runs[runs[index].parent].parent
        index = runs[index].parent
    return index


cdef inline void join(Run* runs, int a, int b) noexcept nogil:
    a, b = root_of(runs, a), root_of(runs, b)
    a, b = min(a, b), max(a, b)
    runs[b].parent = a
    runs[a].left = min(runs[a].left, runs[b].left)
    runs[a].right = max(runs[a].right, runs[b].right)
    runs[a].bottom = max(runs[a].bottom, runs[b].bottom)


cdef inline int find(const uint8_t* row, int start, int width, uint8_t value) noexcept nogil:
    cdef const uint8_t* found = <const uint8_t*>memchr(row + start, value, width - start)
    return found - row if found else width


cdef int label(const uint8_t[:, ::1] mask, Run* runs) noexcept nogil:
    cdef int y, start, end, other, above = 0, here, count = 0, width = mask.shape[1]
    for y in range(mask.shape[0]):
        here = count
        start = find(&mask[y, 0], 0, width, 255)
        while start < width:
            end = find(&mask[y, 0], start, width, 0)
            runs[count] = Run(start, end, count, start, y, end, y + 1)
            while above < here and runs[above].end < start:
                above += 1
            other = above
            while other < here and runs[other].start <= end:
                join(runs, other, count)
                other += 1
            count += 1
            start = find(&mask[y, 0], end, width, 255)
        above = here
    return count


def component_boxes(const uint8_t[:, ::1] mask, int min_height):
    """x, y, width and height of each 8-connected component of a mask of 0 and 255, if it is tall enough."""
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
