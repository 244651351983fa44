/* Sound through walls, by rays from the listener to points in a sphere round the source.
 *
 * Layers multiply along a ray, and rays average as energy, so a gap wins as real gaps do: one clear
 * ray and twelve at 46 dB give 11.14 dB. Lab losses are for diffuse sound, so the angle of a ray
 * changes nothing. Proved in tests/propagation/test_walls.c. */
#ifndef TW_PROPAGATION_WALLS_H
#define TW_PROPAGATION_WALLS_H

#include "propagation/query.h"

typedef struct tw_wall_rays {
    tw_spectrum transmission; /* the mean of the rays, each capped, in the model's bands */
    int count;                /* of the rays whose points the source can see */
    bool line_is_blocked;     /* the source's own ray meets something */
} tw_wall_rays;

tw_status tw_trace_walls(const tw_query *query, size_t rays, tw_wall_rays *result, tw_error *error);

#endif
