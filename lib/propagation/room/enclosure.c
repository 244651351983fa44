#include "propagation/room/enclosure.h"

#include "geometry/bvh/bounds.h"
#include "propagation/room/stretches.h"
#include "propagation/room/tiles.h"

#include <stdlib.h>

/* How far beyond the room's box a line looks for the room behind a wall. */
#define DEPTH_M 2.0

/* Outlines alone do not follow what is slanted or round. */
enum { TILES_A_SIDE_ON_SLANTS = 32 };

typedef struct survey {
    const tw_query *query;
    const tw_scene *scene;
    int room;
    tw_enclosure *enclosure;
    int axis;
    tw_bounds reach; /* the box, and DEPTH_M more both ways along the axis */
    tw_line line;
    TW_ARRAY(tw_tile) outlines;
    bool has_slants, is_out_of_memory;
} survey;

static double part(tw_vec3 v, int axis)
{
    return axis % 3 == 0 ? v.x : axis % 3 == 1 ? v.y : v.z;
}

static tw_vec3 unit_along(int axis)
{
    return (tw_vec3){axis % 3 == 0, axis % 3 == 1, axis % 3 == 2};
}

static tw_tile seen_along(tw_bounds box, int axis)
{
    return (tw_tile){{part(box.min, axis + 1), part(box.min, axis + 2)},
                     {part(box.max, axis + 1), part(box.max, axis + 2)}};
}

static void add_outline(void *user, tw_bounds bounds, bool is_filled, tw_tag tag)
{
    (void)tag;
    survey *job = user;
    job->has_slants |= !is_filled;
    job->is_out_of_memory |= !TW_ARRAY_PUSH(&job->outlines, seen_along(bounds, job->axis));
}

static void add_room(void *user, tw_bounds bounds, bool is_filled, tw_tag tag)
{
    (void)bounds;
    survey *job = user;
    job->is_out_of_memory |= !TW_ARRAY_PUSH(&job->line.rooms, tag.solid);
    add_outline(job, job->scene->rooms.items[tag.solid].box, is_filled, tag);
}

static void add_doorway(survey *job, const tw_doorway *doorway)
{
    tw_vec3 corner = {doorway->width_m / 2, 0, doorway->height_m / 2};
    tw_bounds bounds = TW_NO_BOUNDS;
    tw_bounds_add(&bounds, tw_doorway_world(doorway, corner));
    tw_bounds_add(&bounds, tw_doorway_world(doorway, tw_scale(corner, -1)));
    bool is_along_axes = fabs(doorway->normal.x * doorway->normal.y) < 1e-9;
    add_outline(job, bounds, is_along_axes, doorway->leaf);
}

/* Whether the line passes one of the room's doorways within this span, or just beside it. */
static bool passes_doorway(const survey *job, tw_ray_interval span)
{
    const tw_line *line = &job->line;
    tw_links links = tw_links_from(&job->scene->index, job->room);
    for (size_t i = 0; i < links.count; i++) {
        const tw_doorway *doorway = &job->scene->doorways.items[links.items[i].doorway];
        double at_m = tw_dot(tw_sub(doorway->centre, line->origin), doorway->normal) /
                      tw_dot(line->direction, doorway->normal);
        tw_vec3 local = tw_doorway_local(doorway, tw_along(line->origin, line->direction, at_m));
        if (at_m >= span.from - TW_CAVITY_M && at_m <= span.to + TW_CAVITY_M &&
            fabs(local.x) <= doorway->width_m / 2 && fabs(local.z) <= doorway->height_m / 2)
            return true;
    }
    return false;
}

static bool are_alike(const tw_piece *a, const tw_piece *b)
{
    return a->behind == b->behind && a->face.solid == b->face.solid &&
           a->face.material == b->face.material;
}

static tw_status add_piece(tw_enclosure *enclosure, const tw_piece *piece, tw_error *error)
{
    for (size_t i = 0; i < enclosure->pieces.count; i++) {
        tw_piece *known = &enclosure->pieces.items[i];
        if (!are_alike(known, piece))
            continue;
        known->area_m2 += piece->area_m2;
        double share = piece->area_m2 / known->area_m2, *tau = known->transmission.tau;
        known->centre = tw_lerp(known->centre, piece->centre, share);
        for (int band = 0; band < TW_THIRDS; band++)
            tau[band] += share * (piece->transmission.tau[band] - tau[band]);
        return TW_OK;
    }
    return TW_ARRAY_PUSH(&enclosure->pieces, *piece) ? TW_OK : tw_fail_memory(error);
}

/* Of some layers, the one whose face is nearest to a stretch before them or after them. */
static const tw_layer *facing_layer(const tw_layer *layers, size_t count, bool is_seen_from_before)
{
    const tw_layer *facing = layers;
    for (size_t i = 1; i < count && !is_seen_from_before; i++)
        facing = layers[i].exit_m > facing->exit_m ? &layers[i] : facing;
    return facing;
}

/* What lies between one of the room's stretches and the next stretch, on either side. */
static tw_status add_end(survey *job, const tw_stretch *own, const tw_stretch *other,
                         double section_m2, tw_error *error)
{
    const tw_line *line = &job->line;
    const tw_stretch *first = own < other ? own : other, *second = first + 1;
    const tw_layer *layers = line->layers + first->next_layer;
    size_t count = second->next_layer - first->next_layer;
    bool is_furniture = other->room == job->room;
    if (is_furniture ? count == 0
                     : passes_doorway(job, (tw_ray_interval){first->to_m, second->from_m}))
        return TW_OK;

    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    tw_piece piece = {
        other->room, TW_ONLY_AIR, tw_spectrum_flat(thirds, !is_furniture), section_m2,
        tw_along(line->origin, line->direction, own == first ? own->to_m : own->from_m)};
    if (count > 0) {
        const tw_layer *face = facing_layer(layers, count, own == first);
        piece.face = face->tag;
        piece.area_m2 *= fabs(tw_dot(face->normal, line->direction));
    }
    tw_spectrum scratch;
    for (size_t i = 0; i < count && !is_furniture; i++)
        tw_spectrum_multiply(&piece.transmission,
                             tw_material_layer(job->scene->materials.items[layers[i].tag.material],
                                               thirds, layers[i].thickness_m, &scratch));
    return piece.area_m2 > 0 ? add_piece(job->enclosure, &piece, error) : TW_OK;
}

static tw_status trace_tile(void *user, tw_tile tile, tw_error *error)
{
    survey *job = user;
    tw_line *line = &job->line;
    line->origin = tw_scale(line->direction, part(job->reach.min, job->axis));
    for (int i = 0; i < 2; i++)
        line->origin =
            tw_along(line->origin, unit_along(job->axis + 1 + i), (tile.min[i] + tile.max[i]) / 2);
    TW_TRY(tw_follow_line(job->query, line, error));

    double section_m2 = (tile.max[0] - tile.min[0]) * (tile.max[1] - tile.min[1]);
    for (size_t i = 1; i + 1 < line->stretches.count; i++) {
        const tw_stretch *stretch = &line->stretches.items[i];
        if (stretch->room != job->room)
            continue;
        bool is_in_cavity;
        TW_TRY(tw_runs_in_cavity(job->query, line, stretch, &is_in_cavity, error));
        if (is_in_cavity)
            continue;
        job->enclosure->volume_m3 += section_m2 * (stretch->to_m - stretch->from_m) / 3;
        TW_TRY(add_end(job, stretch, stretch - 1, section_m2, error));
        TW_TRY(add_end(job, stretch, stretch + 1, section_m2, error));
    }
    return TW_OK;
}

static tw_status trace_axis(survey *job, tw_error *error)
{
    const tw_scene *scene = job->scene;
    tw_bounds box = scene->rooms.items[job->room].box;
    tw_vec3 direction = unit_along(job->axis);
    job->reach =
        (tw_bounds){tw_along(box.min, direction, -DEPTH_M), tw_along(box.max, direction, DEPTH_M)};
    job->line.direction = direction;
    job->line.length_m = part(tw_sub(job->reach.max, job->reach.min), job->axis);
    job->line.rooms.count = job->outlines.count = 0;

    tw_geometry_within(scene->geometry, job->reach, add_outline, job);
    tw_geometry_within(scene->index.rooms, job->reach, add_room, job);
    tw_links links = tw_links_from(&scene->index, job->room);
    for (size_t i = 0; i < links.count; i++)
        add_doorway(job, &scene->doorways.items[links.items[i].doorway]);
    if (job->is_out_of_memory)
        return tw_fail_memory(error);
    return tw_cut_into_tiles(seen_along(box, job->axis),
                             job->has_slants ? TILES_A_SIDE_ON_SLANTS : 1, job->outlines.items,
                             job->outlines.count, trace_tile, job, error);
}

tw_status tw_trace_enclosure(const tw_query *query, int room, tw_enclosure *enclosure,
                             tw_error *error)
{
    survey job = {.query = query, .scene = query->pose.scene, .room = room, .enclosure = enclosure};
    tw_status status = TW_OK;
    for (; job.axis < 3 && status == TW_OK; job.axis++)
        status = trace_axis(&job, error);
    free(job.outlines.items);
    free(job.line.rooms.items);
    free(job.line.stretches.items);
    return status;
}
