/* Adding waves, at one frequency or as the pink-weighted energy of a band.
 *
 * With the time factor exp(+jwt), a wave is amplitude(k) exp(-jk length), and free field is
 * exp(-jkd) / d. Amplitudes change slowly with k. The beats between waves do not, so a band's mean
 * is taken by Filon's method: amplitudes at a few frequencies, and the beats in closed form. Its
 * cost does not grow with the size of the geometry. Proved in tests/diffraction/test_waves.c. */
#ifndef TW_DIFFRACTION_WAVES_H
#define TW_DIFFRACTION_WAVES_H

#include "diffraction/components.h"
#include "diffraction/diffraction.h"

#include <complex.h>

typedef struct tw_wave {
    double length_m;
    double complex amplitude;
} tw_wave;

enum { TW_MAX_EDGE_WAVES = 3 };

/* What a wave model is. It yields how many waves an edge sends, and neither that count nor their
 * lengths may depend on the wavenumber k. */
typedef size_t tw_edge_waves(const tw_edge *edge, double k, tw_wave *waves);

/* Relative to the free field's. */
double complex tw_pressure(const tw_components *paths, tw_edge_waves *model, double k);

void tw_wave_tau(const tw_components *paths, tw_edge_waves *model, const tw_frequencies *at,
                 double *tau);

/* The same for a rectangle. */
void tw_wave_aperture(const tw_rectangle *opening, tw_edge_waves *model, const tw_frequencies *at,
                      double *tau);
void tw_wave_screen(const tw_rectangle *screen, tw_edge_waves *model, const tw_frequencies *at,
                    double *tau);

#endif
