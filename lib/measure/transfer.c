#include "measure/transfer.h"

#include "dsp/fft.h"
#include "dsp/pink.h"

#include <math.h>

/* Ours: a bin 50 dB under its band's mean is a gap in the signal, and says nothing about H. */
#define GAP_SHARE 1e-5

/* Any two sounds are coherent in one look. A short recording has few looks at each bin, so
 * coherence pools neighbouring bins until it has this many, counted as bandwidth times duration. */
#define MIN_LOOKS 6.0

/* Ours: of the dry energy. */
#define MIN_TELLING_SHARE 1e-3

/* Pink-weighted sums over a band, each relative to the reference's power. */
typedef struct band_sums {
    double weight;
    double explained; /* |H|^2 */
    double heard;     /* the wet power, noise and all */
} band_sums;

static band_sums sum_band(const tw_channel_pair *pair, const tw_pink_band *band, size_t pool,
                          double gap_power)
{
    band_sums sums = {0};
    for (size_t first = band->first_bin; first < band->end_bin; first += pool) {
        double weight = 0, reference = 0, wet = 0;
        double complex cross = 0;
        for (size_t bin = first; bin < first + pool && bin < band->end_bin; bin++) {
            if (pair->reference[bin] <= gap_power)
                continue;
            weight += tw_pink_weight(band, bin);
            reference += pair->reference[bin];
            wet += pair->wet[bin];
            cross += pair->cross[bin];
        }
        if (reference > 0) {
            sums.weight += weight;
            sums.explained += weight * tw_power(cross / reference);
            sums.heard += weight * (wet / reference);
        }
    }
    return sums;
}

tw_transfer tw_transfer_between(const tw_spectra *spectra, double low_hz, double high_hz)
{
    tw_pink_band band = tw_pink_band_of(spectra->bin_count, spectra->bin_hz, low_hz, high_hz);
    size_t pool = (size_t)ceil(MIN_LOOKS / (spectra->duration_s * spectra->bin_hz));

    /* Each channel counts by its share of the dry energy. */
    double passed = 0, explained = 0, heard = 0;
    for (int i = 0; i < spectra->pair_count; i++) {
        const tw_channel_pair *pair = &spectra->pairs[i];
        double power = tw_power_between(spectra, pair->reference, low_hz, high_hz);
        double gap_power = GAP_SHARE * power * spectra->bin_hz / (high_hz - low_hz);
        band_sums fine = sum_band(pair, &band, 1, gap_power);
        if (fine.weight == 0)
            continue;
        band_sums pooled = pool > 1 ? sum_band(pair, &band, pool, gap_power) : fine;
        passed += power * (fine.explained / fine.weight);
        explained += power * (pooled.explained / pooled.weight);
        heard += power * (pooled.heard / pooled.weight);
    }
    double dry = tw_power_between(spectra, spectra->dry, low_hz, high_hz) * spectra->pair_count;
    return (tw_transfer){dry > 0 ? passed / dry : NAN, heard > 0 ? explained / heard : NAN};
}

double tw_telling_coherence(const tw_spectra *spectra, tw_bands octaves, int band)
{
    double low_hz = tw_band_low_hz(octaves, band), high_hz = tw_band_high_hz(octaves, band);
    double all = tw_power_between(spectra, spectra->dry, 0, INFINITY);
    return tw_power_between(spectra, spectra->dry, low_hz, high_hz) > MIN_TELLING_SHARE * all
               ? tw_transfer_between(spectra, low_hz, high_hz).coherence
               : NAN;
}
