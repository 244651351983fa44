#include "dsp/binaural.h"

#include "dsp/convolver.h"

#include <stdlib.h>
#include <string.h>

#define SHORTEST_STEP_S 0.01

/* Longer partitions pad a head's response with more zeros, and their spectra outgrow the cache. */
enum { LONGEST_PART = 256, MAX_PARTITIONS = 4 };

enum { OLDEST, MIDDLE, NEWEST, KNOTS };

struct tw_binaural {
    const tw_hrtf *hrtf;
    tw_stereo_convolver *convolver; /* with a slot for each knot */
    size_t block_frames, part_frames, step_frames;
    size_t position;     /* in the step */
    size_t slots[KNOTS]; /* each knot's convolver slot; at rest they share one */
    tw_vec3 target, loaded;
    bool has_started;
    float *left_taps, *right_taps;
    float *weights[KNOTS]; /* of each knot, in each frame of a step */
    float buffers[];
};

/* The three basis functions of a uniform quadratic B-spline, which sum to 1 in every frame. */
static void tabulate_spline(tw_binaural *binaural)
{
    for (size_t n = 0; n < binaural->step_frames; n++) {
        double t = (double)n / (double)binaural->step_frames;
        binaural->weights[OLDEST][n] = (float)((1 - t) * (1 - t) / 2);
        binaural->weights[MIDDLE][n] = (float)(0.5 + t * (1 - t));
        binaural->weights[NEWEST][n] = (float)(t * t / 2);
    }
}

/* A long block is convolved in equal parts, unless the response is long too. */
static size_t choose_part_frames(size_t block_frames, size_t taps)
{
    size_t frames = block_frames;
    while (frames > LONGEST_PART && frames % 2 == 0 && taps <= MAX_PARTITIONS * (frames / 2))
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
    tw_binaural *created = calloc(1, sizeof *created + (TW_EARS * taps + KNOTS * step_frames) *
                                                           sizeof *created->buffers);
    if (!created)
        return tw_fail_memory(error);
    created->part_frames = choose_part_frames(block_frames, taps);
    created->convolver = tw_stereo_convolver_create(created->part_frames, taps, KNOTS);
    if (!created->convolver) {
        free(created);
        return tw_fail_memory(error);
    }
    created->hrtf = hrtf;
    created->block_frames = block_frames;
    created->step_frames = step_frames;
    created->left_taps = created->buffers;
    created->right_taps = created->left_taps + taps;
    for (size_t knot = 0; knot < KNOTS; knot++)
        created->weights[knot] = created->right_taps + taps + knot * step_frames;
    tabulate_spline(created);
    *binaural = created;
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
    binaural->target = tw_unit(direction);
}

static void load_newest(tw_binaural *binaural)
{
    tw_hrtf_pair(binaural->hrtf, binaural->target, binaural->left_taps, binaural->right_taps);
    tw_stereo_convolver_load(binaural->convolver, binaural->slots[NEWEST], binaural->left_taps,
                             binaural->right_taps);
    binaural->loaded = binaural->target;
}

static void begin_step(tw_binaural *binaural)
{
    size_t *slots = binaural->slots;
    slots[OLDEST] = slots[MIDDLE];
    slots[MIDDLE] = slots[NEWEST];
    if (tw_distance(binaural->target, binaural->loaded) == 0)
        return;
    /* The slots are used in turn, so the next is one that no knot still reads. */
    slots[NEWEST] = (slots[NEWEST] + 1) % KNOTS;
    load_newest(binaural);
}

static void convolve_part(tw_binaural *binaural, float *left, float *right)
{
    if (binaural->slots[OLDEST] == binaural->slots[NEWEST]) {
        tw_stereo_convolver_add(binaural->convolver, binaural->slots[NEWEST], NULL, left, right);
        return;
    }
    for (size_t knot = 0; knot < KNOTS; knot++)
        tw_stereo_convolver_add(binaural->convolver, binaural->slots[knot],
                                binaural->weights[knot] + binaural->position, left, right);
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
        convolve_part(binaural, left + done, right + done);
        binaural->position = (binaural->position + frames) % binaural->step_frames;
    }
}
