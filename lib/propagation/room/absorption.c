#include "propagation/room/absorption.h"

#include <math.h>

/* The reference air of ISO 9613-1, and the triple point of water. */
#define REFERENCE_KPA 101.325
#define REFERENCE_K 293.15
#define TRIPLE_POINT_K 273.16
#define ZERO_CELSIUS_K 273.15

/* The term of one gas's molecular relaxation. */
static double relaxation(double frequency_hz, double relaxation_hz)
{
    return 1 / (relaxation_hz + frequency_hz * frequency_hz / relaxation_hz);
}

double tw_air_db_per_m(const tw_settings *settings, double frequency_hz)
{
    double kelvin = settings->air_temperature_c + ZERO_CELSIUS_K;
    double warmth = kelvin / REFERENCE_K, pressure = settings->air_pressure_kpa / REFERENCE_KPA;
    double saturation = pow(10, 4.6151 - 6.8346 * pow(TRIPLE_POINT_K / kelvin, 1.261));
    double vapour = settings->air_humidity_percent * saturation / pressure; /* molar, in % */

    double oxygen_hz = pressure * (24 + 4.04e4 * vapour * (0.02 + vapour) / (0.391 + vapour));
    double nitrogen_hz =
        pressure / sqrt(warmth) * (9 + 280 * vapour * exp(-4.170 * (1 / cbrt(warmth) - 1)));
    double classical = 1.84e-11 * sqrt(warmth) / pressure;
    double oxygen = 0.01275 * exp(-2239.1 / kelvin) * relaxation(frequency_hz, oxygen_hz);
    double nitrogen = 0.1068 * exp(-3352.0 / kelvin) * relaxation(frequency_hz, nitrogen_hz);
    return 8.686 * frequency_hz * frequency_hz *
           (classical + (oxygen + nitrogen) * pow(warmth, -2.5));
}

double tw_air_per_m(const tw_settings *settings, int third)
{
    if (!settings->air_absorption)
        return 0;
    double centre_hz = tw_band_centre_hz(tw_bands_all(TW_BANDS_THIRD), third);
    return tw_air_db_per_m(settings, centre_hz) * log(10) / 10;
}

double tw_air_absorption_m2(const tw_settings *settings, int third, double volume_m3)
{
    return 4 * tw_air_per_m(settings, third) * volume_m3;
}

double tw_sabine_absorption_m2(double volume_m3, double t60_s, double speed_m_s)
{
    return 24 * log(10) * volume_m3 / (speed_m_s * t60_s);
}

double tw_sabine_s(const tw_settings *settings, int third, double volume_m3, double absorption_m2)
{
    if (volume_m3 <= 0)
        return 0;
    double for_one_second_m2 = tw_sabine_absorption_m2(volume_m3, 1, settings->speed_of_sound_m_s);
    double all_m2 = absorption_m2 + tw_air_absorption_m2(settings, third, volume_m3);
    return for_one_second_m2 < all_m2 * TW_LONGEST_T60_S ? for_one_second_m2 / all_m2
                                                         : TW_LONGEST_T60_S;
}

double tw_eyring_s(const tw_settings *settings, int third, double volume_m3, double surface_m2,
                   double absorption_m2)
{
    /* Sums of areas round off, and the logarithm would make much of that. */
    if (absorption_m2 >= surface_m2 * (1 - 1e-9))
        return 0;
    return tw_sabine_s(settings, third, volume_m3,
                       -surface_m2 * log1p(-absorption_m2 / surface_m2));
}
