/* What Cython cannot say by itself. */
#include <stdint.h>
#include <string.h>

/* The return type of a function that is compiled once for each instruction set and chosen when the module loads
   (function multi-versioning, which needs glibc's indirect functions). Only GCC 12 and later can choose AVX-512 by
   its level. ARM64 needs no choice, since every such processor has NEON. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || !__has_attribute(target_clones)
#define DISPATCHED_VOID void
#elif __GNUC__ >= 12 && !defined(__clang__)
#define DISPATCHED_VOID __attribute__((target_clones("arch=x86-64-v4", "avx2", "default"))) void
#else
#define DISPATCHED_VOID __attribute__((target_clones("avx2", "default"))) void
#endif

/* The return type of a loop of scattered loads. GCC would build vectors of them lane by lane, at half the speed. */
#if defined(__GNUC__) && !defined(__clang__)
#define SCALAR_VOID __attribute__((noinline, optimize("no-tree-vectorize"))) void
#else
#define SCALAR_VOID void
#endif

/* The sum must fit in 16 bits. The product adds four 16-bit numbers in its top 16 bits. */
static inline uint32_t sum_of_eight(const uint16_t *numbers) {
    uint64_t halves[2];
    memcpy(halves, numbers, sizeof halves);
    return (halves[0] + halves[1]) * 0x0001000100010001ULL >> 48;
}
