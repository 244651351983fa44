/* A set of head-related impulse responses (HRIRs) at one rate, interpolated to any direction.
 *
 *              +x (ahead)
 *                  ^
 *     +y (left) <--o        seen from above; +z is up
 *
 * The frontal pair has a gain of 1: the mean of both ears' power, pink-weighted from 500 Hz to 4
 * kHz (ours). Between measured directions the neighbours are time-aligned to their mean onset
 * before they are summed, so that delay and response are interpolated separately and make no
 * comb filter. The weights are Shepard's inverse distances, falling to zero at a radius that
 * follows the density of the set (ours). So the result is exact where measured, and continuous
 * between. Tested in tests/dsp/test_hrtf.c. */
#ifndef TW_DSP_HRTF_H
#define TW_DSP_HRTF_H

#include "io/sofa.h"

/* Immutable, so threads may share one. */
typedef struct tw_hrtf tw_hrtf;

/* A NULL path means libmysofa's KEMAR. A mirrored set is corrected, with a warning. */
tw_status tw_hrtf_open(const char *path, int rate_hz, tw_run *run, tw_hrtf **hrtf, tw_error *error);

typedef struct tw_directions {
    const tw_vec3 *items;
    size_t count;
} tw_directions;

/* Quicker, since it prepares only the measurements that the wanted directions need (NULL wants
 * all). Their pairs are exactly the whole set's; any other is blended from what was kept. */
tw_status tw_hrtf_open_towards(const char *path, int rate_hz, const tw_directions *wanted,
                               tw_run *run, tw_hrtf **hrtf, tw_error *error);

/* A whole set from plain data, which it copies. */
tw_status tw_hrtf_create(const tw_sofa *sofa, int rate_hz, tw_run *run, tw_hrtf **hrtf,
                         tw_error *error);
void tw_hrtf_close(tw_hrtf *hrtf);

int tw_hrtf_rate_hz(const tw_hrtf *hrtf);
size_t tw_hrtf_taps(const tw_hrtf *hrtf);

/* Writes tw_hrtf_taps() taps for each ear, and does not allocate. The direction is in the head
 * coordinates drawn above, and of any length; zero means ahead. A set with no rear answers for
 * the mirror image in front; if it is also horizontal, for the same angle off the median plane. */
void tw_hrtf_pair(const tw_hrtf *hrtf, tw_vec3 direction, float *left, float *right);

#endif
