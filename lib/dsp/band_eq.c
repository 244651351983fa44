#include "dsp/band_eq.h"

#include "base/units.h"
#include "dsp/fading_fir.h"
#include "dsp/pink.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 4, LOWEST_CHECKED_THIRD = TW_AT_100_HZ };

#define TOLERANCE_DB 0.05

/* A third that misses by more is beyond the filter's reach, and chasing it would bend the rest. */
#define LARGEST_CORRECTION_DB 3.0

struct tw_band_eq {
    tw_fading_fir *filter;
    bool has_started;
};

tw_band_eq *tw_band_eq_create(double rate_hz, size_t block_frames, size_t fade_blocks)
{
    tw_band_eq *eq = calloc(1, sizeof *eq);
    if (!eq)
        return NULL;
    eq->filter = tw_fading_fir_create(rate_hz, block_frames, fade_blocks);
    if (eq->filter)
        return eq;
    free(eq);
    return NULL;
}

void tw_band_eq_destroy(tw_band_eq *eq)
{
    if (eq)
        tw_fading_fir_destroy(eq->filter);
    free(eq);
}

void tw_band_eq_force_fade(tw_band_eq *eq)
{
    eq->has_started = true;
}

/* Leaves the filter's response in the bins. */
static void transform(tw_fft *fft, const tw_fir *fir, size_t tap_count)
{
    memset(fft->samples, 0, fft->size * sizeof *fft->samples);
    fft->samples[0] = fir->gain;
    for (size_t n = 0; fir->taps && n < tap_count; n++)
        fft->samples[n] = fir->gain * fir->taps[n];
    tw_fft_forward(fft);
}

/* By how many dB the response, through the filter in the bins, exceeds the target energy. A
 * third in which it has no energy, as above Nyquist, takes the value of the one below. */
static void measure_excess(const tw_band_eq_designer *tools, const double complex *response,
                           const double *energy, double *excess_db)
{
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    tw_fft *fft = tools->fft;
    size_t bins = fft->size / 2 + 1;
    double *power = fft->samples, last_db = 0;
    for (size_t bin = 0; bin < bins; bin++)
        power[bin] = tw_power(response[bin]) * tw_power(fft->bins[bin]);
    for (int i = 0; i < TW_THIRDS; i++) {
        double measured = tw_pink_mean(power, bins, tools->rate_hz / (double)fft->size,
                                       tw_band_low_hz(thirds, i), tw_band_high_hz(thirds, i));
        excess_db[i] = last_db = measured > 0 ? tw_loss_db(energy[i] / measured) : last_db;
    }
}

static bool is_within_tolerance(const double *excess_db)
{
    for (int i = LOWEST_CHECKED_THIRD; i < TW_THIRDS; i++)
        if (fabs(excess_db[i]) > TOLERANCE_DB)
            return false;
    return true;
}

const double complex *tw_band_eq_design(tw_band_eq *eq, const tw_band_eq_designer *tools,
                                        const double complex *response,
                                        const double energy[TW_THIRDS])
{
    assert(tools->fft->size >= tw_fir_tap_count(tools->rate_hz));
    size_t bins = tools->fft->size / 2 + 1;
    for (size_t bin = 0; bin < bins; bin++)
        tools->fft->bins[bin] = 1;
    double loss_db[TW_THIRDS] = {0}, excess_db[TW_THIRDS];
    tw_fir fir = {0};
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double limit_db = round == 0 ? TW_MAX_LOSS_DB : LARGEST_CORRECTION_DB;
        measure_excess(tools, response, energy, excess_db);
        if (round > 0 && is_within_tolerance(excess_db))
            break;
        for (int i = 0; i < TW_THIRDS; i++)
            loss_db[i] += tw_clamp(excess_db[i], -limit_db, limit_db);
        fir = tw_fir_design(tools->designer, loss_db);
        transform(tools->fft, &fir, tw_fir_tap_count(tools->rate_hz));
    }
    tw_fading_fir_load(eq->filter, &fir, !eq->has_started);
    return tools->fft->bins;
}

void tw_band_eq_process(tw_band_eq *eq, float *samples)
{
    eq->has_started = true;
    tw_fading_fir_process(eq->filter, samples);
}
