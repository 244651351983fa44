#include "dsp/three_band.h"

#include "base/bands.h"
#include "base/units.h"
#include "dsp/pink.h"
#include "dsp/samples.h"

#define LOWER_CROSSOVER_HZ 355.0
#define UPPER_CROSSOVER_HZ 1400.0

/* Each sweep of the solver gains about a digit. */
enum { SWEEPS = 16 };

/* The frequency axis of the bilinear transform. */
static double warped(double hz, double rate_hz)
{
    return tan(TW_PI * hz / rate_hz);
}

/* (n0 + n1 s + n2 s^2) / (1 + sqrt(2) s + s^2), with s = j at the warped corner `k`. */
static tw_biquad butterworth(double k, double n0, double n1, double n2)
{
    double a0 = k * k + sqrt(2) * k + 1;
    return (tw_biquad){.b0 = (n0 * k * k + n1 * k + n2) / a0,
                       .b1 = 2 * (n0 * k * k - n2) / a0,
                       .b2 = (n0 * k * k - n1 * k + n2) / a0,
                       .a1 = 2 * (k * k - 1) / a0,
                       .a2 = (k * k - sqrt(2) * k + 1) / a0};
}

static tw_crossover crossover(double k)
{
    tw_biquad low = butterworth(k, 1, 0, 0), high = butterworth(k, 0, 0, 1);
    return (tw_crossover){.low = {low, low}, .high = {high, high}};
}

tw_three_band tw_three_band_at(double rate_hz)
{
    double upper = warped(UPPER_CROSSOVER_HZ, rate_hz);
    return (tw_three_band){.lower = crossover(warped(LOWER_CROSSOVER_HZ, rate_hz)),
                           .upper = crossover(upper),
                           .all_pass = butterworth(upper, 1, -sqrt(2), 1)};
}

/* Transposed direct form II. */
static inline double step(tw_biquad *biquad, double x)
{
    double y = biquad->b0 * x + biquad->state[0];
    biquad->state[0] = biquad->b1 * x - biquad->a1 * y + biquad->state[1];
    biquad->state[1] = biquad->b2 * x - biquad->a2 * y;
    return y;
}

static inline double step_twice(tw_biquad pair[2], double x)
{
    return step(&pair[1], step(&pair[0], x));
}

static void flush_biquad(tw_biquad *biquad)
{
    if (tw_flush(biquad->state[0]) == 0 && tw_flush(biquad->state[1]) == 0)
        biquad->state[0] = biquad->state[1] = 0;
}

static void flush_states(tw_three_band *filter)
{
    for (int i = 0; i < 2; i++) {
        flush_biquad(&filter->lower.low[i]);
        flush_biquad(&filter->lower.high[i]);
        flush_biquad(&filter->upper.low[i]);
        flush_biquad(&filter->upper.high[i]);
    }
    flush_biquad(&filter->all_pass);
}

void tw_three_band_process(tw_three_band *filter, const tw_three_gains *from,
                           const tw_three_gains *to, float *samples, size_t frames)
{
    for (size_t i = 0; i < frames; i++) {
        double rest = step_twice(filter->lower.high, samples[i]);
        double bands[] = {step(&filter->all_pass, step_twice(filter->lower.low, samples[i])),
                          step_twice(filter->upper.low, rest),
                          step_twice(filter->upper.high, rest)};
        double to_go = tw_ramp(1, 0, i, frames), sum = 0;
        for (int b = 0; b < TW_THREE_BANDS; b++)
            sum += bands[b] * (to->band[b] + to_go * (from->band[b] - to->band[b]));
        samples[i] = (float)tw_flush(sum);
    }
    flush_states(filter);
}

/* The magnitude of a crossover's low side. That of its high side is 1 less this. */
static double low_side(double crossover_hz, double rate_hz, double hz)
{
    return 1 / (1 + pow(warped(hz, rate_hz) / warped(crossover_hz, rate_hz), 4));
}

double tw_three_band_magnitude(const tw_three_gains *gains, double rate_hz, double hz)
{
    double lower = low_side(LOWER_CROSSOVER_HZ, rate_hz, hz);
    double upper = low_side(UPPER_CROSSOVER_HZ, rate_hz, hz);
    return fabs(gains->band[0] * lower +
                (1 - lower) * (gains->band[1] * upper + gains->band[2] * (1 - upper)));
}

typedef struct band_pair {
    double rate_hz;
    tw_three_gains first, second;
} band_pair;

static double pair_power(double hz, const void *context)
{
    const band_pair *pair = context;
    return tw_three_band_magnitude(&pair->first, pair->rate_hz, hz) *
           tw_three_band_magnitude(&pair->second, pair->rate_hz, hz);
}

tw_three_band_overlap tw_three_band_overlap_at(double rate_hz)
{
    tw_bands centres = tw_bands_usual(TW_BANDS_THREE_CENTRES);
    tw_three_band_overlap overlap;
    for (int i = 0; i < TW_THREE_BANDS; i++) {
        for (int j = 0; j < TW_THREE_BANDS; j++) {
            band_pair pair = {.rate_hz = rate_hz};
            pair.first.band[i] = pair.second.band[j] = 1;
            for (int c = 0; c < TW_THREE_BANDS; c++)
                overlap.energy[c][i][j] = tw_pink_mean_of(
                    pair_power, &pair, tw_band_low_hz(centres, c), tw_band_high_hz(centres, c));
        }
    }
    return overlap;
}

double tw_three_band_tau(const tw_three_band_overlap *overlap, const tw_three_gains *gains,
                         int centre)
{
    double tau = 0;
    for (int i = 0; i < TW_THREE_BANDS; i++)
        for (int j = 0; j < TW_THREE_BANDS; j++)
            tau += overlap->energy[centre][i][j] * gains->band[i] * gains->band[j];
    return tau;
}

/* With the other gains held, a band's energy is a quadratic in its own: a g^2 + 2 b g + leak. */
static double own_gain(const tw_three_band_overlap *overlap, tw_three_gains others, int band,
                       double tau)
{
    others.band[band] = 0;
    double missing = tau - tw_three_band_tau(overlap, &others, band);
    if (missing <= 0)
        return 0;
    double a = overlap->energy[band][band][band], b = 0;
    for (int i = 0; i < TW_THREE_BANDS; i++)
        b += overlap->energy[band][band][i] * others.band[i];
    return missing / (b + sqrt(b * b + a * missing));
}

tw_three_gains tw_three_band_compensate(const tw_three_band_overlap *overlap,
                                        const tw_three_gains *wanted)
{
    tw_three_gains gains = *wanted;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < TW_THREE_BANDS; i++)
            gains.band[i] = own_gain(overlap, gains, i, wanted->band[i] * wanted->band[i]);
    return gains;
}
