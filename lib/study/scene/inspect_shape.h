/* What a model's shape says of how it was exported. A grid of parallel rays along each axis
 * measures it, so the result does not depend on how finely it is triangulated. The rules and their
 * thresholds are ours, and give guesses. */
#ifndef TW_STUDY_SCENE_INSPECT_SHAPE_H
#define TW_STUDY_SCENE_INSPECT_SHAPE_H

#include "geometry/geometry.h"

/* No room is lower or narrower. */
#define TW_HEADROOM_M 2.0

/* A model as seen along one axis. */
typedef struct tw_projection {
    double depth_m;       /* of its bounds */
    double silhouette_m2; /* where a ray meets anything */
    double layers_m2;     /* the same, counted once for each layer */
    double matter_m3;
} tw_projection;

typedef struct tw_shape {
    tw_projection x, y, z;
} tw_shape;

tw_status tw_measure_shape(const tw_geometry *geometry, tw_caster *caster, tw_bounds bounds,
                           tw_shape *shape, tw_error *error);

/* Whether its floors seem to face along y. */
bool tw_seems_y_up(const tw_shape *shape);

typedef struct tw_length_unit {
    const char *name;
    double metres;
} tw_length_unit;

/* The unit in which an upright model would have a building's size, or NULL if it has one. */
const tw_length_unit *tw_likely_unit(const tw_projection *vertical);

/* Whether a block with these bounds is most of the model, and so more likely its room. */
bool tw_seems_filled_room(const tw_shape *shape, tw_bounds block);

/* Finds two points in air, on whole centimetres: at ear height above a floor, indoors and some way
 * apart if the model allows, and otherwise on either side of it. */
tw_status tw_find_standing_places(const tw_geometry *geometry, tw_caster *caster, tw_bounds bounds,
                                  tw_vec3 *source, tw_vec3 *listener, tw_error *error);

#endif
