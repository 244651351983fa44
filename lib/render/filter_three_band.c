/* Three bands through crossovers. These turn the phase even when flat, so the sound stays dry until
 * its first loss. It is then crossfaded in over one block, and the filter stays in. */
#include "render/filter.h"

#include "base/units.h"
#include "dsp/samples.h"
#include "dsp/three_band.h"

#include <stdlib.h>
#include <string.h>

/* By then the lower crossover's ringing has fallen by more than 200 dB. */
#define TAIL_S 0.02

typedef struct three_band_filter {
    tw_filter base;
    size_t block_frames;
    bool compensate;
    tw_three_band_overlap overlap;
    tw_three_band crossovers;
    tw_three_gains heard, newest;
    bool was_in, is_in;
    float dry[]; /* one block */
} three_band_filter;

static void losses_of(const tw_arrival *arrival, double *loss_db)
{
    tw_filter_band_losses(arrival, tw_bands_usual(TW_BANDS_THREE), loss_db);
}

static tw_filter *create(const tw_voice_options *options)
{
    three_band_filter *filter = calloc(1, sizeof *filter + options->block_frames * sizeof(float));
    if (!filter)
        return NULL;
    filter->base.tail_frames = (size_t)(TAIL_S * options->rate_hz);
    filter->block_frames = options->block_frames;
    filter->compensate = options->compensate;
    filter->overlap = tw_three_band_overlap_at(options->rate_hz);
    filter->crossovers = tw_three_band_at(options->rate_hz);
    return &filter->base;
}

static void destroy(tw_filter *base)
{
    free(base);
}

static void compensate(three_band_filter *filter, const double *loss_db)
{
    filter->newest = tw_three_band_compensate(&filter->overlap, &filter->newest);
    for (int i = 0; i < TW_THREE_BANDS; i++) {
        double tau = tw_three_band_tau(&filter->overlap, &filter->newest, i);
        tw_filter_note_miss(&filter->base, tw_loss_db(tau) - loss_db[i],
                            tw_band_nominal_hz(tw_bands_usual(TW_BANDS_THREE), i));
    }
}

static void set(tw_filter *base, const double *loss_db, tw_filter_change change)
{
    three_band_filter *filter = (three_band_filter *)base;
    bool has_loss = false;
    for (int i = 0; i < TW_THREE_BANDS; i++) {
        filter->newest.band[i] = tw_amplitude(-loss_db[i]);
        has_loss = has_loss || loss_db[i] != 0;
    }
    if (filter->compensate && has_loss)
        compensate(filter, loss_db);
    if (change == TW_CHANGE_AT_ONCE) {
        filter->heard = filter->newest;
        filter->was_in = has_loss;
    }
    filter->is_in = filter->was_in || has_loss;
}

static void process(tw_filter *base, float *samples)
{
    three_band_filter *filter = (three_band_filter *)base;
    size_t frames = filter->block_frames;
    if (!filter->was_in)
        memcpy(filter->dry, samples, frames * sizeof *samples);
    /* The crossovers run even while they are out, so that they come in with no transient. */
    tw_three_band_process(&filter->crossovers, &filter->heard, &filter->newest,
                          filter->is_in ? samples : filter->dry, frames);
    if (filter->is_in && !filter->was_in)
        tw_crossfade(filter->dry, samples, frames);
    filter->heard = filter->newest;
    filter->was_in = filter->is_in;
}

const tw_filter_type tw_three_band_filter = {TW_THREE_BANDS, losses_of, create,
                                             destroy,        set,       process};
