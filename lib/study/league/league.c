/* Who plays in a league, and their scores. */
#include "study/league/league.h"

#include "base/clock.h"
#include "base/workers.h"
#include "diffraction/diffraction.h"
#include "io/words.h"
#include "propagation/models/model.h"
#include "study/scan/bake.h"

#include <stdlib.h>
#include <string.h>

/* Queries are timed this many at once, so that reading the clock counts for nothing. */
enum { BATCH = 32 };

#define UNSCALED "loss_scale=1", "loss_cap_db=none"

typedef struct match {
    tw_league *league;
    tw_run *run;
    tw_pose pose;                   /* in the scene of the entry that is playing */
    double *reference_db, *loss_db; /* by point, and then by band */
    double *cpu_s;                  /* by thread */
    const char *playing;            /* the entry's name */
} match;

static void report_progress(void *user, uint64_t done, uint64_t total)
{
    const match *game = user;
    const tw_league_request *request = &game->league->request;
    if (request->progress)
        request->progress(request->user, game->playing, done, total);
}

static tw_status trace_batch(const match *game, size_t first, tw_workspace *workspace,
                             tw_answer *answers, double *cpu_s, tw_error *error)
{
    const tw_league_grid *grid = &game->league->grid;
    tw_bands bands = game->league->request.bands;
    size_t end = first + BATCH < grid->count ? first + BATCH : grid->count;
    tw_query query = {.pose = game->pose, .workspace = workspace};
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
        for (int band = 0; band < bands.count; band++)
            game->loss_db[i * bands.count + band] = tw_spectrum_loss_db(&heard.spectrum, band);
    }
    return TW_OK;
}

static tw_status trace_share(void *user, size_t thread, tw_error *error)
{
    const match *game = user;
    tw_workspace *workspace = NULL;
    tw_answer *answers = calloc(BATCH, sizeof *answers);
    tw_status status = answers ? tw_workspace_create(&workspace, error) : tw_fail_memory(error);
    game->cpu_s[thread] = 0;
    for (size_t first = thread * BATCH; status == TW_OK && first < game->league->grid.count;
         first += (size_t)game->league->request.jobs * BATCH) {
        if (thread == 0) /* The shares interleave, so one speaks for all. */
            report_progress(user, first, game->league->grid.count);
        status = trace_batch(game, first, workspace, answers, &game->cpu_s[thread], error);
    }
    tw_workspace_destroy(workspace);
    free(answers);
    return status;
}

/* Over the bands from `first` up to `end`. */
static tw_league_score score(const match *game, int first, int end)
{
    const tw_league_grid *grid = &game->league->grid;
    size_t bands = (size_t)game->league->request.bands.count;
    double sum = 0, squares = 0, worst = 0, min = INFINITY, step = NAN;
    for (size_t i = 0; i < grid->count; i++) {
        for (int band = first; grid->points[i].is_in_air && band < end; band++) {
            const double *loss_db = &game->loss_db[i * bands + band];
            double error_db = *loss_db - game->reference_db[i * bands + band];
            sum += error_db;
            squares += error_db * error_db;
            worst = fabs(error_db) > fabs(worst) ? error_db : worst;
            min = fmin(min, error_db);
            for (int axis = 0; axis < 3; axis++)
                if (grid->points[i].joins[axis])
                    step = fmax(step, fabs(*loss_db - *(loss_db - grid->strides[axis] * bands)));
        }
    }
    double count = (double)grid->in_air * (end - first);
    return (tw_league_score){sqrt(squares / count), sum / count, worst, min, step};
}

static double scaled_rms_db(const match *game, const tw_settings *settings)
{
    const tw_league_grid *grid = &game->league->grid;
    size_t bands = (size_t)game->league->request.bands.count;
    double squares = 0;
    for (size_t i = 0; i < grid->count * bands; i++) {
        double aim_db = fmin(game->reference_db[i] * settings->loss_scale, settings->loss_cap_db);
        if (grid->points[i / bands].is_in_air)
            squares += pow(game->loss_db[i] - aim_db, 2);
    }
    return sqrt(squares / (double)(grid->in_air * bands));
}

static void fill_map(const match *game, bool is_reference, float *map_db)
{
    const tw_league_grid *grid = &game->league->grid;
    size_t bands = (size_t)game->league->request.bands.count;
    for (size_t i = 0; i < grid->count; i++) {
        double sum = 0;
        for (size_t at = i * bands; at < (i + 1) * bands; at++)
            sum += game->loss_db[at] - (is_reference ? 0 : game->reference_db[at]);
        map_db[i] = grid->points[i].is_in_air ? (float)(sum / (double)bands) : NAN;
    }
}

static tw_status trace_and_score(match *game, tw_league_entry *entry, tw_error *error)
{
    tw_league *league = game->league;
    int jobs = league->request.jobs, bands = league->request.bands.count;
    bool is_reference = league->entries.count == 0;
    entry->map_db = tw_arena_alloc(&league->arena, league->grid.count, sizeof *entry->map_db);
    if (!entry->map_db)
        return tw_fail_memory(error);
    TW_TRY(tw_run_tasks(jobs, jobs, trace_share, game, error));
    report_progress(game, league->grid.count, league->grid.count);
    if (is_reference)
        memcpy(game->reference_db, game->loss_db, league->grid.count * bands * sizeof(double));

    entry->settings = game->pose.source->settings;
    for (int band = 0; band < bands; band++)
        entry->bands[band] = score(game, band, band + 1);
    entry->overall = score(game, 0, bands);
    entry->scaled_rms_db =
        tw_settings_scale_losses(&entry->settings) ? scaled_rms_db(game, &entry->settings) : NAN;
    for (int i = 0; i < jobs; i++)
        entry->cost_us += 1e6 * game->cpu_s[i] / (double)league->grid.in_air;
    fill_map(game, is_reference, entry->map_db);
    return TW_ARRAY_PUSH(&league->entries, *entry) ? TW_OK : tw_fail_memory(error);
}

/* The settings go to the source itself, whose own win over the scene's. */
static tw_status load_with(const match *game, const char *const *settings, tw_scene **scene,
                           tw_error *error)
{
    tw_league *league = game->league;
    tw_scene_request request = league->request.scene;
    size_t given = request.override_count;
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
    return overrides ? tw_scene_load(&request, game->run, scene, error) : tw_fail_memory(error);
}

/* From the reference, but not at the scored points, where the map would be the reference itself. */
static tw_status bake_between(match *game, tw_soundmap *map, double *step_m, tw_error *error)
{
    tw_league *league = game->league;
    tw_source reference = *game->pose.source;
    reference.settings = league->entries.items[0].settings;
    tw_bake_request request = {.pose = game->pose,
                               .jobs = league->request.jobs,
                               .progress = report_progress,
                               .user = game};
    request.pose.source = &reference;
    *step_m = tw_league_coarser_axes(&league->grid, request.grid);
    report_progress(game, 0, 1);
    return tw_bake(&request, &league->arena, map, error);
}

static tw_status play_in(match game, const tw_scene *scene, const char *name, tw_error *error)
{
    const tw_selection *base = &game.league->request.base;
    tw_source source = scene->sources.items[base->sources - base->scene->sources.items];
    game.pose = game.league->grid.pose;
    game.playing = name;
    game.pose.scene = scene;
    game.pose.source = &source;
    tw_league_entry entry = {.name = name};
    tw_soundmap map;
    if (tw_model_of(&source.settings)->needs_map && !source.soundmap) {
        TW_TRY(bake_between(&game, &map, &entry.baked_step_m, error));
        source.soundmap = &map;
        source.settings.soundmap_outside = TW_OUTSIDE_HOLD;
    }
    return trace_and_score(&game, &entry, error);
}

/* Adds an entry. `settings` are each KEY=VALUE. */
static tw_status play(match *game, const char *name, const char *const *settings, tw_error *error)
{
    tw_scene *scene = NULL;
    tw_status status = load_with(game, settings, &scene, error);
    if (status == TW_OK)
        status = play_in(*game, scene, name, error);
    if (status != TW_OK)
        tw_error_prefix(error, "with %s: ", name);
    tw_scene_close(scene);
    return status;
}

/* An entry again with other settings. It stays only if they make a difference. */
static tw_status play_variant(match *game, size_t original, const char *suffix,
                              const char *const *settings, tw_error *error)
{
    tw_league *league = game->league;
    const char *name =
        tw_arena_printf(&league->arena, "%s+%s", league->entries.items[original].name, suffix);
    TW_TRY(name ? play(game, name, settings, error) : tw_fail_memory(error));
    const tw_league_entry *entries = league->entries.items;
    double change_db =
        entries[league->entries.count - 1].overall.rms_db - entries[original].overall.rms_db;
    if (fabs(change_db) < TW_LEAGUE_TIE_DB)
        league->entries.count--;
    return TW_OK;
}

static tw_status play_model(match *game, int model, tw_error *error)
{
    tw_league *league = game->league;
    const char *name = tw_model_names[model];
    const char *setting = tw_arena_printf(&league->arena, "model=%s", name);
    size_t index = league->entries.count;
    TW_TRY(setting ? play(game, name, TW_NAMES(setting), error) : tw_fail_memory(error));
    tw_settings settings = league->entries.items[index].settings;
    if (tw_settings_scale_losses(&settings)) {
        TW_TRY(play_variant(game, index, "unscaled", TW_NAMES(setting, UNSCALED), error));
        league->entries.items[index].has_unscaled_twin = league->entries.count > index + 1;
    }
    bool has_screens = league->request.base.scene->screens.count > 0;
    if (has_screens && tw_model_of(&settings)->has_occlusion && !settings.phantoms)
        TW_TRY(play_variant(game, index, "phantoms", TW_NAMES(setting, "phantoms=true"), error));
    return TW_OK;
}

/* `physical` with each diffraction model that has not played yet. */
static tw_status play_diffractions(match *game, tw_error *error)
{
    tw_league *league = game->league;
    for (int i = 0; i < TW_DIFFRACTIONS; i++) {
        if (i == TW_BTM || i == league->request.base.sources->settings.diffraction)
            continue;
        const char *name = tw_arena_printf(&league->arena, "physical+%s", tw_diffraction_names[i]);
        const char *setting =
            tw_arena_printf(&league->arena, "diffraction=%s", tw_diffraction_names[i]);
        if (!name || !setting)
            return tw_fail_memory(error);
        TW_TRY(play(game, name, TW_NAMES("model=physical", setting), error));
    }
    return TW_OK;
}

tw_status tw_league_run(tw_league *league, tw_run *run, tw_error *error)
{
    const tw_league_request *request = &league->request;
    const tw_selection *base = &request->base;
    league->grid.pose = tw_scene_pose(base->scene, base->sources, base->listeners, request->time_s);
    TW_TRY(tw_league_lay_grid(&league->grid, request->grid, &league->arena, error));
    size_t losses = league->grid.count * request->bands.count;
    match game = {league, run,
                  .reference_db = tw_arena_alloc(&league->arena, losses, sizeof(double)),
                  .loss_db = tw_arena_alloc(&league->arena, losses, sizeof(double)),
                  .cpu_s = tw_arena_alloc(&league->arena, request->jobs, sizeof(double))};
    if (!game.reference_db || !game.loss_db || !game.cpu_s)
        return tw_fail_memory(error);

    TW_TRY(play(&game, "reference",
                TW_NAMES("model=physical", "diffraction=btm", UNSCALED, "ray_cap_db=none",
                         "doorway_cap_db=none"),
                error));
    for (int model = 0; tw_model_names[model]; model++) {
        if (request->only_own_model && model != base->sources->settings.model)
            continue;
        TW_TRY(play_model(&game, model, error));
        if (model == TW_MODEL_PHYSICAL)
            TW_TRY(play_diffractions(&game, error));
    }
    return TW_OK;
}

void tw_league_free(tw_league *league)
{
    free(league->entries.items);
    tw_arena_free(&league->arena);
}
