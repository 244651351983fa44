#include "dsp/convolver.h"

#include "dsp/fft.h"
#include "dsp/products.h"
#include "dsp/samples.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE_BYTES = 64, LINE_BINS = CACHE_LINE_BYTES / sizeof(float complex) };

struct tw_convolver {
    size_t block_frames, tap_count, bin_count, partitions;
    size_t stride; /* in bins, so that each spectrum begins a cache line */
    tw_product_kernel *add_products;
    tw_fftf *fft;             /* of two blocks */
    float *last_block;        /* of input */
    float complex *history;   /* a ring of the input's spectra, one for each partition */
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
    tw_convolver *convolver = calloc(1, sizeof *convolver);
    if (!convolver)
        return NULL;
    convolver->block_frames = block_frames;
    convolver->tap_count = tap_count;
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
    size_t place = (convolver->newest + blocks_ago) % convolver->partitions;
    return convolver->history + place * convolver->stride;
}

static void transform_into(tw_convolver *convolver, float complex *bins)
{
    tw_fftf_forward(convolver->fft);
    memcpy(bins, convolver->fft->bins, convolver->bin_count * sizeof *bins);
}

void tw_convolver_load(tw_convolver *convolver, size_t slot, const float *taps)
{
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
    tw_fftf *fft = convolver->fft;
    memset(fft->bins, 0, convolver->bin_count * sizeof *fft->bins);
    /* The faint end of the response comes first, so that it is not lost in rounding. */
    for (size_t partition = convolver->partitions; partition-- > 0;)
        convolver->add_products(fft->bins, past_input(convolver, partition),
                                response(convolver, slot, partition), convolver->bin_count);
    tw_fftf_inverse(fft);
    tw_copy_flushed(fft->samples + convolver->block_frames, output, convolver->block_frames);
}
