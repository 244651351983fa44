#include "dsp/convolver.h"

#include "dsp/fft.h"
#include "dsp/samples.h"

#include <stdlib.h>
#include <string.h>

struct tw_convolver {
    size_t block_frames, tap_count, bin_count, partitions;
    tw_fftf *fft;             /* of two blocks */
    float *last_block;        /* of input */
    float complex *history;   /* a ring of the input's spectra, one for each partition */
    size_t newest;            /* in the ring; older ones follow it */
    float complex *responses; /* each slot's partitions, earliest first */
};

tw_convolver *tw_convolver_create(size_t block_frames, size_t tap_count, size_t slots)
{
    tw_convolver *convolver = calloc(1, sizeof *convolver);
    if (!convolver)
        return NULL;
    convolver->block_frames = block_frames;
    convolver->tap_count = tap_count;
    convolver->bin_count = block_frames + 1;
    convolver->partitions = (tap_count + block_frames - 1) / block_frames;

    size_t bins = convolver->partitions * convolver->bin_count;
    convolver->fft = tw_fftf_create(2 * block_frames);
    convolver->last_block = calloc(block_frames, sizeof *convolver->last_block);
    convolver->history = calloc(bins, sizeof *convolver->history);
    convolver->responses = calloc(slots * bins, sizeof *convolver->responses);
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
    return convolver->responses + (slot * convolver->partitions + partition) * convolver->bin_count;
}

static float complex *past_input(const tw_convolver *convolver, size_t blocks_ago)
{
    size_t place = (convolver->newest + blocks_ago) % convolver->partitions;
    return convolver->history + place * convolver->bin_count;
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
    for (size_t n = 0; n < frames; n++) {
        samples[n] = convolver->last_block[n];
        samples[frames + n] = convolver->last_block[n] = (float)tw_flush(input[n]);
    }
    convolver->newest = (convolver->newest + convolver->partitions - 1) % convolver->partitions;
    transform_into(convolver, past_input(convolver, 0));
}

/* Over real and imaginary parts in turn, since C's complex product checks each result for NaN. */
static void multiply_add(float *restrict sum, const float *restrict a, const float *restrict b,
                         size_t bin_count)
{
    for (size_t i = 0; i < 2 * bin_count; i += 2) {
        sum[i] += a[i] * b[i] - a[i + 1] * b[i + 1];
        sum[i + 1] += a[i] * b[i + 1] + a[i + 1] * b[i];
    }
}

void tw_convolver_read(tw_convolver *convolver, size_t slot, float *output)
{
    tw_fftf *fft = convolver->fft;
    memset(fft->bins, 0, convolver->bin_count * sizeof *fft->bins);
    /* The faint end of the response comes first, so that it is not lost in rounding. */
    for (size_t partition = convolver->partitions; partition-- > 0;)
        multiply_add((float *)fft->bins, (const float *)past_input(convolver, partition),
                     (const float *)response(convolver, slot, partition), convolver->bin_count);
    tw_fftf_inverse(fft);
    for (size_t n = 0; n < convolver->block_frames; n++)
        output[n] = (float)tw_flush(fft->samples[convolver->block_frames + n]);
}
