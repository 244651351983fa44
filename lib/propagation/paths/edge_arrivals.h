/* From the edge finder's paths to arrivals, each with its own delay and direction, for rendering.
 *
 *     paths --> merge the alike --> keep the loudest --> match to the last --> scale to the sum
 *
 * One voice for each path would not do. At a shadow boundary one path vanishes as its partner
 * changes sign, and only their sum is continuous. So paths that are alike in length and direction
 * are summed as pressures first. Ours: every step but the matching is a soft decision, so that an
 * arrival begins and ends at a gain of 0. Tested in tests/render/test_edge_arrivals.c. */
#ifndef TW_PROPAGATION_PATHS_EDGE_ARRIVALS_H
#define TW_PROPAGATION_PATHS_EDGE_ARRIVALS_H

#include "propagation/paths/finders.h"

/* What is remembered of one source's arrivals, so that they keep their ids. NULL when memory runs
 * out; free() ends it. Their level is set at one point, or if `is_binaural` as the mean over a
 * head: making up for a null at its centre would be too loud at the ears. */
tw_edge_history *tw_edge_history_create(bool is_binaural);

/* Splits the one arrival of a combined answer, in thirds, and keeps its level in each octave. The
 * direct arrival is left with what passes through the solids. `stopped` is tw_mean_of_stopped. */
tw_status tw_split_edge_arrivals(const tw_query *query, const tw_paths *paths,
                                 const tw_spectrum *stopped, tw_arrivals *arrivals,
                                 tw_error *error);

#endif
