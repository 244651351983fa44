/* Extracting a sound from a clip by time-frequency masking. Both ears share one mask, so that
 * the ITD and the ILD stay as they were. The window is half the detector's, which suits short
 * sounds. */
#ifndef TW_DETECT_EXTRACT_H
#define TW_DETECT_EXTRACT_H

#include "detect/stft.h"

/* A clip's extent round its event. */
#define TW_CLIP_BEFORE_S 0.25
#define TW_CLIP_AFTER_S 0.75

/* Arrays run by step in time, and within it by bin. */
typedef struct tw_extractor {
    tw_stft_layout layout; /* the detector's */
    tw_stft stft;
    size_t frames, hop, steps, bins;
    float *left, *right; /* powers, scaled as a tw_segment's */
    float *mask;
    double *sums;  /* a summed-area table of (steps + 1) by (bins + 1) */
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

/* Ours: a Wiener gain wherever the clip is significantly above `noise`, which is in the
 * detector's bins. A clip is mostly noise, so a gain from each bin alone would let more noise
 * through than there is signal. Each bin's SNR is instead averaged over the smallest patch round
 * it that is significant: a narrow one for a chirp, and a broad one for a hiss. */
void tw_wiener_mask(tw_extractor *extractor, const tw_covariance *noise);

#endif
