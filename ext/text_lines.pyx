"""The line that a row of characters stands on, and their slant."""

from libc.math cimport fabsf
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset


# As lprd.recognition.wang_lee.rows describes a component.
cdef struct Part:
    float x, y, width, height, worth


cdef float _support(const Part* parts, Py_ssize_t count, const Part* one, const Part* other, float* fits) noexcept nogil:
    cdef float run = other.x - one.x, slope = (other.y - one.y) / run, size = (one.height + other.height) / 2
    cdef float total = 0, covered = -1e9, misfit, right, gain, last = 0
    cdef Py_ssize_t index
    cdef const Part* part
    for index in range(count):
        part = parts + index
        misfit = max(fabsf(part.y - one.y - slope * (part.x - one.x)), 0.6 * fabsf(part.height - size)) / size
        fits[index] = min(1.3 - 9 * misfit, 1)
        if fits[index] <= 0:
            continue
        # A character found at several thresholds counts once, at its best.
        right, gain = part.x + part.width / 2, fits[index] * part.worth
        if part.x < covered:
            total += max(gain - last, 0)
            last = max(gain, last)
        else:
            total += gain
            covered, last = right, gain
    return total


def best_line(const float[:, ::1] components, float[::1] fits):
    """Tries the line through each two components of like height, which are sorted by x. Returns the best's support.

    `fits` is then above 0 for those on it.
    """
    cdef const Part* parts = <const Part*>&components[0, 0]
    cdef Py_ssize_t count = components.shape[0], one, other, best_one = 0, best_other = 0
    cdef float run, size, support, best = 0
    with nogil:
        for one in range(count):
            for other in range(one + 1, count):
                run, size = parts[other].x - parts[one].x, parts[one].height
                if not 0.6 * size < run < 5 * size or fabsf(parts[other].y - parts[one].y) > 0.55 * run:
                    continue
                if fabsf(parts[other].height - size) < 0.2 * size:
                    support = _support(parts, count, parts + one, parts + other, &fits[0])
                    if support > best:
                        best, best_one, best_other = support, one, other
        if best:
            _support(parts, count, parts + best_one, parts + best_other, &fits[0])
    return best


def slant(const uint8_t[:, :] text):
    """The shear, within 0.45 either way, under which neighbouring columns of the text differ most."""
    cdef Py_ssize_t rows = text.shape[0], width = text.shape[1] - rows, x, y, step, best = 0
    cdef int32_t* sums = <int32_t*>malloc(4 * text.shape[1])
    if not sums:
        raise MemoryError
    cdef const uint8_t* row
    cdef double contrast, sharpest = 0
    with nogil:
        for step in range(-9, 10):
            memset(sums, 0, 4 * text.shape[1])
            for y in range(0, rows, 2):
                row = &text[y, (20 * rows + step * (2 * y - rows + 1) + 20) // 40]
                for x in range(width):
                    sums[x] += row[x]
            contrast = 0
            for x in range(2, width):
                contrast += (sums[x] - sums[x - 2]) * (sums[x] - sums[x - 2])
            if contrast > sharpest:
                best, sharpest = step, contrast
    return best / 20.0
