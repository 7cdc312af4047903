"""Cuts quadrilaterals out of a picture as patches for the networks: box filter, bilinear warp, z-score."""

from libc.math cimport hypotf, sqrtf
from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport free, malloc


cdef extern from "vectors.h":
    ctypedef void dispatched "DISPATCHED_VOID"
    ctypedef void scalar "SCALAR_VOID"


cdef enum:
    # Keeps a column's sum within 16 bits.
    MAX_SHRINK = 64
    # Of a patch.
    MAX_WIDTH = 512
    # Sharpness is measured at one size, so that small plates count as blurred.
    STRIP_WIDTH = 128
    STRIP_HEIGHT = 6

# In grey levels. A flat patch is not stretched until its noise looks like strokes.
cdef float MIN_DEVIATION = 3
cdef float MAX_DEVIATIONS = 4


cdef Source source_of(const uint8_t[:, :] picture) except *:
    """Good for as long as the caller keeps the picture."""
    if picture.shape[0] < 2 or picture.shape[1] < 2 or picture.strides[1] != 1:
        raise ValueError("the picture must be at least 2x2, with contiguous rows")
    return Source(&picture[0, 0], picture.strides[0], picture.shape[1], picture.shape[0])


cdef inline float clamp(float value, float low, float high) noexcept nogil:
    # Written so that NaN gives `low`.
    value = value if value > low else low
    return value if value < high else high


cdef inline void average(const uint16_t* sums, int across, unsigned int share, uint8_t* out, int width) noexcept nogil:
    """`share` is one cell's share of the mean, in 22 fractional bits."""
    cdef unsigned int total
    cdef int x, step
    for x in range(width):
        total = 0
        for step in range(across):
            total += sums[x * across + step]
        out[x] = (total * share + (1 << 21)) >> 22


cdef dispatched box_filter(Source part, int across, int down, uint16_t* sums, uint8_t* out) noexcept nogil:
    """Means of `across` by `down` cells."""
    cdef int width = part.width // across, x, y
    cdef unsigned int share = (1 << 22) // (across * down)
    cdef const uint8_t* row
    for y in range(part.height // down):
        row = part.pixels + y * down * part.stride
        for x in range(part.width):
            sums[x] = row[x]
        for _ in range(1, down):
            row += part.stride
            for x in range(part.width):
                sums[x] += row[x]
        # Only a loop of known stride vectorises.
        if across == 1:
            average(sums, 1, share, out, width)
        elif across == 2:
            average(sums, 2, share, out, width)
        elif across == 3:
            average(sums, 3, share, out, width)
        elif across == 4:
            average(sums, 4, share, out, width)
        else:
            average(sums, across, share, out, width)
        out += width


cdef scalar gather(
    const uint8_t* pixels, Py_ssize_t stride, const int* offsets, int count, uint16_t* upper, uint16_t* lower
) noexcept nogil:
    cdef Py_ssize_t index
    cdef const uint8_t* pixel
    for index in range(count):
        pixel = pixels + offsets[index]
        upper[index], lower[index] = pixel[0] | pixel[1] << 8, pixel[stride] | pixel[stride + 1] << 8


cdef dispatched interpolate(
    Source source, const float* xs, const float* ys, float* out, int width, int height
) noexcept nogil:
    """Bilinear, both between the four corners and between pixels. Beyond the edge, the edge repeats."""
    cdef int offsets[MAX_WIDTH]
    cdef float rights[MAX_WIDTH]
    cdef float lowers[MAX_WIDTH]
    cdef uint16_t upper_pairs[MAX_WIDTH]
    cdef uint16_t lower_pairs[MAX_WIDTH]
    cdef float v, x0, y0, dx, dy, x, y, upper, lower
    cdef float last_x = source.width - 1.01, last_y = source.height - 1.01
    cdef int row, column, stride = <int>source.stride
    for row in range(height):
        v = (row + 0.5) / height
        x0 = xs[0] + v * (xs[3] - xs[0])
        y0 = ys[0] + v * (ys[3] - ys[0])
        dx = (xs[1] + v * (xs[2] - xs[1]) - x0) / width
        dy = (ys[1] + v * (ys[2] - ys[1]) - y0) / width
        x0 += dx / 2 - 0.5
        y0 += dy / 2 - 0.5
        # Three loops, so that the two around the gather vectorise.
        for column in range(width):
            x = clamp(x0 + column * dx, 0, last_x)
            y = clamp(y0 + column * dy, 0, last_y)
            offsets[column] = <int>y * stride + <int>x
            rights[column] = x - <int>x
            lowers[column] = y - <int>y
        gather(source.pixels, stride, offsets, width, upper_pairs, lower_pairs)
        for column in range(width):
            upper = upper_pairs[column] & 255
            lower = lower_pairs[column] & 255
            upper += rights[column] * ((upper_pairs[column] >> 8) - upper)
            lower += rights[column] * ((lower_pairs[column] >> 8) - lower)
            out[column] = upper + lowers[column] * (lower - upper)
        out += width


# Another module cannot declare a dispatched function, so it calls this.
cdef void warp(Source source, const float* xs, const float* ys, float* out, int width, int height) noexcept nogil:
    interpolate(source, xs, ys, out, width, height)


cdef dispatched standardise(float* patch, int width, int height) noexcept nogil:
    """By the mean and deviation of the middle, where the text is, so that a bright lamp beside it changes nothing."""
    cdef long long total = 0, squares = 0
    cdef int x, y, level, row_total, row_squares, count = 0
    for y in range(height // 4, height - height // 4):
        row_total = row_squares = 0
        for x in range(width // 4, width - width // 4):
            level = <int>(patch[y * width + x] + <float>0.5)
            row_total += level
            row_squares += level * level
        total += row_total
        squares += row_squares
        count += width - 2 * (width // 4)
    cdef float mean = <float>total / count
    cdef float gain = 1 / (sqrtf(squares * count - total * total) / count + MIN_DEVIATION)
    cdef float limit = MAX_DEVIATIONS
    for x in range(width * height):
        patch[x] = clamp((patch[x] - mean) * gain, -limit, limit)


cdef int sample(Source picture, const float* quad, float* out, int width, int height) noexcept nogil:
    cdef float xs[4]
    cdef float ys[4]
    cdef int corner
    for corner in range(4):
        xs[corner], ys[corner] = quad[2 * corner], quad[2 * corner + 1]
    # Averaging cells first keeps a large plate's strokes from aliasing.
    cdef int across = <int>clamp(hypotf(xs[1] - xs[0], ys[1] - ys[0]) / width + 0.25, 1, MAX_SHRINK)
    cdef int down = <int>clamp(hypotf(xs[3] - xs[0], ys[3] - ys[0]) / height + 0.25, 1, MAX_SHRINK)
    across, down = min(across, picture.width // 2), min(down, picture.height // 2)
    cdef int left, top, columns, rows
    cdef uint16_t* sums = NULL
    cdef Source part
    if across * down > 1:
        left = <int>clamp(min(xs[0], xs[1], xs[2], xs[3]) - across, 0, picture.width - 2 * across)
        top = <int>clamp(min(ys[0], ys[1], ys[2], ys[3]) - down, 0, picture.height - 2 * down)
        columns = <int>clamp(max(xs[0], xs[1], xs[2], xs[3]) + 2 * across - left, 2 * across, picture.width - left)
        rows = <int>clamp(max(ys[0], ys[1], ys[2], ys[3]) + 2 * down - top, 2 * down, picture.height - top)
        columns, rows = columns // across, rows // down
        sums = <uint16_t*>malloc(<size_t>columns * (2 * across + rows))
        if sums == NULL:
            return -1
        part = Source(picture.pixels + top * picture.stride + left, picture.stride, columns * across, rows * down)
        box_filter(part, across, down, sums, <uint8_t*>(sums + part.width))
        picture = Source(<uint8_t*>(sums + part.width), columns, columns, rows)
        for corner in range(4):
            xs[corner], ys[corner] = (xs[corner] - left) / across, (ys[corner] - top) / down
    interpolate(picture, xs, ys, out, width, height)
    free(sums)
    return 0


cdef int cut_one(Source picture, const float* quad, float* out, int width, int height) noexcept nogil:
    """Returns -1 for want of memory."""
    if width > MAX_WIDTH or sample(picture, quad, out, width, height):
        return -1
    standardise(out, width, height)
    return 0


def sharpness(const uint8_t[:, :] picture, float x, float y, float width, float height):
    """The RMS of horizontal differences over the standard deviation. The box is in pixels."""
    cdef float top = y + height / 3, bottom = y + 2 * height / 3
    cdef float[8] quad = [x, top, x + width, top, x + width, bottom, x, bottom]
    cdef float strip[STRIP_WIDTH * STRIP_HEIGHT]
    if sample(source_of(picture), quad, strip, STRIP_WIDTH, STRIP_HEIGHT):
        raise MemoryError
    cdef double total = 0, squares = 0, detail = 0, count = STRIP_WIDTH * STRIP_HEIGHT
    cdef int index
    for index in range(STRIP_WIDTH * STRIP_HEIGHT):
        total += strip[index]
        squares += strip[index] * strip[index]
        if index % STRIP_WIDTH:
            detail += (strip[index] - strip[index - 1]) * (strip[index] - strip[index - 1])
    cdef double contrast = sqrtf(max(squares * count - total * total, 0)) / count
    return min(1.25 * sqrtf(detail / count) / (contrast + 2), 1.0)


def cut(const uint8_t[:, :] picture, const float[:, :, ::1] quads, float[:, :, ::1] out):
    """Fills `out[i]` from `quads[i]`.

    picture: (height, width), grey levels.
    quads: (patches, 4, 2), x and y in pixels from pixel edges, clockwise from top left.
    out: (patches, patch height, patch width), in standard deviations from the mean of the patch's middle.
    """
    if quads.shape[0] != out.shape[0] or quads.shape[1] != 4 or quads.shape[2] != 2:
        raise ValueError("each patch needs four corners")
    if not (0 < out.shape[1] and 0 < out.shape[2] <= MAX_WIDTH):
        raise ValueError("the patches are empty or too wide")
    cdef Source source = source_of(picture)
    cdef Py_ssize_t index
    cdef int failed = 0
    with nogil:
        for index in range(quads.shape[0]):
            failed |= cut_one(source, &quads[index, 0, 0], &out[index, 0, 0], out.shape[2], out.shape[1])
    if failed:
        raise MemoryError
