/* A measurement as a table and notes. */
#include "study/measurement/measurement.h"

#include "base/file.h"
#include "base/store.h"

#include <stdio.h>

/* Ours: a wet recording that lacks more of the dry one than this is reported. */
#define MAX_MISSING_SHARE 0.02

/* One capture goes without the first. */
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

/* `name` is NULL unless the table has that column. */
static void report_band(const tw_measurement *measurement, const char *name, int band,
                        tw_tally *tally, tw_sink *sink)
{
    const tw_measured *measured = &measurement->measured;
    double hz = tw_band_nominal_hz(measured->bands, band), db = measured->db[band];
    const char *note = tw_measured_flags_text(measured->flags[band]);
    if (!measurement->request->wet_path) {
        TW_ROW(sink, tw_number(hz), tw_number(db), tw_text(note));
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

void tw_measurement_notes(tw_bands bands, unsigned flags, bool is_loss, tw_sink *sink)
{
    if (tw_bands_are_three(bands))
        tw_sink_remark(sink, TW_REMARK_NOTE, "Each band spans %s.",
                       bands.kind == TW_BANDS_THREE
                           ? "its two folded octaves (--span folded)"
                           : "one octave round its centre (--span centre)");
    if (flags & TW_MEASURED_INCOHERENT)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "If coherence is low from reverberation or motion, and not from noise, use "
                       "--method energy.");
    if (is_loss && flags & TW_MEASURED_QUANTISED)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "Record louder, or as 32-bit float, to clear quantisation.");
}

static void report_timing(const tw_measured *measured, tw_sink *sink)
{
    double least_s =
        MAX_MISSING_SHARE * (measured->late_s + measured->duration_s + measured->early_s);
    if (measured->loops)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The wet recording is a loop of the dry one, and starts %.3f s into it.",
                       measured->loop_start_s);
    if (measured->late_s > least_s)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The wet recording lacks the first %.2f s of the dry one.",
                       measured->late_s);
    if (measured->early_s > least_s)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The wet recording is truncated: it lacks the last %.2f s of the dry one.",
                       measured->early_s);
}

static void report_clipping(const tw_measurement *measurement, tw_sink *sink)
{
    const tw_measured *measured = &measurement->measured;
    if (measured->dry_clipped > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The dry recording is clipped in %lld of its samples. That is harmless only "
                       "if it was played as it is.",
                       (long long)measured->dry_clipped);
    if (measured->wet_clipped > 0)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The %srecording is clipped in %lld of its samples. Record it more quietly.",
                       measurement->request->wet_path ? "wet " : "",
                       (long long)measured->wet_clipped);
}

static void report_doubts(const tw_measurement *measurement, tw_sink *sink)
{
    const tw_measured *measured = &measurement->measured;
    unsigned flags = 0;
    bool unchecked = false;
    for (int band = 0; band < measured->bands.count; band++) {
        flags |= measured->flags[band];
        unchecked |= !isnan(measured->db[band]) && isnan(measured->coherence[band]);
    }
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
    tw_measurement_notes(measured->bands, flags, measurement->request->wet_path, sink);
}

static void report_notes(const tw_measurement *measurement, tw_sink *sink)
{
    report_method(measurement, sink);
    report_timing(&measurement->measured, sink);
    report_clipping(measurement, sink);
    report_doubts(measurement, sink);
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
