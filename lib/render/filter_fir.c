/* Every third, through a minimum-phase FIR. A new design is crossfaded in over one block. */
#include "render/filter.h"

#include "dsp/fading_fir.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A glide is followed in steps of at least this, since each costs a design. */
#define SMALLEST_STEP_DB 0.1

typedef struct fir_filter {
    tw_filter base;
    tw_fir_designer *designer;
    tw_fading_fir *heard;
    double designed_db[TW_THIRDS];
} fir_filter;

static void losses_of(const tw_arrival *arrival, double *loss_db)
{
    tw_filter_band_losses(arrival, tw_bands_all(TW_BANDS_THIRD), loss_db);
}

static void describe(const double *loss_db, tw_arrival *arrival)
{
    arrival->spectrum = tw_filter_spectrum(tw_bands_all(TW_BANDS_THIRD), loss_db);
}

static void destroy(tw_filter *base)
{
    fir_filter *filter = (fir_filter *)base;
    tw_fir_designer_destroy(filter->designer);
    tw_fading_fir_destroy(filter->heard);
    free(filter);
}

static tw_filter *create(const tw_voice_options *options)
{
    fir_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->base.tail_frames = tw_fir_tap_count(options->rate_hz);
    filter->designer = tw_fir_designer_create(options->rate_hz);
    filter->heard = tw_fading_fir_create(options->rate_hz, options->block_frames, 1);
    if (filter->designer && filter->heard)
        return &filter->base;
    destroy(&filter->base);
    return NULL;
}

static bool is_worth_a_design(const fir_filter *filter, const double *loss_db)
{
    for (int i = 0; i < TW_THIRDS; i++)
        if (fabs(loss_db[i] - filter->designed_db[i]) >= SMALLEST_STEP_DB)
            return true;
    return false;
}

static void set(tw_filter *base, const double *loss_db, tw_filter_change change)
{
    fir_filter *filter = (fir_filter *)base;
    if (change == TW_CHANGE_GLIDING && !is_worth_a_design(filter, loss_db))
        return;
    tw_fir fir = tw_fir_design(filter->designer, loss_db);
    memcpy(filter->designed_db, loss_db, sizeof filter->designed_db);
    tw_fading_fir_load(filter->heard, &fir, change == TW_CHANGE_AT_ONCE);

    tw_bands usual = tw_bands_usual(TW_BANDS_THIRD);
    for (int i = 0; i < usual.count; i++)
        tw_filter_note_miss(base, fir.error_db[tw_band_first_third(usual, i)],
                            tw_band_nominal_hz(usual, i));
}

static void process(tw_filter *base, float *samples)
{
    tw_fading_fir_process(((fir_filter *)base)->heard, samples);
}

const tw_filter_type tw_fir_filter = {TW_THIRDS, losses_of, describe, create,
                                      destroy,   set,       process};
