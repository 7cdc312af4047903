"""Haar-like features on summed area tables, and a cascade of boosted rejecters (Wang and Lee, section III-C).

Boxes go through in blocks, a feature at a time, so that all but the table look-ups runs on vectors.
"""

from libc.math cimport exp2f, fabsf, sqrtf
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.stdlib cimport free, malloc, qsort
from libc.string cimport memcpy


cdef extern from "vectors.h":
    ctypedef void dispatched "DISPATCHED_VOID"


cdef enum:
    LANES = 16
    # Places on the tables are whole numbers of 1/256 of a cell.
    FRACTION_BITS = 8
    # As in lprd.recognition.haar.features.
    BINS = 16
    LUMA = 0
    VERTICAL_EDGES = 1
    HORIZONTAL_EDGES = 2
    SKEWED_LUMA = 3
    TABLES = 4


cdef packed struct Feature:
    # The first rectangle is the whole pattern, and the others are its light parts: left, top, right, bottom.
    uint8_t rectangles[4][4]
    int32_t channel, parts
    # A value falls in bin (value - low) * scale.
    float low, scale


cdef struct Tables:
    const uint32_t* sums
    int32_t columns, rows


cdef struct Block:
    # Where each box's grid begins, and the size of its squares.
    int32_t left[LANES]
    int32_t top[LANES]
    int32_t across[LANES]
    int32_t down[LANES]
    # For each table, the box's own mean, and the factor that takes out its contrast.
    float level[TABLES][LANES]
    float gain[TABLES][LANES]
    # The channels after the tables: shape, size and contrast.
    float traits[3][LANES]
    float score[LANES]
    int32_t origin[LANES]


cdef struct Survivor:
    float x, y, width, height, score
    int32_t origin


cdef inline Tables _tables(const uint32_t[:, :, ::1] sums) noexcept nogil:
    return Tables(&sums[0, 0, 0], sums.shape[1] - 1, sums.shape[0] - 1)


cdef inline Py_ssize_t _blocks_for(Py_ssize_t boxes) noexcept nogil:
    return (boxes + LANES - 1) // LANES


cdef inline int32_t _clip(int32_t value, int32_t low, int32_t high) noexcept nogil:
    return min(max(value, low), high)


cdef dispatched _means(
    const Tables* tables, const Block* block, int32_t channel, const uint8_t* rectangle, int32_t pivot, float* out
) noexcept nogil:
    """A rectangle covers at least one cell, and stays in the picture. A skewed one leans about grid line `pivot`."""
    cdef int32_t upper[LANES]
    cdef int32_t lower[LANES]
    cdef int32_t span[LANES]
    cdef int32_t area[LANES]
    cdef int32_t total[LANES]
    cdef int32_t first = rectangle[0], above = rectangle[1], last = rectangle[2], below = rectangle[3]
    cdef int32_t columns = tables.columns, rows = tables.rows, skew = -(channel == SKEWED_LUMA)
    cdef int32_t lane, left, top, width, height, lean, shift
    for lane in range(LANES):
        left = _clip((block.left[lane] + first * block.across[lane]) >> FRACTION_BITS, 0, columns - 1)
        top = _clip((block.top[lane] + above * block.down[lane]) >> FRACTION_BITS, 0, rows - 1)
        width = _clip((block.left[lane] + last * block.across[lane]) >> FRACTION_BITS, left + 1, columns) - left
        height = _clip((block.top[lane] + below * block.down[lane]) >> FRACTION_BITS, top + 1, rows) - top
        lean = _clip(height, 0, columns - width) & skew
        height = lean | (height & ~skew)
        shift = (top - ((block.top[lane] + pivot * block.down[lane]) >> FRACTION_BITS)) & skew
        upper[lane] = TABLES * (top * (columns + 1) + _clip(left + shift, 0, columns - width - lean))
        lower[lane] = upper[lane] + TABLES * (height * (columns + 1) + lean)
        span[lane], area[lane] = TABLES * width, _clip(width * height, 1, columns * rows)
    cdef const uint32_t* sums = tables.sums + channel
    for lane in range(LANES):
        total[lane] = (
            sums[lower[lane] + span[lane]] - sums[lower[lane]] - sums[upper[lane] + span[lane]] + sums[upper[lane]]
        )
    for lane in range(LANES):
        out[lane] = <float>total[lane] / <float>area[lane]


cdef inline int32_t _fixed(float pixels) noexcept nogil:
    # Bounded, so that no box can overflow the sums of places.
    return <int32_t>(min(max(pixels, -1e5), 1e5) * (1 << FRACTION_BITS - 1))


cdef dispatched _place(
    const Tables* tables, const float* boxes, int32_t first, int32_t count, const uint8_t* core, Block* block
) noexcept nogil:
    """Lays each grid so that its `core` rectangle covers its box. Features scale, and the picture does not."""
    cdef int32_t lane, channel
    cdef float widths[LANES]
    cdef float heights[LANES]
    cdef float edges, contrast
    cdef const float* box
    for lane in range(LANES):
        # Spare lanes repeat the last box.
        block.origin[lane], block.score[lane] = min(first + lane, count - 1), 0
        box = boxes + 4 * block.origin[lane]
        widths[lane], heights[lane] = max(box[2], 1), max(box[3], 1)
        block.across[lane] = _fixed(widths[lane] / (core[2] - core[0]))
        block.down[lane] = _fixed(heights[lane] / (core[3] - core[1]))
        block.left[lane] = _fixed(box[0] + 1) - core[0] * block.across[lane]
        block.top[lane] = _fixed(box[1] + 1) - core[1] * block.down[lane]
    for channel in range(SKEWED_LUMA):
        _means(tables, block, channel, core, 0, block.level[channel])
    for lane in range(LANES):
        block.level[SKEWED_LUMA][lane] = block.level[LUMA][lane]
        edges = block.level[VERTICAL_EDGES][lane] + block.level[HORIZONTAL_EDGES][lane] / 2 + 1
        # Edges keep their thickness as a plate grows, so their mean falls though its contrast is the same.
        contrast = edges * (widths[lane] + 80) / 160
        block.gain[VERTICAL_EDGES][lane] = block.gain[HORIZONTAL_EDGES][lane] = 1 / edges
        block.gain[LUMA][lane] = block.gain[SKEWED_LUMA][lane] = 1 / contrast
        block.traits[0][lane] = sqrtf(widths[lane] / heights[lane])
        block.traits[1][lane] = 1 / sqrtf(widths[lane])
        block.traits[2][lane] = sqrtf(contrast)


cdef dispatched _evaluate(
    const Tables* tables, const Block* block, const Feature* feature, float* values, int32_t* bins
) noexcept nogil:
    cdef float means[4][LANES]
    cdef float value[LANES]
    cdef float low = feature.low, scale = feature.scale
    cdef int32_t lane, part, channel = feature.channel
    cdef int32_t pivot = (feature.rectangles[0][1] + feature.rectangles[0][3]) // 2
    if channel >= TABLES:
        for lane in range(LANES):
            value[lane] = block.traits[channel - TABLES][lane]
    else:
        for part in range(feature.parts + 1):
            _means(tables, block, channel, feature.rectangles[part], pivot, means[part])
        for lane in range(LANES):
            value[lane] = 0
        if not feature.parts:
            for lane in range(LANES):
                value[lane] = means[0][lane] - block.level[channel][lane]
        for part in range(1, feature.parts + 1):
            for lane in range(LANES):
                value[lane] += means[part][lane] - means[0][lane]
        for lane in range(LANES):
            value[lane] *= block.gain[channel][lane]
    for lane in range(LANES):
        values[lane], bins[lane] = value[lane], _clip(<int32_t>((value[lane] - low) * scale), 0, BINS - 1)


ctypedef fused Measure:
    float
    uint8_t


def measure(
    const uint32_t[:, :, ::1] sums, const float[:, ::1] boxes, const uint8_t[::1] core,
    const uint8_t[:, ::1] features, Measure[:, ::1] out,
):
    """Fills `out`, a row for each box, with every feature's value, or with its bin if `out` holds bytes."""
    cdef Tables tables = _tables(sums)
    cdef Block block
    cdef float values[LANES]
    cdef int32_t bins[LANES]
    cdef Py_ssize_t number, first, lane, index
    with nogil:
        for number in range(_blocks_for(boxes.shape[0])):
            first = number * LANES
            _place(&tables, &boxes[0, 0], first, boxes.shape[0], &core[0], &block)
            for index in range(features.shape[0]):
                _evaluate(&tables, &block, <const Feature*>&features[index, 0], values, bins)
                for lane in range(min(LANES, boxes.shape[0] - first)):
                    if Measure is float:
                        out[first + lane, index] = values[lane]
                    else:
                        out[first + lane, index] = bins[lane]


cdef inline void _copy_lane(const Block* block, Py_ssize_t lane, Block* other, Py_ssize_t place) noexcept nogil:
    cdef size_t field
    for field in range(sizeof(Block) // (4 * LANES)):
        memcpy(<int32_t*>other + field * LANES + place, <const int32_t*>block + field * LANES + lane, 4)


cdef int _better_first(const void* one, const void* other) noexcept nogil:
    cdef const Survivor* first = <const Survivor*>one
    cdef const Survivor* second = <const Survivor*>other
    return (first.score < second.score) - (first.score > second.score) or first.origin - second.origin


cdef inline bint _alike(const Survivor* one, const Survivor* other, float nearness) noexcept nogil:
    cdef float reach = nearness * min(one.width, other.width)
    return (
        fabsf(2 * (one.x - other.x) + one.width - other.width) < 2 * reach
        and fabsf(2 * (one.y - other.y) + one.height - other.height) < reach
        and fabsf(one.width - other.width) < 2 * reach
    )


cdef class Rejecters:
    """A cascade whose arrays lprd.recognition.haar.rejecters has checked."""

    cdef const uint8_t[::1] core
    cdef const uint8_t[:, ::1] features
    cdef const float[:, ::1] votes
    cdef const float[:, :, ::1] moves
    cdef const int32_t[::1] ends
    cdef const float[::1] thresholds

    def __init__(self, core, features, votes, moves, ends, thresholds):
        self.core, self.features, self.votes, self.moves = core, features, votes, moves
        self.ends, self.thresholds = ends, thresholds

    cdef Py_ssize_t _run_stage(
        self, Py_ssize_t stage, const Tables* tables, Block* blocks, Py_ssize_t count, uint8_t* history
    ) noexcept nogil:
        """Closes up the boxes that pass, and returns their number. `history` keeps each box's bins."""
        cdef float values[LANES]
        cdef int32_t bins[LANES]
        cdef Py_ssize_t number, index, lane, lanes, passed = 0, features = self.features.shape[0]
        cdef Block* block
        cdef const float* votes
        for number in range(_blocks_for(count)):
            block, lanes = blocks + number, min(LANES, count - number * LANES)
            for index in range(self.ends[stage - 1] if stage else 0, self.ends[stage]):
                _evaluate(tables, block, <const Feature*>&self.features[index, 0], values, bins)
                votes = &self.votes[index, 0]
                for lane in range(lanes):
                    block.score[lane] += votes[bins[lane]]
                    history[block.origin[lane] * features + index] = bins[lane]
            for lane in range(lanes):
                _copy_lane(block, lane, blocks + passed // LANES, passed % LANES)
                passed += block.score[lane] >= self.thresholds[stage]
        return passed

    cdef void _move(self, Survivor* box, const uint8_t* bins) noexcept nogil:
        """The same features vote on where the box should lie."""
        cdef Py_ssize_t index, way
        cdef float move[4]
        move[:] = [0, 0, 0, 0]
        for index in range(self.moves.shape[0]):
            for way in range(4):
                move[way] += self.moves[index, bins[index], way]
        for way in range(4):
            move[way] = min(max(move[way], -2), 2)
        cdef float width = box.width * exp2f(move[2]), height = box.height * exp2f(move[3])
        box.x += move[0] * box.width + (box.width - width) / 2
        box.y += move[1] * box.height + (box.height - height) / 2
        box.width, box.height = width, height

    def sift(
        self, const uint32_t[:, :, ::1] sums, const float[:, ::1] boxes, float nearness,
        float[:, ::1] kept, float[::1] scores, Py_ssize_t[::1] origins,
    ):
        """Fills the last three with the best boxes that pass, leaving out any too near a better. Returns how many."""
        cdef Py_ssize_t index, better, count = boxes.shape[0], distinct = 0, features = self.features.shape[0]
        cdef Block* blocks = <Block*>malloc(
            sizeof(Block) * _blocks_for(count) + (sizeof(Survivor) + features) * count + 1
        )
        if not blocks:
            raise MemoryError
        cdef Survivor* passed = <Survivor*>(blocks + _blocks_for(count))
        cdef uint8_t* history = <uint8_t*>(passed + count)
        cdef Tables tables = _tables(sums)
        cdef Survivor box
        with nogil:
            for index in range(_blocks_for(count)):
                _place(&tables, &boxes[0, 0], index * LANES, count, &self.core[0], blocks + index)
            for index in range(self.ends.shape[0]):
                count = self._run_stage(index, &tables, blocks, count, history)
            for index in range(count):
                box.origin = blocks[index // LANES].origin[index % LANES]
                box.score = blocks[index // LANES].score[index % LANES]
                memcpy(&box, &boxes[box.origin, 0], 4 * sizeof(float))
                self._move(&box, history + box.origin * features)
                passed[index] = box
            qsort(passed, count, sizeof(Survivor), _better_first)
            for index in range(count):
                if distinct == kept.shape[0]:
                    break
                box = passed[index]
                for better in range(distinct):
                    if _alike(&box, passed + better, nearness):
                        break
                else:
                    passed[distinct] = box
                    kept[distinct, 0], kept[distinct, 1] = box.x, box.y
                    kept[distinct, 2], kept[distinct, 3] = box.width, box.height
                    scores[distinct], origins[distinct] = box.score, box.origin
                    distinct += 1
        free(blocks)
        return distinct
