/* What the detector does to every sample, bin and sum. Each pair of twins gives the same bits. */
#ifndef TW_DETECT_KERNELS_H
#define TW_DETECT_KERNELS_H

#include "base/cpu.h"
#include "detect/noise.h"

#include <math.h>

/* At 5.3 a few more faint sounds are found, but false alarms come near to one in five minutes. */
#define TW_FIRING_Z 5.5

/* The variance of a sum's cube root, times its usual value. Under a Hann window neighbouring bins
 * are alike, which about doubles it. */
#define TW_ROOT_SPREAD (2.0 / 9)

/* Under this ratio r, where nearly all are, Pade's (r - 1) / (r + 2) is as good as cbrt(r) - 1. */
#define TW_PADE_RATIO 1.5

/* A variance learns from no squared z that is more than this many times itself. */
#define TW_OUTLIER 16

/* A covariance under this is cleared, before silence makes it denormal. */
#define TW_FORGOTTEN (1e-6 * TW_NOISE_FLOOR)

enum { TW_BIN_GROUP = 4 };

static inline size_t tw_in_whole_groups(int bins)
{
    return (size_t)(bins + TW_BIN_GROUP - 1) / TW_BIN_GROUP * TW_BIN_GROUP;
}

/* A bin's energy once it is whitened. */
typedef struct tw_whitened_bin {
    double both, usual; /* of the sound, and of the noise itself */
    double left, right; /* of the sound in each ear alone, where the noise's own is 1 */
} tw_whitened_bin;

/* Sum i is element i + `length` less element i, of running totals. */
typedef struct tw_onset_search {
    const double *heard, *usual;
    size_t length;
    double *variances, rate; /* of each sum's z, and how fast they are learnt */
    double highest;          /* z so far, in those variances' roots */
    const double *found;     /* the variance of the sum that has it */
} tw_onset_search;

/* z = (root - 1 + variance) / sqrt(variance), for the cube root of heard / usual. Its square, with
 * its sign, takes only one division. */
double tw_z_squared(double heard, double usual);

void tw_search_sums(tw_onset_search *search, size_t first, size_t end);
void tw_learn_bins(tw_covariance *noise, double keep, const tw_covariance *sound, double add,
                   size_t count);

/* These take a `count` in whole groups. */
void tw_window_ear(const float *stereo, int ear, const float *window, size_t count, float *samples);
void tw_covary_bins(const float complex *left, const float complex *right, double scale,
                    size_t count, tw_covariance *bins);
void tw_whiten_bins(const tw_covariance *noise, const tw_covariance *sound, size_t count,
                    tw_whitened_bin *bins);

#if TW_HAS_AVX2
void tw_search_sums_avx2(tw_onset_search *search, size_t first, size_t end);
void tw_learn_bins_avx2(tw_covariance *noise, double keep, const tw_covariance *sound, double add,
                        size_t count);
void tw_window_ear_avx2(const float *stereo, int ear, const float *window, size_t count,
                        float *samples);
void tw_covary_bins_avx2(const float complex *left, const float complex *right, double scale,
                         size_t count, tw_covariance *bins);
void tw_whiten_bins_avx2(const tw_covariance *noise, const tw_covariance *sound, size_t count,
                         tw_whitened_bin *bins);
#endif

#endif
