/* Sounds that decay by 60 dB in a known time. They are mono, at DECAY_RATE_HZ. */
#ifndef TESTS_SUPPORT_DECAYS_H
#define TESTS_SUPPORT_DECAYS_H

#include "support/sound.h"

enum { DECAY_RATE_HZ = 12000 };

/* Where each starts, in dB re a mean square of 1. */
#define DECAY_LEVEL_DB (-20.0)

sound decay_silence(double duration_s);

/* These are steady from `on_s`, and decay from `off_s`. */
void add_decaying_tone(sound audio, double hz, double on_s, double off_s, double t60_s);
void add_decaying_noise(sound audio, double under_db, double on_s, double off_s, double t60_s,
                        int seed);

/* Steady white noise, this far under DECAY_LEVEL_DB. */
void add_noise_floor(sound audio, double under_db, int seed);

#endif
