#include "geometry/mesh/seams.h"

#include <float.h>
#include <stdlib.h>

/* Ours: the widest gap that is taken for a modelling error. */
#define HAIRLINE_M 2e-3

/* Text files round to this, and assimp then rounds to float. */
#define SIX_DECIMALS_M 1e-6

/* A corner reaches no farther than this share of its shortest edge, or a thin plate would fold. */
#define EDGE_SHARE (1.0 / 3)

typedef struct corner {
    bool is_open;    /* it ends an open edge */
    double reach_m;  /* how far it may be from what it belongs to */
    uint32_t merged; /* the point that stands for it, which may be itself */
} corner;

typedef struct nearby {
    uint32_t point;
    double along_m;
} nearby;

/* The points that an edge is cut at, from its lower end to its higher. */
typedef struct cut {
    uint32_t low, high;
    size_t first, count;
} cut;

typedef struct stitcher {
    const tw_topology *topology;
    bool closes_gaps;
    corner *corners; /* for each point */
    TW_ARRAY(uint32_t) open_points;
    tw_bvh tree; /* of those */
    TW_ARRAY(nearby) found;
    TW_ARRAY(cut) cuts; /* in the order of the edges */
    TW_ARRAY(uint32_t) ring;
    bool has_merged;
} stitcher;

/* A mesh's triangles after stitching, each with the index of the one that it is part of. */
typedef struct pieces {
    TW_ARRAY(tw_mesh_triangle) triangles;
    TW_ARRAY(uint32_t) origins;
} pieces;

static void free_pieces(pieces *p)
{
    free(p->triangles.items);
    free(p->origins.items);
}

/* Moves `*at` past the uses of one edge. The edge is open if an odd number of faces use it, or two
 * that lie on one another. */
static bool pass_edge(const tw_topology *topology, size_t *at)
{
    const tw_mesh_edge *first = &topology->edges[*at];
    tw_vec3 low = topology->points[first->low], apexes[2] = {{0}};
    size_t count = 0;
    for (; *at < topology->edge_count; ++*at) {
        const tw_mesh_edge *edge = &topology->edges[*at];
        if (edge->low != first->low || edge->high != first->high)
            break;
        if (!topology->faces[edge->face].consumed)
            apexes[count++ % 2] = tw_sub(topology->points[edge->apex], low);
    }
    if (count != 2)
        return count % 2 == 1;
    tw_vec3 axis = tw_sub(topology->points[first->high], low);
    return tw_distance(tw_unit(tw_cross(axis, apexes[0])), tw_unit(tw_cross(axis, apexes[1]))) <
           TW_COINCIDENT_RAD;
}

/* How far from its edge rounding may leave the corner of an exact T-junction. */
static double rounding_m(tw_vec3 point)
{
    return tw_min(SIX_DECIMALS_M + FLT_EPSILON * tw_length(point), TW_ON_SURFACE_M);
}

static bool find_open_points(stitcher *s)
{
    const tw_topology *topology = s->topology;
    for (uint32_t i = 0; i < topology->point_count; i++)
        s->corners[i] =
            (corner){false, s->closes_gaps ? HAIRLINE_M : rounding_m(topology->points[i]), i};
    for (size_t at = 0; at < topology->edge_count;) {
        uint32_t ends[2] = {topology->edges[at].low, topology->edges[at].high};
        bool is_open = pass_edge(topology, &at);
        double length_m = tw_distance(topology->points[ends[0]], topology->points[ends[1]]);
        for (int k = 0; k < 2; k++) {
            corner *c = &s->corners[ends[k]];
            c->is_open |= is_open;
            c->reach_m = tw_min(c->reach_m, tw_max(EDGE_SHARE * length_m, TW_ON_SURFACE_M));
        }
    }
    for (uint32_t i = 0; i < topology->point_count; i++)
        if (s->corners[i].is_open && !TW_ARRAY_PUSH(&s->open_points, i))
            return false;
    return true;
}

static tw_status index_open_points(stitcher *s, tw_error *error)
{
    tw_bounds *bounds = calloc(s->open_points.count, sizeof *bounds);
    if (!bounds)
        return tw_fail_memory(error);
    for (size_t i = 0; i < s->open_points.count; i++) {
        uint32_t point = s->open_points.items[i];
        tw_vec3 at = s->topology->points[point], ones = {1, 1, 1};
        double reach_m = s->corners[point].reach_m;
        bounds[i] = (tw_bounds){tw_along(at, ones, -reach_m), tw_along(at, ones, reach_m)};
    }
    tw_status status = tw_bvh_build(bounds, s->open_points.count, &s->tree, error);
    free(bounds);
    return status;
}

/* From one point to another, or to itself. */
typedef struct segment {
    stitcher *s;
    uint32_t from, to;
    tw_vec3 direction;
    double length_m;
    bool allocated;
} segment;

static void try_point(void *user, uint32_t item)
{
    segment *g = user;
    stitcher *s = g->s;
    const tw_topology *topology = s->topology;
    uint32_t point = s->open_points.items[item];
    if (point == g->from || point == g->to || s->corners[point].merged != point ||
        topology->groups[point] != topology->groups[g->from])
        return;
    tw_vec3 offset = tw_sub(topology->points[point], topology->points[g->from]);
    double along_m = tw_dot(offset, g->direction);
    if ((g->from == g->to || (along_m > 0 && along_m < g->length_m)) &&
        tw_length(tw_along(offset, g->direction, -along_m)) <= s->corners[point].reach_m)
        g->allocated &= TW_ARRAY_PUSH(&s->found, (nearby){point, along_m});
}

/* Adds to `found` the open points that reach a segment. False when memory runs out. */
static bool find_near(stitcher *s, uint32_t from, uint32_t to)
{
    tw_vec3 start = s->topology->points[from], span = tw_sub(s->topology->points[to], start);
    segment g = {s, from, to, tw_unit(span), tw_length(span), true};
    tw_bvh_visit_along(&s->tree, start, g.direction, g.length_m, try_point, &g);
    return g.allocated;
}

/* Each point joins the nearest earlier one that it reaches and that stays put, so none drifts. */
static bool merge_points(stitcher *s)
{
    const tw_vec3 *points = s->topology->points;
    for (size_t i = 0; i < s->open_points.count; i++) {
        uint32_t point = s->open_points.items[i];
        if (!find_near(s, point, point))
            return false;
        double nearest_m = s->corners[point].reach_m;
        for (size_t k = 0; k < s->found.count; k++) {
            uint32_t other = s->found.items[k].point;
            double distance_m = tw_distance(points[point], points[other]);
            if (other < point && distance_m < nearest_m) {
                nearest_m = distance_m;
                s->corners[point].merged = other;
                s->has_merged = true;
            }
        }
        s->found.count = 0;
    }
    return true;
}

static int compare_nearby(const void *left, const void *right)
{
    const nearby *a = left, *b = right;
    if (a->along_m != b->along_m)
        return a->along_m < b->along_m ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

/* An edge that is not open is cut too where a third face meets it exactly, as a partition does. */
static bool find_cuts(stitcher *s)
{
    const tw_topology *topology = s->topology;
    for (size_t at = 0; at < topology->edge_count && s->found.count <= TW_MAX_TRIANGLES;) {
        cut c = {topology->edges[at].low, topology->edges[at].high, s->found.count, 0};
        const corner *low = &s->corners[c.low], *high = &s->corners[c.high];
        bool is_open = pass_edge(topology, &at);
        if (low->merged == high->merged ||
            !(s->closes_gaps ? is_open : low->is_open || high->is_open))
            continue;
        if (!find_near(s, low->merged, high->merged))
            return false;
        c.count = s->found.count - c.first;
        if (c.count == 0)
            continue;
        qsort(s->found.items + c.first, c.count, sizeof(nearby), compare_nearby);
        if (!TW_ARRAY_PUSH(&s->cuts, c))
            return false;
    }
    return true;
}

static int compare_cuts(const void *left, const void *right)
{
    const cut *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (a->high > b->high) - (a->high < b->high);
}

/* A sliver's outline goes out to a point and comes back the same way. Such a spike is left out. */
static bool extend_ring(stitcher *s, uint32_t point)
{
    size_t count = s->ring.count;
    if (count >= 2 && s->ring.items[count - 2] == point)
        s->ring.count--;
    else if (count == 0 || s->ring.items[count - 1] != point)
        return TW_ARRAY_PUSH(&s->ring, point);
    return true;
}

/* Fills `ring` with the points round a face. */
static bool trace_outline(stitcher *s, const tw_face *face)
{
    bool allocated = true;
    s->ring.count = 0;
    for (int k = 0; k < 3; k++) {
        uint32_t from = face->points[k], to = face->points[(k + 1) % 3];
        cut key = {.low = from < to ? from : to, .high = from < to ? to : from};
        const cut *c = s->cuts.count > 0
                           ? bsearch(&key, s->cuts.items, s->cuts.count, sizeof key, compare_cuts)
                           : NULL;
        allocated &= extend_ring(s, s->corners[from].merged);
        for (size_t i = 0; c && i < c->count; i++)
            allocated &=
                extend_ring(s, s->found.items[c->first + (from < to ? i : c->count - 1 - i)].point);
    }
    return allocated && extend_ring(s, s->corners[face->points[0]].merged);
}

static bool add_piece(pieces *out, tw_mesh_triangle whole, uint32_t origin, tw_vec3 a, tw_vec3 b,
                      tw_vec3 c)
{
    return TW_ARRAY_PUSH(&out->triangles,
                         (tw_mesh_triangle){{a, b, c}, whole.object, whole.material}) &&
           TW_ARRAY_PUSH(&out->origins, origin);
}

/* A face with points on its edges becomes a fan round its middle, in which no piece is flat. */
static bool add_pieces(stitcher *s, const tw_face *face, tw_mesh_triangle whole, pieces *out)
{
    if (!trace_outline(s, face))
        return false;
    const tw_vec3 *points = s->topology->points;
    const uint32_t *ring = s->ring.items; /* which ends where it begins */
    size_t count = s->ring.count - 1;
    for (; count >= 3 && ring[1] == ring[count - 1]; count -= 2)
        ring++;
    if (count < 3)
        return true;
    if (count == 3)
        return add_piece(out, whole, face->origin, points[ring[0]], points[ring[1]],
                         points[ring[2]]);
    tw_vec3 middle =
        tw_lerp(whole.corners[0], tw_lerp(whole.corners[1], whole.corners[2], 0.5), 2.0 / 3);
    for (size_t i = 0; i < count; i++)
        if (!add_piece(out, whole, face->origin, points[ring[i]], points[ring[i + 1]], middle))
            return false;
    return true;
}

/* Leaves `out` empty if there is no seam to close. */
static tw_status stitch(stitcher *s, const tw_mesh_triangle *triangles, pieces *out,
                        tw_error *error)
{
    if (!s->corners || !find_open_points(s))
        return tw_fail_memory(error);
    if (s->open_points.count == 0)
        return TW_OK;
    TW_TRY(index_open_points(s, error));
    if (!merge_points(s) || !find_cuts(s))
        return tw_fail_memory(error);
    if (!s->has_merged && s->cuts.count == 0)
        return TW_OK;
    for (size_t f = 0; f < s->topology->face_count; f++) {
        if (!add_pieces(s, &s->topology->faces[f], triangles[f], out))
            return tw_fail_memory(error);
        if (out->triangles.count > TW_MAX_TRIANGLES || s->found.count > TW_MAX_TRIANGLES)
            return tw_fail(
                error, "closing the mesh's seams takes it past %d million triangles: simplify it",
                TW_MAX_TRIANGLES / 1000000);
    }
    return TW_OK;
}

/* `latest` holds the topology's triangles once they are no longer the mesh's own. */
static tw_status close_seams(const tw_mesh *mesh, const tw_tag *tags, bool closes_gaps,
                             pieces *latest, tw_topology *topology, tw_error *error)
{
    stitcher s = {.topology = topology,
                  .closes_gaps = closes_gaps,
                  .corners = calloc(topology->point_count + 1, sizeof(corner))};
    pieces out = {0};
    tw_status status = stitch(
        &s, latest->triangles.count > 0 ? latest->triangles.items : mesh->triangles, &out, error);
    free(s.corners);
    free(s.open_points.items);
    tw_bvh_free(&s.tree);
    free(s.found.items);
    free(s.cuts.items);
    free(s.ring.items);
    if (status != TW_OK || out.origins.count == 0) {
        free_pieces(&out);
        return status;
    }
    free_pieces(latest);
    *latest = out;
    tw_arena_free(&topology->arena);
    *topology = (tw_topology){0};
    tw_mesh stitched = {.triangle_count = out.triangles.count, .triangles = out.triangles.items};
    TW_TRY(tw_topology_build(&stitched, tags, topology, error));
    for (size_t f = 0; f < out.origins.count; f++)
        topology->faces[f].origin = out.origins.items[f];
    return TW_OK;
}

/* Exact seams come first. What they close is then safe from the wider reach that gaps need. */
tw_status tw_topology_build_stitched(const tw_mesh *mesh, const tw_tag *tags, tw_topology *topology,
                                     tw_error *error)
{
    TW_TRY(tw_topology_build(mesh, tags, topology, error));
    pieces latest = {0};
    tw_status status = close_seams(mesh, tags, false, &latest, topology, error);
    if (status == TW_OK)
        status = close_seams(mesh, tags, true, &latest, topology, error);
    free_pieces(&latest);
    return status;
}
