#include "geometry/edges/ridges.h"

#include <stdlib.h>

/* Round the section. A wavelength at 1 kHz is about as long. */
#define WIDEST_M 0.32

/* How far a crease may stray from its neighbour's face, and their ends from each other. */
#define STRAY_M 1e-3
#define RAGGED_M 0.35

/* A face between two creases, each given as twice its index plus which of its faces that is. */
typedef struct strip {
    size_t sides[2];
    long width_mm;
} strip;

typedef struct strip_finder {
    const tw_occluders *occluders;
    const tw_crease *creases;
    tw_occluder_cache cache;
    size_t own;
    TW_ARRAY(strip) strips;
    bool is_out_of_memory;
} strip_finder;

static bool are_abreast(const tw_crease *a, const tw_crease *b)
{
    double from_m = tw_dot(tw_sub(b->from, a->from), a->along);
    double to_m = tw_dot(tw_sub(tw_crease_end(b), a->from), a->along);
    double ragged_m = tw_min(RAGGED_M, tw_min(a->length_m, b->length_m) / (2 * TW_MAX_CORNERS));
    return fabs(tw_min(from_m, to_m)) < ragged_m &&
           fabs(tw_max(from_m, to_m) - a->length_m) < ragged_m;
}

/* Nothing may stand on the face, as a window does in its reveal. */
static bool is_bare(strip_finder *job, const tw_crease *own, tw_vec3 normal, tw_vec3 across)
{
    static const double shares[] = {0.5, 0.15, 0.85};
    for (size_t i = 0; i < TW_COUNT(shares); i++) {
        tw_vec3 from = tw_along(own->from, own->along, shares[i] * own->length_m);
        from = tw_along(from, normal, 2 * STRAY_M);
        if (tw_is_blocked(job->occluders, from, tw_add(from, across), &job->cache, NULL))
            return false;
    }
    return true;
}

static void find_strip(void *user, uint32_t index)
{
    strip_finder *job = user;
    const tw_crease *own = &job->creases[job->own], *other = &job->creases[index];
    tw_vec3 across = tw_across_crease(own, other->from);
    double width_m = tw_length(across);
    if (index <= job->own || width_m > WIDEST_M || own->is_veil != other->is_veil ||
        tw_distance(across, tw_across_crease(own, tw_crease_end(other))) > STRAY_M ||
        !are_abreast(own, other) ||
        tw_length(tw_cross(own->along, other->along)) * WIDEST_M >
            own->length_m / (4 * TW_MAX_CORNERS * TW_MAX_CORNERS))
        return;
    for (size_t pair = 0; pair < 4; pair++) {
        size_t a = pair / 2, b = pair % 2;
        if (tw_distance(across, tw_scale(own->faces[a], width_m)) < STRAY_M &&
            tw_dot(own->faces[a], other->faces[b]) < -0.999 &&
            tw_dot(own->normals[a], other->normals[b]) > 0.999 &&
            is_bare(job, own, own->normals[a], across))
            job->is_out_of_memory |=
                !TW_ARRAY_PUSH(&job->strips, (strip){{2 * job->own + a, 2 * (size_t)index + b},
                                                     lround(width_m * 1e3)});
    }
}

static int compare_strips(const void *left, const void *right)
{
    const strip *a = left, *b = right;
    if (a->width_mm != b->width_mm)
        return a->width_mm < b->width_mm ? -1 : 1;
    size_t which = a->sides[0] == b->sides[0];
    return (a->sides[which] > b->sides[which]) - (a->sides[which] < b->sides[which]);
}

/* What lies beyond one face of a crease. */
typedef struct joint {
    bool is_joined;
    size_t side;
    long width_mm;
} joint;

/* A row of joined creases, as walked from one end. */
typedef struct row {
    size_t last_side;
    int count;
    long width_mm;
    double turn_rad;
    tw_crease creases[TW_MAX_CORNERS]; /* each turned so that face 0 comes first */
} row;

static void walk(const tw_crease *creases, const joint *joints, size_t side, row *found)
{
    *found = (row){.count = 0};
    for (bool goes_on = true; goes_on; side = joints[side ^ 1].side) {
        assert(found->count < TW_MAX_CORNERS);
        const tw_crease *given = &creases[side / 2];
        tw_crease *turned = &found->creases[found->count++];
        *turned = *given;
        for (size_t face = 0; face < 2; face++) {
            turned->faces[face] = given->faces[face ^ (side % 2)];
            turned->normals[face] = given->normals[face ^ (side % 2)];
        }
        found->turn_rad += given->open_rad - TW_PI;
        found->width_mm += joints[side ^ 1].width_mm;
        found->last_side = side ^ 1;
        goes_on = joints[side ^ 1].is_joined;
    }
}

/* Greedily, from the narrowest face up, while the edge stays narrow and turns by half at most. */
static void join_strips(const strip_finder *job, joint *joints)
{
    for (size_t i = 0; i < job->strips.count; i++) {
        const strip *face = &job->strips.items[i];
        if (joints[face->sides[0]].is_joined || joints[face->sides[1]].is_joined)
            continue;
        row a, b;
        walk(job->creases, joints, face->sides[0], &a);
        walk(job->creases, joints, face->sides[1], &b);
        if (a.last_side == face->sides[1] || a.count + b.count > TW_MAX_CORNERS ||
            (double)(a.width_mm + b.width_mm + face->width_mm) > WIDEST_M * 1e3 ||
            a.turn_rad + b.turn_rad > TW_PI + 0.02)
            continue;
        for (int end = 0; end < 2; end++)
            joints[face->sides[end]] = (joint){true, face->sides[!end], face->width_mm};
    }
}

static bool add_rows(const tw_creases *creases, const joint *joints, tw_arena *arena,
                     tw_edges *edges)
{
    for (size_t side = 0; side < 2 * creases->count; side++) {
        if (joints[side].is_joined)
            continue;
        row found;
        walk(creases->items, joints, side, &found);
        if (found.last_side < side || found.creases->length_m < TW_SHORTEST_EDGE_M)
            continue;
        tw_corner *corners = tw_arena_alloc(arena, found.count + 1, sizeof *corners);
        if (!corners || !TW_ARRAY_RESERVE(edges, 1))
            return false;
        tw_edge_from_creases(found.creases, found.count, corners, &edges->items[edges->count++]);
    }
    return true;
}

tw_status tw_join_creases(const tw_occluders *occluders, const tw_creases *creases, tw_arena *arena,
                          tw_edges *edges, tw_error *error)
{
    tw_bvh tree = {0};
    strip_finder job = {occluders, creases->items, .own = 0};
    tw_status status = tw_index_creases(creases, WIDEST_M, &tree, error);
    for (; job.own < creases->count && status == TW_OK; job.own++) {
        const tw_crease *own = &creases->items[job.own];
        tw_bvh_visit_along(&tree, tw_along(own->from, own->along, own->length_m / 2), own->along, 0,
                           find_strip, &job);
    }
    tw_bvh_free(&tree);
    joint *joints = calloc(2 * creases->count + 1, sizeof *joints);
    if (joints && job.strips.count > 0) {
        qsort(job.strips.items, job.strips.count, sizeof(strip), compare_strips);
        join_strips(&job, joints);
    }
    if (status == TW_OK &&
        (!joints || job.is_out_of_memory || !add_rows(creases, joints, arena, edges)))
        status = tw_fail_memory(error);
    free(joints);
    free(job.strips.items);
    return status;
}
