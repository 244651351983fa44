/* A cheap test of whether `declared` paths miss much of a sound: is there a way round whatever
 * blocks the straight line, with one bend, that should be far louder than the answer?
 *
 *                       x                Points are tried in the plane of the obstacle, and across
 *                  ,-'  x  `-.           the line. One that both ends see is a detour, and
 *     source  o---------#--------o       Maekawa's chart gives its loss from its extra length.
 *                       #
 *
 * It needs no edges, and it misses ways with two bends or through small holes, so finding none
 * proves nothing. Tested in tests/cli/test_missed_paths.c. */
#ifndef TW_PROPAGATION_PATHS_DETOUR_H
#define TW_PROPAGATION_PATHS_DETOUR_H

#include "propagation/query.h"

/* Whether the source's model bends its sound at declared features only, though it could do more. */
bool tw_may_miss_paths(const tw_source *source);

/* `answer` is the query's own. It costs up to about a thousand rays, and allocates nothing. */
tw_status tw_find_detour(const tw_query *query, const tw_answer *answer, bool *is_found,
                         tw_error *error);

#endif
