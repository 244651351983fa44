#include "study/scene/render.h"

#include "base/floats.h"
#include "io/audio.h"
#include "propagation/room/enclosure.h"
#include "render/renderer.h"
#include "study/common/loss_figures.h"
#include "study/common/missed_paths.h"
#include "study/common/pairs.h"
#include "study/common/trend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A tail has fully decayed when the last window of its energy envelope is this far below the
 * loudest. */
enum { WINDOWS_PER_S = 50, FULL_DECAY_DB = 60 };

static const tw_column log_columns[] = {
    TW_TIME_COLUMN(3),
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_BAND_COLUMN,
    TW_DB_COLUMN("loss_db"),
    TW_VALUE_COLUMN("azimuth_deg", "deg", 1),
    TW_COUNT_COLUMN("rays", TW_VALUE),
};
static const tw_schema log_table = {"log", log_columns, TW_COUNT(log_columns), true};

static const tw_column file_columns[] = {
    TW_TEXT_COLUMN("render", TW_KEY),
    TW_TEXT_COLUMN("file", TW_VOLATILE),
    TW_VALUE_COLUMN("duration_s", "s", 3),
    TW_VALUE_COLUMN("rate_hz", "Hz", TW_AS_NEEDED),
    TW_DB_COLUMN("level_db"),
    TW_DB_COLUMN("peak_db"),
};
static const tw_schema file_table = {"files", file_columns, TW_COUNT(file_columns), false};

/* A file's energy envelope, in consecutive windows. Only three of them are kept. */
typedef struct envelope {
    size_t window_samples, filled;
    double current, last, loudest;
} envelope;

typedef struct output {
    const char *kind, *path;
    tw_outfile *file;
    tw_audio_writer *writer;
    int channels;
    double frames, energy;
    float peak;
    envelope envelope;
} output;

enum { HEARD, OPEN, OUTPUTS };

typedef struct render_state {
    const tw_render_job *job;
    tw_run *run;
    tw_sink *sink;
    tw_signals *signals;
    tw_hrtf *hrtf;
    tw_renderer *renderer;
    output outputs[OUTPUTS];
} render_state;

static void log_answer(void *user, const tw_pose *pose, const tw_answer *answer)
{
    const render_state *work = user;
    tw_bands bands = work->job->bands;
    tw_heard heard = tw_answer_heard(pose, answer, bands);
    for (int i = 0; i < bands.count; i++)
        TW_ROW(work->sink, tw_number(pose->time_s), tw_text(pose->source->name),
               tw_number(tw_band_nominal_hz(bands, i)),
               tw_number(tw_spectrum_loss_db(&heard.spectrum, i)), tw_number(heard.azimuth_deg),
               tw_number(answer->rays));
}

/* The caller splits its blocks so that none crosses the end of a window. */
static void add_to_envelope(envelope *level, double energy, size_t samples)
{
    assert(level->filled + samples <= level->window_samples);
    level->current += energy;
    level->filled += samples;
    if (level->filled < level->window_samples)
        return;
    level->last = level->current;
    level->loudest = fmax(level->loudest, level->last);
    level->current = 0;
    level->filled = 0;
}

static tw_status write_block(output *out, const float *samples, size_t frames, tw_error *error)
{
    size_t remaining = frames * out->channels;
    out->peak = tw_raise_peak(out->peak, samples, remaining);
    for (const float *part = samples; remaining > 0;) {
        size_t free_samples = out->envelope.window_samples - out->envelope.filled;
        size_t count = remaining < free_samples ? remaining : free_samples;
        double energy = tw_sum_of_squares(part, count);
        out->energy += energy;
        add_to_envelope(&out->envelope, energy, count);
        part += count;
        remaining -= count;
    }
    out->frames += (double)frames;
    return tw_audio_writer_add(out->writer, samples, frames, error);
}

static void report_file(const render_state *work, const output *out, int rate_hz)
{
    double peak_db = 20 * log10((double)out->peak);
    TW_ROW(work->sink, tw_text(out->kind), tw_text(out->path), tw_number(out->frames / rate_hz),
           tw_number(rate_hz), tw_number(10 * log10(out->energy / out->frames / out->channels)),
           tw_number(peak_db));
    if (out->peak == 0)
        tw_warn(work->run,
                "%s is silent: the signals are, or `attenuation` is 0, or no sound has started and "
                "arrived before the end",
                out->path);
    if (out->peak > 1)
        tw_warn(work->run,
                "%s peaks %.1f dB over full scale; the file holds that, but a player will clip it",
                out->path, peak_db);
}

/* Whether --duration ends the render while a signal plays, so that no tail is expected. */
static bool stops_a_signal(const render_state *work, int rate_hz)
{
    const tw_render_job *job = work->job;
    if (job->signals.duration_s == 0)
        return false;
    for (size_t n = 0; n < job->selection.source_count; n++) {
        const tw_source *source = &job->selection.sources[n];
        if (strcmp(job->signals.signal ? job->signals.signal : source->signal, "impulse") == 0)
            continue;
        double length_s = (double)tw_signals_frames(work->signals, n) / rate_hz;
        if (source->loops || source->start_s + length_s >= job->signals.duration_s)
            return true;
    }
    return false;
}

static void warn_of_cut_tail(const render_state *work, int rate_hz)
{
    const output *out = &work->outputs[HEARD];
    if (out->envelope.last == 0 || stops_a_signal(work, rate_hz))
        return;
    double fall_db = 10 * log10(out->envelope.loudest / out->envelope.last);
    if (fall_db >= FULL_DECAY_DB)
        return;
    tw_warn(work->run, "%s ends at %.3g s, only %.0f dB below its loudest, so its tail is cut; %s",
            out->path, out->frames / rate_hz, floor(fall_db),
            work->job->signals.duration_s > 0
                ? "give a longer --duration"
                : "give a --duration beyond that, and for a file or `pink` also "
                  "--set sources.NAME.loop=false");
}

/* The rooms that the ends of a render pass through are looked for this often. */
#define ROOM_STEP_S 0.1

/* Ours: holes in less than this share of a room's surface are cracks, and hardly damp it. */
#define CRACK_SHARE 5e-4

typedef struct room_check {
    tw_run *run;
    tw_query query;
    tw_room_air *air;
    bool is_checked[TW_MAX_ROOMS];
} room_check;

static tw_status warn_if_not_enclosed(room_check *check, int room, tw_error *error)
{
    if (check->is_checked[room])
        return TW_OK;
    check->is_checked[room] = true;
    const tw_scene *scene = check->query.pose.scene;
    tw_enclosure enclosure = {0};
    tw_status status = tw_trace_enclosure(&check->query, check->air, room, &enclosure, error);
    double surface_m2 = 0, open_m2 = 0;
    for (size_t i = 0; i < enclosure.patches.count; i++) {
        const tw_patch *patch = &enclosure.patches.items[i];
        surface_m2 += patch->area_m2;
        if (patch->behind == (int)scene->rooms.count && patch->face.solid < 0)
            open_m2 += patch->area_m2;
    }
    free(enclosure.patches.items);
    if (status == TW_OK && open_m2 > CRACK_SHARE * surface_m2)
        tw_warn(check->run,
                "room '%s' is not enclosed: %.2f m2 of it have no wall, and its reverberation "
                "escapes there; add the walls, or declare the doorway or the room that lies beyond",
                scene->rooms.items[room].name, open_m2);
    return status;
}

static tw_status check_rooms_of_ends(room_check *check, tw_error *error)
{
    const tw_pose *pose = &check->query.pose;
    int rooms[2], outside = (int)pose->scene->rooms.count;
    TW_TRY(tw_lift_source(&check->query, error));
    TW_TRY(tw_room_of_air(check->air, &check->query, pose->source_at, &rooms[0], error));
    TW_TRY(tw_room_of_air(check->air, &check->query, pose->listener_at, &rooms[1], error));
    for (int i = 0; i < 2 && rooms[0] != outside && rooms[1] != outside; i++)
        TW_TRY(warn_if_not_enclosed(check, rooms[i], error));
    return TW_OK;
}

/* A room that is open by mistake sounds dead, which a listener cannot tell from one that is. */
static tw_status warn_of_open_rooms(const render_state *work, double duration_s, tw_error *error)
{
    const tw_selection *selection = &work->job->selection;
    room_check check = {.run = work->run};
    tw_status status = tw_workspace_create(&check.query.workspace, error);
    if (status == TW_OK)
        status = tw_room_air_create(selection->scene, &check.air, error);
    for (size_t step = 0; (double)step * ROOM_STEP_S < duration_s; step++) {
        for (size_t n = 0; n < selection->source_count && status == TW_OK; n++) {
            check.query.pose = tw_scene_pose(selection->scene, &selection->sources[n],
                                             selection->listeners, (double)step * ROOM_STEP_S);
            status = check_rooms_of_ends(&check, error);
        }
    }
    tw_room_air_destroy(check.air);
    tw_workspace_destroy(check.query.workspace);
    return status;
}

static tw_status render_files(render_state *work, size_t count, tw_error *error)
{
    const tw_render_job *job = work->job;
    output *outputs = work->outputs;
    TW_TRY(tw_warn_of_layers(&job->selection, 0, work->run, error));
    TW_TRY(tw_signals_open(&job->selection, &job->signals, work->run, &work->signals, error));
    int rate_hz = tw_signals_rate_hz(work->signals);
    if (job->binaural)
        TW_TRY(tw_hrtf_open(job->hrtf_path, rate_hz, work->run, &work->hrtf, error));
    for (output *out = outputs; out < outputs + count; out++) {
        out->channels = job->binaural ? TW_EARS : 1;
        out->envelope.window_samples = (size_t)(rate_hz / WINDOWS_PER_S) * out->channels;
        TW_TRY(tw_outfile_open(out->path, work->run, &out->file, error));
        TW_TRY(tw_audio_writer_open(out->file, rate_hz, out->channels, &out->writer, error));
    }
    tw_render_options options = {.duration_s = job->signals.duration_s,
                                 .no_distance = job->no_distance,
                                 .reverb = job->reverb,
                                 .reflections = job->reflections,
                                 .with_open = count > OPEN,
                                 .seed = job->signals.seed,
                                 .hrtf = work->hrtf,
                                 .on_answer = log_answer,
                                 .reports_every_block = job->logs_every_block,
                                 .user = work};
    TW_TRY(tw_renderer_create(&job->selection, work->signals, &options, work->run, &work->renderer,
                              error));

    tw_report_settings(&job->selection, job->bands, work->sink);
    tw_sink_table(work->sink, &log_table);
    tw_block block;
    do {
        TW_TRY(tw_renderer_next(work->renderer, &block, error));
        for (size_t i = 0; i < count; i++)
            TW_TRY(write_block(&outputs[i], i == OPEN ? block.open : block.heard, block.frames,
                               error));
    } while (block.frames > 0);
    TW_TRY(tw_warn_of_missed_paths(&job->selection, 0, outputs[HEARD].frames / rate_hz, work->run,
                                   error));
    if (job->reverb && job->selection.scene->rooms.count > 0)
        TW_TRY(warn_of_open_rooms(work, outputs[HEARD].frames / rate_hz, error));

    for (size_t i = 0; i < count; i++)
        TW_TRY(tw_audio_writer_finish(outputs[i].writer, error));
    TW_TRY(
        tw_outfile_commit_all((tw_outfile *[]){outputs[0].file, outputs[OPEN].file}, count, error));
    tw_sink_table(work->sink, &file_table);
    for (size_t i = 0; i < count; i++)
        report_file(work, &outputs[i], rate_hz);
    if (job->reverb || job->reflections)
        warn_of_cut_tail(work, rate_hz);
    return TW_OK;
}

tw_status tw_study_render(const tw_render_job *job, tw_run *run, tw_sink *sink, tw_error *error)
{
    assert(job->selection.listener_count == 1);
    render_state work = {job, run, sink,
                         .outputs = {[HEARD] = {.kind = "heard", .path = job->path},
                                     [OPEN] = {.kind = "open", .path = job->open_path}}};
    tw_status status = render_files(&work, job->open_path ? OUTPUTS : OPEN, error);
    for (size_t i = 0; i < OUTPUTS; i++) {
        tw_audio_writer_close(work.outputs[i].writer);
        tw_outfile_close(work.outputs[i].file);
    }
    tw_renderer_destroy(work.renderer);
    tw_hrtf_close(work.hrtf);
    tw_signals_close(work.signals);
    return status;
}

/* The figure of the log. */

#define HALF_TURN_DEG 180.0

enum { MAX_SOURCES = 5 };

typedef struct source_curves {
    char *name;
    tw_trend losses[TW_HUES], azimuth;
} source_curves;

typedef struct log_observer {
    tw_sink sink;
    tw_bands bands;
    int band_step; /* every nth band is drawn, as there are few hues */
    struct {
        int time, source, band, loss, azimuth;
    } columns;
    source_curves sources[MAX_SOURCES];
    size_t source_count;
    bool has_more_sources;
} log_observer;

static bool on_table(tw_sink *sink, const tw_schema *schema)
{
    log_observer *self = (log_observer *)sink;
    self->columns.time = tw_schema_find(schema, "time_s");
    self->columns.source = tw_schema_find(schema, "source");
    self->columns.band = tw_schema_find(schema, "band_hz");
    self->columns.loss = tw_schema_find(schema, "loss_db");
    self->columns.azimuth = tw_schema_find(schema, "azimuth_deg");
    assert(self->columns.time >= 0 && self->columns.source >= 0 && self->columns.band >= 0 &&
           self->columns.loss >= 0 && self->columns.azimuth >= 0);
    return true;
}

/* Finds or adds a source's curves. Returns NULL for one that is not drawn. */
static source_curves *curves_of(log_observer *self, const char *name)
{
    for (size_t i = 0; i < self->source_count; i++)
        if (strcmp(self->sources[i].name, name) == 0)
            return &self->sources[i];
    if (self->source_count == MAX_SOURCES) {
        self->has_more_sources = true;
        return NULL;
    }
    source_curves *curves = &self->sources[self->source_count];
    curves->name = strdup(name);
    if (!curves->name) {
        self->sink.status = tw_fail_memory(&self->sink.error);
        return NULL;
    }
    self->source_count++;
    return curves;
}

static double number_in(tw_cell cell)
{
    return cell.type == TW_CELL_NUMBER ? cell.number : NAN;
}

static void on_row(tw_sink *sink, const tw_cell *cells)
{
    log_observer *self = (log_observer *)sink;
    source_curves *curves = curves_of(self, cells[self->columns.source].text);
    int band = tw_band_labelled(self->bands, cells[self->columns.band].number);
    if (!curves || band < 0)
        return;
    assert(band / self->band_step < TW_HUES);
    double time_s = cells[self->columns.time].number;
    if (band == 0)
        tw_trend_add(&curves->azimuth, time_s, number_in(cells[self->columns.azimuth]));
    if (band % self->band_step == self->band_step / 2)
        tw_trend_add(&curves->losses[band / self->band_step], time_s,
                     number_in(cells[self->columns.loss]));
}

static void destroy(tw_sink *sink)
{
    log_observer *self = (log_observer *)sink;
    for (size_t i = 0; i < self->source_count; i++)
        free(self->sources[i].name);
    free(self);
}

tw_status tw_log_observer_create(tw_bands bands, tw_sink **observer, tw_error *error)
{
    static const tw_sink_type type = {.table = on_table, .row = on_row, .destroy = destroy};
    log_observer *self = calloc(1, sizeof *self);
    if (!self)
        return tw_fail_memory(error);
    self->sink.type = &type;
    self->bands = bands;
    self->band_step = (bands.count + TW_HUES - 1) / TW_HUES;
    *observer = &self->sink;
    return TW_OK;
}

static void draw_losses(const log_observer *self, const source_curves *curves, tw_figure *figure)
{
    tw_range range = tw_min_loss_range();
    for (int i = 0; i < TW_HUES; i++)
        range = tw_trend_cover(&curves->losses[i], range);
    tw_figure_panel(figure, &(tw_axes){.title = curves->name,
                                       .x_label = "Time (s)",
                                       .y_label = "Loss (dB)",
                                       .y = tw_with_margins(range)});
    for (int band = self->band_step / 2; band < self->bands.count; band += self->band_step) {
        char name[32];
        snprintf(name, sizeof name, "%g Hz", tw_band_nominal_hz(self->bands, band));
        int hue = band / self->band_step;
        tw_trend_draw(&curves->losses[hue], figure, TW_SERIES_LINE, (tw_colour)hue, name, INFINITY);
    }
}

void tw_log_figure(const tw_sink *observer, const char *title, tw_figure *figure)
{
    const log_observer *self = (const log_observer *)observer;
    tw_figure_init(figure, title);
    for (size_t i = 0; i < self->source_count; i++)
        draw_losses(self, &self->sources[i], figure);

    tw_figure_panel(figure,
                    &(tw_axes){.title = self->has_more_sources
                                            ? "Direction (more sources are not drawn)"
                                            : "Direction",
                               .x_label = "Time (s)",
                               .y_label = "Azimuth (deg)",
                               .y = tw_with_margins((tw_range){-HALF_TURN_DEG, HALF_TURN_DEG})});
    /* The first source is black, and all are dashed, so that none is taken for a band. */
    for (size_t i = 0; i < self->source_count; i++)
        tw_trend_draw(&self->sources[i].azimuth, figure, TW_SERIES_DASHED,
                      (tw_colour)((TW_BLACK + i) % TW_HUES), self->sources[i].name, HALF_TURN_DEG);
}
