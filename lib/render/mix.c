#include "render/mix.h"

#include "dsp/hrtf.h"
#include "dsp/samples.h"

#include <assert.h>
#include <string.h>

static void mix_ears(const float *left, const float *right, size_t frames, const tw_mix *mix)
{
    float *sum = mix->samples;
    for (size_t i = 0; i < frames; i++, sum += TW_EARS) {
        sum[TW_LEFT_EAR] = mix->has_samples ? sum[TW_LEFT_EAR] + left[i] : left[i];
        sum[TW_RIGHT_EAR] = mix->has_samples ? sum[TW_RIGHT_EAR] + right[i] : right[i];
    }
}

void tw_mix_add(tw_mix *mix, const float *sound, size_t channels, size_t frames)
{
    assert(channels == 1 || channels == TW_EARS);
    if (channels == TW_EARS)
        mix_ears(sound, sound + frames, frames, mix);
    else if (mix->has_samples)
        tw_add_samples(sound, mix->samples, frames);
    else
        memcpy(mix->samples, sound, frames * sizeof *sound);
    mix->has_samples = true;
}

void tw_mix_finish(tw_mix *mix, size_t channels, size_t frames)
{
    if (!mix->has_samples)
        memset(mix->samples, 0, channels * frames * sizeof *mix->samples);
    mix->has_samples = false;
}
