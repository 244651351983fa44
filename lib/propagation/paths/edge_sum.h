/* The sum of the edge finder's paths, as pressures.
 *
 * Two paths interfere less the more their lengths differ, as the mean over an octave does, and the
 * more their directions differ, as the mean over a head does. For the pressures a, the difference
 * dL in length and the directions u:
 *
 *     E = sum over all i, j of Re(a_i a_j* exp(-jk dL)) exp(-k^2 s^2 / 2)
 *     s^2 = (0.2 dL)^2 + (0.06 |u_i - u_j|)^2
 *
 * The second factor is positive definite, so E is never negative. */
#ifndef TW_PROPAGATION_PATHS_EDGE_SUM_H
#define TW_PROPAGATION_PATHS_EDGE_SUM_H

#include "propagation/paths/path.h"

/* The standard deviation of a place on a head, over which the sum is a mean. */
#define TW_HEAD_SPREAD_M 0.06

/* The wavenumber at the centre of each of all the octaves. */
void tw_octave_wavenumbers(const tw_settings *settings, double wavenumbers[TW_OCTAVES]);

/* Gives E in the model's bands, and the unit vector towards where it comes from at 500 Hz, or 0. */
void tw_sum_edge_paths(const tw_settings *settings, const tw_path *paths, size_t count,
                       tw_spectrum *energy, tw_vec3 *direction);

/* From energies at the octaves' centres to the model's bands, linearly in dB. */
tw_spectrum tw_spectrum_from_octaves(const tw_settings *settings, const double energy[TW_OCTAVES]);

#endif
