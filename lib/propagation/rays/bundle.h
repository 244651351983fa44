/* Rays from one point through a scene as it stands: its solids, less the doorways' openings, and
 * with the doors' leaves. */
#ifndef TW_PROPAGATION_RAYS_BUNDLE_H
#define TW_PROPAGATION_RAYS_BUNDLE_H

#include "propagation/rays/wall_rays.h"

/* Good until the workspace's next cast. */
typedef struct tw_bundle {
    const tw_query *query;
    tw_vec3 origin;
    tw_ray *solids;
    tw_ray *doorways; /* those that each ray passes near, or NULL if the scene has none */
} tw_bundle;

tw_status tw_bundle_cast(const tw_query *query, tw_vec3 origin, const tw_vec3 *ends, size_t count,
                         tw_bundle *bundle, tw_error *error);

/* A screen always blocks a ray, but its price may be left to propagation/paths/screens.h. */
typedef enum tw_screen_pricing {
    TW_PRICE_ALL_SCREENS,
    TW_PRICE_NO_SCREENS,
    TW_PRICE_UNCLAIMED_SCREENS /* those beyond whose closed edges the pose's own line passes */
} tw_screen_pricing;

/* The doorways in which a leg of a path starts and ends, or -1. */
typedef struct tw_leg_ends {
    int start, end;
    tw_screen_pricing screens;
} tw_leg_ends;

/* One that has no doorway at either end. */
static inline tw_leg_ends tw_free_leg(tw_screen_pricing screens)
{
    return (tw_leg_ends){-1, -1, screens};
}

/* Fills all of a ray but `is_seen`, with no cap, and yields how many layers it leaves in the
 * workspace. A leg passes freely through the leaves of its own doorways, and through their walls
 * until it has left them: a bend in the mid-plane lies inside the jamb. */
size_t tw_bundle_price(const tw_bundle *bundle, size_t index, tw_leg_ends leg, tw_wall_ray *ray);

/* The same for each of the first `count` rays, from the listener to the source, and capped for
 * flanking. Most of them pass the same walls, and those share one price. */
void tw_bundle_price_all(const tw_bundle *bundle, tw_wall_ray *const *rays, size_t count);

/* All that a ray crosses, in order. Good until the next call with this workspace. */
tw_ray tw_bundle_crossed(const tw_bundle *bundle, size_t index);

/* The same for a leg. It also lists the openings that it passes in `ray`. */
tw_ray tw_bundle_crossed_on_leg(const tw_bundle *bundle, size_t index, tw_leg_ends leg,
                                tw_wall_ray *ray);

/* Whether a ray passes the mid-plane of any opening, or any leaf. */
bool tw_bundle_meets_doorway(const tw_bundle *bundle, size_t index);

#endif
