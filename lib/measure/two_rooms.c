#include "measure/two_rooms.h"

#include "base/units.h"
#include "measure/background.h"

#define REFERENCE_T60_S 0.5
#define SABINE_S_PER_M 0.16

/* That of TW_LIMIT_MARGIN_DB, as the standards round it. */
#define LIMIT_CORRECTION_DB 1.3

tw_band_insulation tw_two_rooms_band(const tw_two_rooms *rooms, tw_room_readings readings)
{
    double margin_db = readings.receiving_db - readings.background_db;
    tw_margin_class margin = tw_classify_margin(
        margin_db, rooms->rule == TW_RULE_FIELD ? TW_FIELD_MARGIN_DB : TW_LABORATORY_MARGIN_DB);
    tw_band_insulation band = {.is_limit = margin == TW_MARGIN_AT_LIMIT};
    if (band.is_limit)
        band.correction_db = LIMIT_CORRECTION_DB;
    else if (margin == TW_MARGIN_NEAR)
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
