#include "study/measurement/timeline.h"

#include "base/file.h"
#include "io/audio.h"
#include "measure/windows.h"
#include "study/common/loss_figures.h"
#include "study/common/trend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Long enough for a stud wall's bass, and short enough for a door that slams. If the lowest band
 * needs longer, the window is the next multiple of this. */
#define DEFAULT_WINDOW_S 1.0

/* Ours: a capture may lack this much of each end of a log, to its latency, but no more than this
 * share. */
#define LOG_SLACK_S 0.25
#define LOG_SLACK_SHARE 0.05

static const tw_column window_columns[] = {TW_TIME_COLUMN(3),
                                           TW_BAND_COLUMN,
                                           TW_DB_COLUMN("measured_db"),
                                           TW_DB_COLUMN("expected_db"),
                                           TW_DB_COLUMN("error_db"),
                                           TW_TEXT_COLUMN("verdict", TW_VALUE),
                                           TW_VALUE_COLUMN("coherence", NULL, 3),
                                           TW_TEXT_COLUMN("note", TW_VALUE)};
static const tw_schema window_table = {"windows", window_columns, TW_COUNT(window_columns), false};

/* Where nothing is judged, a window without flags is drawn as one that passes. */
typedef struct band_curves {
    tw_trend expected, measured[TW_INCONCLUSIVE + 1];
} band_curves;

typedef struct timeline {
    const tw_measurement_request *request;
    const tw_loss_log *log;
    bool judges;
    tw_sink *sink;
    tw_stream *dry, *wet;
    tw_windows *windows;
    band_curves *curves; /* one for each band */

    size_t count, uncovered; /* windows */
    unsigned flags;          /* of them all */
    tw_tally tally;
    char worst_place[64], extent[96];
    tw_time_range unheard[2]; /* before the windows and after them; empty if all is covered */
} timeline;

/* ---- One window ---- */

static double latency_s(const tw_measured *measured)
{
    return isnan(measured->latency_s) ? 0 : measured->latency_s;
}

/* False if nothing is expected of this window. */
static bool expect(const timeline *work, const tw_window *window, tw_spectrum *expected)
{
    const tw_measured *measured = &window->measured;
    if (work->request->placard) {
        *expected = tw_measurement_placard(work->request);
        return true;
    }
    double dry_time_s = (window->time_s - latency_s(measured)) / (1 + measured->drift);
    tw_spectrum mean;
    if (!work->log || !tw_loss_log_mean(work->log, dry_time_s, measured->duration_s, &mean))
        return false;
    *expected = tw_spectrum_fold(&mean, measured->bands);
    return true;
}

/* The tally keeps a pointer to the name of the worst error, so that name is copied to outlive
 * this call. */
static void count_verdict(timeline *work, tw_verdict verdict, double time_s, double band_hz,
                          double error_db)
{
    char place[sizeof work->worst_place];
    snprintf(place, sizeof place, "in the window round %.3f s", time_s);
    tw_tally_add(&work->tally, verdict, place, band_hz, error_db);
    if (work->tally.worst_name == place)
        work->tally.worst_name = memcpy(work->worst_place, place, sizeof place);
}

static void report_band(timeline *work, const tw_window *window, int band, double expected_db)
{
    const tw_measured *measured = &window->measured;
    double hz = tw_band_nominal_hz(measured->bands, band);
    double db = measured->db[band] + work->request->gain_db, error_db = db - expected_db;
    const char *note = tw_measured_flags_text(measured->flags[band]);
    tw_verdict verdict = note ? TW_INCONCLUSIVE : TW_PASS;
    if (work->judges) {
        verdict = tw_judge(&work->request->tolerance, hz, error_db, !note);
        count_verdict(work, verdict, window->time_s, hz, error_db);
        if (!note && isnan(expected_db))
            note = "not in the log";
    }
    TW_ROW(work->sink, tw_number(window->time_s), tw_number(hz), tw_number(db),
           tw_number(expected_db), tw_number(error_db),
           work->judges ? tw_verdict_cell(verdict) : tw_empty(),
           tw_number(measured->coherence[band]), tw_text(note));

    work->flags |= measured->flags[band];
    band_curves *curves = &work->curves[band];
    tw_trend_add(&curves->expected, window->time_s, expected_db);
    for (tw_verdict kind = TW_PASS; kind <= TW_INCONCLUSIVE; kind++)
        tw_trend_add(&curves->measured[kind], window->time_s, kind == verdict ? db : NAN);
}

static void report_window(timeline *work, const tw_window *window)
{
    tw_spectrum expected;
    bool is_expected = expect(work, window, &expected);
    for (int band = 0; band < window->measured.bands.count; band++)
        report_band(work, window, band, is_expected ? tw_spectrum_loss_db(&expected, band) : NAN);
    work->count++;
    work->uncovered += work->log && !is_expected;
}

/* ---- Coverage ---- */

/* Finds what a verdict is about but the windows do not reach: time in the log, or else sound in
 * one of the recordings. */
static void find_unheard(timeline *work, const tw_measured *measured)
{
    tw_time_range heard = tw_windows_extent(work->windows), wanted = heard;
    double slack_s = 0;
    if (work->log) {
        const double *times_s = work->log->times_s.items;
        double first_s = fmax(times_s[0], 0), last_s = times_s[work->log->times_s.count - 1];
        wanted = (tw_time_range){first_s * (1 + measured->drift) + latency_s(measured),
                                 last_s * (1 + measured->drift) + latency_s(measured)};
        slack_s = fmin(LOG_SLACK_S, LOG_SLACK_SHARE * fmax(last_s - first_s, 0));
    } else if (work->judges) {
        if (measured->lacks_sound)
            wanted =
                (tw_time_range){heard.from_s - measured->late_s, heard.to_s + measured->early_s};
        if (measured->has_louder_surplus)
            wanted = (tw_time_range){fmin(wanted.from_s, 0),
                                     fmax(wanted.to_s, tw_windows_wet_s(work->windows))};
    }
    tw_time_range asked = tw_asked_interval(&work->request->options);
    wanted = (tw_time_range){fmax(wanted.from_s, asked.from_s), fmin(wanted.to_s, asked.to_s)};
    slack_s = fmax(slack_s, 1.0 / TW_MIN_RATE_HZ);
    if (heard.from_s - wanted.from_s > slack_s)
        work->unheard[0] = (tw_time_range){wanted.from_s, heard.from_s};
    if (wanted.to_s - heard.to_s > slack_s)
        work->unheard[1] = (tw_time_range){heard.to_s, wanted.to_s};
}

/* Such a stretch stands in the table as one window without values, so that no reader of the rows
 * can take them for the whole. */
static void report_unheard(timeline *work, tw_time_range stretch)
{
    if (stretch.to_s == stretch.from_s)
        return;
    tw_window window = {(stretch.from_s + stretch.to_s) / 2,
                        tw_measured_empty(&work->request->options)};
    tw_measured_flag_all(&window.measured, TW_MEASURED_PARTIAL);
    for (int band = 0; band < window.measured.bands.count; band++)
        report_band(work, &window, band, NAN);
}

/* ---- The whole ---- */

static void report_settings(const timeline *work, const tw_measured *measured)
{
    tw_measurement_settings(work->request, measured, "window_s", work->sink);
    if (work->log) {
        tw_sink_setting(work->sink, "against", tw_text(tw_filename_name(work->log->path)));
        tw_sink_setting(work->sink, "tolerance_db", tw_number(work->request->tolerance.db));
    }
}

static void report_notes(const timeline *work, const tw_measured *measured)
{
    tw_sink *sink = work->sink;
    char latency[64] = "; no latency was found, so the two are taken to start together";
    if (!isnan(measured->latency_s))
        snprintf(latency, sizeof latency, "; latency %.2f ms", 1000 * measured->latency_s);
    tw_sink_remark(sink, TW_REMARK_NOTE, "Measured in %zu window%s of %.3g s by %s%s.", work->count,
                   work->count == 1 ? "" : "s", measured->duration_s,
                   tw_method_names[measured->method], latency);
    for (const tw_time_range *part = work->unheard; part < work->unheard + 2; part++)
        if (part->to_s > part->from_s)
            tw_sink_remark(sink, TW_REMARK_NOTE, "Nothing was judged from %.2f to %.2f s%s.",
                           part->from_s, part->to_s,
                           work->log ? ", where the log runs but the recordings do not" : "");
    tw_measurement_notes(work->request, measured, work->flags, sink);
    if (work->flags & TW_MEASURED_TOO_SHORT)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "Use a longer --window where it is too short: %g Hz takes %.2f s, and a "
                       "steep slope of loss takes more.",
                       tw_band_nominal_hz(measured->bands, 0),
                       ceil(100 * tw_shortest_window_s(measured->bands)) / 100);
    if (work->log && work->wet->channels > 1 && work->tally.counts[TW_FAIL] > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The wet recording has %d channels. If it is binaural, the head adds a gain "
                       "of its own for each direction, which no log holds; render both recordings "
                       "again without --binaural.",
                       work->wet->channels);
    if (work->log && work->uncovered > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The log runs from %g to %g s, and misses %zu of the windows. Write it with "
                       "render --log, or leave them out with --from and --to.",
                       work->log->times_s.items[0],
                       work->log->times_s.items[work->log->times_s.count - 1], work->uncovered);
}

static void draw(const timeline *work, tw_figure *figure)
{
    static const tw_colour colours[] = {TW_BLUE, TW_VERMILION, TW_ORANGE};
    static const char *const judged[] = {"measured: pass", "measured: fail",
                                         "measured: inconclusive"};
    static const char *const unjudged[] = {"measured", NULL, "flagged"};
    tw_bands bands = work->request->options.bands;
    tw_range range = tw_min_loss_range();
    for (int band = 0; band < bands.count; band++) {
        range = tw_trend_cover(&work->curves[band].expected, range);
        for (size_t kind = 0; kind < TW_COUNT(colours); kind++)
            range = tw_trend_cover(&work->curves[band].measured[kind], range);
    }

    for (int band = 0; band < bands.count; band++) {
        const band_curves *curves = &work->curves[band];
        char title[32];
        snprintf(title, sizeof title, "%g Hz", tw_band_nominal_hz(bands, band));
        tw_figure_panel(figure, &(tw_axes){.title = title,
                                           .x_label = "Time (s)",
                                           .y_label = "Loss (dB)",
                                           .y = tw_with_margins(range)});
        tw_trend_draw(&curves->expected, figure, TW_SERIES_LINE, TW_BLACK,
                      work->log ? "log" : "placard", INFINITY);
        for (size_t kind = 0; kind < TW_COUNT(colours); kind++)
            tw_trend_draw(&curves->measured[kind], figure, TW_SERIES_POINTS, colours[kind],
                          work->judges ? judged[kind] : unjudged[kind], INFINITY);
    }
}

static tw_status measure_windows(timeline *work, double window_s, tw_run *run, tw_figure *figure,
                                 tw_error *error)
{
    const tw_measurement_request *request = work->request;
    TW_TRY(tw_audio_open_pair(request->dry_path, request->wet_path, run, &work->dry, &work->wet,
                              error));
    TW_TRY(
        tw_windows_open(work->dry, work->wet, &request->options, window_s, &work->windows, error));
    if (work->judges)
        tw_windows_reach_end(work->windows);
    tw_window window;
    do {
        TW_TRY(tw_windows_next(work->windows, &window, error));
        if (work->count == 0) {
            report_settings(work, &window.measured);
            tw_sink_table(work->sink, &window_table);
            find_unheard(work, &window.measured);
            report_unheard(work, work->unheard[0]);
        }
        report_window(work, &window);
    } while (tw_windows_remain(work->windows) && work->sink->status == TW_OK);
    report_unheard(work, work->unheard[1]);

    report_notes(work, &window.measured);
    tw_time_range heard = tw_windows_extent(work->windows);
    snprintf(work->extent, sizeof work->extent, "in windows from %.2f to %.2f s",
             work->unheard[0].to_s > work->unheard[0].from_s ? work->unheard[0].from_s
                                                             : heard.from_s,
             fmax(work->unheard[1].to_s, heard.to_s));
    work->tally.extent = work->extent;
    if (work->judges)
        tw_tally_conclude(&work->tally, &request->tolerance, work->sink);
    draw(work, figure);
    return TW_OK;
}

tw_status tw_study_timeline(const tw_timeline_request *request, tw_run *run, tw_sink *sink,
                            tw_figure *figure, tw_error *error)
{
    timeline work = {.request = request->measurement,
                     .log = request->log,
                     .judges = request->log || request->measurement->placard,
                     .sink = sink};
    tw_bands bands = work.request->options.bands;
    if (work.judges)
        TW_TRY(tw_tolerance_fits(&work.request->tolerance, bands, error));
    if (work.log)
        TW_TRY(tw_loss_log_fits(work.log, bands, error));
    double window_s = request->window_s;
    if (window_s == 0)
        window_s = DEFAULT_WINDOW_S * ceil(tw_shortest_window_s(bands) / DEFAULT_WINDOW_S);

    work.curves = calloc((size_t)bands.count, sizeof *work.curves);
    tw_status status =
        work.curves ? measure_windows(&work, window_s, run, figure, error) : tw_fail_memory(error);
    free(work.curves);
    tw_windows_close(work.windows);
    tw_stream_close(work.dry);
    tw_stream_close(work.wet);
    return status;
}
