/* Power and cross spectra by Welch's method ("The use of fast Fourier transform for the estimation
 * of power spectra", 1967), with a Hann window of about a second.
 *
 * Ours: windows step by a third of their length and reach past both ends of the excerpt. Their
 * squares then sum to a constant, so every sample weighs the same, and an impulse or a sweep is
 * measured as well as noise is. Proved in tests/measure/test_measure.c. */
#ifndef TW_MEASURE_WELCH_H
#define TW_MEASURE_WELCH_H

#include "base/memory.h"
#include "measure/excerpt.h"

#include <complex.h>

/* One wet channel against its reference: the same channel of the dry recording if the two have as
 * many, and otherwise the mean of the dry channels. */
typedef struct tw_channel_pair {
    double *reference, *wet;
    double complex *cross; /* wet times the reference's conjugate */
} tw_channel_pair;

/* Starts as {0}. The bins of a power spectrum sum to the faded excerpt's mean square. */
typedef struct tw_spectra {
    size_t bin_count;
    double bin_hz, duration_s;
    double *dry, *wet; /* the energy mean of the channels */
    tw_channel_pair *pairs;
    int pair_count;
    tw_arena arena;
} tw_spectra;

/* Reads two excerpts of the same length and rate to their ends. Without `wet`, only `dry` has a
 * spectrum and there are no pairs. */
tw_status tw_welch(tw_excerpt_reader *dry, tw_excerpt_reader *wet, tw_spectra *spectra,
                   tw_error *error);
void tw_spectra_free(tw_spectra *spectra);

/* The sum of one of the power spectra between two frequencies. Bins at the edges count in part. */
double tw_power_between(const tw_spectra *spectra, const double *power, double low_hz,
                        double high_hz);

#endif
