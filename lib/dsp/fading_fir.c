#include "dsp/fading_fir.h"

#include "dsp/convolver.h"
#include "dsp/samples.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 2 };

struct tw_fading_fir {
    size_t block_frames, fade_blocks;
    tw_convolver *convolver;
    struct {
        double gain;
        bool is_flat;
    } slots[SLOTS];
    size_t newest;      /* a slot */
    size_t blocks_left; /* of the fade to it */
    float fading[];     /* one block through the other */
};

tw_fading_fir *tw_fading_fir_create(double rate_hz, size_t block_frames, size_t fade_blocks)
{
    assert(fade_blocks > 0);
    tw_fading_fir *filter = calloc(1, sizeof *filter + block_frames * sizeof(float));
    if (!filter)
        return NULL;
    filter->block_frames = block_frames;
    filter->fade_blocks = fade_blocks;
    filter->convolver = tw_convolver_create(block_frames, tw_fir_tap_count(rate_hz), SLOTS);
    if (filter->convolver)
        return filter;
    free(filter);
    return NULL;
}

void tw_fading_fir_destroy(tw_fading_fir *filter)
{
    if (filter)
        tw_convolver_destroy(filter->convolver);
    free(filter);
}

void tw_fading_fir_load(tw_fading_fir *filter, const tw_fir *fir, bool immediate)
{
    filter->newest = immediate ? filter->newest : 1 - filter->newest;
    filter->blocks_left = immediate ? 0 : filter->fade_blocks;
    filter->slots[filter->newest].gain = fir->gain;
    filter->slots[filter->newest].is_flat = !fir->taps;
    if (fir->taps)
        tw_convolver_load(filter->convolver, filter->newest, fir->taps);
}

/* Filters through one slot. On entry `samples` holds the block that the convolver was just
 * given, which is all that a flat slot needs. */
static void apply_slot(tw_fading_fir *filter, size_t slot, float *samples)
{
    double gain = filter->slots[slot].gain;
    if (!filter->slots[slot].is_flat)
        tw_convolver_read(filter->convolver, slot, samples);
    tw_apply_gain(samples, filter->block_frames, gain, gain);
}

void tw_fading_fir_process(tw_fading_fir *filter, float *samples)
{
    size_t frames = filter->block_frames;
    tw_convolver_push(filter->convolver, samples);
    if (filter->blocks_left == 0) {
        apply_slot(filter, filter->newest, samples);
        return;
    }
    memcpy(filter->fading, samples, frames * sizeof *samples);
    apply_slot(filter, 1 - filter->newest, filter->fading);
    apply_slot(filter, filter->newest, samples);
    size_t done = filter->fade_blocks - filter->blocks_left--;
    tw_crossfade(filter->fading, samples, frames, done * frames, filter->fade_blocks * frames);
}
