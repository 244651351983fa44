/* The spatial covariance of the two ears in one frequency bin, and whitening by that of the
 * noise. */
#ifndef TW_DETECT_COVARIANCE_H
#define TW_DETECT_COVARIANCE_H

#include "dsp/fft.h"

/* A Hermitian matrix, with the ears' powers on its diagonal:
 *
 *     | left          cross |
 *     | conj(cross)   right | */
typedef struct tw_covariance {
    double left, right;
    double complex cross; /* left times the conjugate of right */
} tw_covariance;

static inline tw_covariance tw_covariance_of(double complex l, double complex r)
{
    return (tw_covariance){tw_power(l), tw_power(r),
                           creal(l) * creal(r) + cimag(l) * cimag(r) +
                               (cimag(l) * creal(r) - creal(l) * cimag(r)) * I};
}

/* White noise at -80 dBFS is taken to be always there, so that the last bit of 16 is no event. */
#define TW_NOISE_FLOOR 1e-8

/* Diagonal loading: this share of the mean power is added to the diagonal, so that two identical
 * channels do not make the matrix singular. */
#define TW_DIAGONAL_LOADING 0.01

/* keep * a + add * b */
static inline tw_covariance tw_covariance_mix(tw_covariance a, double keep, tw_covariance b,
                                              double add)
{
    return (tw_covariance){keep * a.left + add * b.left, keep * a.right + add * b.right,
                           keep * a.cross + add * b.cross};
}

/* The inverse of the noise's covariance, after diagonal loading. */
static inline tw_covariance tw_whitener(tw_covariance noise)
{
    double loading = TW_DIAGONAL_LOADING * (noise.left + noise.right) / 2 + TW_NOISE_FLOOR;
    double left = noise.left + loading, right = noise.right + loading;
    double scale = 1 / (left * right - tw_power(noise.cross));
    return (tw_covariance){right * scale, left * scale, -noise.cross * scale};
}

/* The trace of the whitener times the sound's covariance: its energy once both ears are
 * whitened, with the floor included. The noise itself gives up to 2. */
static inline double tw_whitened_energy(tw_covariance whitener, tw_covariance sound)
{
    return whitener.left * (sound.left + TW_NOISE_FLOOR) +
           whitener.right * (sound.right + TW_NOISE_FLOOR) +
           2 * (creal(whitener.cross) * creal(sound.cross) +
                cimag(whitener.cross) * cimag(sound.cross));
}

#endif
