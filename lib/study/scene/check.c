#include "study/scene/check.h"

#include "base/units.h"
#include "base/workers.h"
#include "io/audio.h"
#include "material/partition.h"
#include "measure/measure.h"
#include "propagation/models/model.h"
#include "render/renderer.h"
#include "study/common/pairs.h"
#include "study/materials/materials.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Without a duration, a check plays the signals once, within these limits. */
#define MIN_DEFAULT_DURATION_S 4.0
#define MAX_DEFAULT_DURATION_S 30.0

/* Fewer threads run if their recordings would together take more than this. */
#define AUDIO_BUDGET_BYTES 128e6

enum { MAX_FILE_STEM = 100 };

static const tw_column band_columns[] = {
    TW_TEXT_COLUMN("listener", TW_KEY), TW_BAND_COLUMN,
    TW_DB_COLUMN("placard_db"),         TW_DB_COLUMN("measured_db"),
    TW_DB_COLUMN("error_db"),           TW_TEXT_COLUMN("verdict", TW_VALUE),
    TW_TEXT_COLUMN("note", TW_VALUE),
};
static const tw_schema band_table = {"bands", band_columns, TW_COUNT(band_columns), false};

static const tw_column listener_columns[] = {
    TW_TEXT_COLUMN("listener", TW_KEY),
    TW_TEXT_COLUMN("placard", TW_VALUE),
    TW_TEXT_COLUMN("kind", TW_VALUE),
    TW_TEXT_COLUMN("method", TW_VALUE),
    TW_DB_COLUMN("worst_db"),
    TW_TEXT_COLUMN("verdict", TW_VALUE),
    TW_RATING_COLUMN("placard_rw"),
    TW_RATING_COLUMN("rw"),
    TW_RATING_COLUMN("c"),
    TW_RATING_COLUMN("ctr"),
    TW_RATING_COLUMN("stc"),
    TW_TEXT_COLUMN("basis", TW_VALUE),
    TW_TEXT_COLUMN("audio", TW_VOLATILE),
};
static const tw_schema listener_table = {"listeners", listener_columns, TW_COUNT(listener_columns),
                                         false};

static const tw_column audio_columns[] = {TW_TEXT_COLUMN("listener", TW_KEY),
                                          TW_TEXT_COLUMN("open", TW_VOLATILE),
                                          TW_TEXT_COLUMN("heard", TW_VOLATILE)};
static const tw_schema audio_table = {"audio", audio_columns, TW_COUNT(audio_columns), true};

enum { OPEN, HEARD, RENDERS };

/* One listener's part of the check. */
typedef struct listener_check {
    const tw_listener *listener;
    tw_staged_file files[RENDERS]; /* empty unless the audio is kept */
    tw_measured measured;
    tw_tally tally;
    tw_rating_curve placard_curve, measured_curve; /* without untrusted bands */
} listener_check;

typedef struct check_state {
    const tw_check_job *job;
    const tw_settings *settings;
    tw_bands bands;
    double duration_s;
    tw_run *run;
    tw_signals *signals;
    TW_ARRAY(listener_check) checks;
    TW_ARRAY(const tw_material *) placards; /* of each check */
} check_state;

typedef struct recording {
    tw_renderer *renderer;
    float *samples[RENDERS];
    tw_stream *streams[RENDERS];
    tw_arena arena;
} recording;

static tw_status record(const check_state *work, const tw_listener *listener, recording *audio,
                        tw_error *error)
{
    tw_selection selection = work->job->selection;
    selection.listeners = listener;
    selection.listener_count = 1;
    /* Distance cancels out of a loss, except that it weighs several sources against each other. */
    tw_render_options options = {.duration_s = work->duration_s,
                                 .no_distance = selection.source_count == 1,
                                 .with_open = true,
                                 .frozen = true,
                                 .frozen_at_s = work->job->time_s};
    TW_TRY(tw_renderer_create(&selection, work->signals, &options, work->run, &audio->renderer,
                              error));

    int rate_hz = tw_signals_rate_hz(work->signals);
    int64_t frames = llround(work->duration_s * rate_hz);
    for (int i = 0; i < RENDERS; i++) {
        audio->samples[i] = tw_arena_alloc(&audio->arena, (size_t)frames, sizeof(float));
        if (!audio->samples[i])
            return tw_fail_memory(error);
        TW_TRY(tw_stream_from_memory(listener->name, audio->samples[i], frames, 1, rate_hz,
                                     &audio->streams[i], error));
    }
    tw_block block = {0};
    size_t done = 0;
    do {
        TW_TRY(tw_renderer_next(audio->renderer, &block, error));
        assert(done + block.frames <= (size_t)frames);
        memcpy(audio->samples[OPEN] + done, block.open, block.frames * sizeof(float));
        memcpy(audio->samples[HEARD] + done, block.heard, block.frames * sizeof(float));
        done += block.frames;
    } while (block.frames > 0);
    return TW_OK;
}

static tw_status record_and_measure(const check_state *work, listener_check *check,
                                    recording *audio, tw_error *error)
{
    TW_TRY(record(work, check->listener, audio, error));
    /* With several sources, no single transfer function links the open mix to the heard one, so
     * only their band energies can be compared. */
    bool is_mix = work->job->selection.source_count > 1;
    tw_measure_options options = {work->bands,
                                  .method = is_mix ? TW_METHOD_ENERGY : TW_METHOD_AUTO};
    TW_TRY(tw_measure_loss(audio->streams[OPEN], audio->streams[HEARD], &options, &check->measured,
                           error));
    for (int i = 0; i < RENDERS && check->files[i].staged; i++)
        TW_TRY(tw_audio_save(check->files[i].staged, audio->samples[i],
                             (size_t)audio->streams[i]->frames, 1, audio->streams[i]->rate_hz, NULL,
                             error));
    return TW_OK;
}

static tw_status check_listener(void *user, size_t index, tw_error *error)
{
    const check_state *work = user;
    recording audio = {0};
    tw_status status = record_and_measure(work, &work->checks.items[index], &audio, error);
    tw_renderer_destroy(audio.renderer);
    for (int i = 0; i < RENDERS; i++)
        tw_stream_close(audio.streams[i]);
    tw_arena_free(&audio.arena);
    return status;
}

/* A listener's name may hold any character, so the unsafe ones are replaced. A leading number keeps
 * the files distinct and in order. */
static tw_status name_files(check_state *work, listener_check *check, tw_error *error)
{
    char stem[MAX_FILE_STEM], name[2 * MAX_FILE_STEM];
    snprintf(stem, sizeof stem, "%s", check->listener->name);
    for (char *c = stem; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-')
            *c = '_';
    for (int i = 0; i < RENDERS; i++) {
        snprintf(name, sizeof name, "%02zu-%s%s.wav", work->checks.count + 1, stem,
                 i == OPEN ? ".open" : "");
        TW_TRY(tw_outfolder_add(work->job->folder, name, &check->files[i], error));
    }
    return TW_OK;
}

static bool expect_same_placard(const tw_settings *a, const tw_settings *b)
{
    return a->model == b->model && a->ray_cap_db == b->ray_cap_db &&
           a->loss_scale == b->loss_scale && a->loss_cap_db == b->loss_cap_db;
}

static tw_status list_checks(check_state *work, tw_error *error)
{
    const tw_selection *selection = &work->job->selection;
    for (size_t i = 0; i < selection->listener_count; i++) {
        listener_check check = {.listener = &selection->listeners[i]};
        if (!check.listener->placard)
            continue;
        if (work->job->folder)
            TW_TRY(name_files(work, &check, error));
        if (!TW_ARRAY_PUSH(&work->checks, check) ||
            !TW_ARRAY_PUSH(&work->placards, check.listener->placard))
            return tw_fail_memory(error);
    }
    if (work->checks.count == 0)
        return tw_fail(error,
                       "%s: there is no placard to check; give listener '%s' one, as in `placard: "
                       "glass_6mm`, or use `trace` to predict without one",
                       selection->scene->name, selection->listeners->name);
    for (size_t i = 1; i < selection->source_count; i++)
        if (!expect_same_placard(&selection->sources[i].settings, work->settings))
            return tw_fail(
                error,
                "%s: sources '%s' and '%s' have different models, scales or caps, which expect "
                "different placards; check one at a time with --source",
                selection->scene->name, selection->sources[0].name, selection->sources[i].name);
    return TW_OK;
}

/* Stores a band's loss at its middle third. The three bands of games are too coarse for any rating,
 * so they count as not given. */
static void add_to_curve(tw_rating_curve *curve, tw_bands bands, int band, double loss_db)
{
    int middle = tw_band_middle_third(bands, band);
    curve->db.value[middle] = loss_db;
    curve->db.given[middle] = !tw_bands_are_three(bands);
}

static void judge(const check_state *work, listener_check *check, tw_tally *total, tw_sink *sink,
                  tw_figure *figure)
{
    const char *name = check->listener->name;
    tw_spectrum placard = tw_model_placard(check->listener->placard, work->settings, work->bands);
    tw_judged_bands judged = {.bands = work->bands};
    for (int i = 0; i < work->bands.count; i++) {
        double hz = tw_band_nominal_hz(work->bands, i);
        judged.placard_db[i] = tw_spectrum_loss_db(&placard, i);
        judged.measured_db[i] = check->measured.db[i];
        double error_db = judged.measured_db[i] - judged.placard_db[i];
        const char *problem = tw_measured_flags_text(check->measured.flags[i]);
        judged.verdicts[i] = tw_judge(&work->job->tolerance, hz, error_db, !problem);
        add_to_curve(&check->placard_curve, work->bands, i, judged.placard_db[i]);
        add_to_curve(&check->measured_curve, work->bands, i, problem ? NAN : judged.measured_db[i]);
        tw_tally_add(&check->tally, judged.verdicts[i], name, hz, error_db);
        tw_tally_add(total, judged.verdicts[i], name, hz, error_db);
        TW_ROW(sink, tw_text(name), tw_number(hz), tw_number(judged.placard_db[i]),
               tw_number(judged.measured_db[i]), tw_number(error_db),
               tw_verdict_cell(judged.verdicts[i]),
               tw_text(problem ? problem : tw_spectrum_note(&placard, i)));
    }
    tw_placard_panel(figure, name, &judged, &work->job->tolerance);
}

/* Leaves out the bands that `rate` would leave out, such as those beyond the placard's ends, so
 * that both commands give the same rating. Returns the basis of what is left. */
static const char *keep_rated_bands(listener_check *check, tw_bands bands)
{
    if (tw_bands_are_three(bands))
        return NULL;
    tw_part whole = {check->listener->placard, 1};
    tw_partition rated = tw_partition_rate(&whole, 1, bands.kind);
    for (int third = 0; third < TW_THIRDS; third++)
        if (!rated.ratings.curve.db.given[third])
            check->placard_curve.db.given[third] = check->measured_curve.db.given[third] = false;
    return tw_partition_basis(&rated);
}

static void report_coverage(const check_state *work, tw_sink *sink)
{
    const tw_selection *selection = &work->job->selection;
    size_t unchecked = selection->listener_count - work->checks.count;
    const tw_listener *first = selection->listeners;
    while (unchecked > 0 && first->placard)
        first++;
    if (unchecked == 1)
        tw_sink_remark(sink, TW_REMARK_NOTE, "Listener '%s' has no placard, and was not checked.",
                       first->name);
    if (unchecked > 1)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "Listener '%s' and %zu more have no placard, and were not checked.",
                       first->name, unchecked - 1);
    double signals_s = tw_signals_longest_s(work->signals);
    if (work->job->signals.duration_s == 0 && signals_s > work->duration_s)
        tw_sink_remark(
            sink, TW_REMARK_NOTE,
            "Only the first %g s of the signal's %.4g s were played; --duration sets that.",
            work->duration_s, signals_s);
}

static void report(const check_state *work, tw_sink *sink, tw_figure *figure)
{
    tw_report_settings(&work->job->selection, work->bands, sink);
    tw_sink_setting(sink, "rate_hz", tw_number(tw_signals_rate_hz(work->signals)));
    tw_sink_setting(sink, "duration_s", tw_number(work->duration_s));
    tw_tally total = {0};
    tw_sink_table(sink, &band_table);
    for (size_t i = 0; i < work->checks.count; i++)
        judge(work, &work->checks.items[i], &total, sink, figure);

    tw_sink_table(sink, &listener_table);
    for (size_t i = 0; i < work->checks.count; i++) {
        listener_check *check = &work->checks.items[i];
        const tw_material_spec *placard = &check->listener->placard->spec;
        const char *basis = keep_rated_bands(check, work->bands);
        tw_ratings expected = tw_rate(&check->placard_curve),
                   found = tw_rate(&check->measured_curve);
        TW_ROW(sink, tw_text(check->listener->name), tw_text(placard->name), tw_text(placard->kind),
               tw_text(tw_method_names[check->measured.method]),
               tw_number(tw_tally_worst_db(&check->tally)),
               tw_verdict_cell(tw_tally_verdict(&check->tally)), tw_number(expected.value[TW_RW]),
               tw_number(found.value[TW_RW]), tw_number(found.value[TW_C]),
               tw_number(found.value[TW_CTR]), tw_number(found.value[TW_STC]), tw_text(basis),
               tw_text(check->files[HEARD].path));
    }
    tw_sink_table(sink, &audio_table);
    for (size_t i = 0; work->job->folder && i < work->checks.count; i++) {
        const listener_check *check = &work->checks.items[i];
        TW_ROW(sink, tw_text(check->listener->name), tw_text(check->files[OPEN].path),
               tw_text(check->files[HEARD].path));
    }
    tw_placard_sources((tw_material_list){work->placards.items, work->placards.count}, sink);
    if (tw_settings_scale_losses(work->settings))
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "The placards are scaled by %g and capped at %g dB, as the model's own "
                       "losses are.",
                       work->settings->loss_scale,
                       fmin(work->settings->loss_cap_db, TW_MAX_LOSS_DB));
    report_coverage(work, sink);
    tw_tally_conclude(&total, &work->job->tolerance, sink);
}

static tw_status run_check(check_state *work, tw_error *error)
{
    const tw_check_job *job = work->job;
    TW_TRY(tw_tolerance_fits(&job->tolerance, work->bands, error));
    TW_TRY(list_checks(work, error));
    TW_TRY(tw_warn_of_layers(&job->selection, job->time_s, work->run, error));
    TW_TRY(tw_signals_open(&job->selection, &job->signals, work->run, &work->signals, error));
    work->duration_s = job->signals.duration_s;
    if (work->duration_s == 0)
        work->duration_s = tw_clamp(tw_signals_longest_s(work->signals), MIN_DEFAULT_DURATION_S,
                                    MAX_DEFAULT_DURATION_S);
    double bytes_each =
        work->duration_s * tw_signals_rate_hz(work->signals) * RENDERS * sizeof(float);
    int jobs = (int)tw_clamp(AUDIO_BUDGET_BYTES / bytes_each, 1, job->jobs);
    return tw_run_tasks(jobs, work->checks.count, check_listener, work, error);
}

tw_status tw_study_check(const tw_check_job *job, tw_run *run, tw_sink *sink, tw_figure *figure,
                         tw_error *error)
{
    const tw_settings *settings = &job->selection.sources->settings;
    check_state work = {job, settings, tw_model_measured_bands(settings, job->bands), .run = run};
    tw_status status = run_check(&work, error);
    if (status == TW_OK)
        report(&work, sink, figure);
    tw_signals_close(work.signals);
    free(work.checks.items);
    free(work.placards.items);
    return status;
}
