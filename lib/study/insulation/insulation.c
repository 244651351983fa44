#include "study/insulation/insulation.h"

#include "base/file.h"
#include "base/units.h"
#include "measure/measure.h"

#include <stdio.h>

/* ---- From positions to bands ---- */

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

/* The best validity that one position allows a band, and why. Added noise in the receiving room
 * only makes the insulation a lower limit, but in the source room it would flatter the
 * partition. */
static tw_validity validity_of(const tw_position *position, int third, const char **cause)
{
    unsigned flags = position->flags[third];
    *cause = flags                       ? tw_measured_flags_text(flags)
             : position->is_bound[third] ? "given as a bound"
                                         : "not measured";
    if (isnan(position->value[third]) || position->is_bound[third] || flags & ~ADDED_NOISE)
        return TW_UNRELIABLE;
    if (!flags || position->role == TW_OF_BACKGROUND)
        return TW_VALID;
    return position->role == TW_IN_RECEIVING_ROOM ? TW_LOWER_LIMIT : TW_UNRELIABLE;
}

static void judge_third(const tw_positions *positions, int third, tw_insulation_third *band)
{
    band->validity = band->result.is_limit ? TW_LOWER_LIMIT : TW_VALID;
    band->level_validity = band->validity;
    if (band->result.correction_db > 0)
        snprintf(band->note, sizeof band->note, "%s",
                 band->result.is_limit ? "limit of measurement" : "corrected for background");

    for (size_t i = 0; i < positions->list.count; i++) {
        const tw_position *position = &positions->list.items[i];
        const char *cause;
        tw_validity validity = validity_of(position, third, &cause);
        if (position->role != TW_OF_T60 && validity > band->level_validity)
            band->level_validity = validity;
        if (validity <= band->validity)
            continue;
        band->validity = validity;
        snprintf(band->note, sizeof band->note, "%s: %s",
                 validity == TW_LOWER_LIMIT ? "limit of measurement"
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

/* ---- Tables and the figure ---- */

static const tw_column band_columns[] = {TW_BAND_COLUMN, TW_DB_COLUMN("d_db"),
                                         TW_DB_COLUMN("dnt_db"), TW_DB_COLUMN("r_db"),
                                         TW_TEXT_COLUMN("note", TW_VALUE)};
static const tw_column level_columns[] = {TW_BAND_COLUMN,
                                          TW_DB_COLUMN("source_db"),
                                          TW_DB_COLUMN("receiving_db"),
                                          TW_DB_COLUMN("background_db"),
                                          TW_DB_COLUMN("correction_db"),
                                          TW_VALUE_COLUMN("t60_s", "s", 2)};
static const tw_column position_columns[] = {
    TW_TEXT_COLUMN("role", TW_KEY), TW_COUNT_COLUMN("position", TW_KEY),
    TW_TEXT_COLUMN("file", TW_VALUE), TW_TEXT_COLUMN("name", TW_VALUE),
    TW_DB_COLUMN("calibration_db")};
static const tw_schema band_table = {"bands", band_columns, TW_COUNT(band_columns), false};
static const tw_schema level_table = {"levels", level_columns, TW_COUNT(level_columns), false};
static const tw_schema position_table = {"positions", position_columns, TW_COUNT(position_columns),
                                         false};

/* The thirds that a set of bands holds. */
static tw_bands thirds_of(tw_bands bands)
{
    return (tw_bands){TW_BANDS_THIRD, bands.first_third, bands.count * tw_bands_width(bands)};
}

static bool is_uncalibrated(const tw_insulation *insulation)
{
    const tw_positions *positions = insulation->positions;
    for (size_t i = 0; i < positions->list.count; i++)
        if (positions->list.items[i].is_recording && isnan(positions->list.items[i].calibration_db))
            return true;
    return false;
}

/* tw_loss_db would turn a missing value into its largest loss. */
static tw_cell mean_loss(double tau_sum, int count)
{
    return isnan(tau_sum) ? tw_empty() : tw_number(tw_loss_db(tau_sum / count));
}

static void report_band(const tw_insulation *insulation, tw_bands bands, int band, tw_sink *sink)
{
    const tw_insulation_third *thirds = &insulation->thirds[tw_band_first_third(bands, band)];
    const tw_insulation_third *worst = thirds;
    int width = tw_bands_width(bands);
    double d = 0, dnt = 0, r = 0;
    for (const tw_insulation_third *third = thirds; third < thirds + width; third++) {
        d += tw_tau(third->result.d_db);
        dnt += tw_tau(third->result.dnt_db);
        r += tw_tau(third->result.r_db);
        if (third->validity > worst->validity || !worst->note[0])
            worst = third;
    }
    TW_ROW(sink, tw_number(tw_band_nominal_hz(bands, band)), mean_loss(d, width),
           mean_loss(dnt, width), mean_loss(r, width),
           tw_text(worst->note[0] ? worst->note : NULL));
}

void tw_insulation_report_bands(const tw_insulation *insulation, tw_bands bands, tw_sink *sink)
{
    tw_sink_setting(sink, "bands", tw_text(tw_bands_name(bands)));
    tw_sink_setting(sink, "volume_m3", tw_number(insulation->rooms.volume_m3));
    tw_sink_setting(sink, "area_m2", tw_number(insulation->rooms.area_m2));
    tw_sink_setting(sink, "background_rule",
                    tw_text(insulation->rooms.rule == TW_RULE_FIELD ? "field" : "laboratory"));
    int channel = insulation->positions->channel;
    tw_sink_setting(sink, "channel", channel ? tw_number(channel) : tw_empty());

    tw_sink_table(sink, &band_table);
    for (int band = 0; band < bands.count; band++)
        report_band(insulation, bands, band, sink);
}

static void report_levels(const tw_insulation *insulation, tw_bands thirds, tw_sink *sink)
{
    tw_sink_table(sink, &level_table);
    for (int band = 0; band < thirds.count; band++) {
        const tw_insulation_third *third = &insulation->thirds[thirds.first_third + band];
        const tw_room_readings *mean = &third->readings;
        bool has_margin = !isnan(mean->receiving_db - mean->background_db);
        TW_ROW(sink, tw_number(tw_band_nominal_hz(thirds, band)), tw_number(mean->source_db),
               tw_number(mean->receiving_db), tw_number(mean->background_db),
               has_margin ? tw_number(third->result.correction_db) : tw_empty(),
               tw_number(mean->t60_s));
    }
}

static void report_positions(const tw_positions *positions, tw_sink *sink)
{
    tw_sink_table(sink, &position_table);
    for (tw_position_role role = 0; role < TW_POSITION_ROLES; role++) {
        int number = 0;
        for (size_t i = 0; i < positions->list.count; i++) {
            const tw_position *position = &positions->list.items[i];
            if (position->role == role)
                TW_ROW(sink, tw_text(tw_position_role_names[role]), tw_number(++number),
                       tw_text(position->path ? tw_filename_name(position->path) : NULL),
                       tw_text(position->name), tw_number(position->calibration_db));
        }
    }
}

void tw_insulation_report_inputs(const tw_insulation *insulation, tw_bands bands, tw_sink *sink)
{
    report_levels(insulation, thirds_of(bands), sink);
    report_positions(insulation->positions, sink);

    if (tw_positions_count(insulation->positions, TW_OF_BACKGROUND) == 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "No background was given, so the insulation may be higher than this.");
    else
        tw_sink_remark(sink, TW_REMARK_NOTE, "The background is corrected as in %s.",
                       insulation->rooms.rule == TW_RULE_FIELD ? "ISO 16283-1" : "ISO 10140-4");
    if (is_uncalibrated(insulation))
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The recordings are uncalibrated, and are taken to share one gain.");
}

static double reading_db(const tw_room_readings *readings, tw_position_role role)
{
    if (role == TW_IN_SOURCE_ROOM)
        return readings->source_db;
    return role == TW_IN_RECEIVING_ROOM ? readings->receiving_db : readings->background_db;
}

void tw_insulation_levels_panel(const tw_insulation *insulation, tw_bands bands, tw_figure *figure)
{
    static const tw_colour colours[] = {TW_GREEN, TW_PURPLE, TW_GREY};
    tw_figure_panel(figure,
                    &(tw_axes){.title = "Mean levels",
                               .x_label = "Band (Hz)",
                               .y_label = is_uncalibrated(insulation) ? "Level (dB re full scale)"
                                                                      : "Level (dB)",
                               .bands = true});
    tw_bands thirds = thirds_of(bands);
    for (tw_position_role role = 0; role <= TW_OF_BACKGROUND; role++) {
        if (tw_positions_count(insulation->positions, role) == 0)
            continue;
        tw_figure_series(figure, TW_SERIES_LINE_POINTS, colours[role],
                         tw_position_role_names[role]);
        for (int band = 0; band < thirds.count; band++)
            tw_figure_point(
                figure, tw_band_nominal_hz(thirds, band),
                reading_db(&insulation->thirds[thirds.first_third + band].readings, role));
    }
}
