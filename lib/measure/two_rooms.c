#include "measure/two_rooms.h"

#include "base/units.h"

#define REFERENCE_T60_S 0.5
#define SABINE_S_PER_M 0.16

#define FIELD_MARGIN_DB 10.0
#define LABORATORY_MARGIN_DB 15.0

/* At this margin or less the correction stops growing, and the result is only a bound. */
#define LIMIT_MARGIN_DB 6.0
#define LIMIT_CORRECTION_DB 1.3

/* Levels typed as 46.3 and 40.3 are 6 dB apart, whatever the rounding of their logarithms. */
#define SLACK_DB 1e-9

tw_band_insulation tw_two_rooms_band(const tw_two_rooms *rooms, tw_room_readings readings)
{
    double margin_db = readings.receiving_db - readings.background_db;
    double clear_db = rooms->rule == TW_RULE_FIELD ? FIELD_MARGIN_DB : LABORATORY_MARGIN_DB;
    tw_band_insulation band = {.is_limit = margin_db < LIMIT_MARGIN_DB + SLACK_DB};
    if (band.is_limit)
        band.correction_db = LIMIT_CORRECTION_DB;
    else if (margin_db < clear_db - SLACK_DB)
        band.correction_db = tw_loss_db(1 - tw_tau(margin_db));

    double absorption_m2 = SABINE_S_PER_M * rooms->volume_m3 / readings.t60_s;
    band.d_db = readings.source_db - (readings.receiving_db - band.correction_db);
    band.dnt_db = band.d_db + 10 * log10(readings.t60_s / REFERENCE_T60_S);
    band.r_db = band.d_db + 10 * log10(rooms->area_m2 / absorption_m2);
    return band;
}

void tw_level_mean_add(tw_level_mean *mean, double level_db)
{
    mean->power += tw_tau(-level_db);
    mean->count++;
}

double tw_level_mean_db(tw_level_mean mean)
{
    return mean.count > 0 ? 10 * log10(mean.power / (double)mean.count) : NAN;
}
