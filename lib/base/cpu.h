/* Which kernels this CPU can run.
 *
 * A SIMD kernel lives in a file named *_avx2.c, inside `#if TW_HAS_AVX2`, and marks its functions
 * TW_AVX2. Its plain C twin is its oracle in the tests, and what every other machine runs. */
#ifndef TW_BASE_CPU_H
#define TW_BASE_CPU_H

#include <stdbool.h>

#if defined(__x86_64__) && !defined(TW_NO_SIMD)
#define TW_HAS_AVX2 1
#define TW_AVX2 __attribute__((target("avx2,fma")))
#else
#define TW_HAS_AVX2 0
#endif

/* True if the AVX2 kernels are built, the CPU has AVX2 and FMA, and the environment does not say
 * THRUWALL_KERNELS=plain. The environment is read once. */
bool tw_cpu_runs_avx2(void);

/* Of the twins `name` and `name_avx2`, the one to call. */
#if TW_HAS_AVX2
#define TW_KERNEL(name) (tw_cpu_runs_avx2() ? name##_avx2 : (name))
#else
#define TW_KERNEL(name) (name)
#endif

#endif
