#include "dsp/one_pole.h"

#include "base/units.h"
#include "dsp/pink.h"
#include "dsp/samples.h"

#define MATCHED_HZ 3000.0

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

/* The bilinear transform of (1 + zero s) / (1 + pole s). With t = tan(w / 2), its power is
 * 1 / (1 + (2 / cutoff)^2 t^2 / (1 + zero^2 t^2)), so the zero's job is to undo the warping:
 * to make t^2 / (1 + zero^2 t^2) equal (w / 2)^2. */
tw_one_pole tw_one_pole_at(double cutoff_hz, double rate_hz)
{
    double half_angle = TW_PI * MATCHED_HZ / rate_hz;
    double zero = sqrt(pow(half_angle, -2) - pow(tan(half_angle), -2));
    double pole = hypot(zero, rate_hz / (TW_PI * cutoff_hz));
    return (tw_one_pole){.b0 = (1 + zero) / (1 + pole),
                         .b1 = (1 - zero) / (1 + pole),
                         .a1 = (1 - pole) / (1 + pole)};
}

void tw_one_pole_process(tw_one_pole_state *state, const tw_one_pole *from, const tw_one_pole *to,
                         float *samples, size_t frames)
{
    for (size_t i = 0; i < frames; i++) {
        double remaining = tw_ramp(1, 0, i, frames);
        double b0 = to->b0 + remaining * (from->b0 - to->b0);
        double b1 = to->b1 + remaining * (from->b1 - to->b1);
        double a1 = to->a1 + remaining * (from->a1 - to->a1);
        state->output = tw_flush(b0 * samples[i] + b1 * state->input - a1 * state->output);
        state->input = samples[i];
        samples[i] = (float)state->output;
    }
}
