#include "dsp/fft_kernels.h"

#include "dsp/fft.h"

/* Written out, since C's own product is slowed by its care for infinities. */
static float complex product(float complex a, float complex b)
{
    return tw_complexf(crealf(a) * crealf(b) - cimagf(a) * cimagf(b),
                       cimagf(a) * crealf(b) + crealf(a) * cimagf(b));
}

void tw_fft_turn(float complex *bins, const float complex *turns, size_t count)
{
    for (size_t k = 0; k < count; k++)
        bins[k] = product(bins[k], turns[k]);
}

void tw_fft_untangle(float complex *bins, const float complex *turns, size_t half)
{
    bins[half] = bins[0];
    for (size_t k = 0; k < half / 2; k++) {
        float complex low = bins[k], high = conjf(bins[half - k]);
        float complex even = 0.5F * (low + high), odd = product(low - high, turns[k]);
        bins[k] = even + odd;
        bins[half - k] = conjf(even - odd);
    }
    bins[half / 2] = conjf(bins[half / 2]);
}
