/* Finds the bodies that are slabs: those whose area lies mostly in two parallel planes. */
#ifndef TW_GEOMETRY_MESH_SLABS_H
#define TW_GEOMETRY_MESH_SLABS_H

#include "geometry/bvh/primitives.h"

/* Sets the `slab` of each body from `first_body` on, whose triangles begin at `first_triangle`.
 * False when memory runs out. */
bool tw_measure_slabs(tw_primitives *primitives, size_t first_body, size_t first_triangle);

#endif
