#include "propagation/paths/edge_labels.h"

/* A label's key may be too low by this factor. */
#define MARGIN 2.0

/* In a large scene, a way to an edge is only tried if it could be this many times better than the
 * last. */
#define IMPROVEMENT 3.0

/* A large scene has more edges than this, and a budget of work. */
enum { FEW_EDGES = 200, BUDGET = 200000 };

void tw_gather_labels(const tw_labels *labels, const tw_label *const items[TW_LANES],
                      tw_label_lanes *lanes)
{
    const tw_edge *const edges[] = {items[0]->edge, items[1]->edge, items[2]->edge, items[3]->edge};
    lanes->edges = tw_gather_edges(edges, labels->listener);
    lanes->next = TW_GATHER_POINTS(items, next, labels->listener);
    lanes->far = TW_GATHER_POINTS(items, far, labels->listener);
    lanes->worth = TW_GATHER(items, worth);
    lanes->tail_m = TW_GATHER(items, tail_m);
    lanes->far_worth = TW_GATHER(items, far_worth);
    lanes->far_m = TW_GATHER(items, far_m);
}

void tw_estimate_onwards(const tw_label_lanes *lanes, const tw_lanes3 *from, tw_estimate *bend)
{
    tw_estimate_bend(&lanes->edges, from, &lanes->next, bend);
    tw_lanes bound = tw_detour_bound(bend->in_m + bend->out_m + lanes->far_m, *from, lanes->far);
    bend->rank = tw_lanes_min(bend->rank * lanes->worth, bound * lanes->far_worth);
}

/* False once the table is too full. */
static bool claim(tw_labels *labels, tw_label_slot *slot, uint32_t id)
{
    if (slot->search != labels->search) {
        if (labels->slot_count == TW_LABEL_SLOTS * 3 / 4)
            return false;
        labels->slot_count++;
        *slot = (tw_label_slot){id, labels->search, -1, 0, 0};
    }
    return true;
}

/* Edges that wait to be estimated together, as ways to one label, or with NULL to the listener. */
typedef struct batch {
    tw_labels *labels;
    const tw_label *after;
    tw_label_lanes after_lanes;
    int count;
    const tw_edge *edges[TW_LANES];
    uint32_t ids[TW_LANES];
} batch;

/* The source, or its image for an edge that is one too, as counted from the listener. */
static tw_vec3 source_for(const tw_labels *labels, const tw_edge *edge)
{
    const tw_scene *scene = labels->passage->pose->scene;
    bool is_image =
        scene->has_ground && tw_edge_centre(edge, edge->length_m / 2).z < scene->ground_z_m;
    return tw_sub(labels->sources[is_image], labels->listener);
}

static void offer(const batch *waiting, int lane, float key, float z_m, float worth)
{
    tw_labels *labels = waiting->labels;
    const tw_label *after = waiting->after;
    const tw_edge *edge = waiting->edges[lane];
    tw_queued_edge item = {key, z_m, waiting->ids[lane], -1, .worth = worth};
    if (after) {
        tw_label_slot *slot = tw_label_slot_of(labels, item.id);
        if ((slot->search == labels->search && key <= slot->key) ||
            !tw_edge_reaches(edge, after->apex, TW_APEX_DOUBT_M + after->edge->length_m / 2) ||
            !tw_edge_reaches(after->edge, tw_edge_centre(edge, z_m),
                             TW_APEX_DOUBT_M + edge->length_m / 2) ||
            !claim(labels, slot, item.id))
            return;
        slot->key = key;
        slot->worth = worth;
        item.from = (int32_t)(after - labels->items);
    }
    tw_queue_push(&labels->queue, item);
}

static void flush(batch *waiting)
{
    tw_labels *labels = waiting->labels;
    const tw_edge *const *edges = waiting->edges;
    if (waiting->count == 0)
        return;
    for (int lane = waiting->count; lane < TW_LANES; lane++)
        waiting->edges[lane] = edges[0];
    tw_edge_lanes lanes = tw_gather_edges(edges, labels->listener);
    tw_lanes3 source = tw_lanes3_from(source_for(labels, edges[0]), source_for(labels, edges[1]),
                                      source_for(labels, edges[2]), source_for(labels, edges[3]));
    tw_lanes3 target = tw_lanes3_of(
        tw_sub(waiting->after ? waiting->after->apex : labels->listener, labels->listener));
    tw_estimate own, onwards = {.rank = tw_lanes_of(1)};
    tw_estimate_bend(&lanes, &source, &target, &own);
    tw_lanes rank = own.rank, way_m = own.in_m + own.out_m;
    if (waiting->after) {
        const tw_label_lanes *after = &waiting->after_lanes;
        tw_estimate_onwards(after, &own.apex, &onwards);
        way_m = own.in_m + onwards.in_m + onwards.out_m;
        rank = tw_lanes_min(rank * onwards.rank,
                            after->far_worth *
                                tw_detour_bound(way_m + after->far_m, source, after->far));
        way_m += after->tail_m;
    }
    tw_lanes key = rank * (float)labels->straight_m / way_m;
    for (int lane = 0; lane < waiting->count; lane++)
        if (key[lane] * MARGIN > labels->least_rank)
            offer(waiting, lane, key[lane], own.z_m[lane], onwards.rank[lane]);
    labels->work += (size_t)waiting->count * TW_ESTIMATE_WORK;
    waiting->count = 0;
}

static void add_to_batch(batch *waiting, const tw_edge *edge, uint32_t id)
{
    waiting->edges[waiting->count] = edge;
    waiting->ids[waiting->count++] = id;
    if (waiting->count == TW_LANES)
        flush(waiting);
}

static void seed(void *user, uint32_t listed)
{
    batch *waiting = user;
    tw_labels *labels = waiting->labels;
    const uint32_t *ids = labels->passage->obstacles->ids;
    /* An edge that moves is listed several times over. */
    if (listed >= TW_LEAF_EDGES && ids[listed - TW_LEAF_EDGES] == ids[listed])
        return;
    const tw_edge *edge = tw_passage_edge(labels->passage, ids[listed]);
    labels->work += (size_t)2 * TW_LINK_WORK;
    if (edge && tw_edge_reaches(edge, labels->listener, 0))
        add_to_batch(waiting, edge, ids[listed]);
}

void tw_labels_begin(tw_labels *labels, tw_passage *passage, double least_rank)
{
    const tw_pose *pose = passage->pose;
    labels->passage = passage;
    labels->listener = pose->listener_at;
    labels->sources[0] = labels->sources[1] = pose->source_at;
    labels->sources[1].z = 2 * pose->scene->ground_z_m - pose->source_at.z;
    labels->straight_m = tw_max(tw_distance(pose->source_at, pose->listener_at), 1e-9);
    labels->least_rank = least_rank;
    labels->is_thorough = passage->obstacles->fixed_count <= FEW_EDGES;
    labels->work = labels->slot_count = labels->count = 0;
    tw_queue_clear(&labels->queue);
    if (++labels->search == 0) {
        for (size_t i = 0; i < TW_LABEL_SLOTS; i++)
            labels->slots[i].search = 0;
        labels->search = 1;
    }
    batch waiting = {labels, .count = 0};
    tw_bvh_visit_along(&passage->obstacles->graph.tree, pose->source_at,
                       tw_sub(pose->listener_at, pose->source_at), 1, seed, &waiting);
    flush(&waiting);
}

/* The side of the plane through an edge and a point on which the edge's shadow lies, as a unit
 * vector. It is 0 if the edge casts none, since the point is above both of its faces. */
static tw_vec3 shadow_side(const tw_edge *edge, tw_vec3 point)
{
    tw_vec3 offset = tw_sub(point, edge->origin);
    if (tw_min(tw_dot(offset, edge->v), tw_dot(offset, edge->last_normal)) > TW_APEX_DOUBT_M)
        return (tw_vec3){0, 0, 0};
    tw_vec3 across = tw_unit(tw_cross(edge->along, offset));
    tw_vec3 inwards =
        tw_is_knife(edge) ? edge->u : tw_scale(tw_add(edge->v, edge->last_normal), -1);
    return tw_scale(across, tw_dot(across, inwards) < 0 ? -1 : 1);
}

/* A taut path can only come from the edge's shadow. */
static void offer_neighbours(tw_labels *labels, const tw_label *own)
{
    const tw_edge_graph *graph = &labels->passage->obstacles->graph;
    tw_vec3 side = shadow_side(own->edge, own->next);
    if (tw_dot(side, side) == 0)
        return;
    double boundary_m = tw_dot(own->edge->origin, side) - 2 * own->edge->radius_m;
    double improvement = labels->is_thorough ? 1 : IMPROVEMENT;
    batch waiting = {labels, own, .count = 0};
    tw_gather_labels(labels, (const tw_label *const[]){own, own, own, own}, &waiting.after_lanes);
    labels->work += (graph->starts[own->id + 1] - graph->starts[own->id]) * TW_LINK_WORK;
    for (size_t i = graph->starts[own->id]; i < graph->starts[own->id + 1]; i++) {
        tw_edge_link link = graph->links[i];
        const tw_label_slot *slot = tw_label_slot_of(labels, link.to);
        if (slot->search == labels->search &&
            (slot->label >= 0 || slot->worth * improvement >= own->worth))
            continue;
        const tw_edge *edge = tw_passage_edge(labels->passage, link.to);
        if (edge && (link.face || tw_dot(edge->origin, side) + edge->radius_m +
                                          tw_max(edge->length_m * tw_dot(edge->along, side), 0) >=
                                      boundary_m))
            add_to_batch(&waiting, edge, link.to);
    }
    flush(&waiting);
}

static tw_label label_of(const tw_labels *labels, tw_queued_edge item, const tw_edge *edge)
{
    tw_label own = {item.id, .edge = edge, .worth = item.worth, .far_worth = item.worth};
    own.apex = tw_edge_centre(edge, item.z_m);
    own.next = own.far = labels->listener;
    if (item.from < 0)
        return own;
    const tw_label *after = &labels->items[item.from];
    double z_m = tw_edge_apex(after->edge, own.apex, after->next);
    own.next = own.far = tw_edge_centre(after->edge, tw_clamp_to_edge(after->edge, z_m));
    own.tail_m = after->tail_m + tw_distance(own.next, after->next);
    if (tw_distance(own.apex, own.next) < TW_CLOSE_BENDS_M) {
        own.far = after->far;
        own.far_worth = after->far_worth;
        own.far_m = after->far_m + tw_distance(own.next, after->next);
    }
    return own;
}

static void settle_next(tw_labels *labels)
{
    tw_passage *passage = labels->passage;
    tw_queued_edge item = tw_queue_pop(&labels->queue);
    tw_label_slot *slot = tw_label_slot_of(labels, item.id);
    if (tw_is_labelled(labels, slot))
        return;
    const tw_edge *edge = tw_passage_edge(passage, item.id);
    labels->work += (size_t)2 * TW_RAY_WORK;
    if ((item.from < 0 && !tw_sees_edge(&passage->obstacles->occluders, labels->listener, edge,
                                        item.z_m, &passage->cache)) ||
        !claim(labels, slot, item.id))
        return;
    slot->label = (int32_t)labels->count++;
    slot->worth = item.worth;
    labels->items[slot->label] = label_of(labels, item, edge);
    offer_neighbours(labels, &labels->items[slot->label]);
}

double tw_labels_extend(tw_labels *labels, double rank)
{
    while (tw_queue_top(&labels->queue) * MARGIN > rank) {
        if (labels->count == TW_MAX_LABELS || (!labels->is_thorough && labels->work > BUDGET))
            return tw_max(tw_queue_top(&labels->queue), rank);
        settle_next(labels);
    }
    return tw_max(labels->queue.dropped, rank);
}
