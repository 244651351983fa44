/* Every third, through a minimum-phase FIR. A new design is crossfaded in over one block. */
#include "render/filter.h"

#include "dsp/convolver.h"
#include "dsp/fir.h"
#include "dsp/samples.h"

#include <stdlib.h>
#include <string.h>

/* A glide is followed in steps of at least this, since each costs a design. */
#define SMALLEST_STEP_DB 0.1

enum { SLOTS = 2 };

typedef struct fir_filter {
    tw_filter base;
    size_t block_frames;
    tw_fir_designer *designer;
    tw_convolver *convolver;
    struct {
        double gain;
        bool flat;
    } slots[SLOTS];
    size_t heard, newest; /* slots; they differ while a crossfade is due */
    double designed_db[TW_THIRDS];
    float fading[]; /* one block through the old design */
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
    tw_convolver_destroy(filter->convolver);
    free(filter);
}

static tw_filter *create(const tw_voice_options *options)
{
    fir_filter *filter = calloc(1, sizeof *filter + options->block_frames * sizeof(float));
    if (!filter)
        return NULL;
    size_t tap_count = tw_fir_tap_count(options->rate_hz);
    filter->base.tail_frames = tap_count;
    filter->block_frames = options->block_frames;
    filter->designer = tw_fir_designer_create(options->rate_hz);
    filter->convolver = tw_convolver_create(options->block_frames, tap_count, SLOTS);
    if (filter->designer && filter->convolver)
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

    filter->newest = change == TW_CHANGE_AT_ONCE ? filter->heard : 1 - filter->heard;
    filter->slots[filter->newest].gain = fir.gain;
    filter->slots[filter->newest].flat = !fir.taps;
    if (fir.taps)
        tw_convolver_load(filter->convolver, filter->newest, fir.taps);

    tw_bands usual = tw_bands_usual(TW_BANDS_THIRD);
    for (int i = 0; i < usual.count; i++)
        tw_filter_note_miss(base, fir.error_db[tw_band_first_third(usual, i)],
                            tw_band_nominal_hz(usual, i));
}

/* The samples hold the block that the convolver has just been given. */
static void hear(fir_filter *filter, size_t slot, float *samples)
{
    double gain = filter->slots[slot].gain;
    if (!filter->slots[slot].flat)
        tw_convolver_read(filter->convolver, slot, samples);
    tw_apply_gain(samples, filter->block_frames, gain, gain);
}

static void process(tw_filter *base, float *samples)
{
    fir_filter *filter = (fir_filter *)base;
    tw_convolver_push(filter->convolver, samples);
    if (filter->heard == filter->newest) {
        hear(filter, filter->heard, samples);
        return;
    }
    memcpy(filter->fading, samples, filter->block_frames * sizeof *samples);
    hear(filter, filter->heard, filter->fading);
    hear(filter, filter->newest, samples);
    tw_crossfade(filter->fading, samples, filter->block_frames);
    filter->heard = filter->newest;
}

const tw_filter_type tw_fir_filter = {TW_THIRDS, losses_of, describe, create,
                                      destroy,   set,       process};
