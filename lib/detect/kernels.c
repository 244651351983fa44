#include "detect/kernels.h"

void tw_window_ear(const float *stereo, int ear, const float *window, size_t count, float *samples)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = stereo[2 * i + ear] * window[i];
}

void tw_covary_bins(const float complex *left, const float complex *right, double scale,
                    size_t count, tw_covariance *bins)
{
    for (size_t k = 0; k < count; k++)
        bins[k] = tw_covariance_of(scale * left[k], scale * right[k]);
}

void tw_whiten_bins(const tw_covariance *noise, const tw_covariance *sound, size_t count,
                    tw_whitened_bin *bins)
{
    for (size_t k = 0; k < count; k++) {
        tw_covariance whitener = tw_whitener(noise[k]);
        bins[k] = (tw_whitened_bin){
            tw_whitened(whitener, sound[k]), tw_whitened(whitener, noise[k]),
            (sound[k].left + TW_NOISE_FLOOR) / (noise[k].left + TW_NOISE_FLOOR),
            (sound[k].right + TW_NOISE_FLOOR) / (noise[k].right + TW_NOISE_FLOOR)};
    }
}
