"""Finds a known patch in a frame, to a fraction of a pixel.

Lucas-Kanade steps (inverse compositional, with gain and bias) fit an affine map. A small plate says little about its
shear or height, so those have a prior. Unless the guess is good, normalised cross-correlation finds where they start.
"""

from libc.math cimport fabs, sqrt, sqrtf
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from lprd._ext.patches cimport Source, source_of, warp


cdef extern from "vectors.h":
    ctypedef void dispatched "DISPATCHED_VOID"


cdef enum:
    # Template pixels between the points that are compared.
    STEP = 3
    MAX_COLUMNS = 48
    MAX_ROWS = 28
    MAX_POINTS = MAX_COLUMNS * MAX_ROWS
    # The shifts that are searched, in steps: as many to each side of the guess.
    SHIFTS_ACROSS = 32
    SHIFTS_DOWN = 17
    # Shift across and down, scale, rotation, stretch, shear.
    PARAMETERS = 6
    MAX_ITERATIONS = 8

# Of each parameter from one frame to the next: in template pixels, then as shares.
cdef double[PARAMETERS] PRIOR_DEVIATIONS = [100, 100, 0.05, 0.02, 0.01, 0.01]
# Neighbouring points share their errors: about this many make one independent measurement.
cdef double POINTS_PER_MEASUREMENT = 6
# In template pixels.
cdef double CONVERGED = 0.04
# No search is needed if steps from the guess end this well.
cdef double SURE_CORRELATION = 0.95
# Under these, no step is taken: from the guess, and from the search's best match.
cdef double MIN_GUESS_CORRELATION = 0.7, MIN_MATCH_CORRELATION = 0.2
# The correlation that a match at the end of the search gives up, so that a grille does not slip by one bar.
cdef float FAR_PENALTY = 0.1


# Of the area's pixels under the template, at each shift across.
cdef struct Moments:
    float sums[SHIFTS_ACROSS]
    float squares[SHIFTS_ACROSS]

cdef struct Template:
    int columns, rows, count
    # Less their mean.
    float values[MAX_POINTS]
    double energy
    float jacobian[PARAMETERS][MAX_POINTS]
    double hessian[PARAMETERS][PARAMETERS]


cdef inline float offset(int index, int count) noexcept nogil:
    """Of a grid point from the template's centre, in template pixels."""
    return STEP * (index - count // 2) + <float>0.5


cdef double dot(const float* first, const float* second, int count) noexcept nogil:
    # Separate sums, so that the loop vectorises.
    cdef float[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef int block, lane
    for block in range(count // 8):
        for lane in range(8):
            sums[lane] += first[8 * block + lane] * second[8 * block + lane]
    for lane in range(count - count % 8, count):
        sums[0] += first[lane] * second[lane]
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]


cdef void subtract_mean(float* values, int count) noexcept nogil:
    cdef float[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef int index, lane
    for index in range(count // 8):
        for lane in range(8):
            sums[lane] += values[8 * index + lane]
    for index in range(count - count % 8, count):
        sums[0] += values[index]
    cdef float mean = (sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]) / count
    for index in range(count):
        values[index] -= mean


cdef void prepare(const float[:, ::1] picture, Template* template) noexcept nogil:
    cdef int row, column, x, y, one, other, index = 0
    cdef float u, v, across, down
    for row in range(template.rows):
        for column in range(template.columns):
            u, v = offset(column, template.columns), offset(row, template.rows)
            x, y = <int>(picture.shape[1] // 2 + u), <int>(picture.shape[0] // 2 + v)
            across, down = (picture[y, x + 1] - picture[y, x - 1]) / 2, (picture[y + 1, x] - picture[y - 1, x]) / 2
            template.values[index] = picture[y, x]
            template.jacobian[0][index], template.jacobian[1][index] = across, down
            template.jacobian[2][index], template.jacobian[3][index] = across * u + down * v, down * u - across * v
            template.jacobian[4][index], template.jacobian[5][index] = across * u - down * v, across * v
            index += 1
    subtract_mean(template.values, template.count)
    template.energy = dot(template.values, template.values, template.count) + 1e-3
    for one in range(PARAMETERS):
        for other in range(one + 1):
            template.hessian[one][other] = dot(template.jacobian[one], template.jacobian[other], template.count)
            template.hessian[other][one] = template.hessian[one][other]


cdef void sample(Source frame, const double* pose, int columns, int rows, float u, float v, float* out) noexcept nogil:
    """On a grid whose first point is (u, v), less the mean."""
    cdef float xs[4]
    cdef float ys[4]
    cdef float across, down
    cdef int corner
    for corner in range(4):
        across, down = u + STEP * (columns * (0 < corner < 3) - 0.5), v + STEP * (rows * (corner > 1) - 0.5)
        xs[corner] = pose[0] * across + pose[1] * down + pose[2]
        ys[corner] = pose[3] * across + pose[4] * down + pose[5]
    warp(frame, xs, ys, out, columns, rows)
    subtract_mean(out, rows * columns)


cdef dispatched sum_windows(const float* line, int columns, const Moments* above, Moments* out) noexcept nogil:
    """Adds one line of the area to the running totals over the lines above it."""
    cdef Moments total = above[0]
    cdef int column, shift
    for column in range(columns):
        for shift in range(SHIFTS_ACROSS):
            total.sums[shift] += line[column + shift]
            total.squares[shift] += line[column + shift] * line[column + shift]
    out[0] = total


cdef dispatched correlate_row(
    const Template* template, const float* area, int stride, const Moments* totals, float* out
) noexcept nogil:
    """The normalised cross-correlation at each shift across."""
    # Four sums for each shift, so that no addition waits for the last one.
    cdef float products[2][2][SHIFTS_ACROSS]
    cdef const float* line
    cdef const float* values
    cdef float total, spread
    cdef int row, column, shift, one, other
    memset(products, 0, sizeof(products))
    for row in range(0, template.rows, 2):
        for column in range(0, template.columns, 2):
            values, line = template.values + row * template.columns + column, area + row * stride + column
            for shift in range(SHIFTS_ACROSS):
                for one in range(2):
                    for other in range(2):
                        products[one][other][shift] += (
                            values[one * template.columns + other] * line[one * stride + other + shift]
                        )
    for shift in range(SHIFTS_ACROSS):
        total = totals[template.rows].sums[shift] - totals[0].sums[shift]
        spread = totals[template.rows].squares[shift] - totals[0].squares[shift] - total * total / template.count
        total = products[0][0][shift] + products[0][1][shift] + products[1][0][shift] + products[1][1][shift]
        out[shift] = total / sqrtf((max(spread, 0) + 1) * <float>template.energy)


cdef void search(Source frame, const Template* template, double* pose) noexcept nogil:
    cdef float area[(MAX_COLUMNS + SHIFTS_ACROSS) * (MAX_ROWS + SHIFTS_DOWN)]
    cdef Moments totals[MAX_ROWS + SHIFTS_DOWN]
    cdef float correlations[SHIFTS_ACROSS]
    cdef int across, down, x, y, stride = template.columns + SHIFTS_ACROSS, lines = template.rows + SHIFTS_DOWN - 1
    cdef float merit, best = -2
    cdef double shift[PARAMETERS]
    memset(shift, 0, sizeof(shift))
    memset(totals, 0, sizeof(Moments))
    sample(
        frame, pose, stride, lines,
        offset(-(SHIFTS_ACROSS // 2), template.columns), offset(-(SHIFTS_DOWN // 2), template.rows), area,
    )
    for down in range(lines):
        sum_windows(area + down * stride, template.columns, totals + down, totals + down + 1)
    for down in range(SHIFTS_DOWN):
        correlate_row(template, area + down * stride, stride, totals + down, correlations)
        for across in range(SHIFTS_ACROSS):
            x, y = across - SHIFTS_ACROSS // 2, down - SHIFTS_DOWN // 2
            merit = correlations[across] - FAR_PENALTY * (x * x + y * y) / (SHIFTS_ACROSS * SHIFTS_ACROSS // 4)
            if merit > best:
                best, shift[0], shift[1] = merit, STEP * x, STEP * y
    compose(pose, shift)


cdef void compose(double* pose, const double* change) noexcept nogil:
    cdef double across, down
    cdef int row
    for row in range(2):
        across, down = pose[3 * row], pose[3 * row + 1]
        pose[3 * row] += across * (change[2] + change[4]) + down * change[3]
        pose[3 * row + 1] += across * (change[5] - change[3]) + down * (change[2] - change[4])
        pose[3 * row + 2] += across * change[0] + down * change[1]


cdef void solve(double[PARAMETERS][PARAMETERS] matrix, double* vector) noexcept nogil:
    """Gauss-Jordan elimination, in place. The matrix is positive definite, so it needs no pivoting."""
    cdef int pivot, row, column
    cdef double factor
    for pivot in range(PARAMETERS):
        for row in range(PARAMETERS):
            if row != pivot:
                factor = matrix[row][pivot] / matrix[pivot][pivot]
                vector[row] -= factor * vector[pivot]
                for column in range(PARAMETERS):
                    matrix[row][column] -= factor * matrix[pivot][column]
    for row in range(PARAMETERS):
        vector[row] /= matrix[row][row]


cdef double lucas_kanade(Source frame, const Template* template, double* pose, double min_correlation) noexcept nogil:
    """Returns the correlation."""
    cdef float errors[MAX_POINTS]
    cdef double matrix[PARAMETERS][PARAMETERS]
    cdef double change[PARAMETERS]
    cdef double total[PARAMETERS]
    cdef double product, correlation = 0, noise, stiffness
    cdef float scale
    cdef int index, count = template.count
    memset(total, 0, sizeof(total))
    for _ in range(MAX_ITERATIONS):
        sample(
            frame, pose, template.columns, template.rows, offset(0, template.columns), offset(0, template.rows), errors
        )
        product = dot(errors, template.values, count)
        correlation = product / sqrt((dot(errors, errors, count) + 1) * template.energy)
        if not correlation > min_correlation:
            break
        scale = template.energy / product
        for index in range(count):
            errors[index] = template.values[index] - scale * errors[index]
        noise = POINTS_PER_MEASUREMENT * dot(errors, errors, count) / count + 1e-3
        memcpy(matrix, template.hessian, sizeof(matrix))
        for index in range(PARAMETERS):
            stiffness = noise / (PRIOR_DEVIATIONS[index] * PRIOR_DEVIATIONS[index])
            matrix[index][index] += stiffness
            change[index] = dot(template.jacobian[index], errors, count) - stiffness * total[index]
        solve(matrix, change)
        compose(pose, change)
        for index in range(PARAMETERS):
            total[index] += change[index]
        if fabs(change[0]) + fabs(change[1]) + fabs(change[2]) * STEP * template.columns / 2 < CONVERGED:
            break
    return correlation


def register(
    const uint8_t[:, :] frame, const float[:, ::1] picture, float half_width, float half_height, double[:, ::1] pose
):
    if pose.shape[0] != 2 or pose.shape[1] != 3:
        raise ValueError("a pose is a 2x3 matrix")
    if not (STEP <= half_width <= picture.shape[1] // 2 - STEP and STEP <= half_height <= picture.shape[0] // 2 - STEP):
        raise ValueError("the window must lie inside the picture")
    cdef Source source = source_of(frame)
    cdef Template template
    cdef double correlation
    cdef double guess[6]
    template.columns = min(2 * <int>(half_width / STEP), MAX_COLUMNS)
    template.rows = min(2 * <int>(half_height / STEP), MAX_ROWS)
    template.count = template.columns * template.rows
    with nogil:
        prepare(picture, &template)
        memcpy(guess, &pose[0, 0], sizeof(guess))
        correlation = lucas_kanade(source, &template, &pose[0, 0], MIN_GUESS_CORRELATION)
        if correlation < SURE_CORRELATION:
            memcpy(&pose[0, 0], guess, sizeof(guess))
            search(source, &template, &pose[0, 0])
            correlation = lucas_kanade(source, &template, &pose[0, 0], MIN_MATCH_CORRELATION)
    return correlation
