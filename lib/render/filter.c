#include "render/filter.h"

#include "base/units.h"
#include "dsp/fading_fir.h"
#include "dsp/one_pole.h"
#include "dsp/samples.h"
#include "render/band_gains.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An arrival's losses, folded to a filter's own bands. */
static void band_losses(const tw_arrival *arrival, tw_bands bands, double *loss_db)
{
    const tw_spectrum *spectrum = &arrival->spectrum;
    tw_spectrum folded;
    if (!tw_bands_equal(spectrum->bands, bands)) {
        folded = tw_spectrum_fold(spectrum, bands);
        spectrum = &folded;
    }
    for (int i = 0; i < bands.count; i++)
        loss_db[i] = tw_spectrum_loss_db(spectrum, i);
}

static tw_spectrum spectrum_of(tw_bands bands, const double *loss_db)
{
    tw_spectrum spectrum = {.bands = bands};
    for (int i = 0; i < bands.count; i++)
        spectrum.tau[i] = tw_tau(loss_db[i]);
    return spectrum;
}

/* Keeps an error if it is the worst so far. */
static void record_error(tw_filter *filter, double error_db, double band_hz)
{
    if (fabs(error_db) > fabs(filter->worst_error.error_db))
        filter->worst_error = (tw_filter_error){error_db, band_hz};
}

/* ---- Every third, through a minimum-phase FIR ---- */

/* A glide is followed in steps of at least this, since each costs a design. A new design is
 * crossfaded in over one block. */
#define SMALLEST_STEP_DB 0.1

typedef struct fir_filter {
    tw_filter base;
    tw_fir_designer *designer;
    tw_fading_fir *fading;
    double designed_db[TW_THIRDS];
} fir_filter;

static void fir_losses_of(const tw_arrival *arrival, double *loss_db)
{
    band_losses(arrival, tw_bands_all(TW_BANDS_THIRD), loss_db);
}

static void fir_describe(const double *loss_db, tw_arrival *arrival)
{
    arrival->spectrum = spectrum_of(tw_bands_all(TW_BANDS_THIRD), loss_db);
}

static void fir_destroy(tw_filter *base)
{
    fir_filter *filter = (fir_filter *)base;
    tw_fir_designer_destroy(filter->designer);
    tw_fading_fir_destroy(filter->fading);
    free(filter);
}

static tw_filter *fir_create(const tw_filter_options *options)
{
    fir_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->base.tail_frames = tw_fir_tap_count(options->rate_hz);
    filter->designer = tw_fir_designer_create(options->rate_hz);
    filter->fading = tw_fading_fir_create(options->rate_hz, options->block_frames, 1);
    if (filter->designer && filter->fading)
        return &filter->base;
    fir_destroy(&filter->base);
    return NULL;
}

static bool needs_redesign(const fir_filter *filter, const double *loss_db)
{
    for (int i = 0; i < TW_THIRDS; i++)
        if (fabs(loss_db[i] - filter->designed_db[i]) >= SMALLEST_STEP_DB)
            return true;
    return false;
}

static void fir_set(tw_filter *base, const double *loss_db, tw_filter_change change)
{
    fir_filter *filter = (fir_filter *)base;
    if (change == TW_CHANGE_GLIDING && !needs_redesign(filter, loss_db))
        return;
    tw_fir fir = tw_fir_design(filter->designer, loss_db);
    memcpy(filter->designed_db, loss_db, sizeof filter->designed_db);
    tw_fading_fir_load(filter->fading, &fir, change == TW_CHANGE_IMMEDIATE);

    tw_bands usual = tw_bands_usual(TW_BANDS_THIRD);
    for (int i = 0; i < usual.count; i++)
        record_error(base, fir.error_db[tw_band_first_third(usual, i)],
                     tw_band_nominal_hz(usual, i));
}

static void fir_process(tw_filter *base, float *samples)
{
    tw_fading_fir_process(((fir_filter *)base)->fading, samples);
}

const tw_filter_type tw_fir_filter = {TW_THIRDS,   fir_losses_of, fir_describe, fir_create,
                                      fir_destroy, fir_set,       fir_process};

/* ---- Three bands, through crossovers ---- */

/* By then the lower crossover's ringing has fallen by more than 200 dB. */
#define THREE_BAND_TAIL_S 0.02

typedef struct three_band_filter {
    tw_filter base;
    bool compensate;
    tw_three_band_overlap overlap;
    tw_band_gains bands;
} three_band_filter;

static void three_band_losses_of(const tw_arrival *arrival, double *loss_db)
{
    band_losses(arrival, tw_bands_usual(TW_BANDS_THREE), loss_db);
}

static void three_band_describe(const double *loss_db, tw_arrival *arrival)
{
    arrival->spectrum = spectrum_of(tw_bands_usual(TW_BANDS_THREE), loss_db);
}

static tw_filter *three_band_create(const tw_filter_options *options)
{
    three_band_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->base.tail_frames = (size_t)(THREE_BAND_TAIL_S * options->rate_hz);
    filter->compensate = options->compensate;
    if (filter->compensate)
        filter->overlap = tw_three_band_overlap_at(options->rate_hz);
    filter->bands = tw_band_gains_at(options->rate_hz, options->block_frames);
    return &filter->base;
}

static void three_band_destroy(tw_filter *base)
{
    free(base);
}

static void record_errors(three_band_filter *filter, const double *loss_db)
{
    for (int i = 0; i < TW_THREE_BANDS; i++) {
        double tau = tw_three_band_tau(&filter->overlap, &filter->bands.target, i);
        record_error(&filter->base, tw_loss_db(tau) - loss_db[i],
                     tw_band_nominal_hz(tw_bands_usual(TW_BANDS_THREE), i));
    }
}

static void three_band_set(tw_filter *base, const double *loss_db, tw_filter_change change)
{
    three_band_filter *filter = (three_band_filter *)base;
    tw_band_gains_set(&filter->bands, loss_db, filter->compensate ? &filter->overlap : NULL,
                      change == TW_CHANGE_IMMEDIATE);
    if (filter->compensate && filter->bands.is_engaged)
        record_errors(filter, loss_db);
}

static void three_band_process(tw_filter *base, float *samples)
{
    tw_band_gains *bands = &((three_band_filter *)base)->bands;
    tw_band_gains_process(bands, samples, bands->block_frames);
}

const tw_filter_type tw_three_band_filter = {
    TW_THREE_BANDS,     three_band_losses_of, three_band_describe, three_band_create,
    three_band_destroy, three_band_set,       three_band_process};

/* ---- A gain and a one-pole low-pass ---- */

/* By then a pole at 20 Hz has fallen by more than 100 dB. */
#define LOWPASS_TAIL_S 0.1

/* Ours. The cutoff glides as the loss that it causes at the top of hearing, which is a finite
 * number even when there is no cutoff at all. */
enum { GAIN_LOSS, POLE_LOSS, LOSS_COUNT };

typedef struct lowpass_coefficients {
    double gain;
    bool has_pole;
    tw_one_pole pole;
} lowpass_coefficients;

typedef struct lowpass_filter {
    tw_filter base;
    size_t block_frames;
    double rate_hz;
    lowpass_coefficients previous, target;
    tw_one_pole_state state;
} lowpass_filter;

static void lowpass_losses_of(const tw_arrival *arrival, double *loss_db)
{
    double ratio = TW_TOP_OF_HEARING_HZ / arrival->lowpass.cutoff_hz;
    loss_db[GAIN_LOSS] = tw_loss_db(arrival->lowpass.gain * arrival->lowpass.gain);
    loss_db[POLE_LOSS] = tw_loss_db(1 / (1 + ratio * ratio));
}

static tw_lowpass lowpass_of(const double *loss_db)
{
    double ratio = sqrt(tw_tau(-loss_db[POLE_LOSS]) - 1);
    return (tw_lowpass){tw_amplitude(-loss_db[GAIN_LOSS]),
                        ratio > 0 ? TW_TOP_OF_HEARING_HZ / ratio : INFINITY};
}

static void lowpass_describe(const double *loss_db, tw_arrival *arrival)
{
    arrival->lowpass = lowpass_of(loss_db);
}

static tw_filter *lowpass_create(const tw_filter_options *options)
{
    lowpass_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->base.tail_frames = (size_t)(LOWPASS_TAIL_S * options->rate_hz);
    filter->block_frames = options->block_frames;
    filter->rate_hz = options->rate_hz;
    return &filter->base;
}

static void lowpass_destroy(tw_filter *base)
{
    free(base);
}

static void lowpass_set(tw_filter *base, const double *loss_db, tw_filter_change change)
{
    lowpass_filter *filter = (lowpass_filter *)base;
    tw_lowpass lowpass = lowpass_of(loss_db);
    filter->target =
        (lowpass_coefficients){.gain = lowpass.gain,
                               .has_pole = isfinite(lowpass.cutoff_hz),
                               .pole = tw_one_pole_at(lowpass.cutoff_hz, filter->rate_hz)};
    if (change == TW_CHANGE_IMMEDIATE)
        filter->previous = filter->target;
}

static void lowpass_process(tw_filter *base, float *samples)
{
    lowpass_filter *filter = (lowpass_filter *)base;
    size_t frames = filter->block_frames;
    if (filter->previous.has_pole || filter->target.has_pole)
        tw_one_pole_process(&filter->state, &filter->previous.pole, &filter->target.pole, samples,
                            frames);
    else
        filter->state = (tw_one_pole_state){samples[frames - 1], samples[frames - 1]};
    tw_apply_gain(samples, frames, filter->previous.gain, filter->target.gain);
    filter->previous = filter->target;
}

const tw_filter_type tw_lowpass_filter = {LOSS_COUNT,     lowpass_losses_of, lowpass_describe,
                                          lowpass_create, lowpass_destroy,   lowpass_set,
                                          lowpass_process};
