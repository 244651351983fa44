/* What the scheduler remembers of one voice: each sample point's last ray, and the paths that bend.
 *
 * An update casts the source's own ray, and then owes either the next few points in turn or, after
 * a sudden change, all of them. */
#ifndef TW_PROPAGATION_REALTIME_RAY_CACHE_H
#define TW_PROPAGATION_REALTIME_RAY_CACHE_H

#include "propagation/paths/transmission.h"

/* The scene as it stands for one voice. */
typedef struct tw_snapshot {
    tw_query query;
    uint64_t door_moves; /* changes whenever any door does */
} tw_snapshot;

typedef struct tw_ray_cache {
    tw_wall_ray *rays;   /* one for each sample point */
    tw_snapshot updated; /* when the last update began; its scene is NULL before the first */
    bool is_borrowed;    /* the rays are another voice's, and `updated` is too */
    int next_point;      /* whose turn it is, counted from the first after the source's own */
    int owed;            /* points that the update has yet to cast to */
    uint64_t cast;       /* a tally of the rays that were cast, for the caller to clear */
    tw_routes routes;
    tw_screening screening;
    tw_snapshot routed; /* what those two hold for; its scene is NULL if nothing */
} tw_ray_cache;

/* Whether either end has jumped since the last update, or the rays are borrowed. */
bool tw_ray_cache_is_far_behind(const tw_ray_cache *memory, const tw_snapshot *now);

/* Casts the source's own ray, and settles what is owed. */
tw_status tw_ray_cache_begin_update(tw_ray_cache *memory, const tw_snapshot *now, tw_error *error);

/* Casts to this many of the points that are owed. */
tw_status tw_ray_cache_cast_owed(tw_ray_cache *memory, const tw_snapshot *now, int count,
                                 tw_error *error);

/* Whether its rays were cast near enough to stand for those of another voice. */
bool tw_ray_cache_can_lend(const tw_ray_cache *memory, const tw_snapshot *now);

/* Fills the memory at once, from `lender` or with NULL by a trace of its own. The lender may be the
 * memory itself. Ours: a loan is checked against the source's own ray, since a wall may stand
 * between two places that are near. */
tw_status tw_ray_cache_fill(tw_ray_cache *memory, const tw_ray_cache *lender,
                            const tw_snapshot *now, tw_error *error);

/* The remembered rays together with the paths. Those are priced here, as the result goes out and
 * not when its rays were cast, so that a door which moved in between leaves no stale price. */
tw_status tw_ray_cache_price(tw_ray_cache *memory, const tw_snapshot *now, tw_arrival *arrival,
                             tw_error *error);

#endif
