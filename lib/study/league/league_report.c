/* A league as tables with their verdicts, and as maps of each entry's error. */
#include "study/league/league.h"

#include "diffraction/diffraction.h"
#include "study/common/plan_figure.h"
#include "study/league/league_wave.h"

#include <stdio.h>
#include <stdlib.h>

// clang-format off
#define COST_COLUMN {"cost_us", TW_VOLATILE, TW_CELL_NUMBER, "us", 1}
// clang-format on

static const tw_column band_columns[] = {TW_TEXT_COLUMN("model", TW_KEY),
                                         TW_BAND_COLUMN,
                                         TW_DB_COLUMN("rms_db"),
                                         TW_DB_COLUMN("worst_db"),
                                         TW_DB_COLUMN("bias_db"),
                                         TW_DB_COLUMN("step_db"),
                                         TW_DB_COLUMN("reference_step_db"),
                                         COST_COLUMN,
                                         TW_DB_COLUMN("judged_db"),
                                         TW_TEXT_COLUMN("verdict", TW_VALUE)};
enum { VERDICT_COLUMNS = 2 }; /* the last ones, which only a tolerance adds */

static const tw_column ranking_columns[] = {TW_COUNT_COLUMN("rank", TW_VALUE),
                                            TW_TEXT_COLUMN("model", TW_KEY),
                                            TW_DB_COLUMN("rms_db"),
                                            TW_DB_COLUMN("worst_db"),
                                            TW_DB_COLUMN("bias_db"),
                                            TW_DB_COLUMN("step_db"),
                                            TW_DB_COLUMN("scaled_rms_db"),
                                            COST_COLUMN};
static const tw_schema ranking_table = {"ranking", ranking_columns, TW_COUNT(ranking_columns),
                                        false};

static void report_band(const tw_league *league, size_t index, int band, tw_tally *tally,
                        tw_sink *sink)
{
    const tw_league_request *request = &league->request;
    const tw_league_entry *entry = &league->entries.items[index];
    const tw_league_score *score = &entry->bands[band];
    double hz = tw_band_nominal_hz(request->bands, band), judged_db = NAN;
    tw_cell verdict = tw_empty();
    if (request->tolerance && (request->only_own_model ? index == 1 : index > 0)) {
        const tw_league_score *sure = &entry->sure_bands[band];
        judged_db = request->by_rms                ? sure->rms_db
                    : request->tolerance->at_least ? sure->min_db
                                                   : sure->worst_db;
        /* The RMS is finite only if the error at every point is. */
        tw_verdict judged = tw_judge(request->tolerance, hz, judged_db, isfinite(sure->rms_db));
        /* The sure points can fail an entry, but cannot pass it for the others. */
        if (judged == TW_PASS && league->grid.in_doubt > 0)
            judged = TW_INCONCLUSIVE;
        tw_tally_add(tally, judged, entry->name, hz, judged_db);
        verdict = tw_verdict_cell(judged);
    }
    TW_ROW(sink, tw_text(entry->name), tw_number(hz), tw_number(score->rms_db),
           tw_number(fabs(score->worst_db)), tw_number(score->bias_db), tw_number(score->step_db),
           tw_number(league->entries.items[0].bands[band].step_db), tw_number(entry->cost_us),
           tw_number(judged_db), verdict);
}

static void report_bands(const tw_league *league, tw_tally *tally, tw_sink *sink)
{
    size_t columns = TW_COUNT(band_columns) - (league->request.tolerance ? 0 : VERDICT_COLUMNS);
    tw_schema schema = {"bands", band_columns, columns, false};
    tw_sink_table(sink, &schema);
    for (size_t i = 0; i < league->entries.count; i++)
        for (int band = 0; band < league->request.bands.count; band++)
            report_band(league, i, band, tally, sink);
}

/* Entries that tie share a rank. The reference has none, and gets 0. */
static size_t rank_of(const tw_league *league, size_t index)
{
    const tw_league_entry *entries = league->entries.items;
    size_t rank = index > 0;
    for (size_t i = 1; i < league->entries.count; i++)
        rank += entries[i].overall.rms_db < entries[index].overall.rms_db - TW_LEAGUE_TIE_DB;
    return rank;
}

static void report_ranking(const tw_league *league, tw_sink *sink)
{
    tw_sink_table(sink, &ranking_table);
    for (size_t rank = 0; rank < league->entries.count; rank++) {
        for (size_t i = 0; i < league->entries.count; i++) {
            const tw_league_entry *entry = &league->entries.items[i];
            if (rank_of(league, i) == rank)
                TW_ROW(sink, rank > 0 ? tw_number((double)rank) : tw_empty(), tw_text(entry->name),
                       tw_number(entry->overall.rms_db), tw_number(fabs(entry->overall.worst_db)),
                       tw_number(entry->overall.bias_db), tw_number(entry->overall.step_db),
                       tw_number(entry->scaled_rms_db), tw_number(entry->cost_us));
        }
    }
}

static void remark_on_scale(const tw_league_entry *entry, tw_sink *sink)
{
    char cap[40] = "";
    if (isfinite(entry->settings.loss_cap_db))
        snprintf(cap, sizeof cap, ", at most %g dB", entry->settings.loss_cap_db);
    if (entry->has_unscaled_variant)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "%s scales its losses on purpose (times %g%s); %s does not, and "
                       "scaled_rms_db is against the reference scaled alike",
                       entry->name, entry->settings.loss_scale, cap, entry[1].name);
    else
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "%s aims at scaled losses on purpose (times %g%s); scaled_rms_db is against "
                       "the reference scaled alike",
                       entry->name, entry->settings.loss_scale, cap);
}

void tw_league_report(const tw_league *league, tw_sink *sink)
{
    const tw_league_grid *grid = &league->grid;
    const tw_source *source = grid->pose.source;
    const char *diffraction = tw_diffraction_names[source->settings.diffraction];
    tw_sink_setting(sink, "scene", tw_text(grid->pose.scene->name));
    tw_sink_setting(sink, "source", tw_text(source->name));
    tw_sink_setting(sink, "diffraction", tw_text(diffraction));
    if (source->settings.paths == TW_PATHS_AUTO)
        tw_sink_setting(sink, "paths", tw_text(tw_paths_names[TW_PATHS_AUTO]));
    if (source->settings.ground)
        tw_sink_setting(sink, "ground", tw_text(source->settings.ground));
    tw_sink_setting(sink, "bands", tw_text(tw_bands_name(league->request.bands)));
    tw_sink_setting(sink, "time_s", tw_number(grid->pose.time_s));
    tw_sink_setting(sink, "grid", tw_text(grid->text));
    tw_sink_setting(sink, "points", tw_number((double)grid->in_air));
    if (league->request.wave)
        tw_league_wave_settings(&league->request, &league->grid, &league->plan, sink);
    tw_tally tally = {0};
    report_bands(league, &tally, sink);
    report_ranking(league, sink);

    tw_sink_remark(sink, TW_REMARK_NOTE, "%s is heard at %zu point%s of the grid %s%s",
                   source->name, grid->in_air, grid->in_air == 1 ? "" : "s", grid->text,
                   grid->in_air < grid->count ? "; the others are inside solids" : "");
    tw_sink_remark(sink, TW_REMARK_NOTE,
                   "the reference is %s; the others diffract by %s unless their names say "
                   "otherwise",
                   league->request.wave ? "the wave equation" : "physical with btm", diffraction);
    if (league->request.wave)
        tw_league_wave_remarks(&league->request, &league->grid, &league->plan, sink);
    else if (league->request.with_auto)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "the reference bends only at declared doorways and screens, so where `auto` "
                       "differs it may be the better; --reference wave judges both");
    for (size_t i = 0; i < league->entries.count; i++) {
        const tw_league_entry *entry = &league->entries.items[i];
        if (!isnan(entry->scaled_rms_db))
            remark_on_scale(entry, sink);
        if (entry->baked_step_m > 0)
            tw_sink_remark(sink, TW_REMARK_NOTE,
                           "%s has no map of the scene's own, so one was baked from %s "
                           "on a coarser, offset grid: every %g m, with no node on a scored point",
                           entry->name,
                           league->request.wave ? "physical with btm" : "the reference",
                           entry->baked_step_m);
    }
    const tw_league_request *request = &league->request;
    if (request->tolerance && request->only_own_model && league->entries.count > 2)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "the verdict is on %s as it is set, not on its variants",
                       league->entries.items[1].name);
    if (request->tolerance)
        tw_tally_conclude(&tally, request->tolerance, sink);
}

/* The colours of all the maps end here, so that they compare at a glance. */
#define LARGEST_ERROR_DB 20.0

static tw_range edges_of(const tw_steps *axis)
{
    double last = tw_step(axis, axis->count - 1), half = fabs(axis->step) / 2;
    return (tw_range){fmin(axis->first, last) - half, fmax(axis->first, last) + half};
}

/* A heat map's pixels run upwards, but an axis may run downwards. */
static size_t axis_index(const tw_steps *axis, size_t pixel)
{
    return axis->step < 0 ? axis->count - 1 - pixel : pixel;
}

static void add_map(tw_figure *figure, const tw_league_grid *grid, const float *values)
{
    tw_heat_map map = {edges_of(&grid->axes[0]), edges_of(&grid->axes[1]), grid->axes[0].count,
                       grid->axes[1].count, NULL};
    float *pixels = calloc(map.columns * map.rows, sizeof *pixels);
    figure->out_of_memory |= !pixels;
    if (!pixels)
        return;
    for (size_t i = 0; i < map.columns * map.rows; i++)
        pixels[i] = values[axis_index(&grid->axes[1], i / map.columns) * map.columns +
                           axis_index(&grid->axes[0], i % map.columns)];
    map.values = pixels;
    tw_figure_heat_map(figure, &map);
    free(pixels);

    tw_pose pose = grid->pose;
    pose.listener_at = grid->points->at;
    tw_plan_outline(figure, &pose);
    tw_figure_series(figure, TW_SERIES_POINTS, TW_GREEN, "source");
    tw_figure_point(figure, pose.source_at.x, pose.source_at.y);
}

/* Along the grid's first axis that has several points. */
static void add_curve(tw_figure *figure, const tw_league_grid *grid, const float *values,
                      tw_axes axes)
{
    static const char *const names[] = {"x (m)", "y (m)", "z (m)"};
    int along = grid->axes[0].count > 1 ? 0 : grid->axes[1].count > 1 ? 1 : 2;
    const tw_steps *axis = &grid->axes[along];
    tw_figure_panel(figure, &(tw_axes){axes.title, names[along], .y_label = axes.value_label});
    tw_figure_series(figure, axis->count < 30 ? TW_SERIES_LINE_POINTS : TW_SERIES_LINE, TW_BLUE,
                     NULL);
    for (size_t i = 0; i < axis->count; i++)
        tw_figure_point(figure, tw_step(axis, i), values[i * grid->strides[along]]);
}

void tw_league_figure(const tw_league *league, tw_figure *figure)
{
    const tw_league_grid *grid = &league->grid;
    for (size_t i = 0; i < league->entries.count; i++) {
        const tw_league_entry *entry = &league->entries.items[i];
        char title[80];
        snprintf(title, sizeof title, "%s: %.1f dB RMS", entry->name, entry->overall.rms_db);
        tw_axes axes = {entry->name, "x (m)", "y (m)", "Mean loss (dB)", .plan = true};
        if (i > 0) {
            axes.title = title;
            axes.value_label = "Mean error (dB)";
            axes.value = (tw_range){-LARGEST_ERROR_DB, LARGEST_ERROR_DB};
            axes.diverges = true;
        }
        if (grid->axes[0].count > 1 && grid->axes[1].count > 1) {
            axes.x = edges_of(&grid->axes[0]);
            axes.y = edges_of(&grid->axes[1]);
            tw_figure_panel(figure, &axes);
            add_map(figure, grid, entry->map_db);
        } else {
            add_curve(figure, grid, entry->map_db, axes);
        }
    }
}
