#include "dsp/samples.h"

#include "base/units.h"

#include <assert.h>

/* Compilers vectorise a loop of a fixed length, even at -O2. */
enum { LANES = 8 };

void tw_copy_flushed(const float *restrict from, float *restrict to, size_t frames)
{
    size_t i = 0;
    for (; i + LANES <= frames; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            to[i + lane] = tw_flushf(from[i + lane]);
    for (; i < frames; i++)
        to[i] = tw_flushf(from[i]);
}

void tw_add_samples(const float *restrict from, float *restrict to, size_t frames)
{
    size_t i = 0;
    for (; i + LANES <= frames; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            to[i + lane] += from[i + lane];
    for (; i < frames; i++)
        to[i] += from[i];
}

void tw_crossfade(const float *from, float *to, size_t frames, size_t first, size_t fade_frames)
{
    assert(first + frames <= fade_frames);
    for (size_t i = 0; i < frames; i++) {
        double old_weight = 0.5 + 0.5 * cos(tw_ramp(0, TW_PI, first + i, fade_frames));
        to[i] = (float)tw_flush(old_weight * from[i] + (1 - old_weight) * to[i]);
    }
}

static void scale(float *samples, size_t frames, double gain)
{
    size_t i = 0;
    for (; i + LANES <= frames; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            samples[i + lane] = tw_flushf((float)(samples[i + lane] * gain));
    for (; i < frames; i++)
        samples[i] = tw_flushf((float)(samples[i] * gain));
}

/* Along tw_ramp(), with its division taken out of the loop. */
static void ramp(float *samples, size_t frames, double from, double to)
{
    static const double lanes[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    double slope = (from - to) / (double)frames;
    size_t i = 0;
    for (; i + LANES <= frames; i += LANES) {
        double remaining = (double)(frames - 1 - i);
        for (size_t lane = 0; lane < LANES; lane++)
            samples[i + lane] =
                tw_flushf((float)(samples[i + lane] * (to + slope * (remaining - lanes[lane]))));
    }
    for (; i < frames; i++)
        samples[i] = tw_flushf((float)(samples[i] * tw_ramp(from, to, i, frames)));
}

void tw_apply_gain(float *samples, size_t frames, double from, double to)
{
    if (from != to)
        ramp(samples, frames, from, to);
    else if (to != 1)
        scale(samples, frames, to);
}
