/* Operations on blocks of samples: flushing denormals, ramping a gain, and crossfading. */
#ifndef TW_DSP_SAMPLES_H
#define TW_DSP_SAMPLES_H

#include <math.h>
#include <stddef.h>

/* 600 dB below full scale, and far enough above the denormals to be multiplied once more. */
#define TW_SILENCE 1e-30

static inline double tw_flush(double value)
{
    return fabs(value) < TW_SILENCE ? 0 : value;
}

static inline float tw_flushf(float value)
{
    return fabsf(value) < (float)TW_SILENCE ? 0 : value;
}

/* A straight line across a block, which ends at `to` on the last frame. */
static inline double tw_ramp(double from, double to, size_t frame, size_t frames)
{
    return to + (from - to) * (double)(frames - 1 - frame) / (double)frames;
}

void tw_copy_flushed(const float *restrict from, float *restrict to, size_t frames);

/* Adds `from` to `to`. */
void tw_add_samples(const float *restrict from, float *restrict to, size_t frames);

/* A raised-cosine crossfade from `from` to `to`, written over `to`. The block begins `first`
 * frames into a fade of `fade_frames`. */
void tw_crossfade(const float *from, float *to, size_t frames, size_t first, size_t fade_frames);

/* Multiplies by a gain that ramps. A steady gain of 1 changes no bit. */
void tw_apply_gain(float *samples, size_t frames, double from, double to);

#endif
