/* The ray cache of one voice: each sample point's last ray, and the paths.
 *
 * Rays are amortised over time. An update casts the source's own ray, and leaves others pending:
 * the next few sample points in round-robin order or, after a sudden change, all of them. */
#ifndef TW_PROPAGATION_REALTIME_RAY_CACHE_H
#define TW_PROPAGATION_REALTIME_RAY_CACHE_H

#include "propagation/paths/combine.h"

/* The scene as it stands for one voice at one time. */
typedef struct tw_snapshot {
    tw_query query;
    uint64_t door_moves; /* changes whenever any door does */
} tw_snapshot;

typedef struct tw_ray_cache {
    tw_wall_ray *rays;   /* one for each sample point */
    tw_snapshot updated; /* when the last update began; its scene is NULL before the first */
    bool is_copied;      /* the rays are a donor's, and `updated` is too */
    int next_point;      /* whose turn it is, counted from the first after the source's own */
    int pending;         /* points that the update has yet to cast to */
    uint64_t cast;       /* a tally of the rays that were cast, for the caller to clear */
    tw_paths *paths;
    tw_snapshot searched; /* what `paths` holds for; its scene is NULL if nothing */
    bool awaits_edges;    /* `paths` only stands in for a first search of `paths: auto` */
} tw_ray_cache;

/* Whether either end has jumped since the last update, or the rays or paths are not yet
 * the voice's own. */
bool tw_ray_cache_is_stale(const tw_ray_cache *cache, const tw_snapshot *now);

/* Casts the source's own ray, and decides how many are pending. */
tw_status tw_ray_cache_begin_update(tw_ray_cache *cache, const tw_snapshot *now, tw_error *error);

/* Casts to this many of the pending points. */
tw_status tw_ray_cache_cast_pending(tw_ray_cache *cache, const tw_snapshot *now, int count,
                                    tw_error *error);

/* Whether its rays were cast near enough to stand for those of another voice. */
bool tw_ray_cache_can_donate(const tw_ray_cache *cache, const tw_snapshot *now);

/* Fills the cache at once, from `donor` or with NULL by a trace of its own. The donor may be the
 * cache itself. Ours: copied rays are checked against the source's own ray, since a wall may stand
 * between two places that are near. */
tw_status tw_ray_cache_fill(tw_ray_cache *cache, const tw_ray_cache *donor, const tw_snapshot *now,
                            tw_error *error);

/* With `paths: auto`, searches for the paths round edges, unless neither an end nor a door has
 * moved since the last search. Its cost is in wall rays that take about as long. */
tw_status tw_ray_cache_find_edges(tw_ray_cache *cache, const tw_snapshot *now, int *cost_rays,
                                  tw_error *error);

/* Combines the cached rays with the paths. Declared ones are found here, as the result goes out and
 * not when its rays were cast, so that a door which moved in between leaves no stale loss. */
tw_status tw_ray_cache_evaluate(tw_ray_cache *cache, const tw_snapshot *now, tw_arrival *arrival,
                                tw_error *error);

#endif
