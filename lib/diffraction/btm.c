/* The frequency form. Along the edge the integrand oscillates without end, so it is taken instead
 * along R = R_a - js / k, where R = m + l, on which it only decays:
 *
 *   T(eta_a) = exp(-jk R_a) integral from 0 of beta exp(-s) (-j / k) / (r_s r_r sinh eta) ds
 *
 * T is all of the edge beyond eta_a, on one side of the apex. The cost depends on neither the
 * frequency nor the edge's length. */
#include "diffraction/btm.h"

#include "base/units.h"
#include "diffraction/btm_tail.h"

double tw_btm_sinh_half(const tw_wedge *wedge, double z)
{
    return sinh((asinh((z - wedge->source.z) / wedge->source.r) +
                 asinh((z - wedge->receiver.z) / wedge->receiver.r)) /
                2);
}

tw_btm_beta tw_btm_beta_of(const tw_edge *edge)
{
    tw_btm_beta beta = {edge->nu, .spike_width = 1};
    for (int i = 0; i < TW_BOUNDARIES; i++) {
        double sine = sin(edge->psi[i] / 2), cosine = cos(edge->psi[i] / 2);
        beta.sines[i] = 2 * sine * cosine;
        beta.poles[i] = sine * sine;
        if (edge->psi[i] != 0)
            beta.spike_width = fmin(beta.spike_width, fabs(edge->psi[i]) / edge->nu);
    }
    return beta;
}

/* -(nu / 4 pi) T(eta), as a wave, where q = sinh^2(eta / 2). */
static tw_wave tail(const tw_wedge *wedge, const tw_btm_beta *beta, double k, double q)
{
    double radii = wedge->source.r * wedge->receiver.r, shortest_m = tw_wedge_shortest_m(wedge);
    double length_m = sqrt(shortest_m * shortest_m + 4 * radii * q);
    double slope = length_m / (2 * k * radii);

    /* The nearest singularity sets the scale: the apex, or from there the nearest pole of beta. */
    double nearest_q = q > 0 ? fmin(q, 1) : beta->spike_width * beta->spike_width / 4;
    tw_btm_tail path = {q, 1 / (4 * k * k * radii), slope, fmin(1, nearest_q / slope)};
    return (tw_wave){length_m, TW_KERNEL(tw_btm_tail_sum)(beta, &path) * I *
                                   (beta->nu * TW_TAIL_STEP / (16 * TW_PI * k * radii))};
}

size_t tw_btm_waves(const tw_edge *edge, double k, tw_wave *waves)
{
    /* An end this near to the apex is at it, whatever the width of the spike. */
    const double at_apex = 5e-15;
    const tw_wedge *wedge = &edge->wedge;
    tw_btm_beta beta = tw_btm_beta_of(edge);
    double ends[] = {tw_btm_sinh_half(wedge, wedge->z1), tw_btm_sinh_half(wedge, wedge->z2)};
    size_t count = 0;
    if (ends[0] < 0 && ends[1] >= 0) {
        waves[count] = tail(wedge, &beta, k, 0);
        waves[count++].amplitude *= 2;
    }
    for (int i = 0; i < 2; i++) {
        if (isinf(ends[i]))
            continue;
        /* What lies beyond an end is taken away, but a near end starts an edge without the apex. */
        bool starts_edge = (ends[i] >= 0) == (i == 0);
        waves[count] = tail(wedge, &beta, k, fabs(ends[i]) < at_apex ? 0 : ends[i] * ends[i]);
        waves[count++].amplitude *= starts_edge ? 1 : -1;
    }
    return count;
}

static void wedge_tau(const tw_wedge *wedge, const tw_frequencies *at, double *tau)
{
    tw_components paths;
    tw_components_of_wedge(wedge, &paths);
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
