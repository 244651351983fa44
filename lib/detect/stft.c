#include "detect/stft.h"

#include "base/units.h"
#include "detect/kernels.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define REFERENCE_RATE_HZ 48000.0
#define REFERENCE_WINDOW 1024
#define HIGHEST_HZ 16000.0

/* FFTW is fast at sizes with no prime factor above 7. */
static bool is_fast_fft_size(size_t size)
{
    for (size_t factor = 2; factor <= 7; factor++)
        while (size % factor == 0)
            size /= factor;
    return size == 1;
}

tw_stft_layout tw_stft_layout_at(int rate_hz)
{
    /* A multiple of 8, so that half a window still has whole quarters. */
    size_t window = 8 * (size_t)lround(REFERENCE_WINDOW * rate_hz / REFERENCE_RATE_HZ / 8);
    while (!is_fast_fft_size(window))
        window += 8;
    double bin_hz = (double)rate_hz / (double)window;
    return (tw_stft_layout){rate_hz, window, (size_t)lround(TW_HOP_S * rate_hz),
                            (int)fmin(fmin(HIGHEST_HZ, 0.45 * rate_hz) / bin_hz, TW_MAX_BINS),
                            bin_hz};
}

int tw_bin_at(const tw_stft_layout *layout, double hz)
{
    return (int)fmin(ceil(hz / layout->bin_hz), layout->bins);
}

bool tw_stft_init(tw_stft *stft, size_t window, int rate_hz)
{
    stft->fft = tw_fftf_create(window);
    stft->window = malloc(window * sizeof *stft->window);
    for (size_t i = 0; stft->window && i < window; i++)
        stft->window[i] = (float)pow(sin(TW_PI * ((double)i + 0.5) / (double)window), 2);
    stft->scale = sqrt(REFERENCE_RATE_HZ / rate_hz / (0.375 * (double)window));
    return stft->fft && stft->window;
}

void tw_stft_free(tw_stft *stft)
{
    tw_fftf_destroy(stft->fft);
    free(stft->window);
}

void tw_stft_transform(tw_stft *stft, const float *stereo, int ear)
{
    tw_fftf *fft = stft->fft;
    TW_KERNEL(tw_window_ear)(stereo, ear, stft->window, fft->size, fft->samples);
    tw_fftf_forward(fft);
}

void tw_stft_segment(tw_stft *stft, const float *stereo, int bins, tw_segment *segment)
{
    assert(bins <= TW_MAX_BINS);
    size_t count = tw_in_whole_groups(bins);
    float complex left[TW_MAX_BINS];
    tw_stft_transform(stft, stereo, 0);
    memcpy(left, stft->fft->bins, count * sizeof *left);
    tw_stft_transform(stft, stereo, 1);
    TW_KERNEL(tw_covary_bins)(left, stft->fft->bins, stft->scale, count, segment->bins);
}
