/* Biot-Tolstoy-Medwin diffraction, first order, in the line-integral form of Svensson, Fred and
 * Vanderkooy (1999). With m and l the distances from a point z of the edge to the two ends,
 *
 *   p    = -(nu / 4 pi) integral of beta exp(-jk(m + l)) / (m l) dz
 *   beta = sum over the four psi of sin(psi) / (2 sinh^2(nu eta / 2) + 2 sin^2(psi / 2))
 *   eta  = asinh((z - z_s) / r_s) + asinh((z - z_r) / r_r)
 *
 * It is exact for an infinite rigid wedge. For several edges it leaves out what goes from one to
 * another, which matters once they are nearer to each other than about a third of a wavelength.
 * Proved against reference/diffraction in tests/diffraction/test_tables.c. */
#ifndef TW_DIFFRACTION_BTM_H
#define TW_DIFFRACTION_BTM_H

#include "diffraction/waves.h"

tw_edge_waves tw_btm_waves;

/* sinh(eta / 2) at a point of the edge: 0 at the apex, and infinite at an infinite z. There,
 * (m + l)^2 is the square of the shortest way plus 4 r_s r_r sinh^2(eta / 2). */
double tw_btm_sinh_half(const tw_wedge *wedge, double z);

/* What beta needs of an edge. */
typedef struct tw_btm_beta {
    double nu;
    double sines[TW_BOUNDARIES], poles[TW_BOUNDARIES]; /* sin(psi) and sin^2(psi / 2) */
    /* How far from eta = 0 it stays smooth. Near a boundary it is a spike this wide. */
    double spike_width;
} tw_btm_beta;

tw_btm_beta tw_btm_beta_of(const tw_edge *edge);

/* Adds the impulse response of the rays and edges to `samples`, as pressure that is 1 at one metre.
 * Each arrival is placed between the samples, flat within 0.01 dB up to a sixth of the rate. */
void tw_btm_impulse(const tw_components *paths, double samples_per_m, double *samples,
                    size_t count);

#endif
