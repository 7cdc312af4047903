"""Summed area tables (integral images), upright and skewed, in one pass (Wang and Lee, section III-C)."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset


cdef extern from "vectors.h" nogil:
    ctypedef void dispatched "DISPATCHED_VOID"


cdef enum:
    # The sum of this many cells fits in 16 bits.
    SPAN = 256


cdef union Running:
    uint64_t cells[SPAN]
    uint16_t parts[4 * SPAN]


cdef inline uint8_t _mean(uint8_t one, uint8_t other) noexcept nogil:
    return (one + other + 1) >> 1


cdef inline uint8_t _distance(uint8_t one, uint8_t other) noexcept nogil:
    return <uint8_t>(max(one, other) - min(one, other))


cdef dispatched _mean_of_rows(
    const uint8_t* upper, const uint8_t* lower, Py_ssize_t width, uint8_t* out
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(width):
        out[x + 1] = _mean(upper[x], lower[x])
    out[0], out[width + 1] = out[1], out[width]


cdef dispatched _vertical_differences(
    const uint8_t* above, const uint8_t* upper, const uint8_t* lower, const uint8_t* below, Py_ssize_t width,
    uint8_t* out,
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(width):
        out[x] = _mean(_distance(above[x], lower[x]), _distance(upper[x], below[x]))


cdef dispatched _cell_channels(
    const uint8_t* blend, const uint8_t* change, Py_ssize_t columns, uint8_t* out
) noexcept nogil:
    cdef Py_ssize_t x
    cdef uint8_t light, across, down
    for x in range(columns):
        light = _mean(blend[2 * x + 1], blend[2 * x + 2])
        across = _mean(_distance(blend[2 * x], blend[2 * x + 2]), _distance(blend[2 * x + 1], blend[2 * x + 3]))
        down = _mean(change[2 * x], change[2 * x + 1])
        out[4 * x], out[4 * x + 1], out[4 * x + 2], out[4 * x + 3] = light, across, down, light


cdef dispatched _accumulate(
    const uint8_t* cells, int columns, uint32_t* before, const uint32_t* above, uint32_t* out
) noexcept nogil:
    """Up to SPAN cells of a row. `before` holds the row's four sums to their left, and gains theirs."""
    cdef Running running
    cdef uint64_t total = 0
    cdef uint32_t light = before[0], across = before[1], down = before[2]
    cdef int x
    for x in range(4 * columns):
        running.parts[x] = cells[x]
    # One scalar addition serves the four tables, and the next need not wait for it as long as for a vector's.
    for x in range(columns):
        total += running.cells[x]
        running.cells[x] = total
    for x in range(columns):
        out[4 * x] = light + running.parts[4 * x] + above[4 * x]
        out[4 * x + 1] = across + running.parts[4 * x + 1] + above[4 * x + 1]
        out[4 * x + 2] = down + running.parts[4 * x + 2] + above[4 * x + 2]
        # The skewed table adds the entry above and to the left, where the upright ones add the entry above.
        out[4 * x + 3] = light + running.parts[4 * x + 3] + above[4 * x - 1]
    for x in range(3):
        before[x] += running.parts[4 * columns - 4 + x]


cdef int fill_tables(const uint8_t[:, :] luma, uint32_t[:, :, ::1] tables) except -1 nogil:
    """Sums over cells of 2x2 pixels: of luma, vertical edges and horizontal edges, and of luma again, skewed.

    luma: (height, width), grey levels; the pixels of a row are adjacent.
    tables: (height // 2 + 1, width // 2 + 1, 4), sums of grey levels, modulo 2 ** 32.
    """
    cdef uint32_t before[3]
    cdef Py_ssize_t span, x, y, columns = tables.shape[1] - 1, width = 2 * columns, last = luma.shape[0] - 1
    cdef uint8_t* blend = <uint8_t*>malloc(4 * width + 2)
    if not blend:
        raise MemoryError
    cdef uint8_t* change = blend + width + 2
    cdef uint8_t* cells = change + width
    memset(&tables[0, 0, 0], 0, 16 * (columns + 1))
    for y in range(tables.shape[0] - 1):
        _mean_of_rows(&luma[2 * y, 0], &luma[2 * y + 1, 0], width, blend)
        _vertical_differences(
            &luma[max(2 * y - 1, 0), 0], &luma[2 * y, 0], &luma[2 * y + 1, 0], &luma[min(2 * y + 2, last), 0],
            width, change,
        )
        _cell_channels(blend, change, columns, cells)
        memset(before, 0, sizeof(before))
        memset(&tables[y + 1, 0, 0], 0, 16)
        for span in range((columns + SPAN - 1) // SPAN):
            x = span * SPAN
            _accumulate(cells + 4 * x, min(columns - x, SPAN), before, &tables[y, x + 1, 0], &tables[y + 1, x + 1, 0])
    free(blend)
    return 0


def build(const uint8_t[:, :] luma, uint32_t[:, :, ::1] tables):
    with nogil:
        fill_tables(luma, tables)
