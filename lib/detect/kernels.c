#include "detect/kernels.h"

double tw_z_squared(double observed, double expected)
{
    double rise = observed - expected, over = observed + 2 * expected;
    if (observed >= TW_PADE_RATIO * expected) {
        rise = cbrt(observed / expected) - 1;
        over = 1;
    }
    double above = rise * expected + TW_ROOT_VARIANCE * over;
    return above * fabs(above) / (over * over * TW_ROOT_VARIANCE * expected);
}

void tw_search_sums(tw_onset_search *search, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        double squared = tw_z_squared(search->observed[i + search->length] - search->observed[i],
                                      search->expected[i + search->length] - search->expected[i]);
        double *variance = &search->variances[i], limit = TW_OUTLIER * *variance;
        double z = squared > TW_ONSET_Z * TW_ONSET_Z ? sqrt(squared / fmax(*variance, 1)) : 0;
        *variance += search->rate * ((fabs(squared) < limit ? fabs(squared) : limit) - *variance);
        if (z > search->highest) {
            search->highest = z;
            search->found = variance;
        }
    }
}

void tw_update_noise(tw_covariance *noise, double keep, const tw_covariance *sound, double add,
                     size_t count)
{
    for (size_t k = 0; k < count; k++) {
        noise[k] = tw_covariance_mix(noise[k], keep, sound[k], add);
        if (noise[k].left + noise[k].right < TW_FLUSH_POWER)
            noise[k] = (tw_covariance){0};
    }
}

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
            tw_whitened_energy(whitener, sound[k]), tw_whitened_energy(whitener, noise[k]),
            (sound[k].left + TW_NOISE_FLOOR) / (noise[k].left + TW_NOISE_FLOOR),
            (sound[k].right + TW_NOISE_FLOOR) / (noise[k].right + TW_NOISE_FLOOR)};
    }
}
