/* Lifting a sound out of a clip with one mask for both ears, so that its lag and level difference
 * stay as they were. The window is half the detector's, which suits short sounds. */
#ifndef TW_DETECT_EXTRACT_H
#define TW_DETECT_EXTRACT_H

#include "detect/noise.h"

/* Arrays run by step in time, and within it by bin. */
typedef struct tw_extractor {
    tw_frame_layout layout; /* the detector's */
    tw_analyser analyser;
    size_t frames, hop, steps, bins;
    float *left, *right; /* powers, scaled as a frame's */
    float *mask;
    double *sums;  /* scratch of (steps + 1) by (bins + 1) */
    float *padded; /* the clip, with a window of silence at each end */
} tw_extractor;

/* For clips of so many frames. It starts as {0}, and must be freed either way. False when memory
 * runs out. */
bool tw_extractor_init(tw_extractor *extractor, int rate_hz, size_t frames);
void tw_extractor_free(tw_extractor *extractor);

/* In this order: analyse a clip of interleaved stereo, fill the mask, and apply it. */
void tw_extractor_analyse(tw_extractor *extractor, const float *clip);
void tw_extractor_apply(tw_extractor *extractor, float *extracted);

static inline double tw_extractor_power(const tw_extractor *extractor, size_t step, size_t bin)
{
    return (double)extractor->left[step * extractor->bins + bin] +
           extractor->right[step * extractor->bins + bin];
}

/* Ours: a Wiener gain wherever the clip surely stands above the noise of the detector's bins. */
void tw_wiener_mask(tw_extractor *extractor, const tw_covariance *noise);

#endif
