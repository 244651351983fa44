#include "propagation/paths/edge_search.h"

#include <stdio.h>
#include <stdlib.h>

static double K[32], C[16];
__attribute__((constructor)) static void knobs(void)
{
    const double d[] = {0.12, 1.5, 2, 400, 0.7, 1, 0, 2000, 0.3, 0.5};
    for (int i = 0; i < 10; i++) {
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
                "%.0f ranks %.0f paths %.1f partial %.3f passes %.2f labels %.0f\n",
                1. * C[1] / C[0], 1. * C[2] / C[0], 1. * C[3] / C[0], 1. * C[4] / C[0],
                1. * C[5] / C[0], 1. * C[6] / C[0], 1. * C[7] / C[0], 1. * C[8] / C[0],
                1. * C[9] / C[0], 1. * C[10] / C[0], C[12] / C[0]);
    }
}

/* Paths fade in from this share of the best rank to twice that, and from this amplitude. */
#define CUT_SHARE K[0]
#define FAINTEST 5e-4

/* Estimates may be too low by these factors: of a path that is one edge longer, and of a label. */
#define KEY_MARGIN K[1]
#define LABEL_MARGIN K[2]

/* A path is extended while it is worth this share of the cut. */
#define GROWTH_SHARE K[4]

#define CLOSE_M 0.6

/* How far an estimated apex may be from the true one, across its edge. */
#define NEAR_M 0.17

enum {
    MAX_STEPS = 4000,
    MAX_QUEUED = 1 << 14,
    LABEL_SLOTS = 1 << 13,
    MAX_LABELS = 2048,
    RANK_THIRD = 11
};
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

/* What the search knows of an edge, in a hash table that is small enough for the cache. */
typedef struct slot {
    uint32_t id, search; /* the slot is free unless this is the present search's number */
    int32_t label;       /* its index, or -1 until the edge is settled */
    float key, worth;    /* of the best way here so far */
} slot;

typedef struct label {
    uint32_t id;
    int8_t is_seen[2]; /* from the source and its image: 1, -1, or 0 if not yet known */
    const tw_edge *edge;
    double worth;  /* the product of the ranks of the bends after it */
    double tail_m; /* from `next` to the listener */
    tw_vec3 apex, next;
    /* The same three for the first point on that way which is not close by. */
    tw_vec3 far;
    double far_worth, far_m; /* from `next` to there */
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
    size_t slot_count, label_count;
    slot slots[LABEL_SLOTS]; /* with linear probing */
    label labels[MAX_LABELS];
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
static slot *slot_of(tw_edge_search *search, uint32_t id)
{
    size_t at = id % LABEL_SLOTS;
    while (search->slots[at].search == search->number && search->slots[at].id != id)
        at = (at + 1) % LABEL_SLOTS;
    return &search->slots[at];
}

static bool is_settled(const tw_edge_search *search, const slot *found)
{
    return found->search == search->number && found->label >= 0;
}

/* False once the table is too full. */
static bool claim(tw_edge_search *search, slot *found, uint32_t id)
{
    if (found->search != search->number) {
        if (search->slot_count == LABEL_SLOTS * 3 / 4)
            return false;
        search->slot_count++;
        *found = (slot){id, search->number, -1, 0, 0};
    }
    return true;
}

static double cut_of(const tw_edge_search *search)
{
    return tw_max(tw_max(CUT_SHARE * search->best, search->spent), FAINTEST);
}

/* Bends in a row rank no higher than one bend with the same detour. This catches what their
 * separate ranks miss, where they lie so close that each alone seems slight. */
static double detour_bound(double way_m, tw_vec3 from, tw_vec3 to)
{
    return 1 / sqrt(1 + TW_PI * TW_RANK_WAVENUMBER * tw_max(way_m - tw_distance(from, to), 0));
}

/* The rank of a labelled edge and of all after it, for sound that comes from a point. */
static double worth_from(const label *own, tw_vec3 from, double *z_m, double *way_m)
{
    double rank = own->worth * tw_edge_rank(own->edge, from, own->next, z_m);
    tw_vec3 apex = tw_edge_centre(own->edge, *z_m);
    *way_m = tw_distance(from, apex) + tw_distance(apex, own->next);
    if (own->far_m > 0)
        rank = tw_min(rank, own->far_worth * detour_bound(*way_m + own->far_m, from, own->far));
    *way_m += own->tail_m + 1e-9;
    return rank;
}

/* The backward search. */

/* The source, or its image for an edge that is one too. */
static tw_vec3 source_for(const tw_edge_search *search, const tw_edge *edge)
{
    return search->sources[search->source_count > 1 && tw_edge_centre(edge, edge->length_m / 2).z <
                                                           search->passage.pose->scene->ground_z_m];
}

static void seed(void *user, uint32_t listed)
{
    tw_edge_search *search = user;
    const uint32_t *ids = search->passage.obstacles->ids;
    /* An edge that moves is listed several times over. */
    if (listed >= TW_LEAF_EDGES && ids[listed - TW_LEAF_EDGES] == ids[listed])
        return;
    const tw_edge *edge = tw_passage_edge(&search->passage, ids[listed]);
    if (!edge || !tw_edge_reaches(edge, search->listener, 0))
        return;
    C[1]++;
    search->effort++;
    tw_vec3 source = source_for(search, edge);
    double z_m, key = tw_edge_rank(edge, source, search->listener, &z_m) * search->straight_m;
    tw_vec3 apex = tw_edge_centre(edge, z_m);
    key /= tw_distance(source, apex) + tw_distance(apex, search->listener) + 1e-9;
    if (key * LABEL_MARGIN > cut_of(search))
        push(&search->backwards, (queued){(float)key, (float)z_m, ids[listed], -1, 1});
}

/* The side of the plane through an edge and a point on which the edge's shadow lies, as a unit
 * vector. It is 0 if the edge casts none, since the point is above both of its faces. */
static tw_vec3 shadow_side(const tw_edge *edge, tw_vec3 point)
{
    tw_vec3 offset = tw_sub(point, edge->origin);
    if (tw_min(tw_dot(offset, edge->v), tw_dot(offset, edge->last_normal)) > NEAR_M)
        return (tw_vec3){0, 0, 0};
    tw_vec3 across = tw_unit(tw_cross(edge->along, offset));
    tw_vec3 inwards =
        tw_is_knife(edge) ? edge->u : tw_scale(tw_add(edge->v, edge->last_normal), -1);
    return tw_scale(across, tw_dot(across, inwards) < 0 ? -1 : 1);
}

/* Queues an edge that comes before a labelled one, if this is its best way yet. */
static void offer(tw_edge_search *search, const label *own, const tw_edge *edge, uint32_t id,
                  slot *found)
{
    tw_vec3 source = source_for(search, edge);
    double z_m = tw_clamp_to_edge(edge, tw_edge_apex(edge, source, own->apex)), way_m, unused;
    tw_vec3 apex = tw_edge_centre(edge, z_m);
    if (K[5] > 0 && (!tw_edge_reaches(edge, own->apex, NEAR_M + own->edge->length_m / 2) ||
                     !tw_edge_reaches(own->edge, apex, NEAR_M + edge->length_m / 2)))
        return;
    double first_m = tw_distance(source, apex), leg_m = tw_distance(apex, own->apex);
    double far_m = leg_m + tw_distance(own->apex, own->next) + own->far_m;
    double spreading = search->straight_m / (first_m + far_m - own->far_m + own->tail_m + 1e-9);
    double bound = own->far_worth * detour_bound(first_m + far_m, source, own->far) * spreading;
    if (bound * LABEL_MARGIN <= cut_of(search) ||
        (found->search == search->number && bound * K[9] <= found->key))
        return;
    C[4]++;
    search->effort++;
    double floor =
        tw_max(cut_of(search) / LABEL_MARGIN, found->search == search->number ? found->key : 0);
    double worth = worth_from(own, apex, &unused, &way_m);
    double key = worth * search->straight_m / (first_m + way_m);
    if (key <= floor)
        return;
    key *= tw_edge_rank(edge, source, own->apex, &unused);
    key = tw_min(key, bound);
    if (key > floor && claim(search, found, id)) {
        found->key = (float)key;
        found->worth = (float)worth;
        push(&search->backwards,
             (queued){(float)key, (float)z_m, id, (int32_t)(own - search->labels), (float)worth});
    }
}

/* A taut path can only come from the edge's shadow. */
static void label_neighbours(tw_edge_search *search, const label *own)
{
    const tw_edge_graph *graph = &search->passage.obstacles->graph;
    tw_vec3 side = shadow_side(own->edge, own->next);
    if (tw_dot(side, side) == 0)
        return;
    double boundary_m = tw_dot(own->edge->origin, side) - 2 * own->edge->radius_m;
    for (size_t i = graph->starts[own->id]; i < graph->starts[own->id + 1]; i++) {
        C[3]++;
        tw_edge_link link = graph->links[i];
        slot *found = slot_of(search, link.to);
        if (found->search == search->number &&
            (found->label >= 0 || found->worth >= K[8] * own->worth))
            continue;
        const tw_edge *edge = tw_passage_edge(&search->passage, link.to);
        if (edge && (link.face || tw_dot(edge->origin, side) + edge->radius_m +
                                          tw_max(edge->length_m * tw_dot(edge->along, side), 0) >=
                                      boundary_m))
            offer(search, own, edge, link.to, found);
    }
}

static const label *settle(tw_edge_search *search, queued item, const tw_edge *edge, slot *found)
{
    found->label = (int32_t)search->label_count++;
    found->worth = item.value;
    label *own = &search->labels[found->label];
    *own = (label){item.id, .edge = edge, .worth = item.value, .far_worth = item.value};
    own->apex = tw_edge_centre(edge, item.z_m);
    own->next = own->far = search->listener;
    if (item.from < 0)
        return own;
    const label *after = &search->labels[item.from];
    double z_m = tw_edge_apex(after->edge, own->apex, after->next);
    own->next = own->far = tw_edge_centre(after->edge, tw_clamp_to_edge(after->edge, z_m));
    own->tail_m = after->tail_m + tw_distance(own->next, after->next);
    if (tw_distance(own->apex, own->next) < CLOSE_M) {
        own->far = after->far;
        own->far_worth = after->far_worth;
        own->far_m = after->far_m + tw_distance(own->next, after->next);
    }
    return own;
}

/* Goes on from where it stopped, until all that may matter at a cut of `level` is labelled. */
static void label_edges(tw_edge_search *search, double level)
{
    while (top_key(&search->backwards) * LABEL_MARGIN > level) {
        if ((double)search->label_count >= K[7]) {
            search->spent = tw_max(search->spent, top_key(&search->backwards) / 2);
            return;
        }
        queued item = pop(&search->backwards);
        slot *found = slot_of(search, item.id);
        if (is_settled(search, found))
            continue;
        C[2]++;
        search->effort += 2;
        const tw_edge *edge = tw_passage_edge(&search->passage, item.id);
        if ((item.from >= 0 || tw_sees_edge(&search->passage.obstacles->occluders, search->listener,
                                            edge, item.z_m, &search->passage.cache)) &&
            claim(search, found, item.id))
            C[12]++, label_neighbours(search, settle(search, item, edge, found));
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
    for (size_t i = 0; i < search->label_count; i++) {
        const label *first = &search->labels[i];
        if (first->is_seen[source] < 0 || !tw_edge_reaches(first->edge, from, 0))
            continue;
        double z_m, way_m, key = KEY_MARGIN * worth_from(first, from, &z_m, &way_m);
        key *= search->straight_m / way_m;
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
    const tw_edge_graph *graph = &search->passage.obstacles->graph;
    const tw_bend *last = &chain->bends[chain->order - 1], *group = last;
    tw_vec3 apex = tw_edge_centre(last->edge, last->z_m);
    tw_vec3 before = chain->order > 1 ? tw_bend_point(last - 1, 1) : chain->ends[0];

    /* The bends from `group` on lie close together, and `anchor` is the point before them. */
    tw_vec3 anchor = before;
    double group_m = 0;
    for (tw_vec3 after = apex; group > chain->bends && tw_distance(anchor, after) < CLOSE_M;) {
        after = anchor;
        anchor = --group > chain->bends ? tw_bend_point(group - 1, 1) : chain->ends[0];
        group_m += tw_distance(anchor, after);
    }
    double before_m = tw_max(
        chain->length_m - tw_distance(before, apex) - tw_distance(apex, search->listener), 0);
    double scale =
        KEY_MARGIN * search->straight_m * tw_passage_shut_gain(&search->passage, chain, RANK_THIRD);
    double settled = scale * last->rank_before, grouped = scale * group->rank_before;

    double shortest_m = tw_max(0.8 * chain->length_m, search->straight_m);
    uint32_t own = path->ids[chain->order - 1];
    if (!tw_edge_reaches(last->edge, before,
                         NEAR_M + (chain->order > 1 ? last[-1].edge->length_m / 2 : 0)))
        return;
    for (size_t i = graph->starts[own]; i < graph->starts[own + 1]; i++) {
        C[6]++;
        const slot *found = slot_of(search, graph->links[i].to);
        if (!is_settled(search, found) || settled * found->worth <= level * shortest_m ||
            holds_edge(path, found->id))
            continue;
        const label *next = &search->labels[found->label];
        C[7]++;
        search->effort++;
        double z_m = tw_clamp_to_edge(next->edge, tw_edge_apex(next->edge, apex, next->next));
        tw_vec3 reached = tw_edge_centre(next->edge, z_m);
        double last_z_m = tw_clamp_to_edge(last->edge, tw_edge_apex(last->edge, before, reached));
        tw_vec3 left = tw_edge_centre(last->edge, last_z_m);
        if (K[5] > 0 && (!tw_edge_reaches(last->edge, reached, NEAR_M) ||
                         !tw_edge_reaches(next->edge, left, NEAR_M)))
            continue;
        double first_m = tw_distance(before, left);
        double way_m = first_m + tw_distance(left, reached) + tw_distance(reached, next->next);
        double length_m = before_m + way_m + next->tail_m + 1e-9;
        double bound = grouped * next->far_worth *
                       detour_bound(group_m + way_m + next->far_m, anchor, next->far);
        if (bound <= level * length_m)
            continue;
        C[11]++;
        double key = settled * tw_edge_rank(last->edge, before, reached, &last_z_m);
        if (key * next->worth <= level * length_m)
            continue;
        key *= worth_from(next, left, &z_m, &way_m);
        key = tw_min(tw_min(key, bound) / (before_m + first_m + way_m), ceiling);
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
        label *reached = &search->labels[slot_of(search, item.id)->label];
        if (item.from < (int)TW_COUNT(search->sources) && !source_sees(search, reached, item))
            continue;
        C[5]++;
        take_step(search, item, reached->edge);
        tw_edge_path *path = &search->paths[search->path_count];
        double ceiling =
            tw_min(item.key, path->chain.open_rank * search->straight_m / GROWTH_SHARE);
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
    search->effort = search->slot_count = search->label_count = search->path_count = 0;
    search->backwards.count = 0;
    search->backwards.dropped = 0;
    if (++search->number == 0) {
        for (size_t i = 0; i < LABEL_SLOTS; i++)
            search->slots[i].search = 0;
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
    tw_bvh_visit_along(&search->passage.obstacles->graph.tree, search->sources[0], line, 1, seed,
                       search);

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
