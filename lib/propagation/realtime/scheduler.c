#include "propagation/realtime/scheduler.h"

#include "propagation/realtime/ray_cache.h"

#include <stdlib.h>

/* So that rounding in the caller's clock does not put an update off by a tick. */
#define NEARLY_DUE_S 1e-6

typedef struct voice {
    uint32_t generation;
    bool is_playing, is_silent;
    bool is_awake; /* it is audible, and has had its first result */
    const tw_source *source;
    uint64_t owner;
    tw_vec3 at;
    double due_s;
    tw_ray_cache cache; /* outlives the voice, as a donor for its owner's next */
    bool has_result, is_bent;
    tw_arrival arrival;
} voice;

struct tw_scheduler {
    const tw_scene *scene;
    tw_scheduler_options options;
    tw_workspace *workspace;
    double time_s;
    tw_vec3 listener_at;
    double *door_deg;
    uint64_t door_moves;
    voice *voices;
    size_t next_free; /* where the search starts, so that a slot lies idle as long as it can */
    size_t turn;      /* the slot that is served first in the next tick */
    tw_voice_handle *finished; /* the voices whose results go out in the next tick */
    size_t finished_count;
    int budget; /* rays that are left in a tick; between ticks 0, or less for a debt */
    tw_arena arena;
};

static size_t max_rays(const tw_scene *scene)
{
    int largest = 1;
    for (size_t i = 0; i < scene->sources.count; i++) {
        const tw_settings *settings = &scene->sources.items[i].settings;
        if (tw_model_of(settings)->is_scheduled && settings->rays > largest)
            largest = settings->rays;
    }
    return largest;
}

static tw_status prepare(tw_scheduler *scheduler, tw_error *error)
{
    tw_arena *arena = &scheduler->arena;
    size_t slots = scheduler->options.slots, points = max_rays(scheduler->scene);
    size_t doorways = scheduler->scene->doorways.count;
    tw_wall_ray *rays = tw_arena_alloc(arena, slots * points, sizeof *rays);
    tw_paths *paths = tw_arena_alloc(arena, slots, sizeof *paths);
    scheduler->voices = tw_arena_alloc(arena, slots, sizeof(voice));
    scheduler->finished = tw_arena_alloc(arena, slots, sizeof(tw_voice_handle));
    scheduler->door_deg = tw_arena_alloc(arena, doorways, sizeof(double));
    if (!rays || !paths || !scheduler->voices || !scheduler->finished || !scheduler->door_deg)
        return tw_fail_memory(error);
    for (size_t i = 0; i < slots; i++)
        scheduler->voices[i].cache = (tw_ray_cache){.rays = rays + i * points, .paths = &paths[i]};
    for (size_t i = 0; i < doorways; i++)
        scheduler->door_deg[i] = NAN;
    return tw_workspace_create(&scheduler->workspace, error);
}

tw_status tw_scheduler_create(const tw_scene *scene, const tw_scheduler_options *options,
                              tw_scheduler **scheduler, tw_error *error)
{
    tw_scheduler *created = malloc(sizeof *created);
    if (!created)
        return tw_fail_memory(error);
    *created = (tw_scheduler){.scene = scene, .options = *options};
    tw_status status = prepare(created, error);
    if (status == TW_OK)
        *scheduler = created;
    else
        tw_scheduler_destroy(created);
    return status;
}

void tw_scheduler_destroy(tw_scheduler *scheduler)
{
    if (!scheduler)
        return;
    tw_workspace_destroy(scheduler->workspace);
    tw_arena_free(&scheduler->arena);
    free(scheduler);
}

void tw_scheduler_set_listener(tw_scheduler *scheduler, tw_vec3 at)
{
    scheduler->listener_at = at;
}

void tw_scheduler_set_door(tw_scheduler *scheduler, size_t doorway, double angle_deg)
{
    assert(doorway < scheduler->scene->doorways.count);
    scheduler->door_moves += scheduler->door_deg[doorway] != angle_deg;
    scheduler->door_deg[doorway] = angle_deg;
}

static voice *voice_of(const tw_scheduler *scheduler, tw_voice_handle handle)
{
    if (handle.slot >= scheduler->options.slots)
        return NULL;
    voice *found = &scheduler->voices[handle.slot];
    return found->is_playing && found->generation == handle.generation ? found : NULL;
}

static tw_voice_handle handle_of(const tw_scheduler *scheduler, const voice *playing)
{
    return (tw_voice_handle){(uint32_t)(playing - scheduler->voices), playing->generation};
}

static tw_snapshot snapshot_of(const tw_scheduler *scheduler, const voice *playing)
{
    tw_pose pose = {.scene = scheduler->scene,
                    .source = playing->source,
                    .time_s = scheduler->time_s,
                    .source_at = playing->at,
                    .listener_at = scheduler->listener_at,
                    .door_deg = scheduler->door_deg};
    return (tw_snapshot){{.pose = pose, .workspace = scheduler->workspace}, scheduler->door_moves};
}

static tw_status publish(const tw_scheduler *scheduler, voice *playing, tw_error *error)
{
    tw_snapshot now = snapshot_of(scheduler, playing);
    TW_TRY(tw_ray_cache_evaluate(&playing->cache, &now, &playing->arrival, error));
    playing->has_result = true;
    playing->is_bent = playing->cache.paths->bends;
    if (scheduler->options.publish)
        scheduler->options.publish(
            scheduler->options.user, handle_of(scheduler, playing),
            &(tw_result){playing->source, playing->arrival, .is_first = !playing->is_awake});
    return TW_OK;
}

/* The newest of the owner's caches that will do, or NULL. */
static const tw_ray_cache *find_donor(const tw_scheduler *scheduler, uint64_t owner,
                                      const tw_snapshot *now)
{
    const tw_ray_cache *newest = NULL;
    for (size_t i = 0; owner != 0 && i < scheduler->options.slots; i++) {
        const tw_ray_cache *cache = &scheduler->voices[i].cache;
        if (scheduler->voices[i].owner == owner && tw_ray_cache_can_donate(cache, now) &&
            (!newest || cache->updated.query.pose.time_s > newest->updated.query.pose.time_s))
            newest = cache;
    }
    return newest;
}

static bool is_audible(const tw_scheduler *scheduler, const voice *playing)
{
    double distance_m = tw_distance(playing->at, scheduler->listener_at);
    return !playing->is_silent && (scheduler->options.ignores_range ||
                                   tw_source_distance_gain(playing->source, distance_m) > 0);
}

static double period_s(const voice *playing)
{
    return 1 / playing->source->settings.updates_per_s;
}

/* A search cannot stop half way, so what it overspends is a debt on the next ticks. */
static tw_status find_edges(tw_scheduler *scheduler, voice *playing, const tw_snapshot *now,
                            tw_error *error)
{
    int cost_rays;
    TW_TRY(tw_ray_cache_find_edges(&playing->cache, now, &cost_rays, error));
    scheduler->budget -= cost_rays;
    return TW_OK;
}

/* New voices may take half of the next tick's budget, so that the others still get their turns. */
static tw_status find_first_edges(tw_scheduler *scheduler, voice *playing, const tw_snapshot *now,
                                  tw_error *error)
{
    int uncharged;
    if (scheduler->options.starts_settled && scheduler->time_s == 0)
        return tw_ray_cache_find_edges(&playing->cache, now, &uncharged, error);
    bool is_afforded = -2 * scheduler->budget < scheduler->scene->settings.rays_per_frame;
    return is_afforded ? find_edges(scheduler, playing, now, error) : TW_OK;
}

static tw_status wake_or_rest(tw_scheduler *scheduler, voice *playing, tw_error *error)
{
    bool audible = is_audible(scheduler, playing);
    if (audible && !playing->is_awake) {
        tw_snapshot now = snapshot_of(scheduler, playing);
        TW_TRY(tw_ray_cache_fill(&playing->cache, find_donor(scheduler, playing->owner, &now), &now,
                                 error));
        TW_TRY(find_first_edges(scheduler, playing, &now, error));
        TW_TRY(publish(scheduler, playing, error));
        playing->due_s = scheduler->time_s + period_s(playing);
    }
    playing->is_awake = audible;
    return TW_OK;
}

static voice *take_free_slot(tw_scheduler *scheduler)
{
    for (size_t tried = 0; tried < scheduler->options.slots; tried++) {
        voice *slot = &scheduler->voices[scheduler->next_free];
        scheduler->next_free = (scheduler->next_free + 1) % scheduler->options.slots;
        if (!slot->is_playing)
            return slot;
    }
    return NULL;
}

tw_status tw_scheduler_start(tw_scheduler *scheduler, const tw_source *source, tw_vec3 at,
                             uint64_t owner, tw_voice_handle *handle, tw_error *error)
{
    if (!tw_model_of(&source->settings)->is_scheduled)
        return tw_fail(error,
                       "%s: source '%s' has the model `%s`, and voices need `game`; open the scene "
                       "with settings.model=game",
                       scheduler->scene->name, source->name,
                       tw_model_names[source->settings.model]);
    voice *slot = take_free_slot(scheduler);
    if (!slot)
        return tw_fail(error, "all %zu voices are playing; stop one, or make room for more",
                       scheduler->options.slots);

    tw_ray_cache kept = slot->owner == owner
                            ? slot->cache
                            : (tw_ray_cache){.rays = slot->cache.rays, .paths = slot->cache.paths};
    kept.cast = 0;
    *slot = (voice){.generation = slot->generation % UINT32_MAX + 1,
                    .source = source,
                    .owner = owner,
                    .at = at,
                    .cache = kept};
    TW_TRY(wake_or_rest(scheduler, slot, error));
    slot->is_playing = true;
    *handle = handle_of(scheduler, slot);
    return TW_OK;
}

void tw_scheduler_move(tw_scheduler *scheduler, tw_voice_handle handle, tw_vec3 at)
{
    voice *playing = voice_of(scheduler, handle);
    if (playing)
        playing->at = at;
}

void tw_scheduler_stop(tw_scheduler *scheduler, tw_voice_handle handle)
{
    voice *playing = voice_of(scheduler, handle);
    if (playing)
        playing->is_playing = playing->is_awake = false;
}

tw_status tw_scheduler_set_silent(tw_scheduler *scheduler, tw_voice_handle handle, bool is_silent,
                                  tw_error *error)
{
    voice *playing = voice_of(scheduler, handle);
    if (!playing)
        return TW_OK;
    playing->is_silent = is_silent;
    return wake_or_rest(scheduler, playing, error);
}

static tw_status publish_finished(tw_scheduler *scheduler, tw_error *error)
{
    while (scheduler->finished_count > 0) {
        voice *playing = voice_of(scheduler, scheduler->finished[--scheduler->finished_count]);
        if (playing && playing->is_awake)
            TW_TRY(publish(scheduler, playing, error));
    }
    return TW_OK;
}

/* Begins an update if one is due, and takes it as far as the budget lets. */
static tw_status serve(tw_scheduler *scheduler, voice *playing, tw_error *error)
{
    tw_ray_cache *cache = &playing->cache;
    tw_snapshot now = snapshot_of(scheduler, playing);
    if (cache->pending == 0) {
        double late_s = scheduler->time_s - playing->due_s;
        bool is_due = late_s >= -NEARLY_DUE_S;
        if (!is_due && !tw_ray_cache_is_stale(cache, &now))
            return TW_OK;
        /* It keeps its rate between uneven ticks, but does not make up for whole updates. */
        bool keeps_rate = is_due && late_s < period_s(playing);
        playing->due_s = (keeps_rate ? playing->due_s : scheduler->time_s) + period_s(playing);
        TW_TRY(tw_ray_cache_begin_update(cache, &now, error));
        scheduler->budget -= 1;
    }
    int count = cache->pending < scheduler->budget ? cache->pending : scheduler->budget;
    TW_TRY(tw_ray_cache_cast_pending(cache, &now, count, error));
    scheduler->budget -= count;
    assert(scheduler->finished_count < scheduler->options.slots);
    if (cache->pending > 0)
        return TW_OK;
    scheduler->finished[scheduler->finished_count++] = handle_of(scheduler, playing);
    return find_edges(scheduler, playing, &now, error);
}

static tw_status spend_budget(tw_scheduler *scheduler, tw_error *error)
{
    scheduler->budget += scheduler->scene->settings.rays_per_frame;
    for (size_t visited = 0; visited < scheduler->options.slots && scheduler->budget > 0;
         visited++) {
        voice *playing = &scheduler->voices[scheduler->turn];
        if (playing->is_awake) {
            TW_TRY(serve(scheduler, playing, error));
            if (playing->cache.pending > 0)
                break;
        }
        scheduler->turn = (scheduler->turn + 1) % scheduler->options.slots;
    }
    if (scheduler->budget > 0)
        scheduler->budget = 0;
    return TW_OK;
}

tw_status tw_scheduler_update(tw_scheduler *scheduler, double time_s, tw_error *error)
{
    if (!(time_s >= scheduler->time_s && isfinite(time_s)))
        return tw_fail(error,
                       "the clock cannot go from %g to %g s; it starts at 0, and runs forwards",
                       scheduler->time_s, time_s);
    scheduler->door_moves += tw_scene_doors_differ(scheduler->scene, scheduler->time_s, time_s);
    scheduler->time_s = time_s;
    for (size_t i = 0; i < scheduler->options.slots; i++)
        if (scheduler->voices[i].is_playing)
            TW_TRY(wake_or_rest(scheduler, &scheduler->voices[i], error));
    TW_TRY(publish_finished(scheduler, error));
    return spend_budget(scheduler, error);
}

bool tw_scheduler_occlude(const tw_scheduler *scheduler, tw_voice_handle handle,
                          tw_arrival *arrival)
{
    const voice *playing = voice_of(scheduler, handle);
    if (!playing || !playing->has_result)
        return false;
    arrival->spectrum = playing->arrival.spectrum;
    if (playing->is_bent)
        arrival->direction = playing->arrival.direction;
    return true;
}

bool tw_scheduler_pose(const tw_scheduler *scheduler, tw_voice_handle handle, tw_pose *pose)
{
    const voice *playing = voice_of(scheduler, handle);
    if (playing)
        *pose = snapshot_of(scheduler, playing).query.pose;
    return playing != NULL;
}

uint64_t tw_scheduler_take_rays(tw_scheduler *scheduler, tw_voice_handle handle)
{
    voice *playing = voice_of(scheduler, handle);
    if (!playing)
        return 0;
    uint64_t cast = playing->cache.cast;
    playing->cache.cast = 0;
    return cast;
}
