#include "dsp/pink.h"

#include "base/error.h"

#include <assert.h>
#include <math.h>

enum { PANELS_PER_OCTAVE = 24, SERIES_FROM_BIN = 64 };

/* Three-point Gauss-Legendre quadrature over 0 to 1. */
static const struct {
    double at, weight;
} nodes[] = {{0.1127016653792583, 5.0 / 18}, {0.5, 8.0 / 18}, {0.8872983346207417, 5.0 / 18}};

tw_pink_band tw_pink_band_of(size_t bin_count, double bin_hz, double low_hz, double high_hz)
{
    tw_pink_band band = {.low = low_hz / bin_hz,
                         .high = fmin(high_hz / bin_hz, (double)bin_count - 1)};
    if (band.low < band.high) {
        band.first_bin = (size_t)floor(band.low + 0.5);
        band.end_bin = (size_t)ceil(band.high + 0.5);
    }
    return band;
}

/* The logarithm of the ratio of the edges of a bin's part in the band. For a whole bin that is
 * 2 atanh(1 / (2 bin)), and from SERIES_FROM_BIN on four terms of its series are exact to a double.
 */
static inline double log_width(const tw_pink_band *band, size_t bin)
{
    double low = (double)bin - 0.5, high = (double)bin + 0.5;
    if (bin < SERIES_FROM_BIN || low < band->low || high > band->high)
        return log(fmin(high, band->high) / fmax(low, band->low));
    double x = 1 / (double)bin, square = x * x;
    return x * (1 + square * (1.0 / 12 + square * (1.0 / 80 + square * (1.0 / 448))));
}

double tw_pink_weight(const tw_pink_band *band, size_t bin)
{
    assert(bin >= band->first_bin && bin < band->end_bin);
    return log_width(band, bin) / log(band->high / band->low);
}

double tw_pink_mean(const double *power, size_t bin_count, double bin_hz, double low_hz,
                    double high_hz)
{
    tw_pink_band band = tw_pink_band_of(bin_count, bin_hz, low_hz, high_hz);
    double sum = 0;
    for (size_t bin = band.first_bin; bin < band.end_bin; bin++)
        sum += log_width(&band, bin) * power[bin];
    return band.first_bin < band.end_bin ? sum / log(band.high / band.low) : 0;
}

double tw_pink_mean_of(tw_power_function *power, const void *context, double low_hz, double high_hz)
{
    assert(0 < low_hz && low_hz < high_hz);
    double octaves = log2(high_hz / low_hz), sum = 0;
    int panels = (int)ceil(octaves * PANELS_PER_OCTAVE);
    for (int panel = 0; panel < panels; panel++) {
        for (size_t i = 0; i < TW_COUNT(nodes); i++) {
            double hz = low_hz * exp2(octaves * (panel + nodes[i].at) / panels);
            sum += nodes[i].weight * power(hz, context);
        }
    }
    return sum / panels;
}
