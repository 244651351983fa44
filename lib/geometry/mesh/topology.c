#include "geometry/mesh/topology.h"

#include "geometry/mesh/slabs.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>

/* Faces round an edge that are nearer than this lie on one another. */
#define COINCIDENT_RAD 1e-3

typedef struct tw_mesh_edge {
    uint32_t low, high; /* its points */
    int material;
    uint32_t apex; /* the face's third point */
    uint32_t face;
    bool rising; /* the face's winding runs from low to high */
} tw_mesh_edge;

/* A face as it stands round an edge that several share. */
typedef struct blade {
    const tw_mesh_edge *edge;
    uint32_t patch;
    uint64_t kin; /* what it may share with the blade that it belongs to */
    double angle_rad;
} blade;

typedef TW_ARRAY(blade) blade_array;

typedef struct welder {
    uint32_t *slots; /* an open hash table of point + 1 */
    size_t mask;
    uint32_t *groups; /* of each point */
    uint32_t count;
} welder;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static uint32_t weld(welder *w, tw_vec3 *points, tw_vec3 point, uint32_t group)
{
    tw_vec3 cell = tw_weld_cell(point);
    size_t at = tw_hash_cell(cell, group) & w->mask;
    for (; w->slots[at] != 0; at = (at + 1) & w->mask) {
        uint32_t found = w->slots[at] - 1;
        tw_vec3 other = tw_weld_cell(points[found]);
        if (w->groups[found] == group && other.x == cell.x && other.y == cell.y &&
            other.z == cell.z)
            return found;
    }
    points[w->count] = point;
    w->groups[w->count] = group;
    w->slots[at] = ++w->count;
    return w->count - 1;
}

static bool weld_faces(const tw_mesh *mesh, const tw_tag *tags, tw_topology *topology)
{
    size_t corners = 3 * mesh->triangle_count, slots = 1;
    while (slots <= corners + corners / 4)
        slots *= 2;
    welder w = {calloc(slots, sizeof *w.slots), slots - 1, calloc(slots, sizeof *w.groups), 0};
    uint32_t *groups = calloc(slots, sizeof *groups);
    bool enough = w.slots && w.groups && groups && tw_group_slabs(mesh, groups);
    for (size_t f = 0; enough && f < mesh->triangle_count; f++) {
        const tw_mesh_triangle *triangle = &mesh->triangles[f];
        topology->faces[f].tag = tags[triangle->material];
        for (int k = 0; k < 3; k++)
            topology->faces[f].points[k] =
                weld(&w, topology->points, triangle->corners[k], groups[f]);
    }
    free(groups);
    free(w.slots);
    free(w.groups);
    return enough;
}

static int compare_edges(const void *left, const void *right)
{
    const tw_mesh_edge *a = left, *b = right;
    if (a->low != b->low)
        return COMPARE(a->low, b->low);
    if (a->high != b->high)
        return COMPARE(a->high, b->high);
    if (a->material != b->material)
        return COMPARE(a->material, b->material);
    return a->apex != b->apex ? COMPARE(a->apex, b->apex) : COMPARE(a->face, b->face);
}

/* A face whose three points lie in a line stays: it may be what closes a seam. */
static void list_edges(tw_topology *topology)
{
    for (uint32_t f = 0; f < topology->face_count; f++) {
        tw_face *face = &topology->faces[f];
        const uint32_t *p = face->points;
        face->spent = p[0] == p[1] || p[1] == p[2] || p[2] == p[0];
        for (int k = 0; !face->spent && k < 3; k++) {
            uint32_t from = p[k], to = p[(k + 1) % 3];
            topology->edges[topology->edge_count++] = (tw_mesh_edge){from < to ? from : to,
                                                                     from < to ? to : from,
                                                                     face->tag.material,
                                                                     p[(k + 2) % 3],
                                                                     f,
                                                                     from < to};
        }
    }
    qsort(topology->edges, topology->edge_count, sizeof(tw_mesh_edge), compare_edges);
}

static bool same_edge(const tw_mesh_edge *a, const tw_mesh_edge *b, bool across_materials)
{
    return a->low == b->low && a->high == b->high &&
           (across_materials || a->material == b->material);
}

static void drop_repeats(tw_topology *topology)
{
    const tw_mesh_edge *kept = topology->edges;
    for (size_t i = 1; i < topology->edge_count; i++) {
        const tw_mesh_edge *edge = &topology->edges[i];
        if (same_edge(kept, edge, false) && kept->apex == edge->apex) {
            topology->faces[edge->face].spent = true;
            topology->faces[kept->face].two_sided |= kept->rising != edge->rising;
        } else {
            kept = edge;
        }
    }
}

tw_status tw_topology_build(const tw_mesh *mesh, const tw_tag *tags, tw_topology *topology,
                            tw_error *error)
{
    size_t count = topology->face_count = mesh->triangle_count;
    topology->points = tw_arena_alloc(&topology->arena, 3 * count, sizeof(tw_vec3));
    topology->faces = tw_arena_alloc(&topology->arena, count, sizeof(tw_face));
    topology->edges = tw_arena_alloc(&topology->arena, 3 * count, sizeof(tw_mesh_edge));
    topology->shells = tw_arena_alloc(&topology->arena, 2 * count, sizeof(uint32_t));
    topology->patches = tw_arena_alloc(&topology->arena, 2 * count, sizeof(uint32_t));
    topology->rims = tw_arena_alloc(&topology->arena, count, sizeof(uint64_t));
    if (!topology->rims || !topology->points || !topology->faces || !topology->edges ||
        !topology->shells || !topology->patches || !weld_faces(mesh, tags, topology))
        return tw_fail_memory(error);
    list_edges(topology);
    drop_repeats(topology);
    return TW_OK;
}

/* Disjoint sets, each named by its lowest member. */
static uint32_t find(uint32_t *sets, uint32_t member)
{
    while (sets[member] != member)
        member = sets[member] = sets[sets[member]];
    return member;
}

static void unite(uint32_t *sets, uint32_t a, uint32_t b)
{
    a = find(sets, a);
    b = find(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

/* The side that looks counter-clockwise round the edge. The other is this ^ 1. */
static uint32_t leading_side(const tw_mesh_edge *edge)
{
    return 2 * edge->face + !edge->rising;
}

/* Joins each blade to the next, all the way round. A lone blade's two sides join each other. */
static void join_round(tw_topology *topology, const blade *blades, size_t count)
{
    for (size_t i = 0; i < count; i++)
        unite(topology->shells, leading_side(blades[i].edge),
              leading_side(blades[(i + 1) % count].edge) ^ 1);
}

static int compare_blades(const void *left, const void *right)
{
    const blade *a = left, *b = right;
    if (a->angle_rad != b->angle_rad)
        return COMPARE(a->angle_rad, b->angle_rad);
    return a->kin != b->kin ? COMPARE(a->kin, b->kin) : COMPARE(a->edge, b->edge);
}

static void measure_angles(const tw_topology *topology, blade *blades, size_t count)
{
    const tw_vec3 *points = topology->points, low = points[blades[0].edge->low];
    tw_vec3 axis = tw_unit(tw_sub(points[blades[0].edge->high], low));
    tw_vec3 quarter = tw_cross(axis, tw_sub(points[blades[0].edge->apex], low));
    tw_vec3 zero = tw_cross(quarter, axis);
    for (size_t i = 0; i < count; i++) {
        tw_vec3 out = tw_sub(points[blades[i].edge->apex], low);
        double angle_rad = atan2(tw_dot(out, quarter), tw_dot(out, zero));
        blades[i].angle_rad = angle_rad < -COINCIDENT_RAD ? angle_rad + 2 * TW_PI : angle_rad;
    }
}

static bool coincide(const tw_topology *topology, const blade *pair)
{
    blade measured[2] = {pair[0], pair[1]};
    measure_angles(topology, measured, 2);
    return measured[1].angle_rad < COINCIDENT_RAD;
}

/* Joins the blades that come in pairs of one kin, and returns how many are left. */
static size_t join_kin(tw_topology *topology, blade *blades, size_t count)
{
    qsort(blades, count, sizeof *blades, compare_blades);
    size_t left = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && blades[end].kin == blades[first].kin)
            end++;
        if (end - first == 2 && !coincide(topology, blades + first))
            join_round(topology, blades + first, 2);
        else
            while (first < end)
                blades[left++] = blades[first++];
    }
    return left;
}

/* Two faces that lie on one another must be stacked the same way at each of their edges. The later
 * patch goes in front of the earlier, which is where it is when two solids touch. */
static void stack_coincident(tw_topology *topology, blade *a, blade *b)
{
    topology->faces[a->edge->face].two_sided = topology->faces[b->edge->face].two_sided = true;
    const blade *earlier = a->patch < b->patch ? a : b;
    bool front_leads = topology->patches[leading_side(earlier->edge)] == earlier->patch;
    if (front_leads != (earlier == a)) {
        const tw_mesh_edge *swapped = a->edge;
        uint32_t patch = a->patch;
        a->edge = b->edge, a->patch = b->patch;
        b->edge = swapped, b->patch = patch;
    }
}

/* Walls that overlap at a corner share an edge, and are still two solids. So two faces of one patch
 * belong together, whatever else stands round their edge, and so do two patches with the same rim.
 * An odd face may be one that two solids share, and must then stay in the round. */
static void join_crowded(tw_topology *topology, blade *blades, size_t count)
{
    count = join_kin(topology, blades, count);
    if (count % 2 == 0) {
        for (size_t i = 0; i < count; i++)
            blades[i].kin = topology->rims[blades[i].patch / 2];
        count = join_kin(topology, blades, count);
    }
    if (count > 2) {
        measure_angles(topology, blades, count);
        qsort(blades, count, sizeof *blades, compare_blades);
        for (size_t i = 1; i < count; i++)
            if (blades[i].angle_rad - blades[i - 1].angle_rad < COINCIDENT_RAD)
                stack_coincident(topology, &blades[i - 1], &blades[i]);
    }
    join_round(topology, blades, count);
}

static void mark_rims(tw_topology *topology, const blade *blades, size_t count)
{
    for (size_t i = 0; i < count; i++)
        topology->rims[blades[i].patch / 2] ^=
            tw_hash_cell((tw_vec3){blades[i].edge->low, blades[i].edge->high, 0}, 0);
}

/* A plain edge has two faces. */
typedef enum edge_job { JOIN_PLAIN, MARK_RIMS, JOIN_OTHERS } edge_job;

static bool walk_edges(tw_topology *topology, bool across_materials, edge_job job,
                       blade_array *blades)
{
    const tw_mesh_edge *edge = topology->edges, *end = edge + topology->edge_count;
    while (edge < end) {
        blades->count = 0;
        for (const tw_mesh_edge *first = edge;
             edge < end && same_edge(first, edge, across_materials); edge++) {
            if (topology->faces[edge->face].spent)
                continue;
            const uint32_t *sides = &topology->patches[2 * (size_t)edge->face];
            uint32_t patch = sides[sides[1] < sides[0]];
            if (!TW_ARRAY_PUSH(blades, (blade){edge, patch, patch, 0}))
                return false;
        }
        if ((job == JOIN_PLAIN) != (blades->count == 2))
            continue;
        if (job == MARK_RIMS)
            mark_rims(topology, blades->items, blades->count);
        else if (blades->count <= 2)
            join_round(topology, blades->items, blades->count);
        else
            join_crowded(topology, blades->items, blades->count);
    }
    return true;
}

tw_status tw_topology_join(tw_topology *topology, bool across_materials, tw_error *error)
{
    uint32_t sides = (uint32_t)(2 * topology->face_count);
    for (uint32_t side = 0; side < sides; side++)
        topology->shells[side] = side;
    memset(topology->rims, 0, topology->face_count * sizeof *topology->rims);
    blade_array blades = {0};
    bool enough = walk_edges(topology, across_materials, JOIN_PLAIN, &blades);
    for (uint32_t side = 0; side < sides; side++)
        topology->patches[side] = find(topology->shells, side);
    enough = enough && walk_edges(topology, across_materials, MARK_RIMS, &blades) &&
             walk_edges(topology, across_materials, JOIN_OTHERS, &blades);
    for (uint32_t side = 0; side < sides; side++)
        topology->shells[side] = find(topology->shells, side);
    free(blades.items);
    return enough ? TW_OK : tw_fail_memory(error);
}

void tw_topology_connect(const tw_topology *topology, uint32_t *lowest_faces)
{
    for (uint32_t f = 0; f < topology->face_count; f++)
        lowest_faces[f] = f;
    const tw_mesh_edge *last = NULL;
    for (size_t i = 0; i < topology->edge_count; i++) {
        const tw_mesh_edge *edge = &topology->edges[i];
        if (topology->faces[edge->face].spent)
            continue;
        if (last && same_edge(last, edge, true))
            unite(lowest_faces, last->face, edge->face);
        last = edge;
    }
    for (uint32_t f = 0; f < topology->face_count; f++)
        lowest_faces[f] = find(lowest_faces, f);
}

void tw_side_corners(const tw_topology *topology, uint32_t side, tw_vec3 corners[3])
{
    const uint32_t *points = topology->faces[side / 2].points;
    corners[0] = topology->points[points[0]];
    corners[1] = topology->points[points[1 + side % 2]];
    corners[2] = topology->points[points[2 - side % 2]];
}
