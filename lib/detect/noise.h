/* What is known of the steady sound: for each bin, the covariance of the two ears. */
#ifndef TW_DETECT_NOISE_H
#define TW_DETECT_NOISE_H

#include "detect/frames.h"

/* White noise at -80 dBFS is taken to be always there, so that the last bit of 16 is no event. */
#define TW_NOISE_FLOOR 1e-8

/* The share that is added to the diagonal, so that two like channels do not make it singular. */
#define TW_LOADING 0.01

/* keep * a + add * b */
static inline tw_covariance tw_covariance_mix(tw_covariance a, double keep, tw_covariance b,
                                              double add)
{
    return (tw_covariance){keep * a.left + add * b.left, keep * a.right + add * b.right,
                           keep * a.cross + add * b.cross};
}

/* The inverse, with its diagonal loaded. */
static inline tw_covariance tw_whitener(tw_covariance noise)
{
    double loading = TW_LOADING * (noise.left + noise.right) / 2 + TW_NOISE_FLOOR;
    double left = noise.left + loading, right = noise.right + loading;
    double scale = 1 / (left * right - tw_power(noise.cross));
    return (tw_covariance){right * scale, left * scale, -noise.cross * scale};
}

/* The energy of a sound, floor included, once both ears are whitened. The noise's own is up to 2.
 */
static inline double tw_whitened(tw_covariance whitener, tw_covariance sound)
{
    return whitener.left * (sound.left + TW_NOISE_FLOOR) +
           whitener.right * (sound.right + TW_NOISE_FLOOR) +
           2 * (creal(whitener.cross) * creal(sound.cross) +
                cimag(whitener.cross) * cimag(sound.cross));
}

#endif
