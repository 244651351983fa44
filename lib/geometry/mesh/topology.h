/* The connectivity of a mesh, whatever its winding and however the file shared vertices. The
 * mesh need not be manifold.
 *
 * Each face has two sides (half-faces): number 2f is the front of face f, and 2f + 1 its back.
 * The faces round an edge are sorted by angle, as in a radial-edge structure, and two sides that
 * look into the same space are joined. A set of joined sides is a shell.
 *
 *             |
 *           a | b          Three faces round an edge, seen along it.
 *      a      |      b     Sides with the same label are joined.
 *   ----------o----------
 *      c             c
 *
 * A patch is a set of sides that are joined across manifold edges alone: those with two faces. */
#ifndef TW_GEOMETRY_MESH_TOPOLOGY_H
#define TW_GEOMETRY_MESH_TOPOLOGY_H

#include "geometry/bvh/primitives.h"
#include "io/mesh.h"

typedef struct tw_face {
    uint32_t points[3];
    uint32_t origin; /* the mesh's triangle that it is, or is a piece of */
    tw_tag tag;
    bool consumed;  /* it is degenerate, a duplicate, or bounds a region: joining skips it */
    bool two_sided; /* another lies back to back with it, so its winding says nothing */
} tw_face;

/* Faces round an edge that are nearer than this lie on one another. */
#define TW_COINCIDENT_RAD 1e-3

typedef struct tw_mesh_edge {
    uint32_t low, high; /* its points */
    int material;
    uint32_t apex; /* the face's third point */
    uint32_t face;
    bool rising; /* the face's winding runs from low to high */
} tw_mesh_edge;

typedef struct tw_topology {
    tw_arena arena;
    tw_vec3 *points;
    uint32_t *groups; /* for each point, the object or slab that it was welded in */
    size_t point_count, face_count, edge_count;
    tw_face *faces;      /* in the order of the mesh's triangles */
    tw_mesh_edge *edges; /* one for each face that uses it, sorted */
    uint32_t *shells;    /* for each side, the lowest side of its shell, as last joined */
    uint32_t *patches;   /* for each side, the lowest side of its patch */
    uint64_t
        *boundaries; /* for each patch, by its lowest face, a hash of the edges at which it ends */
} tw_topology;

/* Welds corners within each object or slab, and sets aside faces that repeat or have no area. The
 * topology starts as {0}, and its arena is the caller's to free. */
tw_status tw_topology_build(const tw_mesh *mesh, const tw_tag *tags, tw_topology *topology,
                            tw_error *error);

/* Fills `shells` and `patches` for the faces that are not consumed. */
tw_status tw_topology_join(tw_topology *topology, bool across_materials, tw_error *error);

/* Connected components: for each face that is not consumed, the lowest face that any chain of
 * shared edges leads to. */
void tw_topology_connect(const tw_topology *topology, uint32_t *lowest_faces);

/* The corners of a side's face, counter-clockwise as seen from that side. */
void tw_side_corners(const tw_topology *topology, uint32_t side, tw_vec3 corners[3]);

#endif
