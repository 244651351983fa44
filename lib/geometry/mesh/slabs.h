/* Finds the walls that a file lists one after another. A modeller's boxes keep their order when
 * they are joined into one object, and that tells them apart where they both abut and overlap,
 * which their shared edges cannot. */
#ifndef TW_GEOMETRY_MESH_SLABS_H
#define TW_GEOMETRY_MESH_SLABS_H

#include "geometry/bvh/primitives.h"

/* Corners in one cell of a grid this fine are one point. */
#define TW_WELD_M 1e-6

static inline tw_vec3 tw_weld_cell(tw_vec3 point)
{
    return (tw_vec3){rint(point.x / TW_WELD_M), rint(point.y / TW_WELD_M),
                     rint(point.z / TW_WELD_M)};
}

uint64_t tw_hash_cell(tw_vec3 cell, uint32_t group);

/* Gives each triangle the group that it is to be welded in: one of its own for each run of
 * triangles that is closed and thin, and otherwise its object. False when memory runs out. */
bool tw_group_slabs(const tw_mesh *mesh, uint32_t *groups);

#endif
