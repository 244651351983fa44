#include "geometry/edges/visibility.h"

#include <stdlib.h>

enum { MAX_SAMPLES = 5, FEWEST_IN_RANGE = 32 };

#define RANGE_LENGTHS 12.0

/* Samples lie this far apart, and from afar at least this angle. */
#define SAMPLE_SPACING_M 0.4
#define SAMPLE_SPACING_RAD 0.1

/* Of a longer edge, only this much to each side of the nearest point is sampled. */
#define SAMPLED_REACH_M 6.0

/* The nearest point, and others spread from end to end. */
static int sample(const tw_edge *edge, double nearest_m, double distance_m, double z_m[MAX_SAMPLES])
{
    double from_m = tw_max(nearest_m - SAMPLED_REACH_M, 0);
    double span_m = tw_min(nearest_m + SAMPLED_REACH_M, edge->length_m) - from_m;
    double spacing_m = tw_max(SAMPLE_SPACING_M, SAMPLE_SPACING_RAD * distance_m);
    int others = (int)tw_min(0.7 + span_m / spacing_m, MAX_SAMPLES - 1);
    z_m[0] = nearest_m;
    for (int i = 0; i < others; i++)
        z_m[1 + i] =
            from_m + span_m * (others == 1 ? (nearest_m - from_m > span_m / 2 ? 0.03 : 0.97)
                                           : 0.03 + 0.94 * i / (others - 1));
    return 1 + others;
}

static double nearest_z(const tw_edge *edge, tw_vec3 point)
{
    return tw_clamp_to_edge(edge, tw_dot(tw_sub(point, edge->origin), edge->along));
}

bool tw_sees_edge(const tw_occluders *occluders, tw_vec3 point, const tw_edge *edge, double z_m,
                  tw_occluder_cache *cache)
{
    const int corners[] = {tw_tangent_corner(edge, point, false),
                           tw_tangent_corner(edge, point, true)};
    double samples_m[MAX_SAMPLES];
    int count = corners[0] < 0
                    ? 0
                    : sample(edge, z_m, tw_distance(point, tw_edge_centre(edge, z_m)), samples_m);
    for (int i = 0; i < count; i++)
        if (!tw_is_blocked(occluders, point, tw_edge_lifted(edge, corners[i % 2], samples_m[i]),
                           cache, NULL))
            return true;
    return false;
}

/* Whether all of `other` lies within the plate whose rim this is. */
static bool is_rim_before(const tw_edge *rim, const tw_edge *other)
{
    bool is_within = tw_is_knife(rim);
    double deepest_m = 0;
    for (int end = 0; end < 2 && is_within; end++) {
        tw_vec3 offset = tw_sub(tw_edge_centre(other, end * other->length_m), rim->origin);
        is_within = fabs(tw_dot(offset, rim->v)) < rim->radius_m;
        deepest_m = tw_max(deepest_m, tw_dot(offset, rim->u));
    }
    return is_within && deepest_m > TW_END_CLEARANCE_M;
}

tw_vec3 tw_step_to_face(const tw_edge *a, const tw_edge *b, int face)
{
    tw_vec3 normal = tw_is_knife(a) ? a->v : b->v;
    /* Which face is which must not depend on the order of the two. */
    double sign = tw_dot(normal, (tw_vec3){0.8, 0.53, 0.28}) > 0 ? 1 : -1;
    return tw_scale(normal, face * sign * (a->radius_m + b->radius_m));
}

typedef struct id_link {
    uint32_t from;
    tw_edge_link link;
} id_link;

typedef struct linker {
    const tw_occluders *occluders;
    const tw_edge *edges;
    const uint32_t *ids;
    const double *ranges_m;
    size_t own;
    tw_occluder_cache cache;
    TW_ARRAY(id_link) links;
    bool is_out_of_memory;
} linker;

/* The leg is a common tangent of the two edges. There are up to four, and `turn` says which to try
 * first. */
static bool is_leg_clear(linker *job, const tw_edge *const edges[2], const double z_m[2],
                         tw_vec3 step, int turn)
{
    int ways = (edges[0]->corner_count > 1 ? 1 : 0) | (edges[1]->corner_count > 1 ? 2 : 0);
    for (int way = 0; way <= ways; way++) {
        int is_last = way ^ (turn & ways), corners[2] = {0, 0};
        int start = is_last & 2 ? edges[1]->corner_count - 1 : 0;
        tw_vec3 ends[] = {{0, 0, 0}, tw_add(tw_edge_lifted(edges[1], start, z_m[1]), step)};
        for (int end = 0; end < 2 && corners[0] >= 0; end++) {
            corners[end] = tw_tangent_corner(edges[end], ends[!end], is_last >> end & 1);
            ends[end] = tw_edge_lifted(edges[end], corners[end] < 0 ? 0 : corners[end], z_m[end]);
        }
        if (corners[0] >= 0 && corners[1] >= 0)
            return !tw_is_blocked(job->occluders, ends[0], ends[1], &job->cache, NULL);
    }
    return false;
}

static bool see_each_other(linker *job, const tw_edge *const edges[2], const double nearest_m[2],
                           double distance_m, tw_vec3 step)
{
    double samples_m[2][MAX_SAMPLES];
    const int counts[] = {sample(edges[0], nearest_m[0], distance_m, samples_m[0]),
                          sample(edges[1], nearest_m[1], distance_m, samples_m[1])};
    for (int a = 0; a < counts[0]; a++)
        for (int b = 0; b < counts[1]; b++)
            if (((a > 0) == (b > 0) || counts[0] <= 2 || counts[1] <= 2) &&
                is_leg_clear(job, edges, (const double[]){samples_m[0][a], samples_m[1][b]}, step,
                             a + 2 * b))
                return true;
    return false;
}

/* Whether a leg may run from an edge to any part of another. */
static bool reaches(const tw_edge *edge, const tw_edge *other)
{
    tw_vec3 start = other->origin, end = tw_edge_centre(other, other->length_m);
    if (tw_edge_reaches(edge, start, other->radius_m) ||
        tw_edge_reaches(edge, end, other->radius_m))
        return true;
    /* From too steep to behind the faces, it passes through all that lies between. */
    tw_vec3 up = edge->rise;
    return (tw_dot(tw_sub(start, edge->origin), up) > 0) !=
           (tw_dot(tw_sub(end, edge->origin), up) > 0);
}

static bool are_collinear(const tw_edge *a, const tw_edge *b)
{
    return tw_length(tw_cross(a->along, b->along)) < 1e-3 &&
           tw_length(tw_cross(tw_sub(b->origin, a->origin), a->along)) < TW_END_CLEARANCE_M;
}

/* Each pair is tried by its longer edge, which lies within the other's range. */
static void link_pair(void *user, uint32_t other)
{
    linker *job = user;
    const tw_edge *const edges[] = {&job->edges[job->own], &job->edges[other]};
    uint32_t from = job->ids[job->own], to = job->ids[other];
    bool is_own_turn = edges[0]->length_m == edges[1]->length_m
                           ? other > job->own
                           : edges[0]->length_m > edges[1]->length_m;
    if (!is_own_turn || from == to || !reaches(edges[0], edges[1]) ||
        !reaches(edges[1], edges[0]) || are_collinear(edges[0], edges[1]))
        return;
    /* The nearest points, by alternating projections from the shorter edge. */
    double nearest_m[2] = {0, edges[1]->length_m / 2};
    for (int i = 0, end = 0; i < 3; i++, end = !end)
        nearest_m[end] = nearest_z(edges[end], tw_edge_centre(edges[!end], nearest_m[!end]));
    double distance_m =
        tw_distance(tw_edge_centre(edges[0], nearest_m[0]), tw_edge_centre(edges[1], nearest_m[1]));
    if (distance_m > job->ranges_m[other])
        return;

    bool is_on_plate = is_rim_before(edges[0], edges[1]) || is_rim_before(edges[1], edges[0]);
    for (int face = -is_on_plate; face <= is_on_plate; face += 2)
        if (see_each_other(job, edges, nearest_m, distance_m,
                           tw_step_to_face(edges[0], edges[1], face)))
            job->is_out_of_memory |= !TW_ARRAY_PUSH(&job->links, (id_link){from, {to, face}}) ||
                                     !TW_ARRAY_PUSH(&job->links, (id_link){to, {from, face}});
}

static int compare_links(const void *left, const void *right)
{
    const tw_edge_link *a = left, *b = right;
    return a->to != b->to ? (a->to > b->to) - (a->to < b->to) : a->face - b->face;
}

/* A counting sort by `from`. An edge that moves may have found one link several times. */
static bool list_links(const linker *job, size_t id_count, tw_edge_graph *graph)
{
    size_t *starts = graph->starts = calloc(id_count + 2, sizeof *graph->starts);
    tw_edge_link *links = graph->links = calloc(job->links.count + 1, sizeof *graph->links);
    if (!starts || !links)
        return false;
    for (size_t i = 0; i < job->links.count; i++)
        starts[job->links.items[i].from + 2]++;
    for (size_t id = 0; id < id_count; id++)
        starts[id + 2] += starts[id + 1];
    for (size_t i = 0; i < job->links.count; i++)
        links[starts[job->links.items[i].from + 1]++] = job->links.items[i].link;

    for (size_t id = 0, first = 0, kept = 0; id < id_count; id++) {
        size_t end = starts[id + 1];
        qsort(links + first, end - first, sizeof *links, compare_links);
        for (; first < end; first++)
            if (kept == starts[id] || compare_links(&links[first], &links[kept - 1]) != 0)
                links[kept++] = links[first];
        starts[id + 1] = kept;
    }
    return true;
}

static tw_status index_edges(const tw_edge *edges, const double *margins_m, size_t count,
                             tw_bvh *tree, tw_error *error)
{
    tw_bounds *bounds = calloc(count + 1, sizeof *bounds);
    if (!bounds)
        return tw_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        bounds[i] = (tw_bounds){edges[i].origin, edges[i].origin};
        tw_bounds_add(&bounds[i], tw_edge_centre(&edges[i], edges[i].length_m));
        bounds[i] = tw_bounds_widened(bounds[i], margins_m[i]);
    }
    tw_status status = tw_bvh_build(bounds, count, tree, error);
    free(bounds);
    return status;
}

static void count_edge(void *user, uint32_t index)
{
    (void)index;
    ++*(size_t *)user;
}

static size_t count_near(const tw_bvh *all, const tw_edge *edge, double reach_m)
{
    size_t count = 0;
    tw_bvh_visit_near(all, edge->origin, edge->along, edge->length_m, reach_m, count_edge, &count);
    return count;
}

/* Where edges are sparse, as outdoors, a range is doubled until it holds some. */
static double range_m(const tw_bvh *all, const tw_edge *edge)
{
    double reach_m = tw_max(TW_LEAST_RANGE_M, RANGE_LENGTHS * edge->length_m);
    while (reach_m < TW_FARTHEST_M && count_near(all, edge, reach_m) < FEWEST_IN_RANGE)
        reach_m *= 2;
    return reach_m;
}

/* The ranges start as 0. */
static tw_status index_ranges(const tw_edge *edges, size_t count, double *ranges_m,
                              tw_edge_graph *graph, tw_error *error)
{
    graph->has_range = count > TW_FEW_EDGES;
    tw_bvh all = {0};
    tw_status status = index_edges(edges, ranges_m, count, &all, error);
    for (size_t i = 0; i < count && status == TW_OK; i++)
        ranges_m[i] = graph->has_range ? range_m(&all, &edges[i]) : TW_FARTHEST_M;
    tw_bvh_free(&all);
    TW_TRY(status);
    return index_edges(edges, ranges_m, count, &graph->tree, error);
}

tw_status tw_link_edges(const tw_occluders *occluders, const tw_edge *edges, const uint32_t *ids,
                        size_t count, size_t id_count, tw_edge_graph *graph, tw_error *error)
{
    double *ranges_m = calloc(count + 1, sizeof *ranges_m);
    if (!ranges_m)
        return tw_fail_memory(error);
    tw_status status = index_ranges(edges, count, ranges_m, graph, error);
    linker job = {occluders, edges, ids, ranges_m, .own = 0};
    for (; job.own < count && status == TW_OK && !job.is_out_of_memory; job.own++)
        tw_bvh_visit_along(&graph->tree, edges[job.own].origin, edges[job.own].along,
                           edges[job.own].length_m, link_pair, &job);
    if (status == TW_OK && (job.is_out_of_memory || !list_links(&job, id_count, graph)))
        status = tw_fail_memory(error);
    free(job.links.items);
    free(ranges_m);
    return status;
}

void tw_edge_graph_free(tw_edge_graph *graph)
{
    free(graph->starts);
    free(graph->links);
    tw_bvh_free(&graph->tree);
}
