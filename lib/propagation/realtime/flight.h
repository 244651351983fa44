/* Sound in flight between moving ends. What is heard at time t left the source at the retarded
 * time t - T, where
 *
 *     c T = | source(t - T) - listener(t) |
 *
 * A delay of T gives both Doppler shifts: 1 / (1 - v/c) for a source that nears at v, and 1 + v/c
 * for a listener.
 *
 * Ours: a move between two keys is a jump, or teleport, if it is as fast as sound, or is brief and
 * far faster than the moves on either side. A jump is not motion. It takes effect at once, as if
 * the end had always been on its new course, so T always has one value.
 *
 * Tested in tests/cli/test_render_motion.c. */
#ifndef TW_PROPAGATION_REALTIME_FLIGHT_H
#define TW_PROPAGATION_REALTIME_FLIGHT_H

#include "propagation/query.h"

/* Where the source was when it emitted what is at `listener_at` at this time. That is never
 * further back than the end of its last jump. */
tw_vec3 tw_emission_point(const tw_source *source, tw_vec3 listener_at, double time_s);

/* The delay of an arrival that was worked out for a pose, from its own retarded time. */
double tw_retarded_delay_s(const tw_pose *pose, const tw_arrival *arrival);

/* Whether any part of a jump lies between two times. */
bool tw_jumps_between(const tw_track *position, double sound_m_s, double from_s, double to_s);

typedef struct tw_pace {
    double fastest_m_s;    /* apart from jumps, and so slower than sound */
    double longest_jump_s; /* of jumps that follow one another without a break */
} tw_pace;

tw_pace tw_pace_of(const tw_track *position, double sound_m_s);

#endif
