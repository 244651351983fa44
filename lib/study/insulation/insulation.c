#include "study/insulation/insulation.h"

#include "measure/measure.h"

#include <stdio.h>

/* Rounding and leakage can only add to a level, as a background does. */
enum { ADDED_NOISE = TW_MEASURED_QUANTISED | TW_MEASURED_FAINT };

/* Levels are averaged as energy, and reverberation times as they are (ISO 3382-2). */
static double mean_of(const tw_positions *positions, tw_position_role role, int third)
{
    tw_level_mean levels = {0};
    double sum = 0;
    for (size_t i = 0; i < positions->list.count; i++) {
        const tw_position *position = &positions->list.items[i];
        if (position->role == role) {
            tw_level_mean_add(&levels, position->value[third]);
            sum += position->value[third];
        }
    }
    return role == TW_OF_T60 && levels.count > 0 ? sum / (double)levels.count
                                                 : tw_level_mean_db(levels);
}

/* What one position does to a band's standing, and why. */
static tw_standing standing_of(const tw_position *position, int third, const char **cause)
{
    unsigned flags = position->flags[third];
    *cause = flags                       ? tw_measured_flags_text(flags)
             : position->is_bound[third] ? "given as a bound"
                                         : "not measured";
    if (isnan(position->value[third]) || position->is_bound[third] || flags & ~ADDED_NOISE)
        return TW_STANDING_DOUBTFUL;
    if (!flags || position->role == TW_OF_BACKGROUND)
        return TW_STANDING_SOUND;
    return position->role == TW_IN_RECEIVING_ROOM ? TW_STANDING_LIMIT : TW_STANDING_DOUBTFUL;
}

static void judge_third(const tw_positions *positions, int third, tw_insulation_third *band)
{
    band->standing = band->result.is_limit ? TW_STANDING_LIMIT : TW_STANDING_SOUND;
    band->level_standing = band->standing;
    if (band->result.correction_db > 0)
        snprintf(band->note, sizeof band->note, "%s",
                 band->result.is_limit ? "limit of measurement" : "corrected for background");

    for (size_t i = 0; i < positions->list.count; i++) {
        const tw_position *position = &positions->list.items[i];
        const char *cause;
        tw_standing standing = standing_of(position, third, &cause);
        if (position->role != TW_OF_T60 && standing > band->level_standing)
            band->level_standing = standing;
        if (standing <= band->standing)
            continue;
        band->standing = standing;
        snprintf(band->note, sizeof band->note, "%s: %s",
                 standing == TW_STANDING_LIMIT ? "limit of measurement"
                                               : tw_position_role_names[position->role],
                 cause);
    }
}

/* Louder in the receiving room across the speech bands is not something a partition does. */
static void warn_if_swapped(const tw_insulation *insulation, tw_run *run)
{
    tw_bands usual = tw_bands_usual(TW_BANDS_THIRD);
    double sum_db = 0;
    for (int band = 0; band < usual.count; band++) {
        double d_db = insulation->thirds[usual.first_third + band].result.d_db;
        sum_db += isnan(d_db) ? 0 : d_db;
    }
    if (sum_db < 0)
        tw_warn(run, "the receiving room is louder than the source room; are they swapped?");
}

tw_status tw_insulation_find(const tw_positions *positions, const tw_two_rooms *rooms, tw_run *run,
                             tw_insulation *insulation, tw_error *error)
{
    TW_TRY(tw_positions_check(positions, run, error));
    *insulation = (tw_insulation){.positions = positions, .rooms = *rooms};
    bool has_result = false;
    for (int third = 0; third < TW_THIRDS; third++) {
        tw_insulation_third *band = &insulation->thirds[third];
        band->readings =
            (tw_room_readings){.source_db = mean_of(positions, TW_IN_SOURCE_ROOM, third),
                               .receiving_db = mean_of(positions, TW_IN_RECEIVING_ROOM, third),
                               .background_db = mean_of(positions, TW_OF_BACKGROUND, third),
                               .t60_s = mean_of(positions, TW_OF_T60, third)};
        band->result = tw_two_rooms_band(rooms, band->readings);
        judge_third(positions, third, band);
        has_result |= !isnan(band->result.dnt_db);
    }
    if (!has_result)
        return tw_fail(error, "no band has a level at every position and a reverberation time; "
                              "look for a silent recording, or tables of different bands");

    if (rooms->volume_m3 < TW_SMALL_ROOM_M3)
        tw_warn(run,
                "the receiving room is under %g m3, so its low bands are not diffuse; the corner "
                "procedure of ISO 16283-1 for 50 to 80 Hz is not applied",
                TW_SMALL_ROOM_M3);
    warn_if_swapped(insulation, run);
    return TW_OK;
}
