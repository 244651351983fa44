/* Sound through walls, by rays from the listener to points in a sphere round the source.
 *
 * Layers multiply along a ray. Lab losses are for diffuse sound, so the angle of a ray changes
 * nothing. Proved in tests/propagation/test_walls.c. */
#ifndef TW_PROPAGATION_RAYS_WALL_RAYS_H
#define TW_PROPAGATION_RAYS_WALL_RAYS_H

#include "propagation/query.h"

enum { TW_MAX_OPENINGS = 8 };

struct tw_wall_ray {
    bool is_seen;             /* by the source; a ray that is not has nothing else */
    bool is_blocked;          /* it meets something */
    tw_spectrum transmission; /* in the model's bands, capped for flanking; without the screens that
                                 it bends round */
    size_t opening_count;     /* the first doorways whose mid-plane it crosses inside the opening */
    int openings[TW_MAX_OPENINGS];
};

/* Casts to the sample points with these indices, or with NULL to the first `count`, and puts each
 * result at its index in `rays`. Point 0 is the source's own, and is always seen. */
tw_status tw_cast_wall_rays(const tw_query *query, const size_t *indices, size_t count,
                            tw_wall_ray *rays, tw_error *error);

#endif
