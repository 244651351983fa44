#include "study/common/plan_figure.h"

#include "base/units.h"
#include "propagation/models/model.h"
#include "propagation/paths/path.h"
#include "propagation/room/reflections.h"
#include "study/common/pairs.h"

/* With more ends than this their names would hide the plan. */
enum { MAX_LABELS = 40 };

/* Above a room's floor, where beds and tables show. */
#define KNEE_M 0.45

/* What loses more is drawn as this, so that the colours tell the audible apart. */
#define DARKEST_DB 80.0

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

static tw_status add_pair(void *user, const tw_listener *listener, const tw_query *query,
                          tw_error *error)
{
    (void)listener;
    drawing *plan = user;
    tw_answer answer;
    plan->pose = &query->pose;
    return tw_explain(query, &plan->recorder, &answer, error);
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

static void add_end(tw_figure *figure, const tw_track *position, double time_s, const char *label)
{
    tw_vec3 at = tw_track_point(position, time_s);
    tw_figure_point(figure, at.x, at.y);
    if (label)
        tw_figure_label(figure, at.x, at.y, label);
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

    bool labelled = selection->source_count + selection->listener_count <= MAX_LABELS;
    tw_figure_series(figure, TW_SERIES_POINTS, TW_VERMILION, "source");
    for (size_t i = 0; i < selection->source_count; i++)
        add_end(figure, &selection->sources[i].position, time_s,
                labelled ? selection->sources[i].name : NULL);
    tw_figure_series(figure, TW_SERIES_POINTS, TW_BLUE, "listener");
    for (size_t i = 0; i < selection->listener_count; i++)
        add_end(figure, &selection->listeners[i].position, time_s,
                labelled ? selection->listeners[i].name : NULL);
    return TW_OK;
}
