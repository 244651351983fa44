#include "support/ears.h"

#include "base/random.h"

sound ambience(double duration_s, int rate_hz)
{
    sound ears = silent_sound((size_t)llround(duration_s * rate_hz), 2, rate_hz);
    tw_random random = {TW_DEFAULT_SEED};
    for (size_t i = 0; i < 2 * ears.frames; i++)
        ears.samples[i] = (float)(tw_amplitude(-50) * tw_random_normal(&random));
    return ears;
}

void add_noise_from(sound ears, ear_place place, double start_s, double duration_s)
{
    size_t start = (size_t)llround(start_s * ears.rate_hz);
    size_t end = start + (size_t)llround(duration_s * ears.rate_hz);
    size_t lag = place == STRAIGHT_AHEAD ? 0 : (size_t)llround(EAR_LAG_US * 1e-6 * ears.rate_hz);
    double far_gain = place == STRAIGHT_AHEAD ? 1 : tw_amplitude(-EAR_ILD_DB);
    size_t near = place == ON_THE_RIGHT, far = 1 - near;
    tw_random random = {start + 2};
    for (size_t i = start; i < end && i + lag < ears.frames; i++) {
        double sample = tw_amplitude(-20) * tw_random_normal(&random);
        ears.samples[2 * i + near] += (float)sample;
        ears.samples[2 * (i + lag) + far] += (float)(far_gain * sample);
    }
}
