/* Three bands through crossovers. */
#include "render/filter.h"

#include "base/units.h"
#include "render/band_gains.h"

#include <stdlib.h>

/* By then the lower crossover's ringing has fallen by more than 200 dB. */
#define TAIL_S 0.02

typedef struct three_band_filter {
    tw_filter base;
    bool compensate;
    tw_three_band_overlap overlap;
    tw_band_gains bands;
} three_band_filter;

static void losses_of(const tw_arrival *arrival, double *loss_db)
{
    tw_filter_band_losses(arrival, tw_bands_usual(TW_BANDS_THREE), loss_db);
}

static void describe(const double *loss_db, tw_arrival *arrival)
{
    arrival->spectrum = tw_filter_spectrum(tw_bands_usual(TW_BANDS_THREE), loss_db);
}

static tw_filter *create(const tw_voice_options *options)
{
    three_band_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->base.tail_frames = (size_t)(TAIL_S * options->rate_hz);
    filter->compensate = options->compensate;
    if (filter->compensate)
        filter->overlap = tw_three_band_overlap_at(options->rate_hz);
    filter->bands = tw_band_gains_at(options->rate_hz, options->block_frames);
    return &filter->base;
}

static void destroy(tw_filter *base)
{
    free(base);
}

static void note_misses(three_band_filter *filter, const double *loss_db)
{
    for (int i = 0; i < TW_THREE_BANDS; i++) {
        double tau = tw_three_band_tau(&filter->overlap, &filter->bands.newest, i);
        tw_filter_note_miss(&filter->base, tw_loss_db(tau) - loss_db[i],
                            tw_band_nominal_hz(tw_bands_usual(TW_BANDS_THREE), i));
    }
}

static void set(tw_filter *base, const double *loss_db, tw_filter_change change)
{
    three_band_filter *filter = (three_band_filter *)base;
    tw_band_gains_set(&filter->bands, loss_db, filter->compensate ? &filter->overlap : NULL,
                      change == TW_CHANGE_AT_ONCE);
    if (filter->compensate && filter->bands.is_in)
        note_misses(filter, loss_db);
}

static void process(tw_filter *base, float *samples)
{
    tw_band_gains *bands = &((three_band_filter *)base)->bands;
    tw_band_gains_process(bands, samples, bands->block_frames);
}

const tw_filter_type tw_three_band_filter = {TW_THREE_BANDS, losses_of, describe, create,
                                             destroy,        set,       process};
