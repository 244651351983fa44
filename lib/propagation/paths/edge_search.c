#include "propagation/paths/edge_search.h"

#include <stdio.h>
#include <stdlib.h>

static double K[32], C[16];
__attribute__((constructor)) static void knobs(void)
{
    const double d[] = {0.12, 1.5, 2, 400, 0.7, 1, 0, 0};
    for (int i = 0; i < 8; i++) {
        char n[8];
        sprintf(n, "K%d", i);
        K[i] = getenv(n) ? atof(getenv(n)) : d[i];
    }
}
__attribute__((destructor)) static void counts(void)
{
    if (getenv("COUNT") && C[0] > 0) {
        fprintf(stderr,
                "per query: seeds %.0f backpops %.0f backlinks %.0f backranks %.0f pops %.0f links "
                "%.0f ranks %.0f paths %.1f partial %.3f passes %.2f\n",
                1. * C[1] / C[0], 1. * C[2] / C[0], 1. * C[3] / C[0], 1. * C[4] / C[0],
                1. * C[5] / C[0], 1. * C[6] / C[0], 1. * C[7] / C[0], 1. * C[8] / C[0],
                1. * C[9] / C[0], 1. * C[10] / C[0]);
    }
}

/* Paths fade in from this share of the best rank to twice that, and from this amplitude. */
#define CUT_SHARE K[0]
#define FAINTEST 2e-4

/* Estimates may be too low by these factors: of a path that is one edge longer, and of a label. */
#define KEY_MARGIN K[1]
#define LABEL_MARGIN K[2]

/* A path is extended while it is worth this share of the cut. */
#define GROWTH_SHARE K[4]

enum { MAX_STEPS = 4000, MAX_QUEUED = 1 << 14, LABEL_SLOTS = 1 << 13, RANK_THIRD = 11 };
#define STEP_BUDGET K[3]

/* A binary max-heap of edges to go on to. */

typedef struct queued {
    float key, z_m;
    uint32_t id;
    int32_t from; /* backwards, a label's slot, and forwards, a step; or -1 for the end itself */
    float value;  /* backwards, the worth; forwards, the link's face */
} queued;

typedef struct queue {
    size_t count;
    float dropped; /* the highest key that found no room */
    queued items[MAX_QUEUED];
} queue;

static void push(queue *heap, queued item)
{
    if (heap->count == MAX_QUEUED) {
        heap->dropped = fmaxf(heap->dropped, item.key);
        return;
    }
    size_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2].key < item.key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static queued pop(queue *heap)
{
    queued top = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->items[child + 1].key > heap->items[child].key;
        if (heap->items[child].key <= last.key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return top;
}

static double top_key(const queue *heap)
{
    return heap->count > 0 ? heap->items[0].key : 0;
}

typedef struct label {
    uint32_t id, search; /* which search the slot belongs to */
    bool is_settled;
    int8_t is_seen[2]; /* from the source and its image: 1, -1, or 0 if not yet known */
    float queued_key;  /* the best way here that is waiting */
    const tw_edge *edge;
    double worth;  /* the product of the ranks of the bends after it */
    double tail_m; /* from `next` to the listener */
    tw_vec3 apex, next;
} label;

/* A path as the forward search has it: its last edge, and the step before. */
typedef struct step {
    int32_t before, face;
    uint32_t id;
    int order;
    const tw_edge *edge;
    float z_m[TW_MAX_CHAIN];
} step;

struct tw_edge_search {
    tw_passage passage;
    tw_vec3 sources[2], listener;
    int source_count;
    double straight_m;
    double best, spent; /* the best rank, and the cut that an exhausted budget has forced */
    size_t effort;

    uint32_t number;
    size_t label_count, settled_count;
    label labels[LABEL_SLOTS]; /* a hash table with linear probing */
    uint32_t settled[LABEL_SLOTS];
    queue backwards, forwards;
    size_t step_count, path_count;
    step steps[MAX_STEPS];
    tw_edge_path paths[TW_MAX_EDGE_PATHS + 1];
};

tw_edge_search *tw_edge_search_create(void)
{
    return calloc(1, sizeof(tw_edge_search));
}

/* An edge's slot, or the free one where it would go. */
static label *slot_of(tw_edge_search *search, uint32_t id)
{
    size_t at = id % LABEL_SLOTS;
    while (search->labels[at].search == search->number && search->labels[at].id != id)
        at = (at + 1) % LABEL_SLOTS;
    return &search->labels[at];
}

/* NULL once the table is too full. */
static label *claim(tw_edge_search *search, label *slot, uint32_t id, const tw_edge *edge)
{
    if (slot->search != search->number) {
        if (search->label_count == LABEL_SLOTS * 3 / 4)
            return NULL;
        search->label_count++;
        *slot = (label){id, search->number, .edge = edge};
    }
    return slot;
}

static double cut_of(const tw_edge_search *search)
{
    return tw_max(tw_max(CUT_SHARE * search->best, search->spent), FAINTEST);
}

/* The backward search. */

/* The rank of a path that came straight from the source to an edge, and went on to `next`. */
static double estimate(const tw_edge_search *search, const tw_edge *edge, tw_vec3 next,
                       double tail_m, double *z_m)
{
    bool is_image = search->source_count > 1 && tw_edge_centre(edge, edge->length_m / 2).z <
                                                    search->passage.pose->scene->ground_z_m;
    tw_vec3 source = search->sources[is_image];
    double rank = tw_edge_rank(edge, source, next, z_m);
    tw_vec3 apex = tw_edge_centre(edge, *z_m);
    return rank * search->straight_m /
           (tw_distance(source, apex) + tw_distance(apex, next) + tail_m + 1e-9);
}

static void seed(void *user, uint32_t listed)
{
    tw_edge_search *search = user;
    const uint32_t *ids = search->passage.obstacles->ids;
    /* An edge that moves is listed several times over. */
    if (listed >= TW_LEAF_EDGES && ids[listed - TW_LEAF_EDGES] == ids[listed])
        return;
    const tw_edge *edge = tw_passage_edge(&search->passage, ids[listed]);
    if (!edge || tw_tangent_corner(edge, search->listener, false) < 0)
        return;
    C[1]++;
    double z_m, key = estimate(search, edge, search->listener, 0, &z_m);
    if (key * LABEL_MARGIN > cut_of(search))
        push(&search->backwards, (queued){(float)key, (float)z_m, ids[listed], -1, 1});
}

/* The side of the plane through an edge and a point on which the edge's shadow lies, as a unit
 * vector. It is 0 if the edge casts none, since the point faces both of its faces. */
static tw_vec3 shadow_side(const tw_edge *edge, tw_vec3 point)
{
    bool sees_first = tw_is_above(edge, 0, point);
    if (sees_first && tw_is_above(edge, edge->corner_count, point) && !tw_is_knife(edge))
        return (tw_vec3){0, 0, 0};
    tw_vec3 across = tw_unit(tw_cross(edge->along, tw_sub(point, edge->origin)));
    tw_vec3 inwards = tw_sub(edge->u, tw_add(edge->v, edge->last_normal));
    inwards = tw_is_knife(edge) ? edge->u : tw_scale(tw_add(edge->v, edge->last_normal), -1);
    return tw_scale(across, tw_dot(across, inwards) < 0 ? -1 : 1);
}

static void label_neighbours(tw_edge_search *search, const label *own)
{
    const tw_edge_graph *graph = &search->passage.obstacles->graph;
    tw_vec3 side = shadow_side(own->edge, own->next);
    if (tw_dot(side, side) == 0)
        return;
    double tail_m = own->tail_m + tw_distance(own->apex, own->next);
    double boundary_m = tw_dot(own->edge->origin, side) - 2 * own->edge->radius_m;
    for (size_t i = graph->starts[own->id]; i < graph->starts[own->id + 1]; i++) {
        C[3]++;
        uint32_t id = graph->links[i].to;
        label *other = slot_of(search, id);
        if (other->search == search->number && other->is_settled)
            continue;
        const tw_edge *edge = tw_passage_edge(&search->passage, id);
        if (!edge || (!graph->links[i].face && K[5] &&
                      tw_dot(edge->origin, side) + edge->radius_m +
                              tw_max(edge->length_m * tw_dot(edge->along, side), 0) <
                          boundary_m))
            continue;
        C[4]++;
        search->effort++;
        double z_m, key = own->worth * estimate(search, edge, own->apex, tail_m, &z_m), unused;
        if (key * LABEL_MARGIN <= cut_of(search) ||
            (other->search == search->number && key <= other->queued_key))
            continue;
        double bend = tw_edge_rank(own->edge, tw_edge_centre(edge, z_m), own->next, &unused);
        key *= bend;
        if (key * LABEL_MARGIN > cut_of(search) && claim(search, other, id, edge) &&
            key > other->queued_key) {
            other->queued_key = (float)key;
            push(&search->backwards,
                 (queued){(float)key, (float)z_m, id, (int32_t)(own - search->labels),
                          (float)(own->worth * bend)});
        }
    }
}

/* Goes on from where it stopped, until all that may matter at a cut of `level` is labelled. */
static void label_edges(tw_edge_search *search, double level)
{
    while (top_key(&search->backwards) * LABEL_MARGIN > level) {
        queued item = pop(&search->backwards);
        label *own = slot_of(search, item.id);
        if (own->search == search->number && own->is_settled)
            continue;
        C[2]++;
        search->effort += 2;
        const tw_edge *edge = tw_passage_edge(&search->passage, item.id);
        if ((item.from < 0 && !tw_sees_edge(&search->passage.obstacles->occluders, search->listener,
                                            edge, item.z_m, &search->passage.cache)) ||
            !claim(search, own, item.id, edge))
            continue;
        own->is_settled = true;
        own->worth = item.value;
        own->apex = tw_edge_centre(edge, item.z_m);
        own->next = search->listener;
        if (item.from >= 0) {
            const label *after = &search->labels[item.from];
            double z_m = tw_edge_apex(after->edge, own->apex, after->next);
            own->next = tw_edge_centre(after->edge, tw_clamp_to_edge(after->edge, z_m));
            own->tail_m = after->tail_m + tw_distance(own->next, after->next);
        }
        search->settled[search->settled_count++] = (uint32_t)(own - search->labels);
        label_neighbours(search, own);
    }
}

/* The forward search. Steps 0 and 1 are the source and its image. */

/* Keeps the spare path, which is the one after the last, if it is clear and strong enough. */
static void try_path(tw_edge_search *search)
{
    tw_edge_path *path = &search->paths[search->path_count];
    search->effort += path->chain.order + 1;
    if (!tw_passage_cast(&search->passage, &path->chain, &path->crossed))
        return;
    path->rank *= tw_passage_gain(&search->passage, &path->chain, &path->crossed, RANK_THIRD);
    if (path->rank <= cut_of(search))
        return;
    search->best = tw_max(search->best, path->rank);
    if (search->path_count < TW_MAX_EDGE_PATHS) {
        search->path_count++;
        return;
    }
    tw_edge_path *weakest = search->paths;
    for (tw_edge_path *other = search->paths; other <= path; other++)
        weakest = other->rank < weakest->rank ? other : weakest;
    search->spent = tw_max(search->spent, weakest->rank);
    if (weakest != path)
        *weakest = *path;
}

static void try_straight_lines(tw_edge_search *search)
{
    for (int i = 0; i < search->source_count; i++) {
        tw_edge_path *path = &search->paths[search->path_count];
        path->chain.ends[0] = search->sources[i];
        path->chain.ends[1] = search->listener;
        path->chain.order = 0;
        path->chain.length_m = tw_max(tw_distance(search->sources[i], search->listener), 1e-9);
        path->rank = search->straight_m / path->chain.length_m;
        try_path(search);
    }
}

static void queue_first_edges(tw_edge_search *search, int source, double level)
{
    tw_vec3 from = search->sources[source];
    for (size_t i = 0; i < search->settled_count; i++) {
        const label *first = &search->labels[search->settled[i]];
        if (first->is_seen[source] < 0 || tw_tangent_corner(first->edge, from, false) < 0)
            continue;
        double z_m, rank = first->worth * tw_edge_rank(first->edge, from, first->next, &z_m);
        tw_vec3 apex = tw_edge_centre(first->edge, z_m);
        double key =
            KEY_MARGIN * rank * search->straight_m /
            (tw_distance(from, apex) + tw_distance(apex, first->next) + first->tail_m + 1e-9);
        if (key > level)
            push(&search->forwards, (queued){(float)key, (float)z_m, first->id, source, 0});
    }
}

static bool holds_edge(const tw_edge_path *path, uint32_t id)
{
    for (int i = 0; i < path->chain.order; i++)
        if (path->ids[i] == id)
            return true;
    return false;
}

static void queue_next_edges(tw_edge_search *search, const tw_edge_path *path, double ceiling,
                             double level)
{
    const tw_edge_chain *chain = &path->chain;
    const tw_bend *last = &chain->bends[chain->order - 1];
    const tw_edge_graph *graph = &search->passage.obstacles->graph;
    tw_vec3 before = chain->order > 1 ? tw_bend_point(last - 1, 1) : chain->ends[0];
    tw_vec3 apex = tw_edge_centre(last->edge, last->z_m);
    double way_m = tw_max(
        chain->length_m - tw_distance(before, apex) - tw_distance(apex, search->listener), 0);
    double settled = KEY_MARGIN * chain->settled_rank * search->straight_m *
                     tw_passage_shut_gain(&search->passage, chain, RANK_THIRD);
    uint32_t own = path->ids[chain->order - 1];
    for (size_t i = graph->starts[own]; i < graph->starts[own + 1]; i++) {
        C[6]++;
        const label *next = slot_of(search, graph->links[i].to);
        if (next->search != search->number || !next->is_settled ||
            settled * next->worth <= level * search->straight_m || holds_edge(path, next->id))
            continue;
        C[7]++;
        search->effort++;
        double z_m, last_z_m;
        double key = settled * next->worth * tw_edge_rank(next->edge, apex, next->next, &z_m);
        if (key * 2 <= level * search->straight_m)
            continue;
        tw_vec3 reached = tw_edge_centre(next->edge, z_m);
        key = settled * next->worth * tw_edge_rank(last->edge, before, reached, &last_z_m);
        tw_vec3 left = tw_edge_centre(last->edge, last_z_m);
        if (key <= level * search->straight_m)
            continue;
        key *= tw_edge_rank(next->edge, left, next->next, &z_m);
        reached = tw_edge_centre(next->edge, z_m);
        key /= way_m + tw_distance(before, left) + tw_distance(left, reached) +
               tw_distance(reached, next->next) + next->tail_m + 1e-9;
        key = tw_min(key, ceiling);
        if (key > level)
            push(&search->forwards,
                 (queued){(float)key, (float)z_m, next->id, (int32_t)search->step_count - 1,
                          (float)graph->links[i].face});
    }
}

/* Adds a step, and relaxes its path into the spare one. */
static void take_step(tw_edge_search *search, queued item, const tw_edge *edge)
{
    const step *before = &search->steps[item.from];
    step *taken = &search->steps[search->step_count++];
    *taken = (step){item.from, (int32_t)item.value, item.id, before->order + 1, edge, {0}};
    tw_edge_path *path = &search->paths[search->path_count];
    tw_edge_chain *chain = &path->chain;
    chain->order = taken->order;
    const step *at = taken;
    for (int i = chain->order - 1; i >= 0; i--, at = &search->steps[at->before]) {
        tw_bend *bend = &chain->bends[i];
        path->ids[i] = at->id;
        bend->edge = at->edge;
        bend->z_m = at == taken ? item.z_m : before->z_m[i];
        bend->step = at->face ? tw_step_to_face(search->steps[at->before].edge, at->edge, at->face)
                              : (tw_vec3){0, 0, 0};
    }
    chain->ends[0] = search->sources[at - search->steps];
    chain->ends[1] = search->listener;
    tw_chain_relax(chain);
    for (int i = 0; i < chain->order; i++)
        taken->z_m[i] = (float)chain->bends[i].z_m;
    path->rank = chain->rank * search->straight_m;
    search->effort += 4 * (size_t)chain->order;
}

static bool source_sees(tw_edge_search *search, label *first, queued item)
{
    if (first->is_seen[item.from] == 0)
        first->is_seen[item.from] =
            tw_sees_edge(&search->passage.obstacles->occluders, search->sources[item.from],
                         first->edge, item.z_m, &search->passage.cache)
                ? 1
                : -1;
    return first->is_seen[item.from] > 0;
}

/* Finds the paths down to the cut, if that turns out to be at least `level`. Otherwise it stops as
 * soon as that is clear, and returns false. */
static bool find_paths(tw_edge_search *search, double level)
{
    C[10]++;
    search->forwards.count = 0;
    search->forwards.dropped = 0;
    search->step_count = TW_COUNT(search->sources);
    for (int source = 0; source < search->source_count; source++)
        queue_first_edges(search, source, level);
    while (top_key(&search->forwards) > tw_max(cut_of(search), level)) {
        if (search->best > 0 && top_key(&search->forwards) < search->best && cut_of(search) < level)
            return false;
        if ((double)search->step_count >= STEP_BUDGET) {
            search->spent = tw_max(search->spent, top_key(&search->forwards) / (2 * KEY_MARGIN));
            return true;
        }
        queued item = pop(&search->forwards);
        label *reached = slot_of(search, item.id);
        if (item.from < (int)TW_COUNT(search->sources) && !source_sees(search, reached, item))
            continue;
        C[5]++;
        take_step(search, item, reached->edge);
        tw_edge_path *path = &search->paths[search->path_count];
        double ceiling = tw_min(item.key, KEY_MARGIN * path->rank / GROWTH_SHARE);
        if (K[6] == 0)
            ceiling = item.key;
        if (path->chain.order < TW_MAX_CHAIN && ceiling > tw_max(cut_of(search), level))
            queue_next_edges(search, path, ceiling, tw_max(cut_of(search), level));
        if (path->chain.is_in_air && path->rank > cut_of(search))
            try_path(search);
    }
    return cut_of(search) >= level;
}

static void begin(tw_edge_search *search, const tw_pose *pose)
{
    const tw_scene *scene = pose->scene;
    tw_passage_begin(&search->passage, pose);
    search->listener = pose->listener_at;
    search->sources[0] = search->sources[1] = pose->source_at;
    search->sources[1].z = 2 * scene->ground_z_m - pose->source_at.z;
    search->source_count = scene->has_ground ? 2 : 1;
    search->straight_m = tw_max(tw_distance(pose->source_at, pose->listener_at), 1e-9);
    search->best = search->spent = 0;
    search->effort = search->label_count = search->settled_count = search->path_count = 0;
    search->backwards.count = 0;
    search->backwards.dropped = 0;
    if (++search->number == 0) {
        for (size_t i = 0; i < LABEL_SLOTS; i++)
            search->labels[i].search = 0;
        search->number = 1;
    }
}

tw_edge_paths tw_search_edges(tw_edge_search *search, const tw_pose *pose)
{
    C[0]++;
    begin(search, pose);
    try_straight_lines(search);
    size_t straight_count = search->path_count;
    tw_vec3 line = tw_sub(search->listener, search->sources[0]);
    tw_bvh_visit_near(&search->passage.obstacles->graph.tree, search->sources[0], line, 1,
                      TW_LINK_RANGE_M, seed, search);

    /* Iterative deepening: how far to label depends on the cut, which depends on the best path. */
    for (double level = search->best > 0 ? cut_of(search) : CUT_SHARE / 2;;) {
        label_edges(search, level);
        search->path_count = straight_count;
        if (find_paths(search, level))
            break;
        level = search->best > 0 ? cut_of(search) : tw_max(level / 4, FAINTEST);
    }
    bool is_partial = search->spent > 0.5 * search->best || search->passage.has_overflowed ||
                      search->backwards.dropped > cut_of(search) ||
                      search->forwards.dropped > cut_of(search);
    C[8] += (double)search->path_count;
    C[9] += search->spent > CUT_SHARE * search->best;
    return (tw_edge_paths){search->paths, search->path_count, cut_of(search),
                           is_partial,    search->effort,     &search->passage};
}
