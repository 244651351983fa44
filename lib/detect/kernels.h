/* The detector's inner loops over samples, bins and sums. Each AVX2 kernel gives the same bits
 * as its scalar reference. */
#ifndef TW_DETECT_KERNELS_H
#define TW_DETECT_KERNELS_H

#include "base/cpu.h"
#include "detect/covariance.h"

#include <math.h>

/* The threshold of an onset, in standard deviations. At 5.3 a few more faint sounds are found,
 * but false alarms come near to one in five minutes. */
#define TW_ONSET_Z 5.5

/* The variance of the cube root of observed / expected, times the expected sum. It is 1 / 9 for
 * independent bins, and the correlation of neighbours under a Hann window about doubles it. */
#define TW_ROOT_VARIANCE (2.0 / 9)

/* Nearly all ratios r are under this, where the Pade approximant (r - 1) / (r + 2) is as good as
 * cbrt(r) - 1, and much cheaper. */
#define TW_PADE_RATIO 1.5

/* A squared z is clipped at this many times its variance before it updates that variance, so
 * that one loud sound does not raise the threshold. */
#define TW_OUTLIER 16

/* A covariance under this is cleared, before silence makes it denormal. */
#define TW_FLUSH_POWER (1e-6 * TW_NOISE_FLOOR)

enum { TW_BIN_GROUP = 4 };

static inline size_t tw_in_whole_groups(int bins)
{
    return (size_t)(bins + TW_BIN_GROUP - 1) / TW_BIN_GROUP * TW_BIN_GROUP;
}

/* A bin's energy once it is whitened. */
typedef struct tw_whitened_bin {
    double both, expected; /* of the sound, and of the noise itself */
    double left, right;    /* of the sound in each ear alone, where the noise's own is 1 */
} tw_whitened_bin;

/* A search among the sums over band ranges of one length. `observed` and `expected` are prefix
 * sums, so sum i is element i + `length` less element i. */
typedef struct tw_onset_search {
    const double *observed, *expected;
    size_t length;
    double *variances, rate; /* of each sum's z, and how fast they adapt */
    double highest;          /* z so far, divided by the root of its variance */
    const double *found;     /* the variance of the sum that has it */
} tw_onset_search;

/* The Wilson-Hilferty score z = (root - 1 + variance) / sqrt(variance), where root is the cube
 * root of observed / expected. Returns z squared with the sign of z, which needs only one
 * division. */
double tw_z_squared(double observed, double expected);

/* Scores the sums from `first` up to `end`, keeps the highest, and updates their variances. */
void tw_search_sums(tw_onset_search *search, size_t first, size_t end);
/* Recursive averaging: noise = keep * noise + add * sound. */
void tw_update_noise(tw_covariance *noise, double keep, const tw_covariance *sound, double add,
                     size_t count);

/* These take a `count` in whole groups. */
void tw_window_ear(const float *stereo, int ear, const float *window, size_t count, float *samples);
void tw_covary_bins(const float complex *left, const float complex *right, double scale,
                    size_t count, tw_covariance *bins);
void tw_whiten_bins(const tw_covariance *noise, const tw_covariance *sound, size_t count,
                    tw_whitened_bin *bins);

#if TW_HAS_AVX2
void tw_search_sums_avx2(tw_onset_search *search, size_t first, size_t end);
void tw_update_noise_avx2(tw_covariance *noise, double keep, const tw_covariance *sound, double add,
                          size_t count);
void tw_window_ear_avx2(const float *stereo, int ear, const float *window, size_t count,
                        float *samples);
void tw_covary_bins_avx2(const float complex *left, const float complex *right, double scale,
                         size_t count, tw_covariance *bins);
void tw_whiten_bins_avx2(const tw_covariance *noise, const tw_covariance *sound, size_t count,
                         tw_whitened_bin *bins);
#endif

#endif
