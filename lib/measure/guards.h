/* The checks that every loss goes through, whether it is taken whole or in windows: dead channels,
 * dropouts, coherence, and how much of the two recordings was measured. Each fault would otherwise
 * read as a loss. The thresholds are ours. Tested in tests/cli/test_measure_coverage.c. */
#ifndef TW_MEASURE_GUARDS_H
#define TW_MEASURE_GUARDS_H

#include "measure/align.h"

/* Fills in the timing, the coverage, the clipped samples and the silence of `loss`, and flags every
 * band if a channel is dead. `live_gain` is the factor on the transmitted energy that leaves out
 * the dead channels. */
tw_status tw_guard_overlap(tw_overlap *overlap, const tw_excerpt *selection,
                           const tw_measure_options *options, tw_measured *loss, double *live_gain,
                           tw_error *error);

/* TW_MEASURED_GAPS if this part of the wet recording is silent while the dry one sounds, or 0. */
unsigned tw_dropout_flag(const tw_overlap *overlap, const tw_excerpt *part);

/* The flag for a band of low coherence, or 0. That comes from noise, or from a path that changes
 * or reverberates. On a steady path noise is to blame. Otherwise a user who asked for energy or
 * filters expects such a path, and gets no flag. `overlap` is NULL for recordings that share no
 * sound. */
unsigned tw_low_coherence_flag(const tw_overlap *overlap, tw_method asked);

#endif
