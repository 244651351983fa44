#include "diffraction/diffraction.h"

const char *const tw_diffraction_names[] = {"ka", "utd", "btm", "steam", NULL};

const tw_diffraction *const tw_diffractions[TW_DIFFRACTIONS] = {
    [TW_KA] = &tw_diffraction_ka,
    [TW_UTD] = &tw_diffraction_utd,
    [TW_BTM] = &tw_diffraction_btm,
    [TW_STEAM] = &tw_diffraction_steam,
};

tw_frequencies tw_frequencies_of(tw_bands bands, double speed_m_s)
{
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
