#include "study/scan/bake.h"

#include "base/units.h"
#include "base/workers.h"
#include "diffraction/diffraction.h"
#include "propagation/models/model.h"
#include "propagation/paths/partial.h"
#include "scene/fingerprint.h"

#include <stdlib.h>
#include <string.h>

/* Nodes are baked in batches, and progress is reported after each. */
enum { NODES_PER_TASK = 64, TASKS_PER_JOB = 16 };

static const tw_column soundmap_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY), TW_TEXT_COLUMN("model", TW_VALUE),
    TW_TEXT_COLUMN("diffraction", TW_VALUE), TW_COUNT_COLUMN("places", TW_VALUE),
    TW_COUNT_COLUMN("door_states", TW_VALUE)};
static const tw_schema soundmap_table = {"soundmap", soundmap_columns, TW_COUNT(soundmap_columns),
                                         false};

typedef struct bake_state {
    tw_pose pose;
    const tw_soundmap *map;
    float *values;
    size_t first, end; /* the nodes of this batch */
    tw_run *run;
} bake_state;

/* A node's index is a mixed-radix number, in the order of io/soundmap.h: x is its fastest digit,
 * and the first door its slowest. */
static void decode_node(const tw_soundmap *map, size_t node, tw_vec3 *at, double *door_deg)
{
    double *axes[] = {&at->x, &at->y, &at->z};
    for (size_t i = 0; i < TW_COUNT(axes); i++) {
        *axes[i] = tw_step(&map->axes[i], node % map->axes[i].count);
        node /= map->axes[i].count;
    }
    for (size_t i = map->door_count; i-- > 0;) {
        door_deg[map->doors[i].doorway] = map->doors[i].angles_deg[node % map->doors[i].count];
        node /= map->doors[i].count;
    }
    assert(node == 0);
}

static tw_status bake_node(const tw_query *query, tw_run *run, float *values, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    tw_answer answer;
    TW_TRY(tw_propagate(query, &answer, error));
    tw_heard heard = tw_answer_heard(pose, &answer, tw_bands_all(TW_BANDS_THIRD));
    tw_warn_if_partial(run, pose->source, &heard.spectrum);
    for (int third = 0; third < TW_THIRDS; third++)
        values[third] = (float)tw_spectrum_loss_db(&heard.spectrum, third);
    double turn_deg = heard.azimuth_deg - tw_pose_azimuth_deg(pose, tw_free_field(pose).direction);
    values[TW_NODE_TURN_DEG] = isnan(turn_deg) ? 0 : (float)remainder(turn_deg, 360);
    values[TW_NODE_PATH_SHARE] = (float)answer.path_share;
    values[TW_NODE_BLOCKED] =
        answer.condition == TW_OBSTRUCTED || answer.condition == TW_OCCLUDED ? 1 : 0;
    return TW_OK;
}

static tw_status bake_task(void *user, size_t task, tw_error *error)
{
    const bake_state *work = user;
    tw_query query = {.pose = work->pose};
    double *door_deg = calloc(work->pose.scene->doorways.count + 1, sizeof *door_deg);
    query.pose.door_deg = door_deg;
    tw_status status =
        door_deg ? tw_workspace_create(&query.workspace, error) : tw_fail_memory(error);
    size_t first = work->first + task * NODES_PER_TASK;
    for (size_t node = first; status == TW_OK && node < first + NODES_PER_TASK && node < work->end;
         node++) {
        decode_node(work->map, node, &query.pose.listener_at, door_deg);
        status = bake_node(&query, work->run, &work->values[node * TW_NODE_VALUES], error);
    }
    tw_workspace_destroy(query.workspace);
    free(door_deg);
    return status;
}

static tw_steps rising_axis(tw_steps steps, double listener_at)
{
    if (steps.count == 0)
        return (tw_steps){listener_at, 0, 1};
    return steps.step < 0 ? (tw_steps){tw_step(&steps, steps.count - 1), -steps.step, steps.count}
                          : steps;
}

static const tw_door_states *requested_states(const tw_bake_request *request, size_t doorway)
{
    for (size_t i = 0; i < request->door_count; i++)
        if (request->doors[i].doorway == doorway)
            return &request->doors[i];
    return NULL;
}

/* Lists every door of the scene, so that the map also records the angles of those that were not
 * varied. */
static tw_status list_doors(const tw_bake_request *request, tw_arena *arena, tw_soundmap *map,
                            tw_error *error)
{
    const tw_scene *scene = request->pose.scene;
    double *fixed_deg = tw_arena_alloc(arena, scene->doorways.count + 1, sizeof *fixed_deg);
    map->doors = tw_arena_alloc(arena, scene->doorways.count + 1, sizeof *map->doors);
    if (!fixed_deg || !map->doors)
        return tw_fail_memory(error);
    for (size_t i = 0; i < scene->doorways.count; i++) {
        if (!scene->doorways.items[i].has_door)
            continue;
        const tw_door_states *requested = requested_states(request, i);
        fixed_deg[i] = tw_pose_door_deg(&request->pose, i);
        map->doors[map->door_count++] = (tw_door_states){
            scene->doorways.items[i].name, i, requested ? requested->angles_deg : &fixed_deg[i],
            requested ? requested->count : 1};
    }
    return TW_OK;
}

static tw_status check_size(double nodes, tw_error *error)
{
    if (nodes <= TW_MAX_SOUNDMAP_NODES)
        return TW_OK;
    return tw_fail(error,
                   "that makes %.0f nodes, and a soundmap holds up to %d; take larger steps or "
                   "fewer door states",
                   nodes, TW_MAX_SOUNDMAP_NODES);
}

tw_status tw_bake(const tw_bake_request *request, tw_arena *arena, tw_soundmap *map,
                  tw_error *error)
{
    const tw_pose *pose = &request->pose;
    const tw_settings *settings = &pose->source->settings;
    *map = (tw_soundmap){.name = "the baked soundmap",
                         .source = pose->source->name,
                         .source_at = pose->source_at,
                         .model = tw_model_names[settings->model],
                         .diffraction = tw_settings_find_edges(settings)
                                            ? tw_paths_names[TW_PATHS_AUTO]
                                            : tw_diffraction_names[settings->diffraction],
                         .axes = {rising_axis(request->grid[0], pose->listener_at.x),
                                  rising_axis(request->grid[1], pose->listener_at.y),
                                  rising_axis(request->grid[2], pose->listener_at.z)}};
    tw_fingerprint_scene(pose->scene, pose->source, map->fingerprints);
    TW_TRY(list_doors(request, arena, map, error));
    TW_TRY(check_size(tw_soundmap_nodes(map), error));

    size_t nodes = (size_t)tw_soundmap_nodes(map);
    int jobs = request->jobs > 1 ? request->jobs : 1;
    bake_state work = {*pose, map, .run = request->run,
                       .values = tw_arena_alloc(arena, nodes * TW_NODE_VALUES, sizeof(float))};
    if (!work.values)
        return tw_fail_memory(error);
    map->values = work.values;
    for (; work.first < nodes; work.first = work.end) {
        work.end = work.first + (size_t)jobs * TASKS_PER_JOB * NODES_PER_TASK;
        work.end = work.end < nodes ? work.end : nodes;
        size_t tasks = (work.end - work.first + NODES_PER_TASK - 1) / NODES_PER_TASK;
        TW_TRY(tw_run_tasks(jobs, tasks, bake_task, &work, error));
        if (request->progress)
            request->progress(request->user, work.end, nodes);
    }
    return TW_OK;
}

static int compare_angles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static tw_status find_varied_door(tw_scan *scan, const char *key, size_t *doorway, tw_error *error)
{
    const tw_scene *scene = scan->base.scene;
    for (*doorway = 0; *doorway < scene->doorways.count; ++*doorway) {
        const char *angle_key = tw_arena_printf(&scan->arena, "doorways.%s.door.angle_deg",
                                                scene->doorways.items[*doorway].name);
        if (!angle_key)
            return tw_fail_memory(error);
        if (strcmp(key, angle_key) == 0 && scene->doorways.items[*doorway].has_door)
            return TW_OK;
    }
    return tw_fail(error,
                   "a soundmap varies only the angles of doors, as doorways.NAME.door.angle_deg; "
                   "bake one for each value of %s",
                   key);
}

static tw_status read_states(tw_scan *scan, const tw_varied *varied, tw_door_states *door,
                             tw_error *error)
{
    TW_TRY(find_varied_door(scan, varied->key, &door->doorway, error));
    double *angles_deg = tw_arena_alloc(&scan->arena, varied->steps.count, sizeof *angles_deg);
    if (!angles_deg)
        return tw_fail_memory(error);
    door->angles_deg = angles_deg;
    door->count = varied->steps.count;
    for (size_t i = 0; i < door->count; i++) {
        tw_cell value = tw_varied_value(varied, i * varied->stride);
        if (value.type != TW_CELL_NUMBER)
            return tw_fail(error, "to bake, %s should be numbers, not '%s'", varied->key,
                           varied->values[i]);
        angles_deg[i] = value.number;
    }
    qsort(angles_deg, door->count, sizeof *angles_deg, compare_angles);
    for (size_t i = 1; i < door->count; i++)
        if (angles_deg[i] == angles_deg[i - 1])
            return tw_fail(error, "%s lists %g twice; give each state once", varied->key,
                           angles_deg[i]);
    return TW_OK;
}

static void warn_of_motion(const tw_scan *scan, const tw_bake_request *request)
{
    const tw_scene *scene = scan->base.scene;
    if (request->pose.source->position.count > 1)
        tw_warn(scan->run, "source '%s' moves, but its soundmap holds only where it is at %g s",
                request->pose.source->name, request->pose.time_s);
    for (size_t i = 0; i < scene->moving_doors.count; i++) {
        size_t doorway = scene->moving_doors.items[i];
        const char *name = scene->doorways.items[doorway].name;
        if (!requested_states(request, doorway))
            tw_warn(scan->run,
                    "door '%s' moves, but is baked only at %g degrees; add --vary "
                    "doorways.%s.door.angle_deg=0:90:15",
                    name, tw_pose_door_deg(&request->pose, doorway), name);
    }
}

tw_status tw_bake_request_of(tw_scan *scan, tw_bake_request *request, tw_error *error)
{
    const tw_selection *base = &scan->base;
    if (!scan->request.grid)
        return tw_fail(error, "a soundmap needs a grid, as --grid x=0:4:0.1,y=0:5:0.1");
    if (base->source_count != 1)
        return tw_fail(error, "a soundmap is of one source, and %s has %zu; pick one with --source",
                       base->scene->name, base->source_count);
    TW_TRY(check_size((double)scan->cases, error));
    tw_door_states *doors = tw_arena_alloc(&scan->arena, TW_MAX_VARIED, sizeof *doors);
    if (!doors)
        return tw_fail_memory(error);
    *request = (tw_bake_request){
        .pose = tw_scene_pose(base->scene, base->sources, base->listeners, scan->request.time_s),
        .grid = {scan->grid[0], scan->grid[1], scan->grid[2]},
        .doors = doors,
        .run = scan->run,
        .door_count = scan->request.varied.count};
    for (size_t i = 0; i < request->door_count; i++)
        TW_TRY(read_states(scan, &scan->varied[i], &doors[i], error));
    warn_of_motion(scan, request);
    return TW_OK;
}

void tw_bake_report(const tw_soundmap *map, tw_sink *sink)
{
    double places = (double)(map->axes[0].count * map->axes[1].count * map->axes[2].count);
    tw_sink_table(sink, &soundmap_table);
    TW_ROW(sink, tw_text(map->source), tw_text(map->model), tw_text(map->diffraction),
           tw_number(places), tw_number(tw_soundmap_nodes(map) / places));
}
