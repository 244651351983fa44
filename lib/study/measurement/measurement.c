#include "study/measurement/measurement.h"

#include "base/file.h"
#include "base/store.h"
#include "io/audio.h"
#include "study/common/note.h"

#include <stdio.h>
#include <string.h>

/* ---- Measuring ---- */

typedef struct open_files {
    tw_stream *dry, *wet, *background;
} open_files;

static tw_status measure_files(const tw_measurement_request *request, tw_run *run,
                               open_files *files, tw_measured *measured, tw_error *error)
{
    const char *background = request->background_path;
    if (background && strcmp(background, "-") == 0)
        return tw_fail(error, "the background cannot be standard input; save it as a file");
    TW_TRY(tw_audio_open_pair(request->dry_path, request->wet_path, run, &files->dry, &files->wet,
                              error));
    if (background)
        TW_TRY(tw_audio_open(background, run, &files->background, error));
    tw_measure_options options = request->options;
    options.background = files->background;
    return request->wet_path ? tw_measure_loss(files->dry, files->wet, &options, measured, error)
                             : tw_measure_levels(files->dry, &options, measured, error);
}

tw_spectrum tw_measurement_placard(const tw_measurement_request *request)
{
    assert(request->placard);
    tw_spectrum placard = tw_material_spectrum(request->placard, request->options.bands);
    tw_spectrum_scale_loss(&placard, request->scale);
    tw_spectrum_cap(&placard, request->cap_db);
    return placard;
}

static void judge(tw_measurement *measurement)
{
    const tw_measurement_request *request = measurement->request;
    const tw_measured *measured = &measurement->measured;
    measurement->placard = tw_measurement_placard(request);

    tw_judged_bands *judged = &measurement->judged;
    judged->bands = measured->bands;
    for (int band = 0; band < measured->bands.count; band++) {
        judged->measured_db[band] = measured->db[band];
        judged->placard_db[band] = tw_spectrum_loss_db(&measurement->placard, band);
        judged->verdicts[band] =
            tw_judge(&request->tolerance, tw_band_nominal_hz(measured->bands, band),
                     measured->db[band] - judged->placard_db[band], measured->flags[band] == 0);
    }
}

tw_status tw_measurement_run(const tw_measurement_request *request, tw_run *run,
                             tw_measurement *measurement, tw_error *error)
{
    *measurement = (tw_measurement){.request = request};
    tw_measured *measured = &measurement->measured;
    if (request->placard)
        TW_TRY(tw_tolerance_fits(&request->tolerance, request->options.bands, error));

    open_files files = {0};
    tw_status status = measure_files(request, run, &files, measured, error);
    tw_stream_close(files.dry);
    tw_stream_close(files.wet);
    tw_stream_close(files.background);
    TW_TRY(status);

    if (request->placard && (measured->lacks_sound || measured->has_louder_surplus))
        tw_measured_flag_all(measured, TW_MEASURED_PARTIAL);
    for (int band = 0; band < measured->bands.count; band++)
        measured->db[band] += request->wet_path ? request->gain_db : -request->gain_db;
    if (request->placard)
        judge(measurement);
    return TW_OK;
}

/* ---- Tables and notes ---- */

/* Ours: a wet recording that lacks more of the dry one than this is reported. */
#define MAX_MISSING_SHARE 0.02

/* The table of a single capture leaves out the first column. */
static const tw_column loss_columns[] = {TW_TEXT_COLUMN("name", TW_KEY),
                                         TW_BAND_COLUMN,
                                         TW_DB_COLUMN("measured_db"),
                                         TW_DB_COLUMN("placard_db"),
                                         TW_DB_COLUMN("error_db"),
                                         TW_TEXT_COLUMN("verdict", TW_VALUE),
                                         TW_VALUE_COLUMN("coherence", NULL, 3),
                                         TW_TEXT_COLUMN("note", TW_VALUE)};
static const tw_column level_columns[] = {TW_BAND_COLUMN, TW_DB_COLUMN("level_db"),
                                          TW_TEXT_COLUMN("note", TW_VALUE)};
static const tw_schema named_table = {"bands", loss_columns, TW_COUNT(loss_columns), false};
static const tw_schema loss_table = {"bands", loss_columns + 1, TW_COUNT(loss_columns) - 1, false};
static const tw_schema level_table = {"bands", level_columns, TW_COUNT(level_columns), false};

void tw_measurement_settings(const tw_measurement_request *request, const tw_measured *measured,
                             const char *duration_key, tw_sink *sink)
{
    tw_sink_setting(sink, "method", tw_text(tw_method_names[measured->method]));
    tw_sink_setting(sink, "bands", tw_text(tw_bands_name(measured->bands)));
    if (tw_bands_are_three(measured->bands))
        tw_sink_setting(sink, "span",
                        tw_text(measured->bands.kind == TW_BANDS_THREE ? "folded" : "centre"));
    tw_sink_setting(sink, "channel",
                    request->options.channel ? tw_number(request->options.channel) : tw_empty());
    tw_sink_setting(sink, "from_s", tw_number(request->options.from_s));
    tw_sink_setting(sink, duration_key, tw_number(measured->duration_s));
    tw_sink_setting(sink, "gain_db", tw_number(request->gain_db));
    if (request->background_path)
        tw_sink_setting(sink, "background", tw_text(tw_filename_name(request->background_path)));
    if (request->wet_path)
        tw_sink_setting(sink, "latency_s", tw_number(measured->latency_s));
    if (request->placard) {
        tw_sink_setting(sink, "placard", tw_text(request->placard->spec.name));
        tw_sink_setting(sink, "scale", tw_number(request->scale));
        tw_sink_setting(sink, "cap_db", tw_number(request->cap_db));
        tw_sink_setting(sink, "tolerance_db", tw_number(request->tolerance.db));
    }
}

/* `insulation` reads these notes back, so what was left out stands beside the most severe of the
 * other flags. */
static tw_note level_note(unsigned flags)
{
    tw_note note = {0};
    if (flags & ~TW_MEASURED_LEFT_OUT)
        tw_note_add(&note, "; ", "%s", tw_measured_flags_text(flags & ~TW_MEASURED_LEFT_OUT));
    for (unsigned flag = 1; flag <= TW_MEASURED_LEFT_OUT; flag <<= 1)
        if (flags & flag & TW_MEASURED_LEFT_OUT && !(flags & TW_MEASURED_NO_VALUE))
            tw_note_add(&note, "; ", "%s", tw_measured_flags_text(flag));
    return note;
}

/* `name` is NULL unless the table has that column. */
static void report_band(const tw_measurement *measurement, const char *name, int band,
                        tw_tally *tally, tw_sink *sink)
{
    const tw_measured *measured = &measurement->measured;
    double hz = tw_band_nominal_hz(measured->bands, band), db = measured->db[band];
    const char *note = tw_measured_flags_text(measured->flags[band]);
    if (!measurement->request->wet_path) {
        tw_note notes = level_note(measured->flags[band]);
        TW_ROW(sink, tw_number(hz), tw_number(db), tw_note_cell(&notes));
        return;
    }

    double placard_db = NAN;
    tw_cell verdict = tw_empty();
    char placard_note[64];
    if (measurement->request->placard) {
        placard_db = measurement->judged.placard_db[band];
        verdict = tw_verdict_cell(measurement->judged.verdicts[band]);
        tw_tally_add(tally, measurement->judged.verdicts[band], name, hz, db - placard_db);
        const char *caveat = tw_band_flags_text(measurement->placard.flags[band]);
        if (!note && caveat) {
            snprintf(placard_note, sizeof placard_note, "placard %s", caveat);
            note = placard_note;
        }
    }
    const tw_cell cells[] = {tw_text(name),
                             tw_number(hz),
                             tw_number(db),
                             tw_number(placard_db),
                             tw_number(db - placard_db),
                             verdict,
                             tw_number(measured->coherence[band]),
                             tw_text(note)};
    tw_sink_row(sink, name ? cells : cells + 1);
}

static void report_method(const tw_measurement *measurement, tw_sink *sink)
{
    const tw_measurement_request *request = measurement->request;
    const tw_measured *measured = &measurement->measured;
    const char *why = "";
    if (request->wet_path && request->options.method == TW_METHOD_AUTO)
        why = measured->method == TW_METHOD_TRANSFER ? ", as the recordings are coherent"
                                                     : ", as the recordings are not coherent";
    char latency[64] = "";
    if (!isnan(measured->latency_s))
        snprintf(latency, sizeof latency, "; latency %.2f ms", 1000 * measured->latency_s);
    tw_sink_remark(sink, TW_REMARK_NOTE, "Measured over %.2f s by %s%s%s.", measured->duration_s,
                   tw_method_names[measured->method], why, latency);
}

static void report_timing(const tw_measured *measured, tw_sink *sink)
{
    double threshold_s =
        MAX_MISSING_SHARE * (measured->late_s + measured->overlap_s + measured->early_s);
    double drift_ppm = 1e6 * fabs(measured->drift);
    if (drift_ppm > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The clocks differ by %.*f ppm, and the wet recording's is the %s. The dry "
                       "one was resampled to match.",
                       drift_ppm < 10 ? 2 : 0, drift_ppm,
                       measured->drift > 0 ? "faster" : "slower");
    if (measured->loops)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The wet recording is a loop of the dry one, and starts %.3f s into it.",
                       measured->loop_start_s);
    if (measured->late_s > threshold_s)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The wet recording lacks the first %.2f s of the dry one.",
                       measured->late_s);
    if (measured->early_s > threshold_s)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The wet recording is truncated: it lacks the last %.2f s of the dry one.",
                       measured->early_s);
    if (measured->surplus_s > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "Another %.2f s of the wet recording lie outside the dry one, and were not "
                       "measured%s.",
                       measured->surplus_s,
                       measured->has_louder_surplus ? ", though they are louder" : "");
}

/* `which` is "dry ", "wet " or "". */
static void report_silence(const tw_silence *silence, const char *which, tw_sink *sink)
{
    char others[48] = "", advice[64] = "";
    if (silence->dead_channels > 1)
        snprintf(others, sizeof others, ", and %d more", silence->dead_channels - 1);
    if (silence->first_live > 0)
        snprintf(advice, sizeof advice, " Choose a live one, as with --channel %d.",
                 silence->first_live);
    if (silence->dead_channels > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "Channel %d of the %srecording is dead and was left out%s.%s",
                       silence->first_dead, which, others, advice);

    tw_note places = {0};
    if (silence->before_s > 0)
        tw_note_add(&places, ", ", "%.3f s before the sound", silence->before_s);
    if (silence->within_s > 0)
        tw_note_add(&places, ", ", "%.3f s within the sound, first at %.3f s", silence->within_s,
                    silence->first_gap_s);
    if (silence->after_s > 0)
        tw_note_add(&places, ", ", "%.3f s after the sound", silence->after_s);
    if (places.text[0])
        tw_sink_remark(sink, TW_REMARK_NOTE, "The %srecording holds digital silence: %s. %s", which,
                       places.text,
                       silence->is_left_out ? "It was left out."
                                            : "To leave it out, use --from and --to.");
    if (silence->quiet_s > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The sound in the %srecording is off for %.1f s, which lowers its level. "
                       "To leave that out, use --from and --to.",
                       which, silence->quiet_s);
}

static void report_clipping(const tw_measured *measured, const char *wet, tw_sink *sink)
{
    if (measured->dry_clipped > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The dry recording is clipped in %lld of its samples. That is harmless only "
                       "if it was played as it is.",
                       (long long)measured->dry_clipped);
    if (measured->wet_clipped > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The %srecording is clipped in %lld of its samples. Record it more quietly.",
                       wet, (long long)measured->wet_clipped);
}

void tw_measurement_notes(const tw_measurement_request *request, const tw_measured *measured,
                          unsigned flags, tw_sink *sink)
{
    const char *wet = request->wet_path ? "wet " : "";
    report_timing(measured, sink);
    report_silence(&measured->dry_silence, "dry ", sink);
    report_silence(&measured->wet_silence, wet, sink);
    report_clipping(measured, wet, sink);
    if (flags & TW_MEASURED_PARTIAL)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "A verdict needs the whole. To judge a part, name it with --from and --to.");
    if (tw_bands_are_three(measured->bands))
        tw_sink_remark(sink, TW_REMARK_NOTE, "Each band spans %s.",
                       measured->bands.kind == TW_BANDS_THREE
                           ? "its two folded octaves (--span folded)"
                           : "one octave round its centre (--span centre)");
    if (flags & TW_MEASURED_INCOHERENT)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "If coherence is low from reverberation or motion, and not from noise, use "
                       "--method energy.");
    if (request->wet_path && flags & TW_MEASURED_QUANTISED)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "Record louder, or as 32-bit float, to clear quantisation.");
}

static void report_notes(const tw_measurement *measurement, tw_sink *sink)
{
    const tw_measured *measured = &measurement->measured;
    unsigned flags = 0;
    bool unchecked = false;
    for (int band = 0; band < measured->bands.count; band++) {
        flags |= measured->flags[band];
        unchecked |= !isnan(measured->db[band]) && isnan(measured->coherence[band]);
    }
    report_method(measurement, sink);
    tw_measurement_notes(measurement->request, measured, flags, sink);
    bool has_background = measurement->request->background_path;
    if (has_background && measured->method != TW_METHOD_TRANSFER)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The background's energy is subtracted, by 1.3 dB at most.");
    if (flags & (TW_MEASURED_NEAR_BACKGROUND | TW_MEASURED_IN_BACKGROUND))
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "Play the source louder, to lift every band 10 dB above the background.");
    if (measurement->request->wet_path && unchecked && !has_background)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The recordings share no sound, so any background noise counts as signal. "
                       "Give --background to check it.");
}

void tw_measurement_report(const tw_measurement *measurement, tw_sink *sink)
{
    const tw_measurement_request *request = measurement->request;
    tw_bands bands = measurement->measured.bands;
    tw_measurement_settings(request, &measurement->measured, "duration_s", sink);
    tw_sink_table(sink, request->wet_path ? &loss_table : &level_table);
    tw_tally tally = {0};
    for (int band = 0; band < bands.count; band++)
        report_band(measurement, NULL, band, &tally, sink);

    report_notes(measurement, sink);
    if (request->placard)
        tw_tally_conclude(&tally, &request->tolerance, sink);
}

static void report_named_notes(const tw_capture *capture, tw_sink *sink)
{
    tw_store notes;
    tw_store_init(&notes);
    report_notes(&capture->measurement, &notes.sink);
    for (size_t i = 0; i < notes.remarks.count; i++)
        tw_sink_remark(sink, TW_REMARK_NOTE, "%s: %s", capture->name, notes.remarks.items[i].text);
    if (sink->status == TW_OK)
        sink->status = tw_sink_finish(&notes.sink, &sink->error);
    tw_store_free(&notes);
}

void tw_captures_report(const tw_capture *captures, size_t count, tw_sink *sink)
{
    assert(count > 0);
    tw_sink_table(sink, &named_table);
    tw_tally tally = {0};
    tw_tolerance common = captures[0].request.tolerance;
    for (const tw_capture *capture = captures; capture < captures + count; capture++) {
        for (int band = 0; band < capture->measurement.measured.bands.count; band++)
            report_band(&capture->measurement, capture->name, band, &tally, sink);
        /* The conclusion quotes no figure for a tolerance that goes by band. */
        const tw_tolerance *own = &capture->request.tolerance;
        if (own->db != common.db || own->at_least != common.at_least || own->band_count > 0)
            common.band_count = 1;
    }
    for (size_t i = 0; i < count; i++)
        report_named_notes(&captures[i], sink);
    tw_tally_conclude(&tally, &common, sink);
}

/* ---- Figures ---- */

enum { MAX_PANELS = 12 };

static void add_flagged(const tw_measured *measured, tw_figure *figure)
{
    tw_figure_series(figure, TW_SERIES_POINTS, TW_ORANGE, "flagged");
    for (int band = 0; band < measured->bands.count; band++)
        if (measured->flags[band])
            tw_figure_point(figure, tw_band_nominal_hz(measured->bands, band), measured->db[band]);
}

void tw_measurement_figure(const tw_measurement *measurement, tw_figure *figure)
{
    const tw_measurement_request *request = measurement->request;
    const tw_measured *measured = &measurement->measured;
    tw_figure_init(figure,
                   tw_filename_name(request->wet_path ? request->wet_path : request->dry_path));
    if (request->placard) {
        tw_placard_panel(figure, request->placard->spec.name, &measurement->judged,
                         &request->tolerance);
        return;
    }
    tw_figure_panel(figure, &(tw_axes){.x_label = "Band (Hz)",
                                       .y_label = request->wet_path ? "Loss (dB)" : "Level (dB)",
                                       .bands = true});
    tw_figure_series(figure, TW_SERIES_LINE_POINTS, TW_BLUE, "measured");
    for (int band = 0; band < measured->bands.count; band++)
        tw_figure_point(figure, tw_band_nominal_hz(measured->bands, band), measured->db[band]);
    add_flagged(measured, figure);
}

static bool all_pass(const tw_judged_bands *judged)
{
    for (int band = 0; band < judged->bands.count; band++)
        if (judged->verdicts[band] != TW_PASS)
            return false;
    return true;
}

static void add_panels(const tw_capture *captures, size_t count, bool passing, tw_figure *figure)
{
    for (size_t i = 0; i < count && figure->panels.count < MAX_PANELS; i++)
        if (all_pass(&captures[i].measurement.judged) == passing)
            tw_placard_panel(figure, captures[i].name, &captures[i].measurement.judged,
                             &captures[i].request.tolerance);
}

void tw_captures_figure(const tw_capture *captures, size_t count, const char *title,
                        tw_figure *figure)
{
    tw_figure_init(figure, title);
    add_panels(captures, count, false, figure);
    add_panels(captures, count, true, figure);
}
