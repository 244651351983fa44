#include "dsp/one_pole.h"

#include "dsp/pink.h"

#include <math.h>

static double analogue_power(double hz, const void *cutoff_hz)
{
    double ratio = hz / *(const double *)cutoff_hz;
    return 1 / (1 + ratio * ratio);
}

tw_spectrum tw_one_pole_spectrum(double gain, double cutoff_hz, tw_bands bands)
{
    tw_spectrum spectrum = tw_spectrum_flat(bands, gain * gain);
    if (isinf(cutoff_hz))
        return spectrum;
    for (int i = 0; i < bands.count; i++)
        spectrum.tau[i] *= tw_pink_mean_of(analogue_power, &cutoff_hz, tw_band_low_hz(bands, i),
                                           tw_band_high_hz(bands, i));
    return spectrum;
}
