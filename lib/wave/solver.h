/* One run of the solver: a pulse at the source, and the pressure at each listener until it has died
 * away. */
#ifndef TW_WAVE_SOLVER_H
#define TW_WAVE_SOLVER_H

#include "base/memory.h"
#include "wave/grid.h"

/* Time is allowed for the wake of an arrival, and for the fade that ends a recording. */
#define TW_WAKE_S 0.018

typedef struct tw_wave_recording {
    TW_ARRAY(float) samples; /* a frame of all the listeners for each sweep, from time 0 */
    size_t frames;
    tw_wave_outcome *outcomes; /* for each listener */
} tw_wave_recording;

/* Adds to the result's `updates` and `stepping_s`, and raises its `duration_s`. `later_updates` are
 * those that are expected of the runs after this. The recording starts as {0}, and is the caller's
 * to free even on failure. */
tw_status tw_wave_record(const tw_wave_problem *problem, const tw_wave_run *run,
                         tw_wave_progress progress, double later_updates,
                         tw_wave_recording *recording, tw_wave_result *result, tw_error *error);
void tw_wave_recording_free(tw_wave_recording *recording);

/* A run lasts until its last quarter holds no more than this share of any listener's energy. An
 * impulse response goes on for longer, so that its decay can be measured. */
static inline double tw_wave_tail_share(const tw_wave_options *options)
{
    return options->impulse_rate_hz > 0 ? 3e-5 : 3e-3;
}

static inline double tw_wave_longest_s(const tw_wave_options *options)
{
    return options->longest_s > 0 ? options->longest_s : TW_WAVE_USUAL_LONGEST_S;
}

/* The least that a run lasts, if its listeners are at most `farthest_m` away by air: until the
 * window has closed, or else an echo could have come back from any corner of the domain. */
double tw_wave_shortest_s(const tw_wave_problem *problem, const tw_wave_grid *grid,
                          double farthest_m);

#endif
