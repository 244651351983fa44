/* The short-time Fourier transform (STFT) of the two ears, which is all that a method sees. */
#ifndef TW_DETECT_STFT_H
#define TW_DETECT_STFT_H

#include "detect/covariance.h"

#include <stdbool.h>

/* At every rate a segment lasts about 21 ms and a hop 10 ms, so bins are about 47 Hz apart.
 * Those above 16 kHz are left out. */
#define TW_HOP_S 0.01
enum { TW_MAX_BINS = 384 };

typedef struct tw_stft_layout {
    int rate_hz;
    size_t window, hop; /* in frames */
    int bins;
    double bin_hz;
} tw_stft_layout;

tw_stft_layout tw_stft_layout_at(int rate_hz);

/* The first bin at or above a frequency, or `bins`. */
int tw_bin_at(const tw_stft_layout *layout, double hz);

/* Scaled so that white noise with a mean square of 1 at 48 kHz has a power of 1 in each bin. */
typedef struct tw_segment {
    tw_covariance bins[TW_MAX_BINS];
} tw_segment;

/* A Hann window and its transform. */
typedef struct tw_stft {
    tw_fftf *fft;
    float *window;
    double scale; /* from the transform's bins to a segment's */
} tw_stft;

/* It starts as {0}, and must be freed either way. False when memory runs out. */
bool tw_stft_init(tw_stft *stft, size_t window, int rate_hz);
void tw_stft_free(tw_stft *stft);

/* Transforms one ear of a window of interleaved stereo into the transform's own bins. */
void tw_stft_transform(tw_stft *stft, const float *stereo, int ear);

/* Transforms both ears, and fills the segment's first `bins` covariances. */
void tw_stft_segment(tw_stft *stft, const float *stereo, int bins, tw_segment *segment);

#endif
