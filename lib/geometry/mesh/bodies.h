/* Splits a mesh into bodies: closed solids, solids with faces missing, and sheets. */
#ifndef TW_GEOMETRY_MESH_BODIES_H
#define TW_GEOMETRY_MESH_BODIES_H

#include "geometry/bvh/primitives.h"

tw_status tw_add_bodies(const tw_mesh *mesh, const tw_tag *tags, tw_shapes *shapes,
                        tw_error *error);

#endif
