/* What encloses a declared room: its real volume, its surfaces, and what lies behind them.
 *
 * Ours: numerical integration by scan lines along each of the three axes, one for each tile
 * (propagation/room/tiles.h). A line of cross-section a that hits a surface with normal n stands
 * for a |n . axis| of it, and the three add up to its area at any slant, because n is a unit
 * vector. Boxes along the axes come out exact. Tested in tests/propagation/test_diffuse.c. */
#ifndef TW_PROPAGATION_ROOM_ENCLOSURE_H
#define TW_PROPAGATION_ROOM_ENCLOSURE_H

#include "propagation/room/air.h"

#define TW_ONLY_AIR ((tw_tag){-1, -1})

/* All the surface that has one face and one room behind it. */
typedef struct tw_patch {
    int behind;               /* the room itself for furniture */
    tw_tag face;              /* TW_ONLY_AIR for a hole, or a side that has no wall */
    tw_spectrum transmission; /* the mean by area, in thirds, with no cap or scale */
    double area_m2;
    tw_vec3 centre;
} tw_patch;

typedef struct tw_enclosure {
    double volume_m3;
    TW_ARRAY(tw_patch) patches; /* without its doorways */
} tw_enclosure;

/* The same for every source and time. It starts as {0}, and `patches` is the caller's to free. */
tw_status tw_trace_enclosure(const tw_query *query, tw_room_air *air, int room,
                             tw_enclosure *enclosure, tw_error *error);

#endif
