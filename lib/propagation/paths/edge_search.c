#include "propagation/paths/edge_search.h"

#include "propagation/paths/edge_labels.h"

#include <stdlib.h>

/* Paths fade in from this share of the best rank to twice that, and from this amplitude. */
#define CUT_SHARE 0.12
#define FAINTEST 5e-4

/* A search that runs out of its budget raises the cut, so that paths fade out before they are
 * missed. Beyond this share that would cost more than the jumps, and the answer is partial. */
#define HIGHEST_CUT_SHARE 0.3

/* The estimate of a path that is one edge longer may be too low by this factor. */
#define KEY_MARGIN 1.5

enum { MAX_STEPS = 4000, SOURCES = 2, WORK_PER_EFFORT = 25 };

/* The work that one pass may take in a large scene, and in a small one. */
enum { BUDGET = 55000, THOROUGH_BUDGET = 500000 };

/* A path as the search has it: its last edge, and the step before. The first two steps are the
 * source and its image. */
typedef struct step {
    int32_t before, face;
    uint32_t id;
    int order;
    const tw_edge *edge;
    float z_m[TW_MAX_CHAIN];
} step;

struct tw_edge_search {
    tw_passage passage;
    tw_labels labels;
    int source_count;
    double best;   /* rank */
    double missed; /* the highest rank that a path may have which was not tried, or not kept */
    size_t work;
    tw_edge_queue queue;
    size_t step_count, path_count;
    step steps[MAX_STEPS];
    tw_edge_path paths[TW_MAX_EDGE_PATHS + 1]; /* the one after the last is a spare */
};

tw_edge_search *tw_edge_search_create(void)
{
    return calloc(1, sizeof(tw_edge_search));
}

static double cut_of(const tw_edge_search *search)
{
    return tw_max(
        tw_clamp(search->missed, CUT_SHARE * search->best, HIGHEST_CUT_SHARE * search->best),
        FAINTEST);
}

/* Keeps the spare path, if it is clear and strong enough. */
static void try_path(tw_edge_search *search)
{
    tw_edge_path *path = &search->paths[search->path_count];
    search->work += (size_t)(path->chain.order + 1) * TW_RAY_WORK;
    if (!tw_passage_cast(&search->passage, &path->chain, &path->crossed))
        return;
    path->rank *= tw_passage_gain(&search->passage, &path->chain, &path->crossed, TW_RANK_THIRD);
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
    search->missed = tw_max(search->missed, weakest->rank);
    if (weakest != path)
        *weakest = *path;
}

static void try_straight_line(tw_edge_search *search, tw_vec3 source)
{
    const tw_pose *pose = search->passage.pose;
    tw_edge_path *path = &search->paths[search->path_count];
    path->chain.ends[0] = source;
    path->chain.ends[1] = pose->listener_at;
    path->chain.order = 0;
    path->chain.length_m = tw_max(tw_distance(source, pose->listener_at), 1e-9);
    path->rank =
        tw_max(tw_distance(pose->source_at, pose->listener_at), 1e-9) / path->chain.length_m;
    try_path(search);
}

/* Extending a step by each labelled edge that may follow it, four at a time. */

typedef struct extension {
    tw_edge_search *search;
    int32_t step;
    double level, ceiling; /* between which the keys lie */
    const tw_edge *last;   /* the step's edge; NULL for a source */
    tw_edge_lanes last_lanes;
    tw_lanes3 before, apex; /* the point before that edge, and on it; from the listener */
    float before_m;         /* the way to the first */
    float settled;          /* the key, but for the last bend, those to come, and the length */
    /* The same from the anchor, the last point that is not close to the bends which follow it. */
    tw_lanes3 anchor;
    float anchor_m, anchored;
    int count;
    const tw_label *waiting[TW_LANES];
    int32_t faces[TW_LANES];
} extension;

static void flush(extension *job)
{
    if (job->count == 0)
        return;
    for (int lane = job->count; lane < TW_LANES; lane++)
        job->waiting[lane] = job->waiting[0];
    tw_label_lanes next;
    tw_gather_labels(&job->search->labels, job->waiting, &next);
    tw_estimate last = {.apex = job->apex, .rank = tw_lanes_of(1)}, onwards;
    if (job->last) {
        tw_lanes3 reached = tw_estimate_apex(&next.edges, &job->apex, &next.next);
        tw_estimate_bend(&job->last_lanes, &job->before, &reached, &last);
    }
    tw_estimate_onwards(&next, &last.apex, &onwards);
    tw_lanes way_m = last.in_m + onwards.in_m + onwards.out_m;
    tw_lanes bound = tw_detour_bound(job->anchor_m + way_m + next.far_m, job->anchor, next.far);
    tw_lanes keys = tw_lanes_min(job->settled * last.rank * onwards.rank,
                                 job->anchored * next.far_worth * bound) /
                    (job->before_m + way_m + next.tail_m);

    for (int lane = 0; lane < job->count; lane++) {
        const tw_edge *edge = job->waiting[lane]->edge;
        if (!(keys[lane] > job->level) ||
            (job->last &&
             (!tw_edge_reaches(job->last, tw_edge_centre(edge, onwards.z_m[lane]),
                               TW_APEX_DOUBT_M) ||
              !tw_edge_reaches(edge, tw_edge_centre(job->last, last.z_m[lane]), TW_APEX_DOUBT_M))))
            continue;
        tw_queue_push(&job->search->queue,
                      (tw_queued_edge){(float)tw_min(keys[lane], job->ceiling), onwards.z_m[lane],
                                       job->waiting[lane]->id, job->step,
                                       .face = job->faces[lane]});
    }
    job->search->work += (size_t)job->count * 2 * TW_ESTIMATE_WORK;
    job->count = 0;
}

static void extend_by(extension *job, const tw_label *next, int32_t face)
{
    job->waiting[job->count] = next;
    job->faces[job->count++] = face;
    if (job->count == TW_LANES)
        flush(job);
}

static void extend_source(tw_edge_search *search, int source, double level)
{
    const tw_labels *labels = &search->labels;
    tw_vec3 from = labels->sources[source];
    extension job = {search, source, level, INFINITY, .count = 0};
    job.apex = job.anchor = tw_lanes3_of(tw_sub(from, labels->listener));
    job.settled = job.anchored = (float)(KEY_MARGIN * labels->straight_m);
    for (const tw_label *first = labels->items; first < labels->items + labels->count; first++)
        if (first->is_seen[source] >= 0 && tw_edge_reaches(first->edge, from, 0))
            extend_by(&job, first, 0);
    flush(&job);
}

static tw_vec3 point_before(const tw_edge_chain *chain, const tw_bend *bend)
{
    return bend > chain->bends ? tw_bend_point(bend - 1, 1) : chain->ends[0];
}

static void describe_step(extension *job, const tw_edge_chain *chain)
{
    const tw_labels *labels = &job->search->labels;
    const tw_bend *last = &chain->bends[chain->order - 1], *anchored = last;
    tw_vec3 apex = tw_edge_centre(last->edge, last->z_m), before = point_before(chain, last);
    tw_vec3 anchor = before;
    for (tw_vec3 after = apex;
         anchored > chain->bends && tw_distance(anchor, after) < TW_CLOSE_BENDS_M;) {
        after = anchor;
        anchor = point_before(chain, --anchored);
        job->anchor_m += (float)tw_distance(anchor, after);
    }
    const tw_edge *edge = job->last = last->edge;
    job->last_lanes =
        tw_gather_edges((const tw_edge *const[]){edge, edge, edge, edge}, labels->listener);
    job->before = tw_lanes3_of(tw_sub(before, labels->listener));
    job->apex = tw_lanes3_of(tw_sub(apex, labels->listener));
    job->anchor = tw_lanes3_of(tw_sub(anchor, labels->listener));
    job->before_m = (float)tw_max(
        chain->length_m - tw_distance(before, apex) - tw_distance(apex, labels->listener), 0);
    double scale = KEY_MARGIN * labels->straight_m *
                   tw_passage_shut_gain(&job->search->passage, chain, TW_RANK_THIRD);
    job->settled = (float)(scale * last->rank_before);
    job->anchored = (float)(scale * anchored->rank_before);
}

static bool holds_edge(const tw_edge_path *path, uint32_t id)
{
    for (int i = 0; i < path->chain.order; i++)
        if (path->ids[i] == id)
            return true;
    return false;
}

/* Of the last step, whose path is the spare. It may be blocked: later edges draw its apexes along.
 */
static void extend_step(tw_edge_search *search, double level, double ceiling)
{
    tw_labels *labels = &search->labels;
    const tw_edge_graph *graph = &search->passage.obstacles->graph;
    const tw_edge_path *path = &search->paths[search->path_count];
    const tw_edge_chain *chain = &path->chain;
    const tw_bend *last = &chain->bends[chain->order - 1];
    double slack_m = TW_APEX_DOUBT_M + (chain->order > 1 ? last[-1].edge->length_m / 2 : 0);
    if (!tw_edge_reaches(last->edge, point_before(chain, last), slack_m))
        return;
    extension job = {search, (int32_t)search->step_count - 1, level, ceiling, .count = 0};
    describe_step(&job, chain);
    /* No way on is much shorter than the straight one to the listener. */
    double least_worth =
        level * tw_max(0.8 * chain->length_m, labels->straight_m) / tw_max(job.settled, 1e-30);
    if (least_worth >= 1)
        return;
    uint32_t own = path->ids[chain->order - 1];
    search->work += (graph->starts[own + 1] - graph->starts[own]) * TW_LINK_WORK;
    for (size_t i = graph->starts[own]; i < graph->starts[own + 1]; i++) {
        const tw_label_slot *slot = tw_label_slot_of(labels, graph->links[i].to);
        if (tw_is_labelled(labels, slot) && slot->worth > least_worth &&
            !holds_edge(path, slot->id))
            extend_by(&job, &labels->items[slot->label], graph->links[i].face);
    }
    flush(&job);
}

/* Adds a step, and relaxes its path into the spare. */
static void take_step(tw_edge_search *search, tw_queued_edge item, const tw_edge *edge)
{
    const step *before = &search->steps[item.from];
    step *taken = &search->steps[search->step_count++];
    *taken = (step){item.from, item.face, item.id, before->order + 1, edge, {0}};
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
    chain->ends[0] = search->labels.sources[at - search->steps];
    chain->ends[1] = search->labels.listener;
    tw_chain_relax(chain);
    for (int i = 0; i < chain->order; i++)
        taken->z_m[i] = (float)chain->bends[i].z_m;
    path->rank = chain->rank * search->labels.straight_m;
    search->work += (size_t)chain->order * TW_BEND_WORK;
}

static bool source_sees(tw_edge_search *search, tw_label *first, tw_queued_edge item)
{
    if (first->is_seen[item.from] == 0) {
        bool is_seen =
            tw_sees_edge(&search->passage.obstacles->occluders, search->labels.sources[item.from],
                         first->edge, item.z_m, &search->passage.cache);
        first->is_seen[item.from] = is_seen ? 1 : -1;
        search->work += (size_t)2 * TW_RAY_WORK;
    }
    return first->is_seen[item.from] > 0;
}

/* Finds the paths down to the cut, or to `level` if that is higher. With `may_deepen`, it instead
 * returns false as soon as it is clear that the cut lies below the level. */
static bool find_paths(tw_edge_search *search, double level, bool may_deepen)
{
    tw_labels *labels = &search->labels;
    tw_queue_clear(&search->queue);
    search->step_count = SOURCES;
    size_t last_work = search->work + (labels->is_thorough ? THOROUGH_BUDGET : BUDGET);
    for (int source = 0; source < search->source_count; source++)
        extend_source(search, source, tw_max(cut_of(search), level));
    for (double top; (top = tw_queue_top(&search->queue)) > tw_max(cut_of(search), level);) {
        if (may_deepen && top < 4 * search->best && cut_of(search) < level)
            return false;
        if (search->step_count == MAX_STEPS || search->work > last_work) {
            search->missed = tw_max(search->missed, top / (2 * KEY_MARGIN));
            return true;
        }
        tw_queued_edge item = tw_queue_pop(&search->queue);
        tw_label *reached = &labels->items[tw_label_slot_of(labels, item.id)->label];
        if (item.from < SOURCES && !source_sees(search, reached, item))
            continue;
        take_step(search, item, reached->edge);
        const tw_edge_path *path = &search->paths[search->path_count];
        if (path->chain.order < TW_MAX_CHAIN)
            extend_step(search, tw_max(cut_of(search), level), item.key);
        if (path->chain.is_in_air && path->rank > cut_of(search))
            try_path(search);
    }
    search->missed = tw_max(search->missed, search->queue.dropped / (2 * KEY_MARGIN));
    return !may_deepen || cut_of(search) >= level;
}

/* Iterative deepening: how far to label depends on the cut, which depends on the best path. In a
 * small scene, labelling every edge costs less than searching twice. */
static void deepen(tw_edge_search *search)
{
    size_t straight_count = search->path_count;
    double straight_best = search->best;
    double level = search->best > 0 || search->labels.is_thorough ? cut_of(search) : CUT_SHARE / 2;
    for (;;) {
        double labelled = tw_labels_extend(&search->labels, level);
        bool is_spent = labelled > level;
        search->missed = is_spent ? labelled / 2 : 0;
        search->path_count = straight_count;
        search->best = straight_best;
        if (find_paths(search, is_spent ? FAINTEST : level, !is_spent))
            return;
        level = search->best > 0 ? cut_of(search) : tw_max(level / 4, FAINTEST);
    }
}

tw_edge_paths tw_search_edges(tw_edge_search *search, const tw_pose *pose)
{
    const tw_scene *scene = pose->scene;
    tw_passage_begin(&search->passage, pose);
    search->source_count = scene->has_ground ? 2 : 1;
    search->best = search->missed = 0;
    search->work = search->path_count = 0;
    tw_vec3 source = pose->source_at;
    try_straight_line(search, source);
    if (scene->has_ground)
        try_straight_line(search, (tw_vec3){source.x, source.y, 2 * scene->ground_z_m - source.z});
    tw_labels_begin(&search->labels, &search->passage, cut_of(search));
    deepen(search);

    /* A leg between two small edges that are far apart is not in a large scene's graph. */
    bool may_lack_link = search->best == 0 && scene->obstacles->graph.has_range &&
                         search->labels.straight_m > 4 * TW_LEAST_RANGE_M;
    bool is_partial = search->missed > tw_max(HIGHEST_CUT_SHARE * search->best, FAINTEST) ||
                      search->passage.has_overflowed || may_lack_link;
    size_t effort = (search->work + search->labels.work) / WORK_PER_EFFORT;
    return (tw_edge_paths){search->paths, search->path_count, cut_of(search), is_partial,
                           effort,        &search->passage};
}
