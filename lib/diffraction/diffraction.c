#include "diffraction/diffraction.h"

const char *const tw_diffraction_names[] = {"ka", "utd", "btm", "steam", NULL};
static_assert(TW_COUNT(tw_diffraction_names) == TW_DIFFRACTIONS + 1, "each model has a name");

const tw_diffraction *const tw_diffractions[TW_DIFFRACTIONS] = {
    [TW_KA] = &tw_diffraction_ka,
    [TW_UTD] = &tw_diffraction_utd,
    [TW_BTM] = &tw_diffraction_btm,
    [TW_STEAM] = &tw_diffraction_steam,
};

tw_frequencies tw_frequencies_of(tw_bands bands, double speed_m_s)
{
    assert(bands.count <= TW_MAX_BANDS);
    tw_frequencies at = {.count = bands.count, .speed_m_s = speed_m_s};
    for (int i = 0; i < bands.count; i++) {
        at.low_hz[i] = tw_band_low_hz(bands, i);
        at.centre_hz[i] = tw_band_centre_hz(bands, i);
        at.high_hz[i] = tw_band_high_hz(bands, i);
    }
    return at;
}

tw_frequencies tw_frequencies_round(double centre_hz, double octaves, double speed_m_s)
{
    double half = exp2(octaves / 2);
    return (tw_frequencies){1, {centre_hz / half}, {centre_hz}, {centre_hz * half}, speed_m_s};
}

void tw_energy_screen(const tw_rectangle *screen, tw_side_tau *model, const tw_frequencies *at,
                      double *tau)
{
    assert(at->count <= TW_MAX_BANDS);
    tw_rectangle images[2];
    size_t count = tw_screen_images(screen, images);
    double direct_m = tw_distance(screen->source, screen->receiver);
    for (int band = 0; band < at->count; band++)
        tau[band] = 0;
    for (const tw_rectangle *image = images; image < images + count; image++) {
        double round_sides[TW_COUNT(at->centre_hz)] = {0}, round_one[TW_COUNT(at->centre_hz)];
        for (tw_side side = 0; side < TW_SIDES; side++) {
            if (image->is_closed[side])
                continue;
            model(image, side, at, round_one);
            for (int band = 0; band < at->count; band++)
                round_sides[band] += round_one[band];
        }
        double spreading = direct_m / tw_distance(image->source, image->receiver);
        for (int band = 0; band < at->count; band++)
            tau[band] += fmin(round_sides[band], 1) * spreading * spreading;
    }
}
