/* Mesh repair: closes the seams at which faces meet without sharing their corners.
 *
 *   +-----------+       +-----------+
 *   |           |       | \   |   / |      A corner that lies on another face's edge (a T-junction)
 *   +-----o-----+  -->  +-----o-----+      becomes a corner of that face too. Corners that a
 *   |     |     |       |     |     |      hairline gap keeps apart become one.
 *   +-----+-----+       +-----+-----+
 *
 * Only the corners of open edges take part, so a watertight mesh is left as it is. Tested in
 * tests/geometry/test_seams.c. */
#ifndef TW_GEOMETRY_MESH_SEAMS_H
#define TW_GEOMETRY_MESH_SEAMS_H

#include "geometry/mesh/topology.h"

/* As tw_topology_build, with the seams of each object closed. A triangle may become several faces,
 * or none. */
tw_status tw_topology_build_stitched(const tw_mesh *mesh, const tw_tag *tags, tw_topology *topology,
                                     tw_error *error);

#endif
