/* Pink-weighted means over a band: the integral of power df/f, divided by ln(high/low).
 *
 * Of a filter's |H|^2, that is the fraction of pink noise's energy in the band that the filter lets
 * through, which is what a placard states. Tested against closed forms in tests/dsp/test_pink.c. */
#ifndef TW_DSP_PINK_H
#define TW_DSP_PINK_H

#include <stddef.h>

/* The part of a sampled spectrum that a band covers. Bin k stands for the frequencies within half
 * a bin of k * bin_hz, so the bins at a band's edges count in part. */
typedef struct tw_pink_band {
    size_t first_bin, end_bin; /* the end is one past the last; equal if the band is empty */
    double low, high;          /* the edges, in bins */
} tw_pink_band;

/* `bin_count` bins run from 0 Hz to Nyquist, where the band is cut off. 0 < low_hz. */
tw_pink_band tw_pink_band_of(size_t bin_count, double bin_hz, double low_hz, double high_hz);

/* The weight of a bin from first_bin up to end_bin. A band's weights sum to 1. */
double tw_pink_weight(const tw_pink_band *band, size_t bin);

/* The mean of a sampled power spectrum, or 0 for a band wholly above Nyquist. */
double tw_pink_mean(const double *power, size_t bin_count, double bin_hz, double low_hz,
                    double high_hz);

typedef double tw_power_function(double hz, const void *context);

/* The mean of a function that is smooth over a quarter tone. 0 < low_hz < high_hz. */
double tw_pink_mean_of(tw_power_function *power, const void *context, double low_hz,
                       double high_hz);

#endif
