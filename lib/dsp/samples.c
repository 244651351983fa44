#include "dsp/samples.h"

#include "base/units.h"

void tw_crossfade(const float *from, float *to, size_t frames)
{
    tw_crossfade_part(from, to, frames, 0, frames);
}

void tw_crossfade_part(const float *from, float *to, size_t frames, size_t first,
                       size_t fade_frames)
{
    for (size_t i = 0; i < frames; i++) {
        double old_share = 0.5 + 0.5 * cos(tw_ramp(0, TW_PI, first + i, fade_frames));
        to[i] = (float)tw_flush(old_share * from[i] + (1 - old_share) * to[i]);
    }
}

void tw_apply_gain(float *samples, size_t frames, double from, double to)
{
    if (from == 1 && to == 1)
        return;
    for (size_t i = 0; i < frames; i++)
        samples[i] = (float)tw_flush(samples[i] * (from == to ? to : tw_ramp(from, to, i, frames)));
}
