/* A gain and a one-pole low-pass. Ours: the cutoff glides as the loss that it causes at the top of
 * hearing, which is a finite number even when there is no cutoff at all. */
#include "render/filter.h"

#include "base/units.h"
#include "dsp/one_pole.h"
#include "dsp/samples.h"

#include <stdlib.h>

/* By then a pole at 20 Hz has fallen by more than 100 dB. */
#define TAIL_S 0.1

enum { GAIN_LOSS, POLE_LOSS, LOSS_COUNT };

typedef struct setting {
    double gain;
    bool has_pole;
    tw_one_pole pole;
} setting;

typedef struct lowpass_filter {
    tw_filter base;
    size_t block_frames;
    double rate_hz;
    setting heard, newest;
    tw_one_pole_state state;
} lowpass_filter;

static void losses_of(const tw_arrival *arrival, double *loss_db)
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

static void describe(const double *loss_db, tw_arrival *arrival)
{
    arrival->lowpass = lowpass_of(loss_db);
}

static tw_filter *create(const tw_voice_options *options)
{
    lowpass_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->base.tail_frames = (size_t)(TAIL_S * options->rate_hz);
    filter->block_frames = options->block_frames;
    filter->rate_hz = options->rate_hz;
    return &filter->base;
}

static void destroy(tw_filter *base)
{
    free(base);
}

static void set(tw_filter *base, const double *loss_db, tw_filter_change change)
{
    lowpass_filter *filter = (lowpass_filter *)base;
    tw_lowpass lowpass = lowpass_of(loss_db);
    filter->newest = (setting){.gain = lowpass.gain,
                               .has_pole = isfinite(lowpass.cutoff_hz),
                               .pole = tw_one_pole_at(lowpass.cutoff_hz, filter->rate_hz)};
    if (change == TW_CHANGE_AT_ONCE)
        filter->heard = filter->newest;
}

static void process(tw_filter *base, float *samples)
{
    lowpass_filter *filter = (lowpass_filter *)base;
    size_t frames = filter->block_frames;
    if (filter->heard.has_pole || filter->newest.has_pole)
        tw_one_pole_process(&filter->state, &filter->heard.pole, &filter->newest.pole, samples,
                            frames);
    else
        filter->state = (tw_one_pole_state){samples[frames - 1], samples[frames - 1]};
    tw_apply_gain(samples, frames, filter->heard.gain, filter->newest.gain);
    filter->heard = filter->newest;
}

const tw_filter_type tw_lowpass_filter = {LOSS_COUNT, losses_of, describe, create,
                                          destroy,    set,       process};
