/* Sources and listeners between the cells: the weights that interpolate the pressure at a point.
 * A source is spread by the same weights, so the two can be swapped. */
#ifndef TW_WAVE_TAPS_H
#define TW_WAVE_TAPS_H

#include "wave/stencils.h"

enum { TW_TAP_WIDTH = 4, TW_MAX_TAPS = TW_TAP_WIDTH * TW_TAP_WIDTH * TW_TAP_WIDTH };

typedef struct tw_point_taps {
    size_t count; /* 0 if the point is not in the source's air */
    tw_tap taps[TW_MAX_TAPS];
} tw_point_taps;

/* `holder` is the volume that the point is in. `nodes` is NULL, or is given each tap's volume. */
void tw_find_taps(const tw_voxels *voxels, tw_voxel holder, tw_vec3 point, tw_point_taps *found,
                  tw_voxel_node nodes[TW_MAX_TAPS]);

/* The weight of node `index` when interpolating at `at` between `count` nodes at 0, 1, 2... */
static inline double tw_lagrange_weight(int index, int count, double at)
{
    double weight = 1;
    for (int other = 0; other < count; other++)
        weight *= other == index ? 1 : (at - other) / (index - other);
    return weight;
}

#endif
