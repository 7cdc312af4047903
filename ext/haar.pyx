"""Haar-like features on summed area tables, and a cascade of boosted rejecters (Wang and Lee, section III-C)."""

from libc.math cimport exp2f, fabsf, sqrtf
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.stdlib cimport free, malloc, qsort

# As in lprd.recognition.haar.features.
cdef enum:
    GRID = 24
    BINS = 16
    MOST_RECTANGLES = 4
    LUMA = 0
    VERTICAL_EDGES = 1
    HORIZONTAL_EDGES = 2
    SKEWED_LUMA = 3
    TABLES = 4


cdef packed struct Feature:
    # The first rectangle is the whole pattern, and the others are its light parts: left, top, right, bottom.
    uint8_t rectangles[MOST_RECTANGLES][4]
    int32_t channel, parts
    # A value falls in bin (value - low) * scale.
    float low, scale


cdef struct Window:
    const uint32_t* tables
    int32_t columns, rows
    # The grid's lines, in cells.
    int32_t xs[GRID + 1]
    int32_t ys[GRID + 1]
    # For each table, the box's own mean, and the factor that takes out its contrast.
    float level[TABLES]
    float gain[TABLES]
    # The channels after the tables: shape, size and contrast.
    float traits[3]


cdef struct Survivor:
    float x, y, width, height, score
    int32_t origin


cdef inline float _mean(const Window* window, int channel, const uint8_t* rectangle, int pivot) noexcept nogil:
    cdef int32_t left = min(window.xs[rectangle[0]], window.columns - 1)
    cdef int32_t top = min(window.ys[rectangle[1]], window.rows - 1)
    cdef int32_t width = max(window.xs[rectangle[2]] - left, 1), height = max(window.ys[rectangle[3]] - top, 1)
    cdef int32_t lean = 0
    if channel == SKEWED_LUMA:
        height = lean = min(height, window.columns - width)
        left = min(max(left + top - pivot, 0), window.columns - width - lean)
    cdef Py_ssize_t stride = window.columns + 1
    cdef const uint32_t* upper = window.tables + TABLES * (top * stride + left) + channel
    cdef const uint32_t* lower = upper + TABLES * (height * stride + lean)
    return <int32_t>(lower[TABLES * width] - lower[0] - upper[TABLES * width] + upper[0]) / <float>max(width * height, 1)


cdef inline void _place(
    Window* window, const uint32_t[:, :, ::1] tables, const float* box, const uint8_t* core
) noexcept nogil:
    """Lays the grid so that its `core` rectangle covers the box. Features scale, and the picture does not."""
    cdef int line, channel
    cdef float across = box[2] / (2 * (core[2] - core[0])), down = box[3] / (2 * (core[3] - core[1]))
    cdef float left = (box[0] + 1) / 2 - core[0] * across, top = (box[1] + 1) / 2 - core[1] * down
    cdef int32_t rows = tables.shape[0] - 1, columns = tables.shape[1] - 1
    window.tables, window.rows, window.columns = &tables[0, 0, 0], rows, columns
    for line in range(GRID + 1):
        window.xs[line] = min(max(<int32_t>(left + line * across), 0), columns)
        window.ys[line] = min(max(<int32_t>(top + line * down), 0), rows)
    for channel in range(SKEWED_LUMA):
        window.level[channel] = _mean(window, channel, core, 0)
    window.level[SKEWED_LUMA] = window.level[LUMA]
    cdef float edges = window.level[VERTICAL_EDGES] + window.level[HORIZONTAL_EDGES] / 2 + 1
    # Edges keep their thickness as a plate grows, so their mean falls though its contrast is the same.
    cdef float contrast = edges * (box[2] + 80) / 160
    window.gain[VERTICAL_EDGES] = window.gain[HORIZONTAL_EDGES] = 1 / edges
    window.gain[LUMA] = window.gain[SKEWED_LUMA] = 1 / contrast
    window.traits[0], window.traits[1], window.traits[2] = sqrtf(box[2] / box[3]), 1 / sqrtf(box[2]), sqrtf(contrast)


cdef inline float _value(const Window* window, const Feature* feature) noexcept nogil:
    cdef int part, channel = feature.channel
    if channel >= TABLES:
        return window.traits[channel - TABLES]
    cdef int pivot = (window.ys[feature.rectangles[0][1]] + window.ys[feature.rectangles[0][3]]) >> 1
    cdef float whole = _mean(window, channel, feature.rectangles[0], pivot), light = 0
    if not feature.parts:
        return (whole - window.level[channel]) * window.gain[channel]
    for part in range(1, feature.parts + 1):
        light += _mean(window, channel, feature.rectangles[part], pivot) - whole
    return light * window.gain[channel]


cdef inline int _bin(const Window* window, const Feature* feature) noexcept nogil:
    return min(max(<int>((_value(window, feature) - feature.low) * feature.scale), 0), BINS - 1)


ctypedef fused Measure:
    float
    uint8_t


def measure(
    const uint32_t[:, :, ::1] tables, const float[:, ::1] boxes, const uint8_t[::1] core,
    const uint8_t[:, ::1] features, Measure[:, ::1] out,
):
    """Fills `out`, a row for each box, with every feature's value, or with its bin if `out` holds bytes."""
    cdef Window window
    cdef Py_ssize_t box, index
    with nogil:
        for box in range(boxes.shape[0]):
            _place(&window, tables, &boxes[box, 0], &core[0])
            for index in range(features.shape[0]):
                if Measure is float:
                    out[box, index] = _value(&window, <const Feature*>&features[index, 0])
                else:
                    out[box, index] = _bin(&window, <const Feature*>&features[index, 0])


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

    cdef bint _passes(self, const Window* window, uint8_t* bins, float* score) noexcept nogil:
        cdef Py_ssize_t stage, index, start = 0
        cdef float total = 0
        for stage in range(self.ends.shape[0]):
            for index in range(start, self.ends[stage]):
                bins[index] = _bin(window, <const Feature*>&self.features[index, 0])
                total += self.votes[index, bins[index]]
            if total < self.thresholds[stage]:
                return False
            start = self.ends[stage]
        score[0] = total
        return True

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
        self, const uint32_t[:, :, ::1] tables, const float[:, ::1] boxes, float nearness,
        float[:, ::1] kept, float[::1] scores, Py_ssize_t[::1] origins,
    ):
        """Fills the last three with the best boxes that pass, leaving out any too near a better. Returns how many."""
        cdef Survivor* passed = <Survivor*>malloc(sizeof(Survivor) * boxes.shape[0] + self.features.shape[0] + 1)
        if not passed:
            raise MemoryError
        cdef uint8_t* bins = <uint8_t*>(passed + boxes.shape[0])
        cdef Window window
        cdef Survivor box
        cdef Py_ssize_t index, better, count = 0, distinct = 0
        with nogil:
            for index in range(boxes.shape[0]):
                box = Survivor(boxes[index, 0], boxes[index, 1], boxes[index, 2], boxes[index, 3], 0, index)
                _place(&window, tables, &boxes[index, 0], &self.core[0])
                if self._passes(&window, bins, &box.score):
                    self._move(&box, bins)
                    passed[count] = box
                    count += 1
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
        free(passed)
        return distinct
