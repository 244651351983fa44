#include "support/response.h"

#include "base/random.h"
#include "dsp/fft.h"
#include "support/test.h"

/* Bins of half a hertz or less, read between as straight lines. */
enum { SECONDS = 2, STEPS_PER_BAND = 2000 };

static double band_loss_db(const tw_fft *fft, double bin_hz, double low_hz, double high_hz)
{
    double ratio = pow(high_hz / low_hz, 1.0 / STEPS_PER_BAND), sum = 0;
    double at = low_hz * sqrt(ratio) / bin_hz;
    for (int step = 0; step < STEPS_PER_BAND; step++) {
        size_t bin = (size_t)at;
        double past = at - (double)bin;
        sum += (1 - past) * tw_power(fft->bins[bin]) + past * tw_power(fft->bins[bin + 1]);
        at *= ratio;
    }
    return -10 * log10(sum / STEPS_PER_BAND);
}

void response_losses(const float *impulse, size_t frames, double rate_hz, tw_bands bands,
                     double *loss_db)
{
    tw_fft *fft = tw_fft_create(tw_power_of_two((size_t)rate_hz * SECONDS + frames));
    ck_assert_ptr_nonnull(fft);
    for (size_t n = 0; n < frames; n++)
        fft->samples[n] = impulse[n];
    tw_fft_forward(fft);
    for (int i = 0; i < bands.count; i++) {
        double low_hz = tw_band_low_hz(bands, i), high_hz = tw_band_high_hz(bands, i);
        double bin_hz = rate_hz / (double)fft->size;
        loss_db[i] = high_hz < rate_hz / 2 ? band_loss_db(fft, bin_hz, low_hz, high_hz) : NAN;
    }
    tw_fft_destroy(fft);
}

double complex response_at(const float *impulse, size_t frames, double cycles_per_frame)
{
    double complex sum = 0;
    for (size_t n = 0; n < frames; n++)
        sum += impulse[n] * cexp(-2 * TW_PI * I * cycles_per_frame * (double)n);
    return sum;
}

float *response_noise(size_t frames)
{
    tw_random random = {TW_DEFAULT_SEED};
    float *samples = test_alloc(frames, sizeof *samples);
    for (size_t n = 0; n < frames; n++)
        samples[n] = (float)tw_random_between(&random, -1, 1);
    return samples;
}

float *response_impulse(size_t frames)
{
    float *samples = test_alloc(frames, sizeof *samples);
    samples[0] = 1;
    return samples;
}

void nrc_wall_losses(int wall, double loss_db[TW_THIRDS])
{
    enum { FIRST = 4, COUNT = 22, LAST = FIRST + COUNT - 1 };
    static const double measured_db[NRC_WALLS][COUNT] = {
        {21.5, 19.5, 21.8, 16.3, 12.5, 11.4, 22.6, 32.7, 36.7, 42.0, 44.2,
         48.4, 53.4, 56.1, 57.3, 57.4, 55.4, 45.5, 43.0, 47.4, 53.0, 57.4},
        {18.9, 13.5, 17.7, 15.7, 20.5, 28.6, 36.4, 43.7, 48.5, 54.0, 57.2,
         61.0, 64.0, 67.0, 69.4, 70.0, 66.8, 55.4, 52.7, 56.0, 61.0, 65.1}};
    for (int i = 0; i < TW_THIRDS; i++) {
        int nearest = i < FIRST ? FIRST : i > LAST ? LAST : i;
        loss_db[i] = measured_db[wall][nearest - FIRST] + 2 * tw_clamp(i - nearest, -3, 3);
    }
}
