#include "measure/deconvolve.h"

#include "base/units.h"
#include "dsp/fft.h"

#include <stdlib.h>
#include <string.h>

/* Ours: where the sweep is this far under its best, by the octave, it is no longer inverted. */
#define REGULARISATION_DB 40.0

static void transform(tw_fft *fft, const tw_take *take, int channel, int64_t delay)
{
    memset(fft->samples, 0, fft->size * sizeof *fft->samples);
    for (int64_t frame = 0; frame < take->frames; frame++)
        fft->samples[delay + frame] = take->samples[frame * take->channels + channel];
    tw_fft_forward(fft);
}

static void invert(const tw_fft *fft, double complex *inverse)
{
    double best = 0;
    for (size_t bin = 1; bin <= fft->size / 2; bin++)
        best = fmax(best, tw_power(fft->bins[bin]) * (double)bin);
    double least = best * tw_tau(REGULARISATION_DB);
    for (size_t bin = 1; bin <= fft->size / 2; bin++)
        inverse[bin] = conj(fft->bins[bin]) /
                       ((tw_power(fft->bins[bin]) + least / (double)bin) * (double)fft->size);
}

static void divide(const tw_take *dry, const tw_take *wet, tw_fft *fft, double complex *inverse,
                   tw_take *response)
{
    transform(fft, dry, 0, 0);
    invert(fft, inverse);
    for (int channel = 0; channel < wet->channels; channel++) {
        transform(fft, wet, channel, dry->frames);
        for (size_t bin = 0; bin <= fft->size / 2; bin++)
            fft->bins[bin] *= inverse[bin];
        tw_fft_inverse(fft);
        for (int64_t frame = 0; frame < response->frames; frame++)
            response->samples[frame * wet->channels + channel] = (float)fft->samples[frame];
    }
}

tw_status tw_deconvolve(const tw_take *dry, const tw_take *wet, tw_take *response, tw_error *error)
{
    *response = *wet;
    response->frames += dry->frames;
    response->samples = calloc((size_t)response->frames * wet->channels, sizeof(float));
    size_t size = tw_power_of_two((size_t)response->frames);
    tw_fft *fft = tw_fft_create(size);
    double complex *inverse = calloc(size / 2 + 1, sizeof *inverse);
    bool has_memory = response->samples && fft && inverse;
    if (has_memory)
        divide(dry, wet, fft, inverse, response);
    tw_fft_destroy(fft);
    free(inverse);
    return has_memory ? TW_OK : tw_fail_memory(error);
}
