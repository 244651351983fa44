#include "dsp/binaural.h"

#include "dsp/stereo_convolver.h"

#include <stdlib.h>
#include <string.h>

#define SHORTEST_STEP_S 0.01

/* Longer partitions pad a head's response with more zeros, and their spectra outgrow the cache. */
enum { LONGEST_PART = 256, MOST_PARTITIONS = 4 };

enum { OLDEST, MIDDLE, NEWEST, KNOTS };

struct tw_binaural {
    const tw_hrtf *hrtf;
    tw_stereo_convolver *convolver; /* with a slot for each knot */
    size_t block_frames, part_frames, step_frames;
    size_t position;     /* in the step */
    size_t slots[KNOTS]; /* which slot each knot hears; at rest they share one */
    tw_vec3 wanted, loaded;
    bool has_started;
    float *left_taps, *right_taps;
    float *shares[KNOTS]; /* of each knot, in each frame of a step */
    float buffers[];
};

static void draw_spline(tw_binaural *self)
{
    for (size_t n = 0; n < self->step_frames; n++) {
        double gone = (double)n / (double)self->step_frames;
        self->shares[OLDEST][n] = (float)((1 - gone) * (1 - gone) / 2);
        self->shares[MIDDLE][n] = (float)(0.5 + gone * (1 - gone));
        self->shares[NEWEST][n] = (float)(gone * gone / 2);
    }
}

/* A long block is convolved in equal parts, unless the response is long too. */
static size_t choose_part_frames(size_t block_frames, size_t taps)
{
    size_t frames = block_frames;
    while (frames > LONGEST_PART && frames % 2 == 0 && taps <= MOST_PARTITIONS * (frames / 2))
        frames /= 2;
    return frames;
}

tw_status tw_binaural_create(const tw_hrtf *hrtf, size_t block_frames, tw_binaural **binaural,
                             tw_error *error)
{
    if (block_frames == 0)
        return tw_fail(error, "a binaural block needs at least one frame");
    double step_blocks = ceil(SHORTEST_STEP_S * tw_hrtf_rate_hz(hrtf) / (double)block_frames);
    size_t taps = tw_hrtf_taps(hrtf), step_frames = (size_t)step_blocks * block_frames;
    tw_binaural *self =
        calloc(1, sizeof *self + (TW_EARS * taps + KNOTS * step_frames) * sizeof *self->buffers);
    if (!self)
        return tw_fail_memory(error);
    self->part_frames = choose_part_frames(block_frames, taps);
    self->convolver = tw_stereo_convolver_create(self->part_frames, taps, KNOTS);
    if (!self->convolver) {
        free(self);
        return tw_fail_memory(error);
    }
    self->hrtf = hrtf;
    self->block_frames = block_frames;
    self->step_frames = step_frames;
    self->left_taps = self->buffers;
    self->right_taps = self->left_taps + taps;
    for (size_t knot = 0; knot < KNOTS; knot++)
        self->shares[knot] = self->right_taps + taps + knot * step_frames;
    draw_spline(self);
    *binaural = self;
    return TW_OK;
}

void tw_binaural_destroy(tw_binaural *binaural)
{
    if (!binaural)
        return;
    tw_stereo_convolver_destroy(binaural->convolver);
    free(binaural);
}

void tw_binaural_set_direction(tw_binaural *binaural, tw_vec3 direction)
{
    binaural->wanted = tw_unit(direction);
}

static void load_newest(tw_binaural *self)
{
    tw_hrtf_pair(self->hrtf, self->wanted, self->left_taps, self->right_taps);
    tw_stereo_convolver_load(self->convolver, self->slots[NEWEST], self->left_taps,
                             self->right_taps);
    self->loaded = self->wanted;
}

static void begin_step(tw_binaural *self)
{
    size_t *slots = self->slots;
    slots[OLDEST] = slots[MIDDLE];
    slots[MIDDLE] = slots[NEWEST];
    if (tw_distance(self->wanted, self->loaded) == 0)
        return;
    /* The slots are used in turn, so the next is one that no knot still hears. */
    slots[NEWEST] = (slots[NEWEST] + 1) % KNOTS;
    load_newest(self);
}

static void hear(tw_binaural *self, float *left, float *right)
{
    if (self->slots[OLDEST] == self->slots[NEWEST]) {
        tw_stereo_convolver_add(self->convolver, self->slots[NEWEST], NULL, left, right);
        return;
    }
    for (size_t knot = 0; knot < KNOTS; knot++)
        tw_stereo_convolver_add(self->convolver, self->slots[knot],
                                self->shares[knot] + self->position, left, right);
}

void tw_binaural_process(tw_binaural *binaural, const float *mono, float *left, float *right)
{
    if (!binaural->has_started)
        load_newest(binaural);
    else if (binaural->position == 0)
        begin_step(binaural);
    binaural->has_started = true;
    size_t frames = binaural->part_frames;
    for (size_t done = 0; done < binaural->block_frames; done += frames) {
        tw_stereo_convolver_push(binaural->convolver, mono + done);
        memset(left + done, 0, frames * sizeof *left);
        memset(right + done, 0, frames * sizeof *right);
        hear(binaural, left + done, right + done);
        binaural->position = (binaural->position + frames) % binaural->step_frames;
    }
}
