"""Vertical gradients, binarised by Otsu's threshold and by a local mean (Wang and Lee, section III-A).

A row of the gradient picture stands for two rows of the frame, as in the paper's half-height input.
"""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from bit_rows cimport pack_row


cdef extern from "vectors.h":
    ctypedef void dispatched "DISPATCHED_VOID"
    uint32_t sum_of_eight(const uint16_t* numbers) noexcept nogil
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil


cdef enum:
    PREFETCH_ROWS = 4
    # Local means are taken over whole blocks of gradients.
    BLOCK_WIDTH = 8
    BLOCK_ROWS = 4


# As lprd.recognition.scan.gradients.Threshold.
cdef struct Threshold:
    int32_t floor, otsu_percent, local_percent, reach_x, reach_y


cdef dispatched _gradient_row(
    const uint8_t* upper, const uint8_t* lower, Py_ssize_t width, uint8_t* out
) noexcept nogil:
    cdef Py_ssize_t x
    cdef uint8_t left, right
    for x in range(1, width - 1):
        left, right = (upper[x - 1] + lower[x - 1] + 1) >> 1, (upper[x + 1] + lower[x + 1] + 1) >> 1
        out[x] = <uint8_t>(max(left, right) - min(left, right))


cdef void _vertical_gradients(const uint8_t[:, :] luma, uint8_t[:, ::1] out) noexcept nogil:
    cdef Py_ssize_t x, y, width = luma.shape[1]
    for y in range(out.shape[0]):
        # This is the first pass over the frame, which is seldom in any cache.
        if 2 * (y + PREFETCH_ROWS) + 1 < luma.shape[0]:
            for x in range(0, width, 64):
                prefetch(&luma[2 * (y + PREFETCH_ROWS), x])
                prefetch(&luma[2 * (y + PREFETCH_ROWS) + 1, x])
        out[y, 0] = 0
        memset(&out[y, width - 1], 0, out.shape[1] - width + 1)
        _gradient_row(&luma[2 * y, 0], &luma[2 * y + 1, 0], width, &out[y, 0])


cdef int _otsu(const uint8_t[:, ::1] gradients, Py_ssize_t width) noexcept nogil:
    cdef int32_t counts[256]
    cdef Py_ssize_t x, y
    cdef int level, best = 0
    cdef double total = 0, moment = 0, below = 0, moment_below = 0, spread, widest = 0
    memset(counts, 0, sizeof(counts))
    # One pixel in 25 gives the same threshold. They are staggered, so that no stripes hide between them.
    for y in range(0, gradients.shape[0], 5):
        for x in range(y // 5 % 5, width, 5):
            counts[gradients[y, x]] += 1
    for level in range(256):
        total += counts[level]
        moment += <double>level * counts[level]
    for level in range(255):
        below += counts[level]
        moment_below += <double>level * counts[level]
        if 0 < below < total:
            spread = (moment * below - moment_below * total) ** 2 / (below * (total - below))
            if spread > widest:
                best, widest = level, spread
    return best


cdef dispatched _sum_blocks(
    const uint8_t* gradients, Py_ssize_t rows, Py_ssize_t columns, uint16_t* sums, const uint32_t* above, uint32_t* out
) noexcept nogil:
    """One row of a summed area table of blocks."""
    cdef Py_ssize_t x, y
    cdef uint32_t total = 0
    memset(sums, 0, 2 * BLOCK_WIDTH * columns)
    for y in range(rows):
        for x in range(BLOCK_WIDTH * columns):
            sums[x] += gradients[y * BLOCK_WIDTH * columns + x]
    for x in range(columns):
        total += sum_of_eight(sums + BLOCK_WIDTH * x)
        out[x + 1] = above[x + 1] + total


cdef inline uint64_t _block_threshold(
    const uint32_t* top, const uint32_t* bottom, int left, int right, int32_t minimum, float factor
) noexcept nogil:
    """One block's, in each of eight bytes."""
    cdef int32_t total = bottom[right] - bottom[left] - top[right] + top[left]
    return min(minimum + <int32_t>(factor * total / (right - left)), 255) * 0x0101010101010101ULL


cdef dispatched _local_thresholds(
    const uint32_t* top, const uint32_t* bottom, int columns, int reach, int32_t minimum, float factor,
    uint64_t* limits,
) noexcept nogil:
    cdef int x, first = min(reach, columns), last = max(columns - reach, first)
    # Only the ends need clipping, so the loop between them vectorises.
    for x in range(first):
        limits[x] = _block_threshold(top, bottom, 0, min(x + reach + 1, columns), minimum, factor)
    for x in range(first, last):
        limits[x] = _block_threshold(top + x - reach, bottom + x - reach, 0, 2 * reach + 1, minimum, factor)
    for x in range(last, columns):
        limits[x] = _block_threshold(top, bottom, x - reach, columns, minimum, factor)


cdef dispatched _binarise(
    const uint8_t* gradients, const uint8_t* limits, Py_ssize_t words, uint8_t* flags, uint64_t* out
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(64 * words):
        flags[x] = gradients[x] > limits[x]
    pack_row(flags, words, out)


cdef int fill_maps(
    const uint8_t[:, :] luma, uint8_t[:, ::1] gradients, const int32_t[:, ::1] thresholds, uint64_t[:, :, ::1] maps
) except -1 nogil:
    """Fills one packed map for each threshold.

    luma: (height, width), grey levels; the pixels of a row are adjacent.
    gradients: (height // 2, 64 * words), working space.
    thresholds: (maps, 5), rows of Threshold.
    maps: (maps, height // 2, words), a bit for each pixel.
    """
    cdef Py_ssize_t width = luma.shape[1], rows = gradients.shape[0], padded = gradients.shape[1]
    cdef Py_ssize_t columns = padded // BLOCK_WIDTH
    cdef Py_ssize_t bands = (rows + BLOCK_ROWS - 1) // BLOCK_ROWS, band, index, y, top, bottom
    cdef uint8_t* scratch = <uint8_t*>calloc(2 * padded + 4 * (bands + 1) * (columns + 1), 1)
    if not scratch:
        raise MemoryError
    cdef uint32_t* table = <uint32_t*>(scratch + 2 * padded)
    cdef const Threshold* rule
    cdef int otsu, minimum
    _vertical_gradients(luma, gradients)
    otsu = _otsu(gradients, width)
    for band in range(bands):
        _sum_blocks(
            &gradients[band * BLOCK_ROWS, 0], min(BLOCK_ROWS, rows - band * BLOCK_ROWS), columns,
            <uint16_t*>scratch, table + band * (columns + 1), table + (band + 1) * (columns + 1),
        )
    for index in range(thresholds.shape[0]):
        rule = <const Threshold*>&thresholds[index, 0]
        minimum = min(rule.floor + otsu * rule.otsu_percent // 100, 255)
        memset(scratch, minimum, padded)
        for band in range(bands):
            if rule.local_percent:
                top, bottom = max(band - rule.reach_y, 0), min(band + rule.reach_y + 1, bands)
                _local_thresholds(
                    table + top * (columns + 1), table + bottom * (columns + 1),
                    (width + BLOCK_WIDTH - 1) // BLOCK_WIDTH, rule.reach_x, minimum,
                    rule.local_percent / (100.0 * BLOCK_WIDTH * BLOCK_ROWS * (bottom - top)), <uint64_t*>scratch,
                )
            for y in range(band * BLOCK_ROWS, min((band + 1) * BLOCK_ROWS, rows)):
                _binarise(&gradients[y, 0], scratch, maps.shape[2], scratch + padded, &maps[index, y, 0])
    free(scratch)
    return 0
