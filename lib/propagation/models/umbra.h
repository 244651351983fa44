/* Where a listener stands in the shadow that a scene casts from a source, in the level plane of the
 * listener's ears.
 *
 * An occluder's vertex V falls on that plane where the ray from the source L through it does:
 * P = V + (d - N.V) / (N.V - N.L) (V - L) (Blinn, 1988). Ours: the outline is found by turning that
 * ray until it comes clear, so that the shadows of all that a ray can meet join into one, less the
 * openings. Proved in tests/propagation/test_shadow.c. */
#ifndef TW_PROPAGATION_MODELS_UMBRA_H
#define TW_PROPAGATION_MODELS_UMBRA_H

#include "propagation/query.h"

/* Ours: a shadow counts as no wider than this to each side, where its half-width is the distance
 * from the source. Round a room it would have no centre line. */
#define TW_WIDEST_HALF_ANGLE_DEG 45.0

/* In the light, all but `rays` is zero. */
typedef struct tw_umbra {
    double depth_m;  /* to the nearest occluder, along the line to the source */
    double length_m; /* from that occluder to the shadow's far end */
    double offset;   /* from the centre line, as a share of the half-width */
    /* 1, unless the shadow begins at some gap from its occluder. Then it rises from 0 there to 1 at
     * twice that gap. */
    double onset;
    int rays; /* that were cast */
} tw_umbra;

/* No shadow is longer than `longest_m`. Beyond that, only the depth and length are found. */
tw_status tw_find_umbra(const tw_query *query, double longest_m, tw_umbra *umbra, tw_error *error);

#endif
