#include "study/league/league_grid.h"

#include "geometry/bvh/bounds.h"
#include "propagation/rays/wall_rays.h"
#include "study/scan/scan.h"

enum { MAX_DEFAULT_POINTS = 1500 };

/* Round a scene without rooms, so that the grid reaches into the shadows of what it holds. */
#define MARGIN_M 1.0

/* What a grid of one point counts as along x, so that it too can lie between nodes. */
#define LONE_SPACING_M 0.2

/* A node this near the rooms' outside counts as in them. */
#define ROUNDING_M 1e-9

static tw_bounds all_rooms(const tw_scene *scene)
{
    tw_bounds rooms = TW_NO_BOUNDS;
    for (size_t i = 0; i < scene->rooms.count; i++)
        tw_bounds_join(&rooms, &scene->rooms.items[i].box);
    return rooms;
}

static tw_bounds extent_to_cover(const tw_pose *pose)
{
    const tw_scene *scene = pose->scene;
    tw_bounds extent = all_rooms(scene), solids;
    if (scene->rooms.count > 0 && tw_bounds_contain(&extent, pose->listener_at))
        return extent;
    if (tw_geometry_bounds(scene->geometry, &solids))
        tw_bounds_join(&extent, &solids);
    tw_bounds_add(&extent, pose->source_at);
    for (size_t i = 0; i < scene->listeners.count; i++)
        tw_bounds_add(&extent, tw_track_point(&scene->listeners.items[i].position, pose->time_s));
    tw_vec3 margin = {MARGIN_M, MARGIN_M, 0};
    return (tw_bounds){tw_sub(extent.min, margin), tw_add(extent.max, margin)};
}

/* The centres of the grid squares of this size between two coordinates. Walls tend to stand at
 * round numbers, and so between the points. */
static tw_steps square_centres(double low, double high, double size)
{
    double first = round(low / size), end = round(high / size);
    if (end <= first)
        return (tw_steps){(low + high) / 2, size, 1};
    return (tw_steps){(first + 0.5) * size, size, (uint64_t)(end - first)};
}

/* The finest round spacing that covers the scene with no more than MAX_DEFAULT_POINTS. */
static void fit_axes(tw_league_grid *grid)
{
    static const double round_sizes[] = {0.1, 0.2, 0.25, 0.5};
    tw_bounds extent = extent_to_cover(&grid->pose);
    for (size_t i = 0;; i++) {
        size_t decade = i / TW_COUNT(round_sizes);
        double size = round_sizes[i % TW_COUNT(round_sizes)] * pow(10, (double)decade);
        grid->axes[0] = square_centres(extent.min.x, extent.max.x, size);
        grid->axes[1] = square_centres(extent.min.y, extent.max.y, size);
        if ((double)grid->axes[0].count * (double)grid->axes[1].count <= MAX_DEFAULT_POINTS)
            return;
    }
}

static const char *describe(const tw_league_grid *grid, tw_arena *arena)
{
    const char *text = "";
    for (int i = 0; text && i < 3; i++) {
        const tw_steps *axis = &grid->axes[i];
        text = tw_arena_printf(arena, "%s%s%c=%.10g", text, i ? "," : "", 'x' + i, axis->first);
        if (text && axis->count > 1)
            text = tw_arena_printf(arena, "%s:%.10g:%.10g", text, tw_step(axis, axis->count - 1),
                                   fabs(axis->step));
    }
    return text;
}

static size_t index_along(const tw_league_grid *grid, size_t point, int axis)
{
    return point / grid->strides[axis] % grid->axes[axis].count;
}

static void note_inside(void *point, const tw_ray_record *ray)
{
    for (size_t i = 0; i < ray->layer_count; i++)
        if (ray->layers[i].starts_inside)
            ((tw_league_point *)point)->is_in_air = false;
}

/* A ray from the point tells whether it is inside a solid. One to its predecessor along each axis
 * tells whether they are neighbours: a change of loss across a wall is no step that a listener
 * could hear. */
static tw_status classify_point(tw_league_grid *grid, size_t index, tw_workspace *workspace,
                                tw_error *error)
{
    assert(index < grid->count);
    tw_league_point *point = &grid->points[index];
    *point = (tw_league_point){{tw_step(&grid->axes[0], index_along(grid, index, 0)),
                                tw_step(&grid->axes[1], index_along(grid, index, 1)),
                                tw_step(&grid->axes[2], index_along(grid, index, 2))},
                               .is_in_air = true};
    tw_recorder recorder = {.user = point, .ray = note_inside};
    tw_query query = {.pose = grid->pose, .workspace = workspace, .recorder = &recorder};
    query.pose.listener_at = point->at;
    tw_wall_ray ray;
    TW_TRY(tw_cast_wall_rays(&query, NULL, 1, &ray, error));
    grid->in_air += point->is_in_air;

    query.recorder = NULL;
    for (int axis = 0; point->is_in_air && axis < 3; axis++) {
        if (index_along(grid, index, axis) == 0)
            continue;
        const tw_league_point *before = point - grid->strides[axis];
        query.pose.source_at = before->at;
        TW_TRY(tw_cast_wall_rays(&query, NULL, 1, &ray, error));
        point->sees_previous[axis] = before->is_in_air && !ray.is_blocked;
    }
    return TW_OK;
}

static tw_status classify_points(tw_league_grid *grid, tw_error *error)
{
    tw_workspace *workspace = NULL;
    tw_status status = tw_workspace_create(&workspace, error);
    for (size_t i = 0; status == TW_OK && i < grid->count; i++)
        status = classify_point(grid, i, workspace, error);
    tw_workspace_destroy(workspace);
    return status;
}

tw_status tw_league_make_grid(tw_league_grid *grid, const char *text, tw_arena *arena,
                              tw_error *error)
{
    if (text)
        TW_TRY(tw_scan_read_grid(text, arena, grid->axes, error));
    else
        fit_axes(grid);
    tw_vec3 at = grid->pose.listener_at;
    double listener[] = {at.x, at.y, at.z}, count = 1;
    for (int i = 0; i < 3; i++) {
        if (grid->axes[i].count == 0)
            grid->axes[i] = (tw_steps){listener[i], 1, 1};
        grid->strides[i] = (size_t)count;
        count *= (double)grid->axes[i].count;
        if (count > TW_MAX_LEAGUE_POINTS)
            return tw_fail(error, "the grid '%s' has over a million points; take larger steps",
                           text);
    }
    grid->count = (size_t)count;
    grid->text = describe(grid, arena);
    grid->points = tw_arena_alloc(arena, grid->count, sizeof *grid->points);
    if (!grid->text || !grid->points)
        return tw_fail_memory(error);
    TW_TRY(classify_points(grid, error));
    if (grid->in_air == 0)
        return tw_fail(error, "every point of the grid %s is inside a solid; give another --grid",
                       grid->text);
    return TW_OK;
}

static bool is_between(double at, double low, double high)
{
    return at >= low - ROUNDING_M && at <= high + ROUNDING_M;
}

/* An end node beyond the rooms would blend the sound outdoors into the points inside. */
static void keep_indoors(tw_steps *nodes, const tw_steps *points, double low, double high)
{
    if (nodes->count > 1 && is_between(tw_step(points, points->count - 1), low, high) &&
        !is_between(tw_step(nodes, nodes->count - 1), low, high))
        nodes->count--;
    if (nodes->count > 1 && is_between(points->first, low, high) &&
        !is_between(nodes->first, low, high)) {
        nodes->first += nodes->step;
        nodes->count--;
    }
}

double tw_league_coarser_axes(const tw_league_grid *grid, tw_steps coarser[3])
{
    tw_bounds rooms = all_rooms(grid->pose.scene);
    const double low[] = {rooms.min.x, rooms.min.y, rooms.min.z};
    const double high[] = {rooms.max.x, rooms.max.y, rooms.max.z};
    double widest_m = 0;
    for (int i = 0; i < 3; i++) {
        const tw_steps *axis = &grid->axes[i];
        coarser[i] = *axis;
        if (axis->count == 1 && (grid->count > 1 || i > 0))
            continue;
        double step = axis->count > 1 ? axis->step : LONE_SPACING_M;
        coarser[i] = (tw_steps){axis->first - step / 2, 2 * step, (axis->count + 1) / 2 + 1};
        keep_indoors(&coarser[i], axis, low[i], high[i]);
        widest_m = fmax(widest_m, fabs(coarser[i].step));
    }
    return widest_m;
}
