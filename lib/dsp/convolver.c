#include "dsp/convolver.h"

#include "base/cpu.h"
#include "base/units.h"
#include "dsp/convolver_kernels.h"
#include "dsp/fft.h"
#include "dsp/samples.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* ---- Scalar kernels ---- */

/* Written out in real and imaginary parts, since C's complex product checks each result for NaN. */
void tw_add_products(float complex *restrict sum, const float complex *a, const float complex *b,
                     size_t bin_count)
{
    float *parts = (float *)sum;
    const float *x = (const float *)a, *y = (const float *)b;
    for (size_t i = 0; i < 2 * bin_count; i += 2) {
        parts[i] += x[i] * y[i] - x[i + 1] * y[i + 1];
        parts[i + 1] += x[i] * y[i + 1] + x[i + 1] * y[i];
    }
}

static void interleave(const float *left, const float *right, float gain, float *packed,
                       size_t frames)
{
    for (size_t n = 0; n < frames; n++) {
        packed[2 * n] = gain * tw_flushf(left[n]);
        packed[2 * n + 1] = right ? gain * tw_flushf(right[n]) : 0;
    }
}

static void add_deinterleaved(const float *packed, const float *gains, float *left, float *right,
                              size_t frames)
{
    for (size_t n = 0; n < frames; n++) {
        float gain = gains ? gains[n] : 1;
        left[n] = tw_flushf(left[n] + gain * packed[2 * n]);
        right[n] = tw_flushf(right[n] + gain * packed[2 * n + 1]);
    }
}

static void sum_products(const float *const *a, const float *b, size_t count, float *sum,
                         size_t bins)
{
    for (size_t i = 0; i < 2 * bins; i += 2) {
        float real = 0, imaginary = 0;
        for (size_t k = count; k-- > 0;) {
            const float *x = a[k] + i, *y = b + 2 * bins * k + i;
            real += x[0] * y[0] - x[1] * y[1];
            imaginary += x[0] * y[1] + x[1] * y[0];
        }
        sum[i] = real;
        sum[i + 1] = imaginary;
    }
}

const tw_stereo_kernels tw_stereo_scalar = {interleave, add_deinterleaved, sum_products};

const tw_stereo_kernels *tw_best_stereo_kernels(void)
{
#if TW_HAS_AVX2
    if (tw_cpu_runs_avx2())
        return &tw_stereo_avx2;
#endif
    return &tw_stereo_scalar;
}

/* ---- Mono ---- */

enum { CACHE_LINE_BYTES = 64, LINE_BINS = CACHE_LINE_BYTES / sizeof(float complex) };

struct tw_convolver {
    size_t block_frames, tap_count, bin_count, partitions, slots;
    size_t stride; /* in bins, so that each spectrum begins a cache line */
    tw_product_kernel *add_products;
    tw_fftf *fft;             /* of two blocks */
    float *last_block;        /* of input */
    float complex *history;   /* the frequency-domain delay line: a ring of input spectra */
    size_t newest;            /* in the ring; older ones follow it */
    float complex *responses; /* each slot's partitions, earliest first */
};

static float complex *silent_spectra(const tw_convolver *convolver, size_t count)
{
    size_t bytes = count * convolver->stride * sizeof(float complex);
    void *spectra = aligned_alloc(CACHE_LINE_BYTES, bytes);
    return spectra ? memset(spectra, 0, bytes) : NULL;
}

tw_convolver *tw_convolver_create(size_t block_frames, size_t tap_count, size_t slots)
{
    assert(block_frames > 0 && tap_count > 0);
    tw_convolver *convolver = calloc(1, sizeof *convolver);
    if (!convolver)
        return NULL;
    convolver->block_frames = block_frames;
    convolver->tap_count = tap_count;
    convolver->slots = slots;
    convolver->bin_count = block_frames + 1;
    convolver->partitions = (tap_count + block_frames - 1) / block_frames;
    convolver->stride = (convolver->bin_count + LINE_BINS - 1) / LINE_BINS * LINE_BINS;
    convolver->add_products = TW_KERNEL(tw_add_products);

    convolver->fft = tw_fftf_create(2 * block_frames);
    convolver->last_block = calloc(block_frames, sizeof *convolver->last_block);
    convolver->history = silent_spectra(convolver, convolver->partitions);
    convolver->responses = silent_spectra(convolver, slots * convolver->partitions);
    if (convolver->fft && convolver->last_block && convolver->history && convolver->responses)
        return convolver;
    tw_convolver_destroy(convolver);
    return NULL;
}

void tw_convolver_destroy(tw_convolver *convolver)
{
    if (!convolver)
        return;
    tw_fftf_destroy(convolver->fft);
    free(convolver->last_block);
    free(convolver->history);
    free(convolver->responses);
    free(convolver);
}

static float complex *response(const tw_convolver *convolver, size_t slot, size_t partition)
{
    return convolver->responses + (slot * convolver->partitions + partition) * convolver->stride;
}

static float complex *past_input(const tw_convolver *convolver, size_t blocks_ago)
{
    size_t index = (convolver->newest + blocks_ago) % convolver->partitions;
    return convolver->history + index * convolver->stride;
}

static void transform_into(tw_convolver *convolver, float complex *bins)
{
    tw_fftf_forward(convolver->fft);
    memcpy(bins, convolver->fft->bins, convolver->bin_count * sizeof *bins);
}

void tw_convolver_load(tw_convolver *convolver, size_t slot, const float *taps)
{
    assert(slot < convolver->slots);
    tw_fftf *fft = convolver->fft;
    float scale = 1 / (float)fft->size;
    for (size_t partition = 0; partition < convolver->partitions; partition++) {
        size_t first = partition * convolver->block_frames;
        memset(fft->samples, 0, fft->size * sizeof *fft->samples);
        for (size_t n = 0; n < convolver->block_frames && first + n < convolver->tap_count; n++)
            fft->samples[n] = scale * taps[first + n];
        transform_into(convolver, response(convolver, slot, partition));
    }
}

void tw_convolver_push(tw_convolver *convolver, const float *input)
{
    size_t frames = convolver->block_frames;
    float *samples = convolver->fft->samples;
    memcpy(samples, convolver->last_block, frames * sizeof *samples);
    tw_copy_flushed(input, samples + frames, frames);
    memcpy(convolver->last_block, samples + frames, frames * sizeof *samples);
    convolver->newest = (convolver->newest + convolver->partitions - 1) % convolver->partitions;
    transform_into(convolver, past_input(convolver, 0));
}

void tw_convolver_read(tw_convolver *convolver, size_t slot, float *output)
{
    assert(slot < convolver->slots);
    tw_fftf *fft = convolver->fft;
    memset(fft->bins, 0, convolver->bin_count * sizeof *fft->bins);
    /* The faint end of the response comes first, so that it is not lost in rounding. */
    for (size_t partition = convolver->partitions; partition-- > 0;)
        convolver->add_products(fft->bins, past_input(convolver, partition),
                                response(convolver, slot, partition), convolver->bin_count);
    tw_fftf_inverse(fft);
    /* Overlap-save: circular convolution has wrapped round into the first half. */
    tw_copy_flushed(fft->samples + convolver->block_frames, output, convolver->block_frames);
}

/* ---- Stereo ---- */

_Static_assert(TW_STEREO_BINS * sizeof(float complex) % TW_FFT_ALIGNMENT == 0,
               "each row must be aligned for the FFT");

/* Each buffer is made of rows, which hold two blocks of complex samples or their spectrum. */
struct tw_stereo_convolver {
    size_t block_frames, tap_count, partitions, row_bins, slots;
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
    assert(block_frames > 0 && tap_count > 0);
    size_t partitions = (tap_count + block_frames - 1) / block_frames;
    tw_stereo_convolver *convolver =
        calloc(1, sizeof *convolver + partitions * sizeof *convolver->history);
    if (!convolver)
        return NULL;
    convolver->block_frames = block_frames;
    convolver->tap_count = tap_count;
    convolver->partitions = partitions;
    convolver->slots = slots;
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

static float complex *pair_response(const tw_stereo_convolver *convolver, size_t slot,
                                    size_t partition)
{
    assert(slot < convolver->slots);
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
        convolver->kernels->interleave(left_taps + first, right_taps + first, 0.5F / (float)frames,
                                       (float *)samples, count);
        memset(samples + count, 0, (2 * frames - count) * sizeof *samples);
        tw_complex_fft_forward(convolver->fft, samples, pair_response(convolver, slot, partition));
    }
}

void tw_stereo_convolver_push(tw_stereo_convolver *convolver, const float *input)
{
    size_t frames = convolver->block_frames, older = convolver->partitions - 1;
    memcpy(convolver->input, convolver->input + frames, frames * sizeof *convolver->input);
    convolver->kernels->interleave(input, NULL, 1, (float *)(convolver->input + frames), frames);
    float *spectrum = convolver->history[older];
    memmove(convolver->history + 1, convolver->history, older * sizeof *convolver->history);
    convolver->history[0] = spectrum;
    tw_complex_fft_forward(convolver->fft, convolver->input, (float complex *)spectrum);
}

void tw_stereo_convolver_add(tw_stereo_convolver *convolver, size_t slot, const float *gains,
                             float *left, float *right)
{
    convolver->kernels->sum_products(
        (const float *const *)convolver->history, (const float *)pair_response(convolver, slot, 0),
        convolver->partitions, (float *)convolver->bins, convolver->row_bins);
    tw_complex_fft_inverse(convolver->fft, convolver->bins, convolver->samples);
    convolver->kernels->add_deinterleaved(
        (const float *)(convolver->samples + convolver->block_frames), gains, left, right,
        convolver->block_frames);
}
