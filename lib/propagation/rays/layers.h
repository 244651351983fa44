/* From the solids that a ray crosses to the layers that sound must pass.
 *
 * Ours: touching or overlapping crossings of one material are one layer, since level geometry is
 * full of seams and overlaps. Thickness is taken along the entry normal, so that an oblique ray
 * does not thicken a wall.
 *
 *     crossings   o---[brick][brick]---[board]---[board]--->
 *     layers      o---[   brick    ]---[board]---[board]--->
 *
 * Tested in tests/propagation/test_layers.c. */
#ifndef TW_PROPAGATION_RAYS_LAYERS_H
#define TW_PROPAGATION_RAYS_LAYERS_H

#include "geometry/geometry.h"

/* A narrower gap is taken for a modelling error, not for air. */
#define TW_TOUCHING_M 1e-4

typedef struct tw_layer {
    tw_tag tag;             /* of its first crossing */
    double entry_m, exit_m; /* along the ray */
    double thickness_m;     /* of the part that the ray passes; 0 if and only if it is open */
    tw_vec3 normal;         /* at the entry */
    bool open;              /* only open surfaces: use the material's reference thickness */
    bool starts_inside, ends_inside;
} tw_layer;

/* Fills `layers` in order of entry, and returns how many there are. It needs room for `ray->count`,
 * which is never above TW_MAX_CROSSINGS. The crossings must be in order of entry. */
size_t tw_find_layers(const tw_ray *ray, tw_layer *layers);

#endif
