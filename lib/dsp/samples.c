#include "dsp/samples.h"

#include "base/units.h"

void tw_crossfade(const float *from, float *to, size_t frames)
{
    for (size_t i = 0; i < frames; i++) {
        double old_share = 0.5 + 0.5 * cos(tw_ramp(0, TW_PI, i, frames));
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
