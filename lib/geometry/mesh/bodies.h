/* Splits a triangle soup into bodies: closed solids, solids that are not watertight, and sheets.
 *
 *   1. Weld the vertices, close the seams, and join the faces into shells.   (topology.h, seams.h)
 *   2. Find the regions that shells enclose, and classify each one.          (regions.h)
 *   3. Make a closed body of each region of matter, less its cavities.
 *   4. Do the same for the walls that open faces of several objects close together.
 *   5. Of the open patches that remain, make a body of those that wrap matter.
 *
 * All other faces are sheets. Tested in tests/geometry/test_bodies.c. */
#ifndef TW_GEOMETRY_MESH_BODIES_H
#define TW_GEOMETRY_MESH_BODIES_H

#include "geometry/bvh/primitives.h"
#include "geometry/mesh/reading.h"
#include "io/mesh.h"

tw_status tw_add_bodies(const tw_mesh *mesh, const tw_tag *tags, bool as_room,
                        tw_primitives *primitives, tw_face_reading *readings, tw_error *error);

#endif
