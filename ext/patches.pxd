from libc.stdint cimport uint8_t


cdef struct Source:
    const uint8_t* pixels
    Py_ssize_t stride
    int width
    int height


cdef Source source_of(const uint8_t[:, :] picture) except *
cdef int cut_one(Source picture, const float* quad, float* out, int width, int height) noexcept nogil
cdef void warp(Source source, const float* xs, const float* ys, float* out, int width, int height) noexcept nogil
