"""Aligns two rows of slots, and compares or pools them.

The alignment is Needleman-Wunsch: a weighted edit distance, in which a doubtful character is cheap to change or drop.
Slots are (places, 36) probabilities, the last column for no character.
"""

from libc.math cimport fabs, powf

import numpy as np

cdef enum:
    NOTHING = 35
    COLUMNS = 36
    MAX_SLOTS = 32

cdef enum Move:
    BOTH
    FIRST
    SECOND

cdef float MIN_PRESENCE = 0.001
# Added to each probability in a product, so that neither reader can rule a character out alone.
cdef float MIN_CHANCE = 0.0005

cdef struct Row:
    int length
    const float* slots[MAX_SLOTS]
    # The probability of any character.
    float presence[MAX_SLOTS]
    # Each character's probability over the likeliest one's, and 0 in the last column.
    float shapes[MAX_SLOTS][COLUMNS]

cdef struct Path:
    int length
    # From the last pair to the first; -1 where one row has no slot.
    int first[2 * MAX_SLOTS]
    int second[2 * MAX_SLOTS]


cdef int gather(const float[:, ::1] slots, Row* row) except -1:
    cdef int index, column
    cdef float peak
    if slots.shape[1] != COLUMNS:
        raise ValueError(f"slots have {COLUMNS} columns")
    row.length = 0
    for index in range(slots.shape[0]):
        if 1 - slots[index, NOTHING] >= MIN_PRESENCE and row.length < MAX_SLOTS:
            row.slots[row.length] = &slots[index, 0]
            row.presence[row.length] = 1 - slots[index, NOTHING]
            peak = 1e-9
            for column in range(NOTHING):
                peak = max(peak, slots[index, column])
            for column in range(NOTHING):
                row.shapes[row.length][column] = slots[index, column] / peak
            row.shapes[row.length][NOTHING] = 0
            row.length += 1
    return 0


cdef float difference(const Row* first, int i, const Row* second, int j) noexcept nogil:
    """0 for slots with the same likeliest character, up to 1 for slots that exclude each other."""
    # Separate sums, so that the loop vectorises.
    cdef float[4] sums = [0, 0, 0, 0]
    cdef int block, lane
    for block in range(COLUMNS // 4):
        for lane in range(4):
            sums[lane] += first.shapes[i][4 * block + lane] * second.shapes[j][4 * block + lane]
    cdef float unlike = max(1 - (sums[0] + sums[1] + sums[2] + sums[3]), <float>0)
    return fabs(first.presence[i] - second.presence[j]) + min(first.presence[i], second.presence[j]) * unlike


cdef void align(const Row* first, const Row* second, Path* path) noexcept nogil:
    cdef float costs[MAX_SLOTS + 1][MAX_SLOTS + 1]
    cdef Move moves[MAX_SLOTS + 1][MAX_SLOTS + 1]
    cdef float cost
    cdef int i, j
    for i in range(first.length + 1):
        for j in range(second.length + 1):
            costs[i][j], moves[i][j] = 1e9 if i or j else 0, FIRST if i else SECOND
            if i and j:
                costs[i][j], moves[i][j] = costs[i - 1][j - 1] + difference(first, i - 1, second, j - 1), BOTH
            if i:
                cost = costs[i - 1][j] + first.presence[i - 1]
                if cost < costs[i][j]:
                    costs[i][j], moves[i][j] = cost, FIRST
            if j:
                cost = costs[i][j - 1] + second.presence[j - 1]
                if cost < costs[i][j]:
                    costs[i][j], moves[i][j] = cost, SECOND
    i, j, path.length = first.length, second.length, 0
    while i or j:
        path.first[path.length] = i - 1 if moves[i][j] != SECOND else -1
        path.second[path.length] = j - 1 if moves[i][j] != FIRST else -1
        i, j = i - (path.first[path.length] >= 0), j - (path.second[path.length] >= 0)
        path.length += 1


cdef inline float presence(const Row* row, int index) noexcept nogil:
    return row.presence[index] if index >= 0 else 0


def compare(const float[:, ::1] first_slots, const float[:, ::1] second_slots):
    cdef Row first, second
    cdef Path path
    cdef int step, i, j, start = -1, end = -1
    cdef float edits = 0, shared = 0, overhang = 0
    gather(first_slots, &first)
    gather(second_slots, &second)
    align(&first, &second, &path)
    for step in range(path.length):
        if presence(&first, path.first[step]) > 0.5 and presence(&second, path.second[step]) > 0.5:
            start, end = step if start < 0 else start, step
    for step in range(path.length):
        i, j = path.first[step], path.second[step]
        if not start <= step <= end:
            overhang += fabs(presence(&first, i) - presence(&second, j))
        elif i >= 0 and j >= 0:
            edits += difference(&first, i, &second, j)
            shared += max(first.presence[i], second.presence[j])
        else:
            edits += presence(&first, i) + presence(&second, j)
            shared += presence(&first, i) + presence(&second, j)
    return shared, edits, overhang


def blend(const float[:, ::1] first_slots, const float[:, ::1] second_slots, float share):
    cdef Row first, second
    cdef Path path
    cdef int step, i, j, column, row
    gather(first_slots, &first)
    gather(second_slots, &second)
    align(&first, &second, &path)
    result = np.empty((path.length, COLUMNS), np.float32)
    cdef float[:, ::1] blended = result
    for step in range(path.length):
        i, j, row = path.first[step], path.second[step], path.length - 1 - step
        for column in range(COLUMNS):
            blended[row, column] = (1 - share) * (i < 0) + share * (j < 0) if column == NOTHING else 0
            if i >= 0:
                blended[row, column] += (1 - share) * first.slots[i][column]
            if j >= 0:
                blended[row, column] += share * second.slots[j][column]
    return result


cdef inline float chance(const Row* row, int index, int column) noexcept nogil:
    if index < 0:
        return MIN_CHANCE + (1 if column == NOTHING else 0)
    return MIN_CHANCE + row.slots[index][column]


def product(const float[:, ::1] first_slots, const float[:, ::1] second_slots, float first_power, float second_power):
    cdef Row first, second
    cdef Path path
    cdef int step, column, row
    gather(first_slots, &first)
    gather(second_slots, &second)
    align(&first, &second, &path)
    cdef float[:, ::1] pooled = np.empty((path.length, COLUMNS), np.float32)
    for step in range(path.length):
        row = path.length - 1 - step
        for column in range(COLUMNS):
            pooled[row, column] = powf(chance(&first, path.first[step], column), first_power)
            pooled[row, column] *= powf(chance(&second, path.second[step], column), second_power)
    return sharpened(pooled, 1)


def sharpened(const float[:, ::1] slots, float power):
    cdef float[:, ::1] raised = np.empty((slots.shape[0], slots.shape[1]), np.float32)
    cdef Py_ssize_t slot, column
    cdef float total
    for slot in range(slots.shape[0]):
        total = 0
        for column in range(slots.shape[1]):
            raised[slot, column] = powf(slots[slot, column], power)
            total += raised[slot, column]
        for column in range(slots.shape[1]):
            raised[slot, column] /= total
    return raised.base
