"""Cascades of boosted rejecters (Wang and Lee, section III-C), with box regression and non-maximum suppression.

Each is a soft cascade of Real AdaBoost look-up tables: a box's score carries over from one stage to the next. It is
run as a beam search: of the unlikely boxes only the best go on, and fewer the more features have voted.
"""

import numpy as np

from cpython.ref cimport PyObject
from libc.math cimport INFINITY, exp2f, fabsf, sqrtf
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.stdlib cimport free, malloc, qsort
from libc.string cimport memcpy, memset

from lprd._ext.haar_features cimport (
    AT_ONCE, BINS, LANES, Block, Feature, Tables, blocks_for, evaluate, place_grids, tables_of,
)
from lprd._ext.summed_areas cimport fill_tables


cdef extern from "vectors.h":
    ctypedef void dispatched "DISPATCHED_VOID"
    ctypedef void scalar "SCALAR_VOID"


cpdef enum:
    MAX_CASCADES = 8


cdef enum:
    # The bins of a histogram of scores, downward from LIKELY.
    LEVELS = 96
    LEVELS_PER_UNIT = 48

# A box with this score, which is about half its log odds, takes no place in the beam. Else a few plates would crowd
# out another.
cdef float LIKELY = 0.5


cdef struct Survivor:
    float x, y, width, height, score
    # Where it stood among the boxes of this cascade, and among those of the first.
    int32_t place, origin


cdef struct Limit:
    float nearness
    Py_ssize_t max_boxes
    float beam


cdef scalar _add_votes(
    Block* block, Py_ssize_t lanes, const int32_t* bins, const float* votes, Py_ssize_t count, uint8_t* history,
    Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t lane, index
    cdef int32_t chosen
    cdef float score
    cdef uint8_t* own
    for lane in range(lanes):
        score, own = block.score[lane], history + block.origin[lane] * stride
        for index in range(count):
            chosen = bins[index * LANES + lane]
            score += votes[index * BINS + chosen]
            own[index] = chosen
        block.score[lane] = score


cdef inline void _copy_lane(const Block* block, Py_ssize_t lane, Block* other, Py_ssize_t place) noexcept nogil:
    cdef size_t field
    for field in range(sizeof(Block) // (4 * LANES)):
        memcpy(<int32_t*>other + field * LANES + place, <const int32_t*>block + field * LANES + lane, 4)


cdef Py_ssize_t _keep_passing(Block* blocks, Py_ssize_t count, float threshold) noexcept nogil:
    """Closes up the boxes that pass, and returns their number."""
    cdef int32_t passing[LANES]
    cdef Py_ssize_t number, index, lane, kept, passed = 0
    for number in range(blocks_for(count)):
        kept = 0
        for lane in range(min(LANES, count - number * LANES)):
            passing[kept] = lane
            kept += blocks[number].score[lane] >= threshold
        for index in range(kept):
            _copy_lane(blocks + number, passing[index], blocks + passed // LANES, passed % LANES)
            passed += 1
    return passed


cdef float _beam_threshold(const Block* blocks, Py_ssize_t count, float beam) noexcept nogil:
    """The highest threshold that `beam` of the unlikely boxes pass, from a histogram of their scores."""
    cdef int32_t counts[LEVELS + 1]
    cdef int32_t levels[LANES]
    cdef int32_t index, lane, level, passing = 0
    cdef float place
    if count <= beam:
        return -INFINITY
    memset(counts, 0, sizeof(counts))
    for index in range(blocks_for(count)):
        # Two loops, so that the first vectorises.
        for lane in range(LANES):
            place = (LIKELY - blocks[index].score[lane]) * <float>LEVELS_PER_UNIT + 1
            levels[lane] = <int32_t>min(max(place, <float>0), <float>LEVELS)
        for lane in range(min(LANES, count - index * LANES)):
            counts[levels[lane]] += 1
    for level in range(1, LEVELS):
        passing += counts[level]
        if passing >= beam:
            return LIKELY - <float>level / LEVELS_PER_UNIT
    return -INFINITY


cdef int _better_first(const void* one, const void* other) noexcept nogil:
    cdef const Survivor* first = <const Survivor*>one
    cdef const Survivor* second = <const Survivor*>other
    return (first.score < second.score) - (first.score > second.score) or first.place - second.place


cdef dispatched _count_duplicates(
    const Survivor* box, const float* kept, Py_ssize_t count, float nearness, int32_t* duplicates
) noexcept nogil:
    cdef Py_ssize_t index
    cdef int32_t found = 0
    cdef float x, y, width, height, reach
    for index in range(count):
        x, y, width, height = kept[4 * index], kept[4 * index + 1], kept[4 * index + 2], kept[4 * index + 3]
        reach = nearness * min(box.width, width)
        found += (
            (fabsf(2 * (box.x - x) + box.width - width) < 2 * reach)
            & (fabsf(2 * (box.y - y) + box.height - height) < reach)
            & (fabsf(box.width - width) < 2 * reach)
        )
    duplicates[0] = found


cdef class Rejecters:
    """A cascade whose arrays lprd.recognition.haar.rejecters describes, and has checked."""

    cdef const uint8_t[::1] core
    cdef const uint8_t[:, ::1] features
    cdef const float[:, ::1] votes
    cdef const float[:, :, ::1] moves
    cdef const int32_t[::1] ends
    cdef const float[::1] thresholds

    def __init__(self, core, features, votes, moves, ends, thresholds):
        self.core, self.features, self.votes, self.moves = core, features, votes, moves
        self.ends, self.thresholds = ends, thresholds

    cdef void _score_stage(
        self, Py_ssize_t stage, const Tables* tables, Block* blocks, Py_ssize_t count, uint8_t* history
    ) noexcept nogil:
        """`history` keeps each box's bins."""
        cdef float values[AT_ONCE * LANES]
        cdef int32_t bins[AT_ONCE * LANES]
        cdef Py_ssize_t number, index, some, lanes
        cdef Block* block
        for number in range(blocks_for(count)):
            block, lanes = blocks + number, min(LANES, count - number * LANES)
            index = self.ends[stage - 1] if stage else 0
            while index < self.ends[stage]:
                some = min(AT_ONCE, self.ends[stage] - index)
                evaluate(tables, block, lanes, <const Feature*>&self.features[index, 0], some, values, bins)
                _add_votes(block, lanes, bins, &self.votes[index, 0], some, history + index, self.features.shape[0])
                index += some

    cdef void _regress_box(self, Survivor* box, const uint8_t* bins) noexcept nogil:
        """The same features vote on the box's shift, in widths and heights, and on its growth, in doublings."""
        cdef Py_ssize_t index, way
        cdef float move[4]
        cdef const float* votes = &self.moves[0, 0, 0]
        move[:] = [0, 0, 0, 0]
        for index in range(self.moves.shape[0]):
            for way in range(4):
                move[way] += votes[4 * (BINS * index + bins[index]) + way]
        for way in range(4):
            move[way] = min(max(move[way], -2), 2)
        cdef float width = box.width * exp2f(move[2]), height = box.height * exp2f(move[3])
        box.x += move[0] * box.width + (box.width - width) / 2
        box.y += move[1] * box.height + (box.height - height) / 2
        box.width, box.height = width, height

    cdef Py_ssize_t _detect(
        self, const Tables* tables, const float* boxes, Py_ssize_t count, Limit limit, float* kept, float* scores,
        Py_ssize_t* origins,
    ) noexcept nogil:
        """Fills the last three with the best boxes that pass. Returns how many, or -1 for want of memory.

        `origins` comes in with a number for each box, and `kept` may be `boxes`.
        """
        cdef Py_ssize_t index, distinct = 0, features = self.features.shape[0]
        cdef Block* blocks = <Block*>malloc(
            sizeof(Block) * blocks_for(count) + (sizeof(Survivor) + features) * count + 1
        )
        if not blocks:
            return -1
        cdef Survivor* passed = <Survivor*>(blocks + blocks_for(count))
        cdef uint8_t* history = <uint8_t*>(passed + count)
        cdef Survivor* box
        cdef int32_t duplicates = 0
        cdef float beam
        for index in range(blocks_for(count)):
            place_grids(tables, boxes, index * LANES, count, &self.core[0], blocks + index)
        for index in range(self.ends.shape[0]):
            self._score_stage(index, tables, blocks, count, history)
            beam = limit.beam * sqrtf(<float>features / self.ends[index])
            count = _keep_passing(blocks, count, max(self.thresholds[index], _beam_threshold(blocks, count, beam)))
        for index in range(count):
            box = passed + index
            box.place = blocks[index // LANES].origin[index % LANES]
            box.score, box.origin = blocks[index // LANES].score[index % LANES], origins[box.place]
            memcpy(box, boxes + 4 * box.place, 4 * sizeof(float))
        qsort(passed, count, sizeof(Survivor), _better_first)
        for index in range(count):
            if distinct == limit.max_boxes:
                break
            box = passed + index
            self._regress_box(box, history + box.place * features)
            if limit.nearness:
                _count_duplicates(box, kept, distinct, limit.nearness, &duplicates)
            if not duplicates:
                memcpy(kept + 4 * distinct, box, 4 * sizeof(float))
                scores[distinct], origins[distinct] = box.score, box.origin
                distinct += 1
        free(blocks)
        return distinct


def run_cascades(
    list cascades, uint32_t[:, :, ::1] sums, const float[:, ::1] boxes, float scale=1, const uint8_t[:, :] luma=None
):
    """`sums` and `boxes` are as haar_features.measure takes them, and `luma` as summed_areas.fill_tables does.

    Returns (n, 4) boxes in pixels, (n,) scores, and the (n,) rows of `boxes` that they came from.
    """
    cdef Py_ssize_t index, count = boxes.shape[0], length = len(cascades)
    if length > MAX_CASCADES or boxes.shape[1] != 4:
        raise ValueError("there are too many cascades, or a box is not four numbers")
    cdef PyObject* kernels[MAX_CASCADES]
    cdef Limit limits[MAX_CASCADES]
    cdef Rejecters kernel
    for index, (kernel, nearness, max_boxes, beam) in enumerate(cascades):
        kernels[index], limits[index] = <PyObject*>kernel, Limit(nearness, max_boxes, beam)
    cdef float[:, ::1] kept = np.empty((count, 4), np.float32)
    cdef float[::1] scores = np.empty(count, np.float32)
    cdef Py_ssize_t[::1] origins = np.empty(count, np.intp)
    cdef float* sides = &kept[0, 0]
    cdef Tables tables = tables_of(sums)
    with nogil:
        if luma is not None:
            fill_tables(luma, sums)
        for index in range(4 * count):
            sides[index], origins[index // 4] = (&boxes[0, 0])[index] / scale, index // 4
        for index in range(length):
            if count > 0:
                count = (<Rejecters>kernels[index])._detect(
                    &tables, sides, count, limits[index], sides, &scores[0], &origins[0]
                )
        for index in range(4 * count):
            sides[index] *= scale
    if count < 0:
        raise MemoryError
    return kept.base[:count], scores.base[:count], origins.base[:count]
