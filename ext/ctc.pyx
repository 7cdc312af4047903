"""Turns a CTC reader's output into slots: what else each character could be, and what could stand in each gap.

Best-path decoding gives a text. The CTC forward-backward algorithm (Graves and others, 2006) then gives the probability
of each text that differs from it in one place. The slots form a confusion network.
"""

from libc.math cimport expf
from libc.stdlib cimport calloc, free
from libc.string cimport memset

import numpy as np


cdef extern from "vectors.h":
    ctypedef void dispatched "DISPATCHED_VOID"


cdef enum:
    FIRST_LETTER = 10
    BLANK = 35
    COLUMNS = 36
    MAX_STEPS = 64

ctypedef double Emitted[COLUMNS]
ctypedef double Ends[2]
ctypedef Ends Sums[MAX_STEPS + 1]

# Keeps every text possible, so that no row is all zeros.
cdef double FLOOR = 1e-12


cdef int best_path(const float[:, :] probabilities, int* text, int* starts) noexcept nogil:
    """Fills in the likeliest column of each step, without blanks and repeats, and the step at which each starts."""
    cdef int step, column, best, previous = BLANK, length = 0
    for step in range(probabilities.shape[0]):
        best = BLANK
        for column in range(BLANK):
            if probabilities[step, column] > probabilities[step, best]:
                best = column
        if best != BLANK and best != previous:
            text[length], starts[length] = best, step
            length += 1
        previous = best
    return length


cdef void forward_or_backward(
    const Emitted* emitted, int steps, const int* text, int length, bint backward, Sums* sums
) noexcept nogil:
    """sums[i][t]: the first (or last) t steps spell the first (or last) i characters, ending on a blank or on one."""
    cdef int done, count, step, symbol, previous
    sums[0][0][0] = 1
    for done in range(steps):
        step = steps - 1 - done if backward else done
        previous = BLANK
        for count in range(min(length, done + 1) + 1):
            sums[count][done + 1][0] = (sums[count][done][0] + sums[count][done][1]) * emitted[step][BLANK]
            if count:
                symbol = text[length - count if backward else count - 1]
                sums[count][done + 1][1] = emitted[step][symbol] * (
                    sums[count][done][1] + sums[count - 1][done][0] + sums[count - 1][done][1] * (symbol != previous)
                )
                previous = symbol


cdef dispatched fill_slot(
    const Emitted* emitted, int steps, const Ends* head, int left, const Ends* tail, int right, int present, float* slot
) noexcept nogil:
    """The probability of each symbol, or of none, between a head that ends in `left` and a tail that starts with
    `right`, given those two. `present` stands there in the best text."""
    cdef double inside[COLUMNS]
    cdef double whole[COLUMNS]
    cdef double entering, leaving, kept, none = 0, some = 0
    cdef int step, symbol, rest
    memset(inside, 0, sizeof(inside))
    memset(whole, 0, sizeof(whole))
    for step in range(steps):
        rest = steps - 1 - step
        entering, leaving = head[step][0] + head[step][1], tail[rest][0] + tail[rest][1]
        # A symbol needs a blank between itself and its like.
        kept = inside[left] if left != BLANK else 0
        for symbol in range(COLUMNS):
            inside[symbol] = (inside[symbol] + entering) * emitted[step][symbol]
        if left != BLANK:
            inside[left] = (kept + head[step][0]) * emitted[step][left]
        kept = whole[right] if right != BLANK else 0
        for symbol in range(COLUMNS):
            whole[symbol] += inside[symbol] * leaving
        if right != BLANK:
            whole[right] = kept + inside[right] * tail[rest][0]
            none += (head[step][0] + head[step][1] * (left != right)) * tail[rest + 1][1]
    if right == BLANK:
        none = head[steps][0] + head[steps][1]
    # Lengthening or shortening a run of one symbol gives the same text wherever it is done: count it at the start.
    if left != BLANK and present == BLANK:
        whole[left] = 0
    if left != BLANK and present == left:
        none = 0
    for symbol in range(BLANK):
        some += whole[symbol]
    if not some + none > 0:
        for symbol in range(COLUMNS):
            slot[symbol] = 1.0 / COLUMNS
        return
    for symbol in range(BLANK):
        slot[symbol] = whole[symbol] / (some + none)
    slot[BLANK] = none / (some + none)


cdef int check_shape(const float[:, :] probabilities) except -1:
    if probabilities.shape[1] != COLUMNS or probabilities.shape[0] > MAX_STEPS:
        raise ValueError(f"probabilities have {COLUMNS} columns and at most {MAX_STEPS} steps")
    return 0


cdef int check_logits(const float[:, :] probabilities, const float[:] logits) except -1:
    if logits.shape[0] != probabilities.shape[0]:
        raise ValueError("each step needs one logit")
    return check_shape(probabilities)


def marked(const float[:, :] probabilities, const float[:] logits):
    """For each character of the best path: whether the logit at its first step is positive."""
    check_logits(probabilities, logits)
    cdef int text[MAX_STEPS]
    cdef int starts[MAX_STEPS]
    cdef int index, length = best_path(probabilities, text, starts)
    return tuple([logits[starts[index]] > 0 for index in range(length)])


def with_stack_odds(const float[:, :] probabilities, const float[:] logits, float factor):
    """The probabilities, with the odds of each stacked character against the blank multiplied."""
    check_logits(probabilities, logits)
    cdef float[:, ::1] changed = np.empty((probabilities.shape[0], COLUMNS), np.float32)
    cdef float gain, total
    cdef int step, column
    for step in range(probabilities.shape[0]):
        gain, total = 1 + (factor - 1) / (1 + expf(-logits[step])), 1e-12
        for column in range(COLUMNS):
            changed[step, column] = probabilities[step, column] * (1 if column == BLANK else gain)
            total += changed[step, column]
        for column in range(COLUMNS):
            changed[step, column] /= total
    return changed.base


def to_slots(const float[:, :] probabilities, double min_gap):
    """Takes (steps, COLUMNS) probabilities to (slots, COLUMNS) probabilities. The last column is the blank.

    A gap gets a slot if a character stands there with a probability of at least `min_gap`. Too quick to be worth giving
    up the GIL for.
    """
    check_shape(probabilities)
    cdef int steps = probabilities.shape[0], step, column, index, length, left, right, count = 0
    cdef int text[MAX_STEPS + 1]
    cdef int starts[MAX_STEPS]
    cdef Emitted emitted[MAX_STEPS]
    length = best_path(probabilities, text, starts)
    text[length] = BLANK
    result = np.empty((2 * length + 1, COLUMNS), np.float32)
    cdef float[:, ::1] slots = result
    cdef Sums* heads = <Sums*>calloc(2 * (length + 1), sizeof(Sums))
    if not heads:
        raise MemoryError
    cdef Sums* tails = heads + length + 1
    for step in range(steps):
        for column in range(COLUMNS):
            emitted[step][column] = probabilities[step, column] if probabilities[step, column] > FLOOR else FLOOR
    forward_or_backward(emitted, steps, text, length, False, heads)
    forward_or_backward(emitted, steps, text, length, True, tails)
    for index in range(length + 1):
        left, right = text[index - 1] if index else BLANK, text[index]
        fill_slot(emitted, steps, heads[index], left, tails[length - index], right, BLANK, &slots[count, 0])
        count += 1 - <double>slots[count, BLANK] >= min_gap
        if index < length:
            fill_slot(
                emitted, steps, heads[index], left, tails[length - index - 1], text[index + 1], right, &slots[count, 0]
            )
            count += 1
    free(heads)
    return result[:count]


def summary(const float[:, ::1] slots):
    """`slots` is (slots, COLUMNS) probabilities."""
    if slots.shape[1] != COLUMNS:
        raise ValueError(f"slots have {COLUMNS} columns")
    cdef int slot, column, best, characters = 0, digits = 0
    cdef double certainty = 1
    for slot in range(slots.shape[0]):
        best = 0
        for column in range(COLUMNS):
            if slots[slot, column] > slots[slot, best]:
                best = column
        certainty *= slots[slot, best]
        characters += best != BLANK
        digits += best < FIRST_LETTER
    return certainty, characters, digits
