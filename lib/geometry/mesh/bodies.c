#include "geometry/mesh/bodies.h"

#include "geometry/mesh/regions.h"

#include <stdlib.h>

/* A patch's vector area is that of its holes. A cube without a face has a fifth of its area there,
 * and three walls of a booth have a third. */
#define NEARLY_CLOSED 0.25

/* Open faces that are joined by manifold edges, wound like the lowest of them. Positions are
 * measured from a corner of that one. */
typedef struct patch {
    double area_m2, volume_m3;
    double agreeing_m2; /* of faces that the file winds this way, less the others */
    tw_vec3 vector_area, moment;
    double nearest_m, farthest_m; /* along the vector area */
} patch;

/* A connected component: patches that share edges. */
typedef struct component {
    uint32_t body; /* 0 until it has one */
    tw_vote vote;
} component;

typedef struct splitter {
    tw_primitives *primitives;
    tw_face_reading *readings; /* or NULL */
    tw_topology topology;
    tw_regions regions;
    uint32_t sheets; /* the one body of all open surfaces; those of the regions follow it */
} splitter;

/* Adds a face with this side outward. */
static bool add_triangle(splitter *s, uint32_t side, uint32_t body)
{
    tw_triangle triangle = {.tag = s->topology.faces[side / 2].tag, .body = body};
    tw_side_corners(&s->topology, side, triangle.corners);
    return tw_length(tw_twice_area(triangle.corners)) == 0 ||
           TW_ARRAY_PUSH(&s->primitives->triangles, triangle);
}

static void note(splitter *s, uint32_t side, tw_read_as as, double thickness_m)
{
    if (s->readings)
        s->readings[side / 2] = (tw_face_reading){as, thickness_m};
}

static uint32_t body_of(const splitter *s, const tw_region *region)
{
    assert(region >= s->regions.list.items &&
           region < s->regions.list.items + s->regions.list.count);
    return s->sheets + 1 + (uint32_t)(region - s->regions.list.items);
}

static bool is_kind(const tw_region *region, tw_region_kind kind)
{
    return region && region->kind == kind;
}

/* A face between two solids belongs to both, and one with no matter on either side is a sheet. */
static bool add_region_face(splitter *s, uint32_t front)
{
    bool bounds_matter = false, allocated = true;
    for (uint32_t side = front; side < front + 2; side++) {
        const tw_region *region = tw_region_of(&s->regions, side),
                        *behind = tw_region_of(&s->regions, side ^ 1);
        if (is_kind(region, TW_REGION_MATTER))
            allocated &= add_triangle(s, side ^ 1, body_of(s, region));
        else if (is_kind(region, TW_REGION_CAVITY) && !is_kind(behind, TW_REGION_CAVITY))
            allocated &= add_triangle(s, side, body_of(s, region->container));
        else
            continue;
        bounds_matter = true;
        double bulk_m =
            tw_region_bulk_m(region->kind == TW_REGION_MATTER ? region : region->container);
        note(s, front, bulk_m > TW_THICK_M ? TW_READ_AS_BLOCK : TW_READ_AS_SOLID, bulk_m);
    }
    if (!bounds_matter)
        note(s, front, TW_READ_AS_ROOM, 0);
    return bounds_matter ? allocated : add_triangle(s, front, s->sheets);
}

static bool add_regions(splitter *s)
{
    s->sheets = (uint32_t)s->primitives->bodies.count;
    bool allocated = TW_ARRAY_PUSH(&s->primitives->bodies, (tw_body){.kind = TW_BODY_SHEET});
    for (size_t i = 0; allocated && i < s->regions.list.count; i++)
        allocated = TW_ARRAY_PUSH(&s->primitives->bodies,
                                  (tw_body){TW_BODY_CLOSED, s->regions.list.items[i].vote.tag});
    for (uint32_t front = 0; allocated && front < 2 * s->topology.face_count; front += 2)
        if (s->regions.of_side[front] || s->regions.of_side[front + 1])
            allocated = add_region_face(s, front);
    return allocated;
}

/* The side of a face that is joined to the front of its patch's lowest face. */
static uint32_t agreeing_side(const tw_topology *topology, uint32_t face)
{
    const uint32_t *sides = &topology->patches[2 * (size_t)face];
    return 2 * face + (sides[1] < sides[0]);
}

/* Returns a side's patch, and gives its corners relative to that patch's origin. */
static patch *place_in_patch(const tw_topology *topology, patch *patches, uint32_t side,
                             tw_vec3 corners[3])
{
    uint32_t lowest = topology->patches[side] / 2;
    tw_side_corners(topology, side, corners);
    for (int k = 0; k < 3; k++)
        corners[k] = tw_sub(corners[k], topology->points[topology->faces[lowest].points[0]]);
    return &patches[lowest];
}

static void measure_area(const tw_topology *topology, patch *patches, uint32_t side)
{
    tw_vec3 v[3];
    patch *p = place_in_patch(topology, patches, side, v);
    tw_vec3 vector_area = tw_scale(tw_twice_area(v), 0.5);
    double area_m2 = tw_length(vector_area);
    p->area_m2 += area_m2;
    p->agreeing_m2 += side % 2 ? -area_m2 : area_m2;
    p->vector_area = tw_add(p->vector_area, vector_area);
    p->moment = tw_along(p->moment, tw_add(v[0], tw_add(v[1], v[2])), area_m2 / 3);
}

/* An open patch has a volume only as seen from somewhere: here, from its centroid. */
static void measure_depth(const tw_topology *topology, patch *patches, uint32_t side)
{
    tw_vec3 v[3];
    patch *p = place_in_patch(topology, patches, side, v);
    if (p->area_m2 == 0)
        return;
    p->volume_m3 += tw_dot(tw_twice_area(v), tw_along(v[0], p->moment, -1 / p->area_m2)) / 6;
    tw_vec3 axis = tw_unit(p->vector_area);
    for (int k = 0; k < 3; k++) {
        p->nearest_m = tw_min(p->nearest_m, tw_dot(v[k], axis));
        p->farthest_m = tw_max(p->farthest_m, tw_dot(v[k], axis));
    }
}

/* Ours: an open patch is a wall with faces missing if it is nearly closed and has no room inside,
 * or if it is a shallow tray. */
static bool wraps_matter(const patch *p)
{
    double depth_m = p->farthest_m - p->nearest_m;
    if (tw_length(p->vector_area) >= NEARLY_CLOSED * p->area_m2)
        return depth_m > TW_FLAT_M && depth_m <= TW_THICK_M;
    bool faces_inward = p->agreeing_m2 * copysign(1, p->volume_m3) < -p->area_m2 / 2;
    double bulk_m = 2 * fabs(p->volume_m3) / p->area_m2;
    return bulk_m > TW_ON_SURFACE_M && bulk_m <= (faces_inward ? TW_THICK_M / 2 : TW_THICK_M);
}

static bool add_open_face(splitter *s, uint32_t side, const patch *p, component *whole)
{
    if (!wraps_matter(p)) {
        note(s, side, TW_READ_AS_SHEET, 0);
        return add_triangle(s, side, s->sheets);
    }
    note(s, side, TW_READ_AS_SOLID_WITH_HOLES, 2 * fabs(p->volume_m3) / p->area_m2);
    if (whole->body == 0) {
        whole->body = (uint32_t)s->primitives->bodies.count;
        if (!TW_ARRAY_PUSH(&s->primitives->bodies, (tw_body){.kind = TW_BODY_NOT_WATERTIGHT}))
            return false;
    }
    tw_vec3 corners[3];
    tw_side_corners(&s->topology, side, corners);
    tw_vote_for(&whole->vote, s->topology.faces[side / 2].tag,
                tw_length(tw_twice_area(corners)) / 2);
    s->primitives->bodies.items[whole->body].tag = whole->vote.tag;
    return add_triangle(s, side ^ (p->volume_m3 < 0), whole->body);
}

static bool add_open_faces(splitter *s)
{
    tw_topology *topology = &s->topology;
    uint32_t count = (uint32_t)topology->face_count;
    patch *patches = tw_arena_alloc(&topology->arena, count, sizeof *patches);
    component *components = tw_arena_alloc(&topology->arena, count, sizeof *components);
    uint32_t *lowest_faces = tw_arena_alloc(&topology->arena, count, sizeof *lowest_faces);
    if (!patches || !components || !lowest_faces)
        return false;
    tw_topology_connect(topology, lowest_faces);
    for (uint32_t f = 0; f < count; f++)
        if (!topology->faces[f].consumed)
            measure_area(topology, patches, agreeing_side(topology, f));
    for (uint32_t f = 0; f < count; f++)
        if (!topology->faces[f].consumed)
            measure_depth(topology, patches, agreeing_side(topology, f));
    for (uint32_t f = 0; f < count; f++) {
        uint32_t side = agreeing_side(topology, f);
        if (!topology->faces[f].consumed &&
            !add_open_face(s, side, &patches[topology->patches[side] / 2],
                           &components[lowest_faces[f]]))
            return false;
    }
    return true;
}

static tw_status split(const tw_mesh *mesh, const tw_tag *tags, splitter *s, tw_error *error)
{
    TW_TRY(tw_topology_build(mesh, tags, &s->topology, error));
    TW_TRY(tw_find_regions(&s->topology, &s->regions, error));
    TW_TRY(tw_classify_regions(mesh, &s->topology, &s->regions, error));
    TW_TRY(tw_topology_join(&s->topology, true, error));
    return add_regions(s) && add_open_faces(s) ? TW_OK : tw_fail_memory(error);
}

tw_status tw_add_bodies(const tw_mesh *mesh, const tw_tag *tags, bool as_room,
                        tw_primitives *primitives, tw_face_reading *readings, tw_error *error)
{
    splitter s = {.primitives = primitives, .readings = readings, .regions.has_room = as_room};
    tw_status status = split(mesh, tags, &s, error);
    free(s.regions.list.items);
    tw_arena_free(&s.topology.arena);
    return status;
}
