/* The same integral in time: -(nu / 4 pi) beta d eta / R arrives after R / c. */
#include "diffraction/btm.h"

#include "base/units.h"

enum { TAPS = 6, POINTS = 3 };

/* Gauss and Legendre's rule on 0 to 1. */
static const double points[POINTS] = {0.1127016653792583, 0.5, 0.8872983346207417};
static const double weights[POINTS] = {5.0 / 18, 8.0 / 18, 5.0 / 18};

typedef struct response {
    double *samples;
    size_t count;
    double samples_per_m;
} response;

/* By Lagrange interpolation. Plain bins would dull 4 kHz by 0.1 dB at 48 kHz. */
static void place(const response *out, double length_m, double pressure)
{
    double at = length_m * out->samples_per_m, first = fmax(floor(at) - (TAPS - 2) / 2.0, 0);
    for (int i = 0; i < TAPS && first + i < (double)out->count; i++) {
        double share = pressure;
        for (int j = 0; j < TAPS; j++)
            share *= j == i ? 1 : (at - first - j) / (i - j);
        out->samples[(size_t)first + i] += share;
    }
}

static double beta(const tw_edge *edge, double eta)
{
    double stretch = pow(sinh(edge->nu * eta / 2), 2), sum = 0;
    for (int i = 0; i < TW_BOUNDARIES; i++)
        sum += sin(edge->psi[i]) / (2 * (stretch + pow(sin(edge->psi[i] / 2), 2)));
    return sum;
}

static double eta_of_length(const tw_wedge *wedge, double length_m)
{
    double shortest_m = tw_wedge_shortest_m(wedge);
    double excess = fmax(length_m - shortest_m, 0) * (length_m + shortest_m);
    return 2 * asinh(sqrt(excess / (4 * wedge->source.r * wedge->receiver.r)));
}

/* One side of the apex, in panels that span at most a sample and grow away from beta's spike. */
static void place_side(const response *out, const tw_edge *edge, double from, double to)
{
    const tw_wedge *wedge = &edge->wedge;
    double spike = tw_btm_spike_width(edge);
    to = fmin(to, eta_of_length(wedge, (double)(out->count + TAPS) / out->samples_per_m));
    while (from < to) {
        double sample_on =
            eta_of_length(wedge, tw_btm_length_m(wedge, from) + 1 / out->samples_per_m);
        double end = fmin(fmin(to, sample_on), from + fmax(from, spike) / 2);
        for (int i = 0; i < POINTS; i++) {
            double eta = from + points[i] * (end - from), length_m = tw_btm_length_m(wedge, eta);
            place(out, length_m,
                  -edge->nu / (4 * TW_PI) * beta(edge, eta) * weights[i] * (end - from) / length_m);
        }
        from = end;
    }
}

void tw_btm_impulse(const tw_paths *paths, double samples_per_m, double *samples, size_t count)
{
    response out = {.count = count, .samples_per_m = samples_per_m};
    out.samples = samples;
    for (size_t i = 0; i < paths->ray_count; i++)
        place(&out, paths->rays[i].length_m, paths->rays[i].weight / paths->rays[i].length_m);
    for (const tw_edge *edge = paths->edges; edge < paths->edges + paths->edge_count; edge++) {
        double low = tw_btm_eta(&edge->wedge, edge->wedge.z1);
        double high = tw_btm_eta(&edge->wedge, edge->wedge.z2);
        place_side(&out, edge, fmax(low, 0), high);
        place_side(&out, edge, fmax(-high, 0), -low);
    }
}
