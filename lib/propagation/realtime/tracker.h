/* Tracks a scene's sources through time, as their models would.
 *
 * Those of `game` go through the scheduler, on a clock of `frames_per_s`. Any other is traced whole
 * whenever an end, the head or a door has moved, and until its model has settled. */
#ifndef TW_PROPAGATION_REALTIME_TRACKER_H
#define TW_PROPAGATION_REALTIME_TRACKER_H

#include "propagation/query.h"

typedef struct tw_tracker tw_tracker;

/* Whether a source, the first listener or any door has keys that differ. */
bool tw_selection_moves(const tw_selection *selection);

/* Whether its paths round edges are tracked as arrivals of their own: see edge_arrivals.h. */
bool tw_has_edge_arrivals(const tw_source *source);

typedef struct tw_tracker_options {
    double from_s;      /* the time of the first tick */
    bool ignores_range; /* `attenuation` will not be heard */
    bool borrows;       /* a source may start from the rays of another with its owner */
    bool remembers;     /* models keep a state; otherwise each answer is the settled one */
    bool retards;       /* `physical` traces from where the sound was emitted: see flight.h */
    bool is_binaural;   /* the arrivals will be heard at two ears */
} tw_tracker_options;

/* For the selection's sources and its first listener. */
tw_status tw_tracker_create(const tw_selection *selection, const tw_tracker_options *options,
                            tw_tracker **tracker, tw_error *error);
void tw_tracker_destroy(tw_tracker *tracker);

/* Runs the ticks up to this time. */
tw_status tw_tracker_advance(tw_tracker *tracker, double time_s, tw_error *error);

typedef struct tw_tracked {
    tw_pose pose;
    tw_arrivals arrivals; /* none for a `game` source that has been out of range from its start */
    const tw_arrival *unsplit; /* their sum as it is traced, if they are edge arrivals; or NULL */
    int rays;                  /* wall rays that were cast since the source was last asked for */
    bool is_off_map;           /* it was asked anew, and the listener is beyond its soundmap */
} tw_tracked;

/* A source, by its place in the selection, at that time. It costs nothing until it is first asked
 * for, nor after it has ended. */
tw_status tw_tracker_ask(tw_tracker *tracker, size_t source, tw_tracked *tracked, tw_error *error);
void tw_tracker_end(tw_tracker *tracker, size_t source);

#endif
