#include "diffraction/waves.h"

#include "base/units.h"

enum { NODES = 6, MAX_WAVES = TW_MAX_STRAIGHT_RAYS + TW_MAX_EDGES * TW_MAX_EDGE_WAVES };

/* Gauss-Legendre quadrature on -1 to 1. Over an octave it follows an amplitude within 0.001 dB. */
static const double nodes[NODES] = {-0.9324695142031521, -0.6612093864662645, -0.2386191860831969,
                                    0.2386191860831969,  0.6612093864662645,  0.9324695142031521};
static const double weights[NODES] = {0.1713244923791704, 0.3607615730481386, 0.4679139345726910,
                                      0.4679139345726910, 0.3607615730481386, 0.1713244923791704};

static size_t list_waves(const tw_components *components, tw_edge_waves *model, double k,
                         tw_wave *waves)
{
    size_t count = 0;
    for (size_t i = 0; i < components->ray_count; i++)
        waves[count++] = (tw_wave){components->rays[i].length_m,
                                   components->rays[i].weight / components->rays[i].length_m};
    for (size_t i = 0; i < components->edge_count; i++)
        count += model(&components->edges[i], k, waves + count);
    assert(count <= MAX_WAVES);
    return count;
}

double complex tw_pressure(const tw_components *components, tw_edge_waves *model, double k)
{
    tw_wave waves[MAX_WAVES];
    double complex sum = 0;
    for (size_t i = list_waves(components, model, k, waves); i-- > 0;)
        sum += waves[i].amplitude * cexp(-I * k * (waves[i].length_m - components->direct_m));
    return sum * components->direct_m;
}

/* The spherical Bessel functions j0 to j5. The upward recurrence is stable only for large
 * arguments, so small ones take the power series. */
static void spherical_bessels(double x, double *j)
{
    enum { SERIES_BELOW = 3, SERIES_TERMS = 14 };
    if (fabs(x) >= SERIES_BELOW) {
        j[0] = sin(x) / x;
        j[1] = (j[0] - cos(x)) / x;
        for (int n = 2; n < NODES; n++)
            j[n] = (2 * n - 1) / x * j[n - 1] - j[n - 2];
        return;
    }
    double leading = 1;
    for (int n = 0; n < NODES; n++) {
        double sum = 1;
        for (int m = SERIES_TERMS; m > 0; m--)
            sum = 1 - sum * x * x / (2 * m * (2 * n + 2 * m + 1));
        j[n] = leading * sum;
        leading *= x / (2 * n + 3);
    }
}

/* The integral from -1 to 1 of g(x) exp(-j beat x), given g times the weight at each node. In
 * Legendre polynomials, the integral of P_n(x) exp(-j beat x) is 2 (-j)^n j_n(beat). */
static double complex integrate_beat(const double complex *weighted, double beat)
{
    double j[NODES];
    spherical_bessels(beat, j);
    double complex sum = 0;
    for (int i = 0; i < NODES; i++) {
        double parts[2] = {0}, legendre = 1, previous = 0;
        for (int n = 0; n < NODES; n++) {
            parts[n % 2] += (n % 4 < 2 ? 1 : -1) * (2 * n + 1) * j[n] * legendre;
            double next = ((2 * n + 1) * nodes[i] * legendre - n * previous) / (n + 1);
            previous = legendre;
            legendre = next;
        }
        sum += weighted[i] * (parts[0] - parts[1] * I);
    }
    return sum;
}

/* The integral of |p|^2 dk / k over an octave or less, as a sum over all pairs of waves. */
static double pink_energy(const tw_components *components, tw_edge_waves *model, double low_k,
                          double high_k)
{
    double middle_k = (low_k + high_k) / 2, half_k = (high_k - low_k) / 2, node_weights[NODES];
    tw_wave waves[NODES][MAX_WAVES];
    size_t count = 0;
    for (int i = 0; i < NODES; i++) {
        double k = middle_k + half_k * nodes[i];
        count = list_waves(components, model, k, waves[i]);
        node_weights[i] = weights[i] * half_k / k;
    }
    double energy = 0;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b <= a; b++) {
            double complex weighted[NODES];
            for (int i = 0; i < NODES; i++)
                weighted[i] = node_weights[i] * waves[i][a].amplitude * conj(waves[i][b].amplitude);
            double lag_m = waves[0][a].length_m - waves[0][b].length_m;
            double complex both =
                cexp(-I * middle_k * lag_m) * integrate_beat(weighted, half_k * lag_m);
            energy += (a == b ? 1 : 2) * creal(both);
        }
    }
    return fmax(energy, 0) * components->direct_m * components->direct_m;
}

void tw_wave_tau(const tw_components *components, tw_edge_waves *model, const tw_frequencies *at,
                 double *tau)
{
    assert(at->count <= TW_MAX_BANDS);
    for (int band = 0; band < at->count; band++) {
        double low_k = 2 * TW_PI * at->low_hz[band] / at->speed_m_s;
        double ratio = at->high_hz[band] / at->low_hz[band];
        if (ratio == 1) {
            tau[band] = pow(cabs(tw_pressure(components, model, low_k)), 2);
            continue;
        }
        int pieces = (int)ceil(log2(ratio) - 1e-6);
        double step = pow(ratio, 1.0 / pieces), energy = 0;
        for (int i = 0; i < pieces; i++)
            energy +=
                pink_energy(components, model, low_k * pow(step, i), low_k * pow(step, i + 1));
        tau[band] = energy / log(ratio);
    }
}

void tw_wave_aperture(const tw_rectangle *opening, tw_edge_waves *model, const tw_frequencies *at,
                      double *tau)
{
    tw_components components;
    tw_components_of_aperture(opening, &components);
    tw_wave_tau(&components, model, at, tau);
}

void tw_wave_screen(const tw_rectangle *screen, tw_edge_waves *model, const tw_frequencies *at,
                    double *tau)
{
    tw_components components;
    tw_components_of_screen(screen, &components);
    tw_wave_tau(&components, model, at, tau);
}
