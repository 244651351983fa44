#include "base/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool has_avx2(void)
{
#if TW_HAS_AVX2
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

bool tw_cpu_runs_avx2(void)
{
    /* Threads that race here find the same answer, so none has to wait. */
    enum { UNKNOWN, PLAIN, AVX2 };
    static atomic_int known;
    int kernels = atomic_load_explicit(&known, memory_order_relaxed);
    if (kernels == UNKNOWN) {
        const char *asked = getenv("THRUWALL_KERNELS");
        kernels = has_avx2() && !(asked && strcmp(asked, "plain") == 0) ? AVX2 : PLAIN;
        atomic_store_explicit(&known, kernels, memory_order_relaxed);
    }
    return kernels == AVX2;
}
