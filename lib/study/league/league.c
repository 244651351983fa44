/* Chooses a league's entries, traces each over the grid, and scores it. Each entry loads the scene
 * afresh with its own settings as overrides, so it is exactly what a user's --set would give. */
#include "study/league/league.h"

#include "base/clock.h"
#include "base/workers.h"
#include "diffraction/diffraction.h"
#include "io/words.h"
#include "propagation/models/model.h"
#include "propagation/paths/partial.h"
#include "study/league/league_wave.h"
#include "study/scan/bake.h"

#include <stdlib.h>
#include <string.h>

/* Queries are timed this many at once, so that reading the clock counts for nothing. */
enum { BATCH = 32 };

#define UNSCALED "loss_scale=1", "loss_cap_db=none"
#define DECLARED "paths=declared"

/* What the threads share while one entry after another is traced. */
typedef struct scorer {
    tw_league *league;
    tw_run *run;
    tw_pose pose;                   /* in the scene of the entry being traced */
    double *reference_db, *loss_db; /* by point, and then by band */
    double *cpu_s;                  /* by thread */
    const char *entry_name;
} scorer;

static void report_progress(void *user, uint64_t done, uint64_t total)
{
    const scorer *work = user;
    const tw_league_request *request = &work->league->request;
    if (request->progress)
        request->progress(request->user, work->entry_name, done, total);
}

static tw_status trace_batch(const scorer *work, size_t first, tw_workspace *workspace,
                             tw_answer *answers, double *cpu_s, tw_error *error)
{
    const tw_league_grid *grid = &work->league->grid;
    tw_bands bands = work->league->request.bands;
    assert(first < grid->count);
    size_t end = first + BATCH < grid->count ? first + BATCH : grid->count;
    tw_query query = {.pose = work->pose, .workspace = workspace};
    double start_s = tw_thread_cpu_s();
    for (size_t i = first; i < end; i++) {
        query.pose.listener_at = grid->points[i].at;
        if (grid->points[i].is_in_air)
            TW_TRY(tw_propagate(&query, &answers[i - first], error));
    }
    *cpu_s += tw_thread_cpu_s() - start_s;
    for (size_t i = first; i < end; i++) {
        if (!grid->points[i].is_in_air)
            continue;
        query.pose.listener_at = grid->points[i].at;
        tw_heard heard = tw_answer_heard(&query.pose, &answers[i - first], bands);
        tw_warn_if_partial(work->run, query.pose.source, &heard.spectrum);
        for (int band = 0; band < bands.count; band++)
            work->loss_db[i * bands.count + band] = tw_spectrum_loss_db(&heard.spectrum, band);
    }
    return TW_OK;
}

static tw_status trace_thread_batches(void *user, size_t thread, tw_error *error)
{
    const scorer *work = user;
    tw_workspace *workspace = NULL;
    tw_answer *answers = calloc(BATCH, sizeof *answers);
    tw_status status = answers ? tw_workspace_create(&workspace, error) : tw_fail_memory(error);
    work->cpu_s[thread] = 0;
    for (size_t first = thread * BATCH; status == TW_OK && first < work->league->grid.count;
         first += (size_t)work->league->request.jobs * BATCH) {
        /* The threads' batches interleave, so one thread's progress is that of all. */
        if (thread == 0)
            report_progress(user, first, work->league->grid.count);
        status = trace_batch(work, first, workspace, answers, &work->cpu_s[thread], error);
    }
    tw_workspace_destroy(workspace);
    free(answers);
    return status;
}

typedef enum scored_points { ALL_POINTS, SURE_POINTS } scored_points;

/* Over the bands from `first` up to `end`. */
static tw_league_score score(const scorer *work, int first, int end, scored_points which)
{
    const tw_league_grid *grid = &work->league->grid;
    size_t bands = (size_t)work->league->request.bands.count;
    assert(0 <= first && first < end && (size_t)end <= bands);
    double sum = 0, squares = 0, worst = 0, min = INFINITY, step = NAN, count = 0;
    for (size_t i = 0; i < grid->count; i++) {
        if (which == SURE_POINTS && grid->points[i].doubt)
            continue;
        for (int band = first; grid->points[i].is_in_air && band < end; band++) {
            const double *loss_db = &work->loss_db[i * bands + band];
            double error_db = *loss_db - work->reference_db[i * bands + band];
            count++;
            sum += error_db;
            squares += error_db * error_db;
            worst = fabs(error_db) > fabs(worst) ? error_db : worst;
            min = fmin(min, error_db);
            for (int axis = 0; axis < 3; axis++)
                if (grid->points[i].sees_previous[axis])
                    step = fmax(step, fabs(*loss_db - *(loss_db - grid->strides[axis] * bands)));
        }
    }
    if (count == 0)
        return (tw_league_score){NAN, NAN, NAN, NAN, NAN};
    return (tw_league_score){sqrt(squares / count), sum / count, worst, min, step};
}

/* The RMS error against what the entry aims at: the reference under its own scale and cap. */
static double scaled_rms_db(const scorer *work, const tw_settings *settings)
{
    const tw_league_grid *grid = &work->league->grid;
    size_t bands = (size_t)work->league->request.bands.count;
    double squares = 0;
    for (size_t i = 0; i < grid->count * bands; i++) {
        double target_db =
            fmin(work->reference_db[i] * settings->loss_scale, settings->loss_cap_db);
        if (grid->points[i / bands].is_in_air)
            squares += pow(work->loss_db[i] - target_db, 2);
    }
    return sqrt(squares / (double)(grid->in_air * bands));
}

static void fill_map(const scorer *work, bool is_reference, float *map_db)
{
    const tw_league_grid *grid = &work->league->grid;
    size_t bands = (size_t)work->league->request.bands.count;
    for (size_t i = 0; i < grid->count; i++) {
        double sum = 0;
        for (size_t at = i * bands; at < (i + 1) * bands; at++)
            sum += work->loss_db[at] - (is_reference ? 0 : work->reference_db[at]);
        map_db[i] = grid->points[i].is_in_air ? (float)(sum / (double)bands) : NAN;
    }
}

/* Fills `loss_db` with the entry's losses. */
static tw_status trace(scorer *work, tw_league_entry *entry, tw_error *error)
{
    tw_league *league = work->league;
    if (league->entries.count == 0 && league->request.wave) {
        entry->cost_us = NAN;
        return tw_league_solve(&league->request, &work->pose,
                               (tw_wave_progress){report_progress, work}, work->run, &league->grid,
                               &league->plan, work->loss_db, error);
    }
    int jobs = league->request.jobs;
    TW_TRY(tw_run_tasks(jobs, jobs, trace_thread_batches, work, error));
    for (int i = 0; i < jobs; i++)
        entry->cost_us += 1e6 * work->cpu_s[i] / (double)league->grid.in_air;
    return TW_OK;
}

static tw_status trace_and_score(scorer *work, tw_league_entry *entry, tw_error *error)
{
    tw_league *league = work->league;
    int bands = league->request.bands.count;
    bool is_reference = league->entries.count == 0;
    entry->map_db = tw_arena_alloc(&league->arena, league->grid.count, sizeof *entry->map_db);
    if (!entry->map_db)
        return tw_fail_memory(error);
    TW_TRY(trace(work, entry, error));
    report_progress(work, league->grid.count, league->grid.count);
    if (is_reference)
        memcpy(work->reference_db, work->loss_db, league->grid.count * bands * sizeof(double));

    entry->settings = work->pose.source->settings;
    for (int band = 0; band < bands; band++) {
        entry->bands[band] = score(work, band, band + 1, ALL_POINTS);
        entry->sure_bands[band] = score(work, band, band + 1, SURE_POINTS);
    }
    entry->overall = score(work, 0, bands, ALL_POINTS);
    entry->scaled_rms_db =
        tw_settings_scale_losses(&entry->settings) ? scaled_rms_db(work, &entry->settings) : NAN;
    fill_map(work, is_reference, entry->map_db);
    return TW_ARRAY_PUSH(&league->entries, *entry) ? TW_OK : tw_fail_memory(error);
}

/* The settings are put on the source itself, because a source's settings override the scene's. */
static tw_status load_with(const scorer *work, const char *const *settings, tw_scene **scene,
                           tw_error *error)
{
    tw_league *league = work->league;
    tw_scene_request request = league->request.scene;
    size_t given = request.override_count;
    request.is_variant = true;
    while (settings[request.override_count - given])
        request.override_count++;
    const char **overrides =
        tw_arena_alloc(&league->arena, request.override_count, sizeof *overrides);
    for (size_t i = 0; overrides && i < request.override_count; i++) {
        overrides[i] =
            i < given ? request.overrides[i]
                      : tw_arena_printf(&league->arena, "sources.%s.settings.%s",
                                        league->request.base.sources->name, settings[i - given]);
        if (!overrides[i])
            return tw_fail_memory(error);
    }
    request.overrides = overrides;
    return overrides ? tw_scene_load(&request, work->run, scene, error) : tw_fail_memory(error);
}

/* Bakes a soundmap from `physical` with BTM, with its nodes between the scored points. With nodes
 * on them the map would repeat that model, and its error of interpolation would not show. */
static tw_status bake_offset_map(scorer *work, tw_soundmap *map, double *step_m, tw_error *error)
{
    tw_league *league = work->league;
    assert(league->entries.count > 0);
    tw_source reference = *work->pose.source;
    reference.settings = league->entries.items[0].settings;
    tw_bake_request request = {.pose = work->pose,
                               .jobs = league->request.jobs,
                               .progress = report_progress,
                               .user = work};
    request.pose.source = &reference;
    *step_m = tw_league_coarser_axes(&league->grid, request.grid);
    report_progress(work, 0, 1);
    return tw_bake(&request, &league->arena, map, error);
}

static tw_status add_entry_in(scorer work, const tw_scene *scene, const char *name, tw_error *error)
{
    const tw_selection *base = &work.league->request.base;
    tw_source source = scene->sources.items[base->sources - base->scene->sources.items];
    work.pose = work.league->grid.pose;
    work.entry_name = name;
    work.pose.scene = scene;
    work.pose.source = &source;
    tw_league_entry entry = {.name = name};
    tw_soundmap map;
    if (tw_model_of(&source.settings)->needs_map && !source.soundmap) {
        TW_TRY(bake_offset_map(&work, &map, &entry.baked_step_m, error));
        source.soundmap = &map;
        source.settings.soundmap_outside = TW_OUTSIDE_HOLD;
    }
    return trace_and_score(&work, &entry, error);
}

/* Adds an entry. `settings` are each KEY=VALUE. */
static tw_status add_entry(scorer *work, const char *name, const char *const *settings,
                           tw_error *error)
{
    tw_scene *scene = NULL;
    tw_status status = load_with(work, settings, &scene, error);
    if (status == TW_OK)
        status = add_entry_in(*work, scene, name, error);
    if (status != TW_OK)
        tw_error_prefix(error, "with %s: ", name);
    tw_scene_close(scene);
    return status;
}

/* Adds an entry again with other settings, and keeps it only if they change its RMS error. */
static tw_status add_variant(scorer *work, size_t original, const char *suffix,
                             const char *const *settings, tw_error *error)
{
    tw_league *league = work->league;
    const char *name =
        tw_arena_printf(&league->arena, "%s+%s", league->entries.items[original].name, suffix);
    TW_TRY(name ? add_entry(work, name, settings, error) : tw_fail_memory(error));
    const tw_league_entry *entries = league->entries.items;
    double change_db =
        entries[league->entries.count - 1].overall.rms_db - entries[original].overall.rms_db;
    if (fabs(change_db) < TW_LEAGUE_TIE_DB)
        league->entries.count--;
    return TW_OK;
}

static tw_status add_model_with(scorer *work, int model, int paths, tw_error *error)
{
    tw_league *league = work->league;
    const char *name = tw_arena_printf(&league->arena, "%s%s", tw_model_names[model],
                                       paths == TW_PATHS_AUTO ? "+auto" : "");
    const char *its_model = tw_arena_printf(&league->arena, "model=%s", tw_model_names[model]);
    const char *its_paths = paths == TW_PATHS_AUTO ? "paths=auto" : DECLARED;
    if (!name || !its_model)
        return tw_fail_memory(error);
    size_t index = league->entries.count;
    TW_TRY(add_entry(work, name, TW_NAMES(its_model, its_paths), error));
    tw_settings settings = league->entries.items[index].settings;
    if (tw_settings_scale_losses(&settings)) {
        TW_TRY(
            add_variant(work, index, "unscaled", TW_NAMES(its_model, its_paths, UNSCALED), error));
        league->entries.items[index].has_unscaled_variant = league->entries.count > index + 1;
    }
    bool has_screens = league->request.base.scene->screens.count > 0;
    if (has_screens && tw_model_of(&settings)->has_occlusion && !settings.phantoms)
        TW_TRY(add_variant(work, index, "phantoms", TW_NAMES(its_model, its_paths, "phantoms=true"),
                           error));
    return TW_OK;
}

/* The source's own kind of paths comes first, since a verdict on one model is on the first. */
static tw_status add_model(scorer *work, int model, tw_error *error)
{
    const tw_league_request *request = &work->league->request;
    if (!request->with_auto || !tw_model_of(&(tw_settings){.model = model})->has_paths)
        return add_model_with(work, model, TW_PATHS_DECLARED, error);
    int own = request->base.sources->settings.paths;
    TW_TRY(add_model_with(work, model, own, error));
    return add_model_with(work, model, own == TW_PATHS_AUTO ? TW_PATHS_DECLARED : TW_PATHS_AUTO,
                          error);
}

/* `physical` with each diffraction model that has no entry yet. */
static tw_status add_diffractions(scorer *work, tw_error *error)
{
    tw_league *league = work->league;
    for (int i = 0; i < TW_DIFFRACTIONS; i++) {
        bool is_reference = i == TW_BTM && !league->request.wave;
        if (is_reference || i == league->request.base.sources->settings.diffraction)
            continue;
        const char *name = tw_arena_printf(&league->arena, "physical+%s", tw_diffraction_names[i]);
        const char *setting =
            tw_arena_printf(&league->arena, "diffraction=%s", tw_diffraction_names[i]);
        if (!name || !setting)
            return tw_fail_memory(error);
        TW_TRY(add_entry(work, name, TW_NAMES("model=physical", DECLARED, setting), error));
    }
    return TW_OK;
}

tw_status tw_league_run(tw_league *league, tw_run *run, tw_error *error)
{
    const tw_league_request *request = &league->request;
    const tw_selection *base = &request->base;
    league->grid.pose = tw_scene_pose(base->scene, base->sources, base->listeners, request->time_s);
    TW_TRY(tw_league_make_grid(&league->grid, request->grid, &league->arena, error));
    size_t losses = league->grid.count * request->bands.count;
    scorer work = {league, run,
                   .reference_db = tw_arena_alloc(&league->arena, losses, sizeof(double)),
                   .loss_db = tw_arena_alloc(&league->arena, losses, sizeof(double)),
                   .cpu_s = tw_arena_alloc(&league->arena, request->jobs, sizeof(double))};
    if (!work.reference_db || !work.loss_db || !work.cpu_s)
        return tw_fail_memory(error);

    TW_TRY(add_entry(&work, "reference",
                     TW_NAMES("model=physical", DECLARED, "diffraction=btm", UNSCALED,
                              "ray_cap_db=none", "doorway_cap_db=none"),
                     error));
    for (int model = 0; tw_model_names[model]; model++) {
        if (request->only_own_model && model != base->sources->settings.model)
            continue;
        TW_TRY(add_model(&work, model, error));
        if (model == TW_MODEL_PHYSICAL)
            TW_TRY(add_diffractions(&work, error));
    }
    return TW_OK;
}

void tw_league_free(tw_league *league)
{
    free(league->entries.items);
    tw_arena_free(&league->arena);
}
