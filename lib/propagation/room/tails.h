/* Which of a source's recorded tails fits the space that it sounds in. Tested in
 * tests/cli/test_reflections.c. */
#ifndef TW_PROPAGATION_ROOM_TAILS_H
#define TW_PROPAGATION_ROOM_TAILS_H

#include "propagation/room/probe.h"

/* Probes at the source. An open space takes the tail that is `open`, and a closed one that with the
 * smallest `up_to_m3` that holds it. Failing those it is the tail with neither, or else NULL. */
tw_status tw_choose_tail(const tw_query *query, tw_space *space, const tw_tail **tail,
                         tw_error *error);

#endif
