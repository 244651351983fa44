/* A feedback delay network (FDN): a dense tail that decays at a given rate in each octave.
 *
 *     input --> diffuser --> (+) --> Hadamard matrix --+--> outputs
 *                             ^                        |
 *                             +-- shelves <-- delays <-+      16 lines throughout
 *
 * The matrix is orthogonal, and so loses nothing. Each line's shelving filters lose in
 * proportion to its length, so that all modes of a frequency decay alike (Jot's method). The
 * diffuser is two banks of short delays with a Hadamard matrix between them, and makes the tail
 * dense from its start. The level is about 1 for each trip round the lines, and is the caller's
 * to set.
 *
 * Frames are processed in chunks no longer than the loop's shortest line, so that each step
 * vectorises. Only creating and selecting allocate. Tested in tests/dsp/test_fdn.c. */
#ifndef TW_DSP_FDN_H
#define TW_DSP_FDN_H

#include "base/bands.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TW_FDN_MAX_OUTPUTS = 16 };

/* Decay times are held between these. */
#define TW_FDN_SHORTEST_S 0.02
#define TW_FDN_LONGEST_S 30.0

typedef struct tw_fdn_options {
    double rate_hz;
    double nominal_t60_s; /* sets the lines' lengths; it serves well within a factor of 3 of this */
    uint64_t seed;
} tw_fdn_options;

typedef struct tw_fdn tw_fdn;

/* Replaces the seed by the best of a few that follow from it: the one whose T30 at 125 Hz is
 * nearest to the time asked for. False when memory runs out.
 *
 * Ours. Every mode decays in its time, but a low octave has few, and their beating makes one
 * response's T30 scatter by 8% at 125 Hz in a small room. Equalising the thirds then favours
 * those that start weakly, so that even the mean reads 3% long. Choosing among seeds removes
 * most of both errors, and leaves each mode's decay alone. */
bool tw_fdn_select(tw_fdn_options *options, const double t60_s[TW_THIRDS]);

/* NULL when memory runs out. It needs a decay before its first block. */
tw_fdn *tw_fdn_create(const tw_fdn_options *options);
void tw_fdn_destroy(tw_fdn *fdn);

/* Each octave, as a whole, measures as the time of its middle third. A decay set before the first
 * block applies at once; the network glides to later ones. */
void tw_fdn_set_decay(tw_fdn *fdn, const double t60_s[TW_THIRDS]);

/* Writes `count` uncorrelated outputs of `frames` each, end to end. The first may be `input`. */
void tw_fdn_process(tw_fdn *fdn, const float *input, size_t frames, float *outputs, size_t count);

#endif
