/* Two ears' audio with no HRTF: the far ear hears a sound later and weaker, by these amounts. */
#ifndef TESTS_SUPPORT_EARS_H
#define TESTS_SUPPORT_EARS_H

#include "support/sound.h"

/* Woodworth's delay for a head of radius 8.75 cm, r (a + sin a) / c, at a = 62 degrees. */
#define EAR_LAG_US 500.0
#define EAR_ILD_DB 10.0

typedef enum ear_place { ON_THE_LEFT, ON_THE_RIGHT, STRAIGHT_AHEAD } ear_place;

/* White noise at -50 dB, independent in each ear. */
sound ambience(double duration_s, int rate_hz);

/* Adds white noise that the near ear hears at -20 dB. */
void add_noise_from(sound ears, ear_place place, double start_s, double duration_s);

#endif
