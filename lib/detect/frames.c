#include "detect/frames.h"

#include "base/units.h"
#include "detect/kernels.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_RATE_HZ 48000.0
#define USUAL_WINDOW 1024
#define HIGHEST_HZ 16000.0

static bool is_quick_to_transform(size_t size)
{
    for (size_t factor = 2; factor <= 7; factor++)
        while (size % factor == 0)
            size /= factor;
    return size == 1;
}

tw_frame_layout tw_frame_layout_at(int rate_hz)
{
    /* A multiple of 8, so that half a window still has whole quarters. */
    size_t window = 8 * (size_t)lround(USUAL_WINDOW * rate_hz / USUAL_RATE_HZ / 8);
    while (!is_quick_to_transform(window))
        window += 8;
    double bin_hz = (double)rate_hz / (double)window;
    return (tw_frame_layout){rate_hz, window, (size_t)lround(TW_HOP_S * rate_hz),
                             (int)fmin(fmin(HIGHEST_HZ, 0.45 * rate_hz) / bin_hz, TW_MAX_BINS),
                             bin_hz};
}

int tw_bin_at(const tw_frame_layout *layout, double hz)
{
    return (int)fmin(ceil(hz / layout->bin_hz), layout->bins);
}

bool tw_analyser_init(tw_analyser *analyser, size_t window, int rate_hz)
{
    analyser->fft = tw_fftf_create(window);
    analyser->window = malloc(window * sizeof *analyser->window);
    for (size_t i = 0; analyser->window && i < window; i++)
        analyser->window[i] = (float)pow(sin(TW_PI * ((double)i + 0.5) / (double)window), 2);
    analyser->scale = sqrt(USUAL_RATE_HZ / rate_hz / (0.375 * (double)window));
    return analyser->fft && analyser->window;
}

void tw_analyser_free(tw_analyser *analyser)
{
    tw_fftf_destroy(analyser->fft);
    free(analyser->window);
}

void tw_analyser_run(tw_analyser *analyser, const float *stereo, int ear)
{
    tw_fftf *fft = analyser->fft;
    TW_KERNEL(tw_window_ear)(stereo, ear, analyser->window, fft->size, fft->samples);
    tw_fftf_forward(fft);
}

void tw_analyser_frame(tw_analyser *analyser, const float *stereo, int bins, tw_frame *frame)
{
    size_t count = tw_in_whole_groups(bins);
    float complex left[TW_MAX_BINS];
    tw_analyser_run(analyser, stereo, 0);
    memcpy(left, analyser->fft->bins, count * sizeof *left);
    tw_analyser_run(analyser, stereo, 1);
    TW_KERNEL(tw_covary_bins)(left, analyser->fft->bins, analyser->scale, count, frame->bins);
}
