"""Wang and Lee's extraction of compact plate regions (section III-B), on 64 pixels at a time.

It is run-length smoothing, done as binary erosions and dilations of packed rows, and then connected-component
labelling.
"""

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from bit_rows cimport connect_runs
from lprd._ext.gradients cimport fill_maps
from runs cimport Run


cdef extern from "vectors.h":
    ctypedef void dispatched "DISPATCHED_VOID"


# As lprd.recognition.scan.sizes.PlateSize.
cdef struct Size:
    int32_t map, row_step, tallest_run, longest_run, smear, shortest, min_rows, min_width, max_width, max_rows


cdef struct Plane:
    # Three buffers of rows * words, each with a clear word before and after.
    uint64_t* bits
    uint64_t* marked
    uint64_t* spare
    Py_ssize_t rows, words


cdef dispatched _dilate_right(const uint64_t* bits, uint64_t* out, Py_ssize_t count, int shift) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        out[index] = bits[index] | bits[index] << shift | bits[index - 1] >> (64 - shift)


cdef dispatched _erode_right(const uint64_t* bits, uint64_t* out, Py_ssize_t count, int shift) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        out[index] = bits[index] & (bits[index] >> shift | bits[index + 1] << (64 - shift))


cdef dispatched _erode_below(
    const uint64_t* bits, uint64_t* out, Py_ssize_t count, Py_ssize_t shift
) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count - shift):
        out[index] = bits[index] & bits[index + shift]
    memset(out + count - shift, 0, 8 * shift)


cdef dispatched _dilate_below(
    const uint64_t* bits, uint64_t* out, Py_ssize_t count, Py_ssize_t shift
) noexcept nogil:
    cdef Py_ssize_t index
    memcpy(out, bits, 8 * shift)
    for index in range(shift, count):
        out[index] = bits[index] | bits[index - shift]


cdef dispatched _clear(uint64_t* bits, const uint64_t* marked, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        bits[index] &= ~marked[index]


cdef void _dilate_or_erode(Plane* plane, uint64_t** bits, int by, bint vertical) noexcept nogil:
    """Moves the right or lower end of every run `by` pixels, in steps that double."""
    cdef Py_ssize_t count = plane.rows * plane.words
    cdef int done = 0, step
    while done < abs(by):
        step = min(done + 1, abs(by) - done, 63)
        if vertical and by > 0:
            _dilate_below(bits[0], plane.spare, count, min(step * plane.words, count))
        elif vertical:
            _erode_below(bits[0], plane.spare, count, min(step * plane.words, count))
        elif by > 0:
            _dilate_right(bits[0], plane.spare, count, step)
        else:
            _erode_right(bits[0], plane.spare, count, step)
        bits[0], plane.spare = plane.spare, bits[0]
        done += step


cdef void _suppress_longer(Plane* plane, int length, bint vertical) noexcept nogil:
    cdef Py_ssize_t count = plane.rows * plane.words
    memcpy(plane.marked, plane.bits, 8 * count)
    _dilate_or_erode(plane, &plane.marked, -length, vertical)
    _dilate_or_erode(plane, &plane.marked, length, vertical)
    _clear(plane.bits, plane.marked, count)


cdef inline Py_ssize_t _padded(Py_ssize_t words, const Size* size) noexcept nogil:
    # Clear words between rows let the whole plane shift as one long row.
    return words + size.smear // 64 + 1


cdef void _smooth_runs(const uint64_t[:, :, ::1] maps, const Size* size, uint64_t* memory, Plane* plane) noexcept nogil:
    cdef Py_ssize_t row, first = size.row_step // 2
    plane.rows = (maps.shape[1] - first + size.row_step - 1) // size.row_step
    plane.words = _padded(maps.shape[2], size)
    cdef Py_ssize_t span = plane.rows * plane.words + 1
    memset(memory, 0, 8 * (span + 1))
    memory[2 * span] = memory[3 * span] = 0
    plane.bits, plane.marked, plane.spare = memory + 1, memory + span + 1, memory + 2 * span + 1
    for row in range(plane.rows):
        memcpy(plane.bits + row * plane.words, &maps[size.map, first + row * size.row_step, 0], 8 * maps.shape[2])
    _suppress_longer(plane, size.tallest_run, True)  # Type 1
    _suppress_longer(plane, size.longest_run, False)  # Type 2
    _dilate_or_erode(plane, &plane.bits, size.smear, False)
    # Type 3: what is still short after smearing stood alone. Runs stay trimmed, so that narrow necks join nothing.
    _dilate_or_erode(plane, &plane.bits, 1 - size.smear - size.shortest, False)
    _dilate_or_erode(plane, &plane.bits, 1 - size.min_rows, True)


cdef Py_ssize_t _scan(
    const uint64_t[:, :, ::1] maps, const int32_t[:, ::1] sizes, float[:, ::1] found, float scale
) except -1 nogil:
    cdef const Size* size
    cdef Py_ssize_t index, words = 0, count = 0
    for index in range(sizes.shape[0]):
        words = max(words, _padded(maps.shape[2], <const Size*>&sizes[index, 0]))
    # Smeared runs lie at least four pixels apart. Untouched pages cost nothing.
    cdef int32_t capacity = 16 * maps.shape[1] * words, run_count, number, width, rows
    cdef uint64_t* memory = <uint64_t*>malloc(8 * (3 * maps.shape[1] * words + 4) + capacity * sizeof(Run))
    if not memory:
        raise MemoryError
    cdef Run* runs = <Run*>(memory + 3 * maps.shape[1] * words + 4)
    cdef Run* run
    cdef Plane plane
    for index in range(sizes.shape[0]):
        size = <const Size*>&sizes[index, 0]
        _smooth_runs(maps, size, memory, &plane)
        run_count = connect_runs(plane.bits, plane.rows, plane.words, runs, capacity)
        for number in range(run_count):
            run = runs + number
            width, rows = run.right - run.left + size.shortest - 1, run.bottom - run.top + size.min_rows - 1
            # Type 4
            if run.parent != number or not size.min_width <= width <= size.max_width or rows > size.max_rows:
                continue
            if count < found.shape[0]:
                found[count, 0], found[count, 1] = scale * run.left, scale * (2 * run.top * size.row_step)
                found[count, 2], found[count, 3] = scale * width, scale * (2 * rows * size.row_step)
                count += 1
    free(memory)
    return count


def propose(
    const uint8_t[:, :] luma, uint8_t[:, ::1] gradients, const int32_t[:, ::1] thresholds, uint64_t[:, :, ::1] maps,
    const int32_t[:, ::1] sizes, float[:, ::1] found, float scale,
):
    """Fills `gradients` and `maps` as gradients.fill_maps does, and then `found`. Returns how many regions it holds.

    sizes: (sizes, 10), rows of Size.
    found: (capacity, 4), x, y, width and height, in `scale` times the pixels of `luma`.
    """
    cdef Py_ssize_t count
    with nogil:
        fill_maps(luma, gradients, thresholds, maps)
        count = _scan(maps, sizes, found, scale)
    return count
