/* The paths by which reverberation goes from one room to another, and the energy of each.
 *
 * A path here is a sequence of coupled rooms, which may come back to one that it has left: that
 * is how a live neighbour gives a dead room a double-slope decay. There are infinitely many, so
 * the strongest are kept (ours). Paths that begin alike share their stages, and so form a tree:
 *
 *     source in A --> [A] --+--> [B]* --> [A] --> [B]*       * is heard by a listener in B
 *                           +--> [C] ---> [B]*
 *
 * Tested in tests/render/test_reverb.c. */
#ifndef TW_RENDER_REVERB_PLAN_H
#define TW_RENDER_REVERB_PLAN_H

#include "propagation/room/diffuse.h"
#include "propagation/room/probe.h"

/* One room on a path. Energies are relative to the direct sound at 1 m. */
typedef struct tw_reverb_stage {
    size_t parent; /* the earlier stage that feeds it; the source feeds the first */
    int room;
    bool is_heard; /* it is the listener's room */
    double t60_s[TW_THIRDS];
    double energy[TW_THIRDS]; /* of the path up to here */
} tw_reverb_stage;

/* The doorway by which the first path enters the listener's room. */
typedef struct tw_reverb_inlet {
    bool exists;  /* this and the stage stay as they are first planned */
    size_t stage; /* on its far side */
    tw_vec3 centre;
    double area_m2;
    double strength_m2; /* the listener's A, times the fraction of the energy that comes this way */
} tw_reverb_inlet;

/* Ours. The fraction of the reverberation that is heard straight from the inlet, which radiates
 * into half of space and is no louder for being nearer than its own size. */
double tw_inlet_fraction(const tw_reverb_inlet *inlet, tw_vec3 listener_at);

/* Starts as {0}, and ends with free(plan.stages.items). */
typedef struct tw_reverb_plan {
    TW_ARRAY(tw_reverb_stage) stages;
    double energy[TW_THIRDS]; /* at the listener, by all paths, kept or not */
    tw_reverb_inlet inlet;
} tw_reverb_plan;

/* Evaluates a plan's stages again, and adds any that have come to matter. `rooms` are the source's
 * and the listener's, both declared, and the same each time. */
tw_status tw_plan_reverb(tw_reverb_plan *plan, const tw_diffuse *diffuse, size_t room_count,
                         const int rooms[2], tw_error *error);

/* The same for one space, of some volume, that holds both. */
tw_status tw_plan_single_room_reverb(tw_reverb_plan *plan, const tw_space *space, tw_error *error);

/* The mean of the thirds at 500 and 1000 Hz. */
double tw_mid_band_mean(const double thirds[TW_THIRDS]);

/* A stage's decay time at 500 and 1000 Hz, as far as a delay network can play it. */
double tw_mid_band_t60_s(const double t60_s[TW_THIRDS]);

#endif
