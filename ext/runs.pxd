# Run-based connected-component labelling: union-find, with path halving, over the runs of neighbouring rows.

from libc.stdint cimport int32_t


cdef enum:
    # Work is listed this many items at a time without branching, and then done.
    AT_ONCE = 256


# A horizontal run of set pixels. The first run of a component comes to hold the whole component's bounds and area.
# All are in pixels, and `end`, `right` and `bottom` are one past the last. `start` and `end` count along all the rows,
# laid end to end with at least one clear pixel after each.
cdef struct Run:
    int32_t start, end, parent
    int32_t left, right, top, bottom, area


cdef inline int32_t _find(Run* runs, int32_t index) noexcept nogil:
    while runs[index].parent != index:
        runs[index].parent = runs[runs[index].parent].parent
        index = runs[index].parent
    return index


cdef inline void _union(Run* runs, int32_t one, int32_t other) noexcept nogil:
    one, other = _find(runs, one), _find(runs, other)
    if one == other:
        return
    cdef Run* kept = runs + min(one, other)
    cdef Run* joined = runs + max(one, other)
    joined.parent = kept.parent
    kept.left = min(kept.left, joined.left)
    kept.right = max(kept.right, joined.right)
    kept.bottom = max(kept.bottom, joined.bottom)
    kept.area += joined.area


cdef inline void join_runs(Run* runs, int32_t count, int32_t stride, bint corners) noexcept nogil:
    """Takes runs in order, with only `start` and `end` set. Joins each with those above that share a column with it,
    or perhaps a corner.
    """
    cdef int32_t index, upper = 0, lower = 0, found, upper_ends
    cdef int32_t pairs[AT_ONCE][2]
    cdef Run* run
    for index in range(count):
        run = runs + index
        run.parent, run.top, run.left, run.area = index, run.start // stride, run.start % stride, run.end - run.start
        run.right, run.bottom = run.left + run.area, run.top + 1
    while lower < count:
        # No processor could predict this merge, so it has no branches.
        found = 0
        while (lower < count) & (found < AT_ONCE):
            pairs[found][0], pairs[found][1] = upper, lower
            found += (
                (runs[upper].start + stride < runs[lower].end + corners)
                & (runs[lower].start < runs[upper].end + stride + corners)
            )
            upper_ends = runs[upper].end + stride <= runs[lower].end
            upper, lower = upper + upper_ends, lower + 1 - upper_ends
        for index in range(found):
            _union(runs, pairs[index][0], pairs[index][1])
