/* The filters in the loop of a feedback delay network: a gain and a cascade of shelves for each
 * line. They work in double precision, since the lowest corner is a thousandth of the rate. The
 * kernels are compared in tests/dsp/test_fdn.c. */
#ifndef TW_DSP_FDN_SHELVES_H
#define TW_DSP_FDN_SHELVES_H

#include "base/cpu.h"

#include <stddef.h>

enum { TW_FDN_LINES = 16, TW_FDN_MAX_SHELVES = 9, TW_FDN_RUN_FRAMES = 32 };

/* A few frames of every line. */
typedef struct tw_fdn_run {
    float lines[TW_FDN_LINES][TW_FDN_RUN_FRAMES];
} tw_fdn_run;

/* One second-order section for each line. */
typedef struct tw_fdn_shelf {
    _Alignas(64) double b0[TW_FDN_LINES];
    double b1[TW_FDN_LINES], b2[TW_FDN_LINES], a1[TW_FDN_LINES], a2[TW_FDN_LINES];
    double state[2][TW_FDN_LINES];
} tw_fdn_shelf;

typedef struct tw_fdn_shelves {
    tw_fdn_shelf items[TW_FDN_MAX_SHELVES];
    double gain[TW_FDN_LINES]; /* at 0 Hz */
    int count;
} tw_fdn_shelves;

/* Filters the first `frames` of the run in place, and may scale the rest by the gains. */
typedef void tw_shelving_kernel(tw_fdn_shelves *shelves, tw_fdn_run *run, size_t frames);

tw_shelving_kernel tw_shelve;
#if TW_HAS_AVX2
tw_shelving_kernel tw_shelve_avx2;
#endif

#endif
