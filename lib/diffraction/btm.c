/* The frequency form. Along the edge the integrand oscillates without end, so it is taken instead
 * along R = R_a - js / k, where R = m + l, on which it only decays:
 *
 *   T(eta_a) = exp(-jk R_a) integral from 0 of beta exp(-s) (-j / k) / (r_s r_r sinh eta) ds
 *
 * T is all of the edge beyond eta_a, on one side of the apex. The cost depends on neither the
 * frequency nor the edge's length. */
#include "diffraction/btm.h"

#include "base/units.h"

/* The trapezoidal rule in u, where s = scale exp(u - exp(-u)). Every singularity lies on the
 * imaginary axis of s, and this step is good to 0.001 dB. */
#define STEP 0.5
#define FIRST_U (-3.5)
#define LAST_S 18.0

/* Beyond this nu eta, beta is below the smallest double that matters. */
#define FADED 300.0

double tw_btm_eta(const tw_wedge *wedge, double z)
{
    return asinh((z - wedge->source.z) / wedge->source.r) +
           asinh((z - wedge->receiver.z) / wedge->receiver.r);
}

double tw_btm_length_m(const tw_wedge *wedge, double eta)
{
    return hypot(tw_wedge_shortest_m(wedge),
                 2 * sqrt(wedge->source.r * wedge->receiver.r) * sinh(eta / 2));
}

double tw_btm_spike_width(const tw_edge *edge)
{
    double width = 1;
    for (int i = 0; i < TW_BOUNDARIES; i++)
        if (edge->psi[i] != 0)
            width = fmin(width, fabs(edge->psi[i]) / edge->nu);
    return width;
}

/* sinh^2(nu eta / 2), from q = sinh^2(eta / 2) and its roots. A half-plane needs no logarithm. */
static double complex stretched(double nu, double complex q, double complex sinh_half,
                                double complex cosh_half)
{
    if (nu == 0.5)
        return q / (2 * (cosh_half + 1));
    double complex angle = nu * casinh(sinh_half);
    double complex sine = csinh(creal(angle) < FADED / 2 ? angle : FADED / 2);
    return sine * sine;
}

/* -(nu / 4 pi) T(eta), as a wave. */
static tw_wave tail(const tw_edge *edge, double k, double eta)
{
    double sines[TW_BOUNDARIES], half_sines[TW_BOUNDARIES];
    for (int i = 0; i < TW_BOUNDARIES; i++) {
        sines[i] = sin(edge->psi[i]);
        half_sines[i] = pow(sin(edge->psi[i] / 2), 2);
    }
    double radii = edge->wedge.source.r * edge->wedge.receiver.r;
    double length_m = tw_btm_length_m(&edge->wedge, eta), q_start = pow(sinh(eta / 2), 2);

    /* The nearest singularity sets the scale: the apex, or from there the nearest pole of beta. */
    double nearest_q = eta > 0 ? fmin(q_start, 1) : pow(tw_btm_spike_width(edge) / 2, 2);
    double scale = fmin(1, 2 * k * radii * nearest_q / length_m);

    double complex sum = 0;
    for (int n = 0;; n++) {
        double u = FIRST_U + n * STEP, squeeze = exp(-u), s = scale * exp(u - squeeze);
        if (s > LAST_S)
            break;
        double complex q = q_start - s / k * (s / k + 2 * length_m * I) / (4 * radii);
        double complex sinh_half = csqrt(q), cosh_half = csqrt(1 + q);
        double complex stretch = stretched(edge->nu, q, sinh_half, cosh_half), twice_beta = 0;
        for (int i = 0; i < TW_BOUNDARIES; i++)
            twice_beta += sines[i] / (stretch + half_sines[i]);
        sum += twice_beta / (sinh_half * cosh_half) * (exp(-s) * s * (1 + squeeze));
    }
    return (tw_wave){length_m, sum * I * edge->nu * STEP / (16 * TW_PI * k * radii)};
}

size_t tw_btm_waves(const tw_edge *edge, double k, tw_wave *waves)
{
    /* An end this near to the apex is at it, whatever the width of the spike. */
    const double at_apex = 1e-14;
    double etas[] = {tw_btm_eta(&edge->wedge, edge->wedge.z1),
                     tw_btm_eta(&edge->wedge, edge->wedge.z2)};
    size_t count = 0;
    if (etas[0] < 0 && etas[1] >= 0) {
        waves[count] = tail(edge, k, 0);
        waves[count++].amplitude *= 2;
    }
    for (int end = 0; end < 2; end++) {
        if (isinf(etas[end]))
            continue;
        /* What lies beyond an end is taken away, but a near end starts an edge without the apex. */
        bool starts_edge = (etas[end] >= 0) == (end == 0);
        waves[count] = tail(edge, k, fabs(etas[end]) < at_apex ? 0 : fabs(etas[end]));
        waves[count++].amplitude *= starts_edge ? 1 : -1;
    }
    return count;
}

static void wedge_tau(const tw_wedge *wedge, const tw_frequencies *at, double *tau)
{
    tw_paths paths;
    tw_paths_of_wedge(wedge, &paths);
    tw_wave_tau(&paths, tw_btm_waves, at, tau);
}

static void aperture_tau(const tw_rectangle *opening, const tw_frequencies *at, double *tau)
{
    tw_wave_aperture(opening, tw_btm_waves, at, tau);
}

static void screen_tau(const tw_rectangle *screen, const tw_frequencies *at, double *tau)
{
    tw_wave_screen(screen, tw_btm_waves, at, tau);
}

const tw_diffraction tw_diffraction_btm = {
    "Biot-Tolstoy-Medwin", wedge_tau, aperture_tau, screen_tau, INFINITY, true};
