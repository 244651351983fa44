/* Kurze and Anderson's fit to Maekawa's barrier chart: "Sound attenuation by barriers", Applied
 * Acoustics 4, 35-53 (1971).
 *
 *                 E
 *         A   . ' # ` .   B           detour = A + B - d, the path difference,
 *         . '     #     ` .           which is negative where S is in sight of R
 *   S o'----------#----------`o R
 *            d    #
 *
 * With the Fresnel number N = 2 detour / wavelength at the band's centre, and x = sqrt(2 pi
 * |N|), the insertion loss is
 *
 *   5 + 20 log10(x / tanh x)   in the shadow
 *   5 + 20 log10(x / tan x)    in sight of the source, until that reaches 0
 *
 * It holds for a point source and a thin half-plane. It knows only the path difference: no wedge
 * angle, no reflection, no phase and no end to an edge.
 *
 * Tested against reference/diffraction in tests/diffraction/test_tables.c. */
#include "diffraction/diffraction.h"

#include "base/units.h"

#define GRAZING_TAU 0.31622776601683794 /* 5 dB */
#define CLEAR_BELOW (-0.191587)         /* the N at which the lit branch reaches 0 dB */
#define DOORWAY_CAP_DB 25.0

static double edge_tau(double detour_m, const tw_frequencies *at, int band)
{
    double fresnel = 2 * detour_m * at->centre_hz[band] / at->speed_m_s;
    if (fresnel <= CLEAR_BELOW)
        return 1;
    double x = sqrt(2 * TW_PI * fabs(fresnel));
    double gain = x == 0 ? 1 : (fresnel > 0 ? tanh(x) : tan(x)) / x;
    return fmin(GRAZING_TAU * gain * gain, 1);
}

static void wedge_tau(const tw_wedge *wedge, const tw_frequencies *at, double *tau)
{
    double detour_m = tw_wedge_detour_m(wedge);
    for (int band = 0; band < at->count; band++)
        tau[band] = edge_tau(detour_m, at, band);
}

/* Ours: an aperture's insertion loss is the sum in dB of those of its four sides, each an
 * infinite line. An energy sum is 4 dB from BTM, and keeping the apex on the edge jumps by 10 dB
 * at a corner. */
static void aperture_tau(const tw_rectangle *opening, const tw_frequencies *at, double *tau)
{
    for (tw_side side = 0; side < TW_SIDES; side++) {
        tw_wedge edge = tw_rectangle_edge(opening, side, false);
        double detour_m = tw_wedge_detour_m(&edge);
        for (int band = 0; band < at->count; band++)
            tau[band] = (side == 0 ? 1 : tau[band]) * edge_tau(detour_m, at, band);
    }
}

static void side_tau(const tw_rectangle *screen, tw_side side, const tw_frequencies *at,
                     double *tau)
{
    tw_wedge edge = tw_rectangle_edge(screen, side, true);
    wedge_tau(&edge, at, tau);
}

static void screen_tau(const tw_rectangle *screen, const tw_frequencies *at, double *tau)
{
    tw_energy_screen(screen, side_tau, at, tau);
}

const tw_diffraction tw_diffraction_ka = {"Kurze-Anderson", wedge_tau,      aperture_tau,
                                          screen_tau,       DOORWAY_CAP_DB, false};
