/* Run-time dispatch between SIMD kernels and their scalar references.
 *
 * A SIMD kernel lives in a file named *_avx2.c, inside `#if TW_HAS_AVX2`, and marks its functions
 * TW_AVX2. Each has a scalar reference in plain C, which the tests compare it with, and which runs
 * on every other machine. */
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

/* The kernel `name_avx2` if it can run here, or else its scalar reference `name`. */
#if TW_HAS_AVX2
#define TW_KERNEL(name) (tw_cpu_runs_avx2() ? name##_avx2 : (name))
#else
#define TW_KERNEL(name) (name)
#endif

#endif
