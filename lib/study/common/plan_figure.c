#include "study/common/plan_figure.h"

#include "base/units.h"
#include "propagation/models/model.h"
#include "propagation/paths/path.h"
#include "propagation/room/reflections.h"
#include "study/common/pairs.h"
#include "study/common/path_list.h"

#include <stdio.h>
#include <stdlib.h>

/* With more ends than this their names would hide the plan. */
enum { MAX_LABELS = 40 };

/* Above a room's floor, where beds and tables show. */
#define KNEE_M 0.45

/* What loses more is drawn as this, so that the colours tell the audible apart. */
#define DARKEST_DB 80.0

/* A pair may have dozens of paths round edges. The plan has the loudest few, down to this far below
 * the first. */
enum { MAX_EDGE_PATHS = 6 };
#define EDGE_PATH_RANGE_DB 15.0

typedef struct drawing {
    tw_figure *figure;
    const tw_pose *pose;
    tw_recorder recorder;
} drawing;

static void add_line(tw_figure *figure, tw_vec3 from, tw_vec3 to, double value)
{
    tw_figure_point_with(figure, from.x, from.y, value);
    tw_figure_point_with(figure, to.x, to.y, value);
    tw_figure_gap(figure);
}

/* What is left of a line by the openings of the doorways from `first` on. */
static void add_uncut(const drawing *plan, tw_vec3 from, tw_vec3 to, size_t first)
{
    const tw_scene *scene = plan->pose->scene;
    for (size_t i = first; i < scene->doorways.count; i++) {
        const tw_doorway *doorway = &scene->doorways.items[i];
        tw_vec3 start = tw_doorway_local(doorway, from);
        tw_ray_interval cut = tw_clip_to_box((tw_ray_interval){0, 1}, start,
                                             tw_sub(tw_doorway_local(doorway, to), start),
                                             tw_doorway_opening(doorway));
        if (cut.from >= cut.to)
            continue;
        if (cut.from > 0)
            add_uncut(plan, from, tw_lerp(from, to, cut.from), i + 1);
        if (cut.to == 1)
            return;
        from = tw_lerp(from, to, cut.to);
    }
    add_line(plan->figure, from, to, 0);
}

/* Screens are solids too, but have a line of their own. */
static void add_outline(void *user, tw_vec3 from, tw_vec3 to, tw_tag tag)
{
    const drawing *plan = user;
    if (!plan->pose->scene->solids.items[tag.solid].is_screen)
        add_uncut(plan, from, to, 0);
}

static void add_doorways(tw_figure *figure, const tw_pose *pose)
{
    const tw_doorway *first = pose->scene->doorways.items;
    size_t count = pose->scene->doorways.count;
    for (size_t i = 0; i < 2 * count; i++) {
        tw_bounds opening = tw_doorway_opening(&first[i / 2]);
        double jamb_x = i % 2 ? opening.max.x : opening.min.x;
        add_line(figure, tw_doorway_world(&first[i / 2], (tw_vec3){jamb_x, opening.min.y, 0}),
                 tw_doorway_world(&first[i / 2], (tw_vec3){jamb_x, opening.max.y, 0}), 0);
    }
    tw_figure_series(figure, TW_SERIES_LINE, TW_GREEN, "doors");
    for (size_t i = 0; i < count; i++) {
        if (!first[i].has_door)
            continue;
        tw_vec3 hinge = tw_leaf_hinge(&first[i]),
                along = tw_leaf_direction(&first[i], tw_pose_door_deg(pose, i));
        add_line(figure, tw_doorway_world(&first[i], hinge),
                 tw_doorway_world(&first[i], tw_along(hinge, along, first[i].width_m)), 0);
    }
}

/* At whatever height they are. */
static void add_screens(tw_figure *figure, const tw_scene *scene)
{
    tw_figure_series(figure, TW_SERIES_LINE, TW_GREY, "screens");
    for (size_t i = 0; i < scene->screens.count; i++) {
        const tw_screen *screen = &scene->screens.items[i];
        add_line(figure, tw_along(screen->foot, screen->right, -screen->width_m / 2),
                 tw_along(screen->foot, screen->right, screen->width_m / 2), 0);
    }
}

void tw_plan_outline(tw_figure *figure, const tw_pose *pose)
{
    drawing plan = {figure, .pose = pose};
    tw_figure_series(figure, TW_SERIES_LINE, TW_BLACK, "solids");
    tw_geometry_section(pose->scene->geometry, pose->listener_at.z, add_outline, &plan);
    if (pose->source_at.z != pose->listener_at.z)
        tw_geometry_section(pose->scene->geometry, pose->source_at.z, add_outline, &plan);
    if (pose->scene->rooms.count > 0)
        tw_geometry_section(pose->scene->geometry, pose->scene->rooms.items->box.min.z + KNEE_M,
                            add_outline, &plan);
    add_doorways(figure, pose);
    add_screens(figure, pose->scene);
}

static double colour_of(const tw_spectrum *transmission)
{
    return fmin(tw_loss_db(tw_middle_tau(transmission)), DARKEST_DB);
}

/* To a model with an occlusion value a ray is clear or blocked, whatever the material. */
static bool has_bare_rays(const drawing *plan)
{
    return tw_model_of(&plan->pose->source->settings)->has_occlusion;
}

static void add_ray(void *user, const tw_ray_record *ray)
{
    const drawing *plan = user;
    if (!has_bare_rays(plan))
        add_line(plan->figure, ray->from, ray->to, colour_of(ray->transmission));
}

static void add_bare_ray(const drawing *plan, const tw_ray_record *ray, bool is_blocked)
{
    if (has_bare_rays(plan) && is_blocked == (ray->layer_count > 0))
        add_line(plan->figure, ray->from, ray->to, 0);
}

static void add_clear_ray(void *plan, const tw_ray_record *ray)
{
    add_bare_ray(plan, ray, false);
}

static void add_blocked_ray(void *plan, const tw_ray_record *ray)
{
    add_bare_ray(plan, ray, true);
}

static void add_path(void *user, const tw_path *path)
{
    const drawing *plan = user;
    tw_spectrum energy = tw_path_energy(path);
    for (size_t i = 0; i <= path->order; i++)
        add_line(plan->figure, path->nodes[i].point, path->nodes[i + 1].point, colour_of(&energy));
}

static void add_bends(void *user, const tw_path *path)
{
    const drawing *plan = user;
    for (size_t i = 1; i <= path->order; i++)
        tw_figure_point(plan->figure, path->nodes[i].point.x, path->nodes[i].point.y);
}

/* Tells the plan's recorder of those that matter, the loudest last so that it lies on top. */
static tw_status add_edge_paths(const drawing *plan, const tw_query *query, tw_error *error)
{
    tw_path_list paths = {0};
    tw_status status = tw_list_paths(query, &paths, error);
    for (size_t i = paths.count < MAX_EDGE_PATHS ? paths.count : MAX_EDGE_PATHS; i-- > 0;)
        if (tw_loss_db(tw_path_loudness(&paths.items[i])) <=
            tw_loss_db(tw_path_loudness(paths.items)) + EDGE_PATH_RANGE_DB)
            plan->recorder.path(plan->recorder.user, &paths.items[i]);
    free(paths.items);
    return status;
}

static tw_status add_pair(void *user, const tw_listener *listener, const tw_query *query,
                          tw_error *error)
{
    (void)listener;
    drawing *plan = user;
    tw_answer answer;
    plan->pose = &query->pose;
    if (!plan->recorder.path || !tw_settings_find_edges(&query->pose.source->settings))
        return tw_explain(query, &plan->recorder, &answer, error);
    if (plan->recorder.ray)
        TW_TRY(tw_explain(query, &(tw_recorder){plan, .ray = plan->recorder.ray}, &answer, error));
    return add_edge_paths(plan, query, error);
}

static tw_status add_bare_rays(drawing *plan, const tw_selection *selection, double time_s,
                               tw_error *error)
{
    for (int is_blocked = 0; is_blocked <= 1; is_blocked++) {
        tw_figure_series(plan->figure, TW_SERIES_LINE, is_blocked ? TW_PURPLE : TW_ORANGE,
                         is_blocked ? "blocked ray" : "clear ray");
        plan->recorder = (tw_recorder){plan, .ray = is_blocked ? add_blocked_ray : add_clear_ray};
        TW_TRY(tw_visit_pairs(selection, time_s, add_pair, plan, error));
    }
    return TW_OK;
}

static tw_status add_reflections(void *figure, const tw_listener *listener, const tw_query *query,
                                 tw_error *error)
{
    (void)listener;
    tw_reflections found;
    TW_TRY(tw_find_reflections(query, &found, error));
    for (const tw_reflection *next = found.items; next < found.items + found.count; next++) {
        bool is_early = next->lag_s <= TW_EARLY_S;
        tw_figure_series(figure, TW_SERIES_DASHED, is_early ? TW_SKY : TW_PURPLE,
                         is_early ? "early reflection" : "slapback");
        add_line(figure, query->pose.source_at, next->point, 0);
        add_line(figure, next->point, query->pose.listener_at, 0);
    }
    return TW_OK;
}

tw_status tw_plan_reflections(tw_figure *figure, const tw_selection *selection, double time_s,
                              tw_error *error)
{
    return tw_visit_pairs(selection, time_s, add_reflections, figure, error);
}

/* A point as a panel that looks along an axis has it: across, up, and its depth in z. */
static tw_vec3 seen_along(char axis, tw_vec3 p)
{
    return axis == 'x' ? (tw_vec3){p.y, p.z, p.x} : axis == 'y' ? (tw_vec3){p.x, p.z, p.y} : p;
}

static void add_end(tw_figure *figure, tw_vec3 at, const char *label)
{
    tw_figure_point(figure, at.x, at.y);
    if (label)
        tw_figure_label(figure, at.x, at.y, label);
}

static void add_ends(tw_figure *figure, const tw_selection *selection, double time_s, char axis)
{
    bool labelled = selection->source_count + selection->listener_count <= MAX_LABELS;
    tw_figure_series(figure, TW_SERIES_POINTS, TW_VERMILION, "source");
    for (size_t i = 0; i < selection->source_count; i++)
        add_end(figure, seen_along(axis, tw_track_point(&selection->sources[i].position, time_s)),
                labelled ? selection->sources[i].name : NULL);
    tw_figure_series(figure, TW_SERIES_POINTS, TW_BLUE, "listener");
    for (size_t i = 0; i < selection->listener_count; i++)
        add_end(figure, seen_along(axis, tw_track_point(&selection->listeners[i].position, time_s)),
                labelled ? selection->listeners[i].name : NULL);
}

tw_status tw_plan_panel(tw_figure *figure, const tw_selection *selection, double time_s,
                        tw_error *error)
{
    tw_figure_panel(figure, &(tw_axes){.x_label = "x (m)",
                                       .y_label = "y (m)",
                                       .value_label = "Loss of a ray or path, 500-1000 Hz (dB)",
                                       .plan = true});
    tw_figure_series(figure, TW_SERIES_SEGMENTS, TW_BLACK, NULL);
    drawing plan = {.figure = figure};
    plan.recorder = (tw_recorder){&plan, .ray = add_ray, .path = add_path};
    TW_TRY(tw_visit_pairs(selection, time_s, add_pair, &plan, error));
    if (tw_selection_has_occlusion(selection))
        TW_TRY(add_bare_rays(&plan, selection, time_s, error));
    tw_pose first =
        tw_scene_pose(selection->scene, selection->sources, selection->listeners, time_s);
    tw_plan_outline(figure, &first);
    tw_figure_series(figure, TW_SERIES_POINTS, TW_GREY, "bend of a path");
    plan.recorder = (tw_recorder){&plan, .path = add_bends};
    TW_TRY(tw_visit_pairs(selection, time_s, add_pair, &plan, error));
    add_ends(figure, selection, time_s, 'z');
    return TW_OK;
}

/* Cuts show the geometry as it was read, so doorways are marked on it and not cut out. */

/* Of the solids and the first pair. */
static tw_bounds bounds_to_draw(const tw_selection *selection, double time_s)
{
    tw_bounds bounds = TW_NO_BOUNDS;
    tw_geometry_bounds(selection->scene->geometry, &bounds);
    tw_bounds_add(&bounds, tw_track_point(&selection->sources->position, time_s));
    tw_bounds_add(&bounds, tw_track_point(&selection->listeners->position, time_s));
    return bounds;
}

size_t tw_usual_cuts(const tw_selection *selection, double time_s, tw_cut cuts[2])
{
    tw_bounds bounds = bounds_to_draw(selection, time_s);
    tw_vec3 size = tw_sub(bounds.max, bounds.min);
    tw_vec3 at = tw_track_point(&selection->listeners->position, time_s);
    /* From above or below the solids, a plan would be empty. */
    const double graze_m = 0.01;
    tw_bounds solids;
    if (tw_geometry_bounds(selection->scene->geometry, &solids) &&
        (at.z < solids.min.z || at.z > solids.max.z - graze_m))
        at.z = round((solids.min.z + solids.max.z) / 2 / graze_m) * graze_m;
    cuts[0] = (tw_cut){'z', at.z};
    cuts[1] = size.x >= size.y ? (tw_cut){'y', at.y} : (tw_cut){'x', at.x};
    return 2;
}

typedef struct cutting {
    tw_figure *figure;
    tw_cut cut;
    bool draws_open;
} cutting;

static tw_vec3 normal_of(tw_cut cut)
{
    return (tw_vec3){cut.axis == 'x', cut.axis == 'y', cut.axis == 'z'};
}

static void add_cut_segment(void *user, tw_vec3 from, tw_vec3 to, bool is_open)
{
    const cutting *view = user;
    if (is_open == view->draws_open)
        add_line(view->figure, seen_along(view->cut.axis, from), seen_along(view->cut.axis, to), 0);
}

/* A polyline through the corners of a rectangle, given in order. */
static void add_rectangle(tw_figure *figure, const tw_vec3 corners[4])
{
    for (int k = 0; k <= 4; k++)
        tw_figure_point(figure, corners[k % 4].x, corners[k % 4].y);
    tw_figure_gap(figure);
}

static void add_cut_rooms(tw_figure *figure, const tw_scene *scene, tw_cut cut)
{
    tw_figure_series(figure, TW_SERIES_DASHED, TW_SKY, "declared rooms");
    for (size_t i = 0; i < scene->rooms.count; i++) {
        tw_vec3 min = seen_along(cut.axis, scene->rooms.items[i].box.min),
                max = seen_along(cut.axis, scene->rooms.items[i].box.max);
        if (min.z <= cut.at_m && cut.at_m <= max.z)
            add_rectangle(figure, (tw_vec3[]){min, {max.x, min.y, 0}, max, {min.x, max.y, 0}});
    }
}

/* Each opening that the plane meets, as seen along its normal. */
static void add_cut_doorways(tw_figure *figure, const tw_scene *scene, tw_cut cut)
{
    tw_figure_series(figure, TW_SERIES_POLYGONS, TW_GREEN, "doorways");
    for (size_t i = 0; i < scene->doorways.count; i++) {
        const tw_doorway *doorway = &scene->doorways.items[i];
        tw_bounds opening = tw_doorway_opening(doorway), seen = TW_NO_BOUNDS;
        tw_vec3 corners[8];
        for (int k = 0; k < 8; k++) {
            tw_vec3 local = {(k + 1) & 2 ? opening.max.x : opening.min.x,
                             k & 2 ? opening.max.y : opening.min.y,
                             k & 4 ? opening.max.z : opening.min.z};
            corners[k] = seen_along(cut.axis, tw_doorway_world(doorway, local));
            tw_bounds_add(&seen, corners[k]);
        }
        if (cut.at_m < seen.min.z || cut.at_m > seen.max.z)
            continue;
        tw_vec3 upright[] = {
            seen.min, {seen.max.x, seen.min.y, 0}, seen.max, {seen.min.x, seen.max.y, 0}};
        add_rectangle(figure, cut.axis == 'z' ? corners : upright);
    }
}

/* Where another cut crosses this one, from one side of the model to the other. */
static void add_cut_line(tw_figure *figure, tw_bounds bounds, tw_cut cut, tw_cut other)
{
    tw_vec3 normal = normal_of(other);
    tw_vec3 from = tw_along(bounds.min, normal, other.at_m - tw_dot(bounds.min, normal)),
            to = tw_along(bounds.max, normal, other.at_m - tw_dot(bounds.max, normal));
    add_line(figure, seen_along(cut.axis, from), seen_along(cut.axis, to), 0);
}

void tw_cut_panel(tw_figure *figure, const tw_selection *selection, double time_s,
                  const tw_cut *cuts, size_t count, size_t index)
{
    const tw_scene *scene = selection->scene;
    tw_cut cut = cuts[index];
    char title[64];
    snprintf(title, sizeof title, "%s at %c = %.8g m", cut.axis == 'z' ? "Plan" : "Section",
             cut.axis, cut.at_m);
    tw_figure_panel(figure, &(tw_axes){.title = title,
                                       .x_label = cut.axis == 'x' ? "y (m)" : "x (m)",
                                       .y_label = cut.axis == 'z' ? "y (m)" : "z (m)",
                                       .plan = true});
    tw_figure_series(figure, TW_SERIES_DASHED, TW_GREY, "other cuts");
    for (size_t i = 0; i < count; i++)
        if (cuts[i].axis != cut.axis)
            add_cut_line(figure, bounds_to_draw(selection, time_s), cut, cuts[i]);
    add_cut_rooms(figure, scene, cut);
    for (int is_open = 0; is_open <= 1; is_open++) {
        tw_figure_series(figure, TW_SERIES_LINE, is_open ? TW_ORANGE : TW_BLACK,
                         is_open ? "open surfaces" : "solids");
        tw_geometry_cut(scene->geometry, normal_of(cut), cut.at_m, add_cut_segment,
                        &(cutting){figure, cut, is_open});
    }
    add_cut_doorways(figure, scene, cut);
    add_ends(figure, selection, time_s, cut.axis);
}
