/* A feedback delay network: a dense tail that dies away at a given rate in each octave.
 *
 * Sixteen lines feed each other through a Hadamard matrix, which loses nothing, and each has a
 * filter that loses in proportion to its length, so that all modes of a frequency decay alike
 * (Jot's method). Two more sets of short lines spread the input first, so that the tail is dense
 * from its start. Its level is about 1 for each trip round the lines, and is the caller's to set.
 * Frames are taken in runs no longer than the loop's shortest line, so that each step vectorises.
 * Proved in tests/dsp/test_fdn.c. Only creating allocates. */
#ifndef TW_DSP_FDN_H
#define TW_DSP_FDN_H

#include "base/bands.h"

#include <stddef.h>
#include <stdint.h>

enum { TW_FDN_MAX_OUTPUTS = 16 };

/* Decay times are held between these. */
#define TW_FDN_SHORTEST_S 0.02
#define TW_FDN_LONGEST_S 30.0

typedef struct tw_fdn_options {
    double rate_hz;
    double suits_t60_s; /* sets the lines' lengths; it serves well within a factor of 3 of this */
    uint64_t seed;
} tw_fdn_options;

typedef struct tw_fdn tw_fdn;

/* NULL when memory runs out. It needs a decay before its first block. */
tw_fdn *tw_fdn_create(const tw_fdn_options *options);
void tw_fdn_destroy(tw_fdn *fdn);

/* Each octave, as a whole, measures as the time of its middle third. A decay set before the first
 * block applies at once; the network glides to later ones. */
void tw_fdn_set_decay(tw_fdn *fdn, const double t60_s[TW_THIRDS]);

/* Writes `count` uncorrelated outputs of `frames` each, end to end. The first may be `input`. */
void tw_fdn_process(tw_fdn *fdn, const float *input, size_t frames, float *outputs, size_t count);

#endif
