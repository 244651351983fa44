/* A priority queue of edges to go on to, as a binary max-heap of fixed size. */
#ifndef TW_PROPAGATION_PATHS_EDGE_QUEUE_H
#define TW_PROPAGATION_PATHS_EDGE_QUEUE_H

#include <stddef.h>
#include <stdint.h>

enum { TW_MAX_QUEUED = 1 << 14 };

typedef struct tw_queued_edge {
    float key, z_m;
    uint32_t id;
    int32_t from; /* the search's own number for where it is reached from */
    union {
        float worth;  /* backwards */
        int32_t face; /* forwards: that of the link */
    };
} tw_queued_edge;

typedef struct tw_edge_queue {
    size_t count;
    float dropped; /* the highest key that found no room */
    tw_queued_edge items[TW_MAX_QUEUED];
} tw_edge_queue;

static inline void tw_queue_clear(tw_edge_queue *queue)
{
    queue->count = 0;
    queue->dropped = 0;
}

static inline void tw_queue_push(tw_edge_queue *queue, tw_queued_edge item)
{
    if (queue->count == TW_MAX_QUEUED) {
        queue->dropped = item.key > queue->dropped ? item.key : queue->dropped;
        return;
    }
    size_t at = queue->count++;
    for (; at > 0 && queue->items[(at - 1) / 2].key < item.key; at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = item;
}

static inline tw_queued_edge tw_queue_pop(tw_edge_queue *queue)
{
    tw_queued_edge *items = queue->items, top = items[0], last = items[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count && items[child + 1].key > items[child].key;
        if (items[child].key <= last.key)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return top;
}

static inline double tw_queue_top(const tw_edge_queue *queue)
{
    return queue->count > 0 ? queue->items[0].key : 0;
}

#endif
