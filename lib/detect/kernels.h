/* What the detector does to every sample and every bin. Each count is a multiple of TW_BIN_GROUP,
 * and each pair of twins gives the same bits. */
#ifndef TW_DETECT_KERNELS_H
#define TW_DETECT_KERNELS_H

#include "base/cpu.h"
#include "detect/noise.h"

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

void tw_window_ear(const float *stereo, int ear, const float *window, size_t count, float *samples);
void tw_covary_bins(const float complex *left, const float complex *right, double scale,
                    size_t count, tw_covariance *bins);
void tw_whiten_bins(const tw_covariance *noise, const tw_covariance *sound, size_t count,
                    tw_whitened_bin *bins);

#if TW_HAS_AVX2
void tw_window_ear_avx2(const float *stereo, int ear, const float *window, size_t count,
                        float *samples);
void tw_covary_bins_avx2(const float complex *left, const float complex *right, double scale,
                         size_t count, tw_covariance *bins);
void tw_whiten_bins_avx2(const tw_covariance *noise, const tw_covariance *sound, size_t count,
                         tw_whitened_bin *bins);
#endif

#endif
