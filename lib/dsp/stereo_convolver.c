#include "dsp/stereo_convolver.h"

#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/stereo_kernels.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(TW_STEREO_BINS * sizeof(float complex) % TW_FFT_ALIGNMENT == 0,
               "each row must be aligned for the FFT");

/* Each buffer is made of rows, which hold two blocks of complex samples or their spectrum. */
struct tw_stereo_convolver {
    size_t block_frames, tap_count, partitions, row_bins;
    const tw_stereo_kernels *kernels;
    tw_complex_fft *fft;
    float complex *rows;
    float complex *input; /* the last two blocks */
    float complex *bins, *samples;
    float complex *responses; /* each slot's partitions, earliest first */
    float *history[];         /* the input's spectra, one for each partition, newest first */
};

tw_stereo_convolver *tw_stereo_convolver_create(size_t block_frames, size_t tap_count, size_t slots)
{
    size_t partitions = (tap_count + block_frames - 1) / block_frames;
    tw_stereo_convolver *convolver =
        calloc(1, sizeof *convolver + partitions * sizeof *convolver->history);
    if (!convolver)
        return NULL;
    convolver->block_frames = block_frames;
    convolver->tap_count = tap_count;
    convolver->partitions = partitions;
    convolver->row_bins = (2 * block_frames + TW_STEREO_BINS - 1) / TW_STEREO_BINS * TW_STEREO_BINS;
    convolver->kernels = tw_best_stereo_kernels();
    convolver->fft = tw_complex_fft_create(2 * block_frames);
    size_t bytes = (3 + (1 + slots) * partitions) * convolver->row_bins * sizeof *convolver->rows;
    convolver->rows = aligned_alloc(TW_FFT_ALIGNMENT, bytes);
    if (!convolver->fft || !convolver->rows) {
        tw_stereo_convolver_destroy(convolver);
        return NULL;
    }
    convolver->input = memset(convolver->rows, 0, bytes);
    convolver->bins = convolver->input + convolver->row_bins;
    convolver->samples = convolver->bins + convolver->row_bins;
    for (size_t k = 0; k < partitions; k++)
        convolver->history[k] = (float *)(convolver->samples + (1 + k) * convolver->row_bins);
    convolver->responses = convolver->samples + (1 + partitions) * convolver->row_bins;
    return convolver;
}

void tw_stereo_convolver_destroy(tw_stereo_convolver *convolver)
{
    if (!convolver)
        return;
    tw_complex_fft_destroy(convolver->fft);
    free(convolver->rows);
    free(convolver);
}

static float complex *response(const tw_stereo_convolver *convolver, size_t slot, size_t partition)
{
    return convolver->responses + (slot * convolver->partitions + partition) * convolver->row_bins;
}

void tw_stereo_convolver_load(tw_stereo_convolver *convolver, size_t slot, const float *left_taps,
                              const float *right_taps)
{
    size_t frames = convolver->block_frames;
    float complex *samples = convolver->samples;
    for (size_t partition = 0; partition < convolver->partitions; partition++) {
        size_t first = partition * frames, remaining = convolver->tap_count - first;
        size_t count = tw_min_size(remaining, frames);
        convolver->kernels->join(left_taps + first, right_taps + first, 0.5F / (float)frames,
                                 (float *)samples, count);
        memset(samples + count, 0, (2 * frames - count) * sizeof *samples);
        tw_complex_fft_forward(convolver->fft, samples, response(convolver, slot, partition));
    }
}

void tw_stereo_convolver_push(tw_stereo_convolver *convolver, const float *input)
{
    size_t frames = convolver->block_frames, older = convolver->partitions - 1;
    memcpy(convolver->input, convolver->input + frames, frames * sizeof *convolver->input);
    convolver->kernels->join(input, NULL, 1, (float *)(convolver->input + frames), frames);
    float *spectrum = convolver->history[older];
    memmove(convolver->history + 1, convolver->history, older * sizeof *convolver->history);
    convolver->history[0] = spectrum;
    tw_complex_fft_forward(convolver->fft, convolver->input, (float complex *)spectrum);
}

void tw_stereo_convolver_add(tw_stereo_convolver *convolver, size_t slot, const float *gains,
                             float *left, float *right)
{
    convolver->kernels->sum_products(
        (const float *const *)convolver->history, (const float *)response(convolver, slot, 0),
        convolver->partitions, (float *)convolver->bins, convolver->row_bins);
    tw_complex_fft_inverse(convolver->fft, convolver->bins, convolver->samples);
    convolver->kernels->add_apart((const float *)(convolver->samples + convolver->block_frames),
                                  gains, left, right, convolver->block_frames);
}
