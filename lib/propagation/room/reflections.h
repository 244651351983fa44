/* First-order specular reflections, by image sources (Allen and Berkley, 1979) in the planes that
 * rays from the two ends find.
 *
 *       source o           o listener
 *                `.     .'
 *     =============`.o'=============  a plane
 *                .'
 *        image o
 *
 * A plane reflects if the ray from the listener towards the source's image hits it first, and the
 * source sees that point too. The reflection has the delay and the distance gain of its whole path,
 * and keeps 1 - alpha of the energy, by the material at that point. It is the same under every
 * occlusion model. Tested in tests/cli/test_reflections.c. */
#ifndef TW_PROPAGATION_ROOM_REFLECTIONS_H
#define TW_PROPAGATION_ROOM_REFLECTIONS_H

#include "propagation/query.h"

/* What lags the straight line by more than this is heard as an echo: slapback. */
#define TW_EARLY_S 0.08

typedef struct tw_reflection {
    tw_arrival arrival; /* with a spectrum in all the thirds */
    tw_tag tag;
    tw_vec3 point, normal;
    double length_m;
    double lag_s; /* behind the straight line */
} tw_reflection;

/* Earliest first, and no more than the source's `max_reflections`. */
typedef struct tw_reflections {
    size_t count;
    tw_reflection items[TW_MAX_REFLECTIONS];
} tw_reflections;

/* The image-source cache of one source and listener: the planes round them, which are looked for
 * anew only when an end or a door has moved enough, and the last reflections, so that each keeps
 * its id.
 */
typedef struct tw_image_cache tw_image_cache;

tw_status tw_image_cache_create(tw_image_cache **cache, tw_error *error);
void tw_image_cache_destroy(tw_image_cache *cache);

/* Where the donor has just looked round the same listener, its rays need not be cast again. No
 * answer changes. Both must serve one scene, on one thread. */
void tw_image_cache_share(tw_image_cache *cache, const tw_image_cache *donor);

tw_status tw_image_cache_find(tw_image_cache *cache, const tw_query *query,
                              tw_reflections *reflections, tw_error *error);

/* The same with no cache. */
tw_status tw_find_reflections(const tw_query *query, tw_reflections *reflections, tw_error *error);

#endif
