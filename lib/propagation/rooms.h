/* Which room a point is in. */
#ifndef TW_PROPAGATION_ROOMS_H
#define TW_PROPAGATION_ROOMS_H

#include "propagation/query.h"

/* In a doorway, that of the point's side of the mid-plane. Otherwise the smallest that holds it, or
 * else the count of rooms, for outside. */
tw_status tw_room_at(const tw_query *query, tw_vec3 point, int *room, tw_error *error);

/* Of two rooms that hold a point, the one that it is in: the smaller, or else the earlier. `other`
 * may be the outside. */
int tw_inner_room(const tw_scene *scene, int room, int other);

/* Those of the source and of the listener. */
tw_status tw_rooms_of_ends(const tw_query *query, int rooms[2], tw_error *error);

#endif
