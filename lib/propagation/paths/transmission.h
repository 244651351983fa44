/* From wall rays, doorway paths and screens to one answer, for `physical` and `game`. */
#ifndef TW_PROPAGATION_PATHS_TRANSMISSION_H
#define TW_PROPAGATION_PATHS_TRANSMISSION_H

#include "propagation/paths/phantoms.h"
#include "propagation/paths/routes.h"
#include "propagation/rays/wall_rays.h"

/* Sets the direct arrival's spectrum and direction, and the condition, in an answer that
 * tw_query_begin has started. `rays` holds all of the source's, which may be from earlier moments.
 */
void tw_combine(const tw_pose *pose, const tw_wall_ray *rays, const tw_routes *routes,
                const tw_screening *screening, tw_answer *answer);

#endif
