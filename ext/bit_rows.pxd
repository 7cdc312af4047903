# Binary pictures packed 64 pixels to a word, the leftmost in the lowest bit, and their connected components.

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

from runs cimport AT_ONCE, Run, join_runs


cdef extern from *:
    int lowest_bit "__builtin_ctzll"(uint64_t word) noexcept nogil


cdef inline void pack_row(const uint8_t* flags, Py_ssize_t words, uint64_t* row) noexcept nogil:
    """Packs 64 * `words` bytes that are each 0 or 1."""
    cdef Py_ssize_t index
    cdef uint64_t eight
    for index in range(8 * words):
        memcpy(&eight, flags + 8 * index, 8)
        # The product gathers the lowest bit of each byte in its top byte.
        (<uint8_t*>row)[index] = (eight * 0x0102040810204080ULL) >> 56


cdef inline int32_t connect_runs(
    const uint64_t* bits, Py_ssize_t rows, Py_ssize_t words, Run* runs, int32_t capacity
) noexcept nogil:
    """Finds the runs and joins those that share a column with one in the row above. Returns how many there are.

    Each row must end in a clear bit. A run that is its own parent stands for a component. `bits` is (rows, words), and
    runs beyond `capacity` are left out.
    """
    cdef uint64_t edges[AT_ONCE]
    cdef int32_t places[AT_ONCE]
    cdef uint64_t carry = 0, rest
    cdef Py_ssize_t index = 0, listed, done, ends = 0
    # Neither inner loop branches on the picture, which no processor could predict.
    while index < rows * words:
        listed = done = 0
        while (index < rows * words) & (listed < AT_ONCE):
            edges[listed], places[listed] = bits[index] ^ (bits[index] << 1 | carry), 64 * index
            carry = bits[index] >> 63
            listed += edges[listed] != 0
            index += 1
        while (done < listed) & (ends < 2 * <Py_ssize_t>capacity):
            # A run's start and end are its first two numbers.
            (<int32_t*>(runs + (ends >> 1)))[ends & 1] = places[done] + lowest_bit(edges[done])
            edges[done] = rest = edges[done] & (edges[done] - 1)
            done += rest == 0
            ends += 1
    join_runs(runs, ends // 2, 64 * words, False)
    return ends // 2
