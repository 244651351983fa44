#include "dsp/binaural.h"

#include "dsp/convolver.h"

#include <stdlib.h>

#define SHORTEST_STEP_S 0.01

enum { OLDEST, MIDDLE, NEWEST, KNOTS };

struct tw_binaural {
    const tw_hrtf *hrtf;
    tw_convolver *convolver; /* with a pair of slots for each knot */
    size_t block_frames, step_frames;
    size_t position;     /* in the step */
    size_t pairs[KNOTS]; /* which pair of slots each knot hears; at rest they share one */
    tw_vec3 wanted, loaded;
    bool has_started;
    float *left_taps, *right_taps, *oldest, *newest;
    float buffers[];
};

tw_status tw_binaural_create(const tw_hrtf *hrtf, size_t block_frames, tw_binaural **binaural,
                             tw_error *error)
{
    if (block_frames == 0)
        return tw_fail(error, "a binaural block needs at least one frame");
    size_t taps = tw_hrtf_taps(hrtf);
    tw_binaural *self = calloc(1, sizeof *self + 2 * (taps + block_frames) * sizeof *self->buffers);
    if (!self)
        return tw_fail_memory(error);
    self->convolver = tw_convolver_create(block_frames, taps, (size_t)KNOTS * TW_EARS);
    if (!self->convolver) {
        free(self);
        return tw_fail_memory(error);
    }
    double step_blocks = ceil(SHORTEST_STEP_S * tw_hrtf_rate_hz(hrtf) / (double)block_frames);
    self->hrtf = hrtf;
    self->block_frames = block_frames;
    self->step_frames = (size_t)step_blocks * block_frames;
    self->left_taps = self->buffers;
    self->right_taps = self->left_taps + taps;
    self->oldest = self->right_taps + taps;
    self->newest = self->oldest + block_frames;
    *binaural = self;
    return TW_OK;
}

void tw_binaural_destroy(tw_binaural *binaural)
{
    if (!binaural)
        return;
    tw_convolver_destroy(binaural->convolver);
    free(binaural);
}

void tw_binaural_set_direction(tw_binaural *binaural, tw_vec3 direction)
{
    binaural->wanted = tw_unit(direction);
}

static size_t slot_of(const tw_binaural *self, size_t knot, size_t ear)
{
    return self->pairs[knot] * TW_EARS + ear;
}

static void load_newest(tw_binaural *self)
{
    tw_hrtf_pair(self->hrtf, self->wanted, self->left_taps, self->right_taps);
    tw_convolver_load(self->convolver, slot_of(self, NEWEST, TW_LEFT_EAR), self->left_taps);
    tw_convolver_load(self->convolver, slot_of(self, NEWEST, TW_RIGHT_EAR), self->right_taps);
    self->loaded = self->wanted;
}

static void begin_step(tw_binaural *self)
{
    size_t *pairs = self->pairs;
    pairs[OLDEST] = pairs[MIDDLE];
    pairs[MIDDLE] = pairs[NEWEST];
    if (tw_distance(self->wanted, self->loaded) == 0)
        return;
    /* The pairs are used in turn, so the next is one that no knot still hears. */
    pairs[NEWEST] = (pairs[NEWEST] + 1) % KNOTS;
    load_newest(self);
}

static void hear(tw_binaural *self, size_t ear, float *output)
{
    tw_convolver_read(self->convolver, slot_of(self, MIDDLE, ear), output);
    if (self->pairs[OLDEST] == self->pairs[NEWEST])
        return;
    tw_convolver_read(self->convolver, slot_of(self, OLDEST, ear), self->oldest);
    tw_convolver_read(self->convolver, slot_of(self, NEWEST, ear), self->newest);
    for (size_t n = 0; n < self->block_frames; n++) {
        float gone = (float)(self->position + n) / (float)self->step_frames, to_go = 1 - gone;
        output[n] += to_go * to_go / 2 * (self->oldest[n] - output[n]) +
                     gone * gone / 2 * (self->newest[n] - output[n]);
    }
}

void tw_binaural_process(tw_binaural *binaural, const float *mono, float *left, float *right)
{
    if (!binaural->has_started)
        load_newest(binaural);
    else if (binaural->position == 0)
        begin_step(binaural);
    binaural->has_started = true;
    tw_convolver_push(binaural->convolver, mono);
    hear(binaural, TW_LEFT_EAR, left);
    hear(binaural, TW_RIGHT_EAR, right);
    binaural->position = (binaural->position + binaural->block_frames) % binaural->step_frames;
}
