/* Sound round screens: each free edge is a phantom source, with its own delay, polarity and
 * direction. docs/screens.md gives the rules, and tests/propagation/test_screens.c holds the code
 * to them. */
#ifndef TW_PROPAGATION_PATHS_PHANTOMS_H
#define TW_PROPAGATION_PATHS_PHANTOMS_H

#include "propagation/query.h"

/* One edge's path, explained. */
struct tw_phantom {
    const tw_screen *screen;
    tw_side side;
    tw_vec3 bend;
    double length_m;
    bool is_inverted;
    tw_spectrum transmission; /* in the model's bands, relative to free field */
};

/* What the screens do to a source's direct arrival. */
typedef struct tw_screening {
    bool is_screened;     /* if not, the rest is unset */
    tw_spectrum straight; /* a factor on the wall rays, which are priced without screens */
    tw_spectrum lit;      /* the part of that factor which applies where a screen is only passed */
    tw_spectrum round;    /* the energy of the paths that are folded into it */
    tw_vec3 towards;      /* the sum of their directions, each times its energy at 500-1000 Hz */
} tw_screening;

/* Appends the loudest paths to `apart`, which holds the direct arrival of a model with an FIR. With
 * NULL they are folded into `screening` instead. Between rooms that doorways join there are no
 * paths, since those would count the doorways twice, and `straight` is all that the screens let by.
 */
tw_status tw_find_screening(const tw_query *query, bool has_routes, tw_screening *screening,
                            tw_arrivals *apart, tw_error *error);

/* For a model with an FIR that knows no edges: if `settings.phantoms` is on, adds the paths round
 * the screens to its finished answer. */
tw_status tw_add_phantoms(const tw_query *query, tw_answer *answer, tw_error *error);

#endif
