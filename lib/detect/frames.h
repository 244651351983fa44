/* The two ears' short-time spectra, which are all that a method sees. */
#ifndef TW_DETECT_FRAMES_H
#define TW_DETECT_FRAMES_H

#include "dsp/fft.h"

#include <stdbool.h>

/* At every rate a window lasts about 21 ms and a hop 10 ms, so bins are about 47 Hz apart. Those
 * above 16 kHz are left out. */
#define TW_HOP_S 0.01
enum { TW_MAX_BINS = 384 };

typedef struct tw_frame_layout {
    int rate_hz;
    size_t window, hop; /* in samples */
    int bins;
    double bin_hz;
} tw_frame_layout;

tw_frame_layout tw_frame_layout_at(int rate_hz);

/* The first bin at or above a frequency, or `bins`. */
int tw_bin_at(const tw_frame_layout *layout, double hz);

/* Of the two ears, in one bin. */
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

/* Scaled so that white noise with a mean square of 1 at 48 kHz has a power of 1 in each bin. */
typedef struct tw_frame {
    tw_covariance bins[TW_MAX_BINS];
} tw_frame;

/* A Hann window and its transform. */
typedef struct tw_analyser {
    tw_fftf *fft;
    float *window;
    double scale; /* from the transform's bins to a frame's */
} tw_analyser;

/* It starts as {0}, and must be freed either way. False when memory runs out. */
bool tw_analyser_init(tw_analyser *analyser, size_t window, int rate_hz);
void tw_analyser_free(tw_analyser *analyser);

/* Transforms one ear of a window of interleaved stereo into the transform's own bins. */
void tw_analyser_run(tw_analyser *analyser, const float *stereo, int ear);

void tw_analyser_frame(tw_analyser *analyser, const float *stereo, int bins, tw_frame *frame);

#endif
