#include "support/decays.h"

#include "base/random.h"

sound decay_silence(double duration_s)
{
    return silent_sound((size_t)(duration_s * DECAY_RATE_HZ), 1, DECAY_RATE_HZ);
}

static double envelope(double time_s, double off_s, double t60_s)
{
    return tw_amplitude(DECAY_LEVEL_DB - 60 * fmax(time_s - off_s, 0) / t60_s);
}

void add_decaying_tone(sound audio, double hz, double on_s, double off_s, double t60_s)
{
    for (size_t i = (size_t)(on_s * audio.rate_hz); i < audio.frames; i++) {
        double time_s = (double)i / audio.rate_hz;
        audio.samples[i] += (float)(sqrt(2) * envelope(time_s, off_s, t60_s) *
                                    cos(2 * TW_PI * hz * (time_s - on_s)));
    }
}

void add_decaying_noise(sound audio, double under_db, double on_s, double off_s, double t60_s,
                        int seed)
{
    tw_random random = {(uint64_t)seed};
    double gain = tw_amplitude(-under_db);
    for (size_t i = (size_t)(on_s * audio.rate_hz); i < audio.frames; i++)
        audio.samples[i] += (float)(gain * envelope((double)i / audio.rate_hz, off_s, t60_s) *
                                    tw_random_normal(&random));
}

void add_noise_floor(sound audio, double under_db, int seed)
{
    add_decaying_noise(audio, under_db, 0, INFINITY, 1, -1 - seed);
}
