# Binary pictures packed 64 pixels to a word, the leftmost in the lowest bit, and their connected components.

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy


cdef extern from *:
    int lowest_bit "__builtin_ctzll"(uint64_t word) noexcept nogil


# A horizontal run of set pixels. The first run of a component comes to hold the whole component's bounds and area.
cdef struct Run:
    int32_t start, end, parent
    int32_t left, right, top, bottom, area


cdef inline void pack_row(const uint8_t* flags, Py_ssize_t words, uint64_t* row) noexcept nogil:
    """Packs 64 * `words` bytes that are each 0 or 1."""
    cdef Py_ssize_t index
    cdef uint64_t eight
    for index in range(8 * words):
        memcpy(&eight, flags + 8 * index, 8)
        # The product gathers the lowest bit of each byte in its top byte.
        (<uint8_t*>row)[index] = (eight * 0x0102040810204080ULL) >> 56


cdef inline int32_t _root(Run* runs, int32_t index) noexcept nogil:
    while runs[index].parent != index:
        runs[index].parent = runs[runs[index].parent].parent
        index = runs[index].parent
    return index


cdef inline void _join(Run* runs, int32_t one, int32_t other) noexcept nogil:
    one, other = _root(runs, one), _root(runs, other)
    if one == other:
        return
    cdef Run* kept = runs + min(one, other)
    cdef Run* joined = runs + max(one, other)
    joined.parent = kept.parent
    kept.left = min(kept.left, joined.left)
    kept.right = max(kept.right, joined.right)
    kept.bottom = max(kept.bottom, joined.bottom)
    kept.area += joined.area


cdef inline int32_t connect_runs(
    const uint64_t* bits, Py_ssize_t rows, Py_ssize_t words, Run* runs, int32_t room
) noexcept nogil:
    """Finds the runs and joins those that share a column with one in the row above. Returns how many there are.

    Each row must end in a clear bit. A run that is its own parent stands for a component. Rows after the one in
    which `room` runs out are left out.
    """
    cdef int32_t count = 0, above = 0, above_end = 0, row_start, start = 0, x, y, index, touching
    cdef Py_ssize_t column
    cdef uint64_t word, edges, carry
    for y in range(rows):
        row_start, carry = count, 0
        for column in range(words):
            word = bits[y * words + column]
            edges = word ^ (word << 1 | carry)
            while edges:
                x = 64 * column + lowest_bit(edges)
                edges &= edges - 1
                carry ^= 1
                if carry:
                    start = x
                elif count < room:
                    runs[count] = Run(start, x, count, start, x, y, y + 1, x - start)
                    count += 1
        for index in range(row_start, count):
            while above < above_end and runs[above].end <= runs[index].start:
                above += 1
            touching = above
            while touching < above_end and runs[touching].start < runs[index].end:
                _join(runs, touching, index)
                touching += 1
        above, above_end = row_start, count
    return count
