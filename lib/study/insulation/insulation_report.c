#include "study/insulation/insulation.h"

#include "base/file.h"
#include "base/units.h"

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
        if (third->standing > worst->standing || !worst->note[0])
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
