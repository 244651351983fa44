#include "propagation/arrival.h"

#include "base/units.h"

/* Keeps the logarithm of a silent band finite. */
#define MIN_TAU 1e-30

typedef struct wave {
    double amplitude[TW_THIRDS], phase[TW_THIRDS];
} wave;

/* Bode's gain-phase relation: a minimum phase is the slope of the log amplitude over u, the log of
 * frequency, weighted by ln coth(|u| / 2) / pi. Each step between two thirds takes the weight at
 * its middle, but the nearest, where the weight is singular, takes its mean. */
static void add_minimum_phase(const tw_spectrum *thirds, double *phase)
{
    const double step = log(10) / 10;
    double weights[TW_THIRDS] = {(1 + log(2 / step)) / TW_PI};
    for (int i = 1; i < TW_THIRDS; i++)
        weights[i] = -log(tanh((i + 0.5) * step / 2)) / TW_PI;
    for (int low = 0; low + 1 < TW_THIRDS; low++) {
        double rise =
            log(fmax(thirds->tau[low + 1], MIN_TAU) / fmax(thirds->tau[low], MIN_TAU)) / 2;
        for (int third = 0; third < TW_THIRDS; third++)
            phase[third] += rise * weights[third > low ? third - low - 1 : low - third];
    }
}

static double relative_gain(const tw_arrivals *arrivals, size_t index)
{
    double first = arrivals->items->distance_gain;
    return first > 0 ? arrivals->items[index].distance_gain / first : 1;
}

static wave wave_of(const tw_arrivals *arrivals, size_t index)
{
    const tw_arrival *arrival = &arrivals->items[index];
    wave made = {0};
    for (int third = 0; third < TW_THIRDS; third++)
        made.amplitude[third] =
            arrival->polarity * relative_gain(arrivals, index) * sqrt(arrival->spectrum.tau[third]);
    add_minimum_phase(&arrival->spectrum, made.phase);
    return made;
}

/* The mean over a band of cos(phase - 2 pi f lag). */
static double mean_cosine(double phase, double lag_s, double low_hz, double high_hz)
{
    double half_turn = TW_PI * (high_hz - low_hz) * lag_s;
    return cos(phase - TW_PI * (low_hz + high_hz) * lag_s) *
           (half_turn == 0 ? 1 : sin(half_turn) / half_turn);
}

/* The coherence of two plane waves over a Gaussian spread of places. */
static double coherence(const tw_arrival *a, const tw_arrival *b, double spread_s, double hz)
{
    if (spread_s == 0)
        return 1;
    double phase = 2 * TW_PI * hz * spread_s * tw_distance(a->direction, b->direction);
    return exp(-phase * phase / 2);
}

tw_spectrum tw_arrivals_sum(const tw_arrivals *arrivals)
{
    return tw_arrivals_sum_around(arrivals, 0);
}

tw_spectrum tw_arrivals_sum_around(const tw_arrivals *arrivals, double spread_s)
{
    assert(arrivals->count <= TW_MAX_ARRIVALS &&
           arrivals->items->spectrum.bands.count == TW_THIRDS);
    wave waves[TW_MAX_ARRIVALS];
    for (size_t i = 0; i < arrivals->count; i++)
        waves[i] = wave_of(arrivals, i);
    tw_spectrum sum = arrivals->items->spectrum;
    for (int third = 0; third < TW_THIRDS; third++) {
        double low_hz = tw_band_low_hz(sum.bands, third);
        double high_hz = tw_band_high_hz(sum.bands, third), energy = 0;
        for (size_t a = 0; a < arrivals->count; a++)
            for (size_t b = 0; b <= a; b++)
                energy += (a == b ? 1 : 2) * waves[a].amplitude[third] * waves[b].amplitude[third] *
                          mean_cosine(waves[a].phase[third] - waves[b].phase[third],
                                      arrivals->items[a].delay_s - arrivals->items[b].delay_s,
                                      low_hz, high_hz) *
                          coherence(&arrivals->items[a], &arrivals->items[b], spread_s,
                                    (low_hz + high_hz) / 2);
        /* The direct arrival's flags hold only where it is most of what is heard. */
        if (sum.tau[third] < energy / 2)
            sum.flags[third] = 0;
        sum.tau[third] = fmax(energy, MIN_TAU);
    }
    return sum;
}

static tw_vec3 mean_direction(const tw_arrivals *arrivals)
{
    tw_vec3 sum = {0};
    for (size_t i = 0; i < arrivals->count; i++)
        sum = tw_along(sum, arrivals->items[i].direction,
                       tw_middle_tau(&arrivals->items[i].spectrum) *
                           pow(relative_gain(arrivals, i), 2));
    return tw_length(sum) > 0 ? tw_unit(sum) : arrivals->items->direction;
}

tw_arrival tw_arrivals_as_one(const tw_arrivals *arrivals)
{
    tw_arrival one = arrivals->items[0];
    if (arrivals->count > 1) {
        one.spectrum = tw_arrivals_sum(arrivals);
        one.direction = mean_direction(arrivals);
    }
    return one;
}
