/* The absorption filters in the loop of a feedback delay network: a gain and a cascade of
 * shelves for each line. They work in double precision, since the lowest corner is a thousandth
 * of the rate. The scalar reference in fdn.c and the AVX2 version are compared in
 * tests/dsp/test_fdn.c. */
#ifndef TW_DSP_FDN_KERNELS_H
#define TW_DSP_FDN_KERNELS_H

#include "base/cpu.h"

#include <stddef.h>

enum { TW_FDN_LINES = 16, TW_FDN_MAX_SHELVES = 9, TW_FDN_CHUNK_FRAMES = 32 };

/* A few frames of every line. */
typedef struct tw_fdn_chunk {
    float lines[TW_FDN_LINES][TW_FDN_CHUNK_FRAMES];
} tw_fdn_chunk;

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

/* Filters the first `frames` of the chunk in place, and may scale the rest by the gains. */
typedef void tw_fdn_absorb_kernel(tw_fdn_shelves *shelves, tw_fdn_chunk *chunk, size_t frames);

tw_fdn_absorb_kernel tw_fdn_absorb;
#if TW_HAS_AVX2
tw_fdn_absorb_kernel tw_fdn_absorb_avx2;
#endif

#endif
