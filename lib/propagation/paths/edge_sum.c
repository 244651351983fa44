#include "propagation/paths/edge_sum.h"

#include "propagation/paths/edge_search.h"

/* The standard deviation of the wavenumber within an octave, as a share. */
#define OCTAVE_SPREAD 0.2

/* Beyond this exponent two paths add as energy. */
#define INCOHERENT 8.0

enum { DIRECTION_OCTAVE = 4 };

void tw_octave_wavenumbers(const tw_settings *settings, double wavenumbers[TW_OCTAVES])
{
    tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
    assert(octaves.count == TW_OCTAVES);
    wavenumbers[0] = 2 * TW_PI * tw_band_centre_hz(octaves, 0) / settings->speed_of_sound_m_s;
    for (int octave = 1; octave < TW_OCTAVES; octave++)
        wavenumbers[octave] = wavenumbers[octave - 1] * pow(10, 0.3);
}

tw_spectrum tw_spectrum_from_octaves(const tw_settings *settings, const double energy[TW_OCTAVES])
{
    tw_spectrum thirds = tw_spectrum_flat(tw_bands_all(TW_BANDS_THIRD), energy[0]);
    int third = tw_band_middle_third(tw_bands_all(TW_BANDS_OCTAVE), 0);
    for (int octave = 0; octave + 1 < TW_OCTAVES; octave++) {
        bool is_heard = energy[octave] > 0 && energy[octave + 1] > 0;
        double ratio = is_heard ? cbrt(energy[octave + 1] / energy[octave]) : 0;
        thirds.tau[++third] = energy[octave] * ratio;
        thirds.tau[++third] = energy[octave] * ratio * ratio;
        thirds.tau[++third] = energy[octave + 1];
    }
    while (++third < TW_THIRDS)
        thirds.tau[third] = energy[TW_OCTAVES - 1];
    tw_bands bands = tw_model_bands(settings);
    return bands.kind == TW_BANDS_THIRD ? thirds : tw_spectrum_fold(&thirds, bands);
}

void tw_sum_edge_paths(const tw_settings *settings, const tw_path *paths, size_t count,
                       tw_spectrum *energy, tw_vec3 *direction)
{
    assert(count <= TW_MAX_EDGE_PATHS);
    double k[TW_OCTAVES], sums[TW_OCTAVES] = {0};
    double complex delayed[TW_MAX_EDGE_PATHS][TW_OCTAVES];
    tw_vec3 directions[TW_MAX_EDGE_PATHS], heard = {0, 0, 0};
    tw_octave_wavenumbers(settings, k);
    for (size_t i = 0; i < count; i++) {
        directions[i] = tw_path_direction(&paths[i]);
        for (int octave = 0; octave < TW_OCTAVES; octave++) {
            double phase = k[octave] * (paths[i].length_m - paths->length_m);
            delayed[i][octave] = paths[i].pressure[octave] * tw_complex(cos(phase), -sin(phase));
        }
        for (size_t j = 0; j <= i; j++) {
            double lag_m = OCTAVE_SPREAD * (paths[i].length_m - paths[j].length_m);
            tw_vec3 turn = tw_scale(tw_sub(directions[i], directions[j]), TW_HEAD_SPREAD_M);
            double spread_m2 = (lag_m * lag_m + tw_dot(turn, turn)) / 2;
            for (int octave = 0; octave < TW_OCTAVES; octave++) {
                double exponent = k[octave] * k[octave] * spread_m2;
                if (exponent > INCOHERENT)
                    break;
                double complex a = delayed[i][octave], b = delayed[j][octave];
                double term =
                    (creal(a) * creal(b) + cimag(a) * cimag(b)) * (i == j ? 1 : 2 * exp(-exponent));
                sums[octave] += term;
                if (octave == DIRECTION_OCTAVE)
                    heard = tw_along(heard, tw_add(directions[i], directions[j]), term);
            }
        }
    }
    for (int octave = 0; octave < TW_OCTAVES; octave++)
        sums[octave] = tw_max(sums[octave], 0);
    *energy = tw_spectrum_from_octaves(settings, sums);
    *direction = tw_unit(heard);
}
