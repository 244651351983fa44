#include "dsp/fir.h"

#include "base/units.h"
#include "dsp/band_curve.h"
#include "dsp/fft.h"
#include "dsp/pink.h"
#include "dsp/samples.h"

#include <stdlib.h>

enum {
    OVERSAMPLING = 2,       /* bins to a tap, so that the cepstrum barely wraps round */
    TAPERED_PART = 4,       /* the last quarter of the taps fades out */
    INTERPOLATED_BINS = 12, /* round each frequency at which the response is read */
    LOWEST_JUDGED_THIRD = TW_AT_50_HZ,
    MAX_ROUNDS = 4
};

#define SHORTEST_S 0.16
#define GOOD_ENOUGH_DB 0.003
#define LARGEST_CORRECTION_DB 3.0
#define FLAT_WITHIN_DB 1e-9
#define NEPERS_PER_DB 0.11512925464970229 /* of amplitude */

struct tw_fir_designer {
    size_t tap_count;
    double bin_hz;
    int whole_thirds; /* how many lie below Nyquist */
    tw_fft *fft;
    double *positions;                  /* of each bin, along the curve */
    double *taper;                      /* of the last taps */
    double lagrange[INTERPOLATED_BINS]; /* the constant factor of each bin's polynomial */
    float *trial, *best;
};

size_t tw_fir_tap_count(double rate_hz)
{
    return tw_power_of_two((size_t)(rate_hz * SHORTEST_S));
}

static void tabulate(tw_fir_designer *designer)
{
    for (size_t bin = 0; bin <= designer->fft->size / 2; bin++)
        designer->positions[bin] = tw_band_curve_position((double)bin * designer->bin_hz);
    size_t tapered = designer->tap_count / TAPERED_PART;
    for (size_t n = 0; n < tapered; n++)
        designer->taper[n] = 0.5 + 0.5 * cos(tw_ramp(0, TW_PI, n, tapered));
    for (int i = 0; i < INTERPOLATED_BINS; i++) {
        double product = 1;
        for (int other = 0; other < INTERPOLATED_BINS; other++)
            product *= other == i ? 1 : i - other;
        designer->lagrange[i] = 1 / product;
    }
}

tw_fir_designer *tw_fir_designer_create(double rate_hz)
{
    tw_fir_designer *designer = calloc(1, sizeof *designer);
    if (!designer)
        return NULL;
    designer->tap_count = tw_fir_tap_count(rate_hz);
    size_t size = OVERSAMPLING * designer->tap_count;
    designer->fft = tw_fft_create(size);
    designer->positions = calloc(size / 2 + 1, sizeof *designer->positions);
    designer->taper = calloc(designer->tap_count / TAPERED_PART, sizeof *designer->taper);
    designer->trial = calloc(designer->tap_count, sizeof *designer->trial);
    designer->best = calloc(designer->tap_count, sizeof *designer->best);
    if (!designer->fft || !designer->positions || !designer->taper || !designer->trial ||
        !designer->best) {
        tw_fir_designer_destroy(designer);
        return NULL;
    }

    designer->bin_hz = rate_hz / (double)size;
    tabulate(designer);
    for (int third = 0; third < TW_THIRDS; third++)
        designer->whole_thirds +=
            tw_band_high_hz(tw_bands_all(TW_BANDS_THIRD), third) < rate_hz / 2;
    return designer;
}

void tw_fir_designer_destroy(tw_fir_designer *designer)
{
    if (!designer)
        return;
    tw_fft_destroy(designer->fft);
    free(designer->positions);
    free(designer->taper);
    free(designer->trial);
    free(designer->best);
    free(designer);
}

/* From a log magnitude in the bins to the minimum-phase response in the samples. */
static void minimum_phase(tw_fft *fft)
{
    size_t half = fft->size / 2;
    double scale = 1 / (double)fft->size;
    tw_fft_inverse(fft);
    for (size_t n = 0; n < fft->size; n++)
        fft->samples[n] *= n == 0 || n == half ? scale : n < half ? 2 * scale : 0;
    tw_fft_forward(fft);
    for (size_t bin = 0; bin <= half; bin++) {
        double size = scale * exp(creal(fft->bins[bin])), phase = cimag(fft->bins[bin]);
        fft->bins[bin] = size * cos(phase) + size * sin(phase) * I;
    }
    tw_fft_inverse(fft);
}

static void make_trial(tw_fir_designer *designer, const tw_band_curve *curve)
{
    tw_fft *fft = designer->fft;
    size_t bins = fft->size / 2 + 1;
    double *level_db = fft->samples;
    tw_band_curve_db(curve, designer->positions, bins, level_db);
    for (size_t bin = 0; bin < bins; bin++)
        fft->bins[bin] = NEPERS_PER_DB * level_db[bin];
    minimum_phase(fft);

    size_t tapered = designer->tap_count / TAPERED_PART, whole = designer->tap_count - tapered;
    for (size_t n = 0; n < tapered; n++)
        fft->samples[whole + n] *= designer->taper[n];
    for (size_t n = 0; n < designer->tap_count; n++)
        designer->trial[n] = (float)tw_flush(fft->samples[n]);
}

/* Any bin, also below 0 Hz or above Nyquist. */
static double complex mirrored_bin(const tw_fft *fft, long bin)
{
    long size = (long)fft->size;
    return bin < 0          ? conj(fft->bins[-bin])
           : bin > size / 2 ? conj(fft->bins[size - bin])
                            : fft->bins[bin];
}

/* The trial's power between bins, by Lagrange's polynomial. A low third holds only a few bins, and
 * summing them as steps would misread a steep one. */
static double trial_power(double hz, const void *context)
{
    const tw_fir_designer *designer = context;
    double at = hz / designer->bin_hz;
    double complex response = 0;
    long first = (long)at + 1 - INTERPOLATED_BINS / 2;
    /* Each polynomial is the product of the distances to the bins below and to those above. */
    double offset = at - (double)first, below[INTERPOLATED_BINS] = {1}, above = 1;
    for (int i = 1; i < INTERPOLATED_BINS; i++)
        below[i] = below[i - 1] * (offset - (i - 1));
    for (int i = INTERPOLATED_BINS - 1; i >= 0; i--) {
        response +=
            designer->lagrange[i] * below[i] * above * mirrored_bin(designer->fft, first + i);
        above *= offset - i;
    }
    return tw_power(response);
}

static void measure_trial(tw_fir_designer *designer, double level_db[TW_THIRDS])
{
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    /* Starting early turns only the phase, and slows the tail's ripple enough to interpolate. */
    size_t size = designer->fft->size, early = designer->tap_count / 4;
    for (size_t n = 0; n < size; n++)
        designer->fft->samples[n < early ? size - early + n : n - early] =
            n < designer->tap_count ? designer->trial[n] : 0;
    tw_fft_forward(designer->fft);
    for (int i = 0; i < designer->whole_thirds; i++)
        level_db[i] = -tw_loss_db(tw_pink_mean_of(trial_power, designer, tw_band_low_hz(thirds, i),
                                                  tw_band_high_hz(thirds, i)));
}

/* Leaves the best of a few trials in designer->best, and its levels in `best_db`. */
static void refine(tw_fir_designer *designer, const double *wanted_db, double *best_db)
{
    tw_band_curve curve = tw_band_curve_through(wanted_db);
    double aim_db[TW_THIRDS], least_squares = INFINITY;
    for (int i = 0; i < TW_THIRDS; i++)
        aim_db[i] = wanted_db[i];

    for (int round = 0; round < MAX_ROUNDS; round++) {
        double level_db[TW_THIRDS] = {0}, squares = 0, worst_db = 0;
        tw_band_curve_fit(&curve, aim_db);
        make_trial(designer, &curve);
        measure_trial(designer, level_db);
        for (int i = LOWEST_JUDGED_THIRD; i < designer->whole_thirds; i++) {
            double short_db = wanted_db[i] - level_db[i];
            aim_db[i] += tw_clamp(short_db, -LARGEST_CORRECTION_DB, LARGEST_CORRECTION_DB);
            squares += short_db * short_db;
            worst_db = fmax(worst_db, fabs(short_db));
        }
        if (round == 0 || squares < least_squares) {
            float *spare = designer->best;
            designer->best = designer->trial;
            designer->trial = spare;
            least_squares = squares;
            for (int i = 0; i < TW_THIRDS; i++)
                best_db[i] = level_db[i];
        }
        if (worst_db < GOOD_ENOUGH_DB)
            return;
    }
}

tw_fir tw_fir_design(tw_fir_designer *designer, const double loss_db[TW_THIRDS])
{
    /* The third after the whole ones may still begin below Nyquist. */
    int last = designer->whole_thirds < TW_THIRDS ? designer->whole_thirds : TW_THIRDS - 1;
    double least_db = loss_db[0], most_db = loss_db[0];
    for (int i = 1; i <= last; i++) {
        least_db = fmin(least_db, loss_db[i]);
        most_db = fmax(most_db, loss_db[i]);
    }
    tw_fir fir = {.gain = tw_amplitude(-least_db)};
    if (most_db - least_db < FLAT_WITHIN_DB)
        return fir;

    double wanted_db[TW_THIRDS], level_db[TW_THIRDS];
    for (int i = 0; i < TW_THIRDS; i++)
        wanted_db[i] = fmax(least_db - loss_db[i < last ? i : last], -TW_FIR_RANGE_DB);
    refine(designer, wanted_db, level_db);
    fir.taps = designer->best;
    for (int i = 0; i < designer->whole_thirds; i++)
        fir.error_db[i] = least_db - level_db[i] - loss_db[i];
    return fir;
}
