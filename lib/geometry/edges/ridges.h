/* From creases to edges: those that are parallel, and have only a narrow face between them, become
 * one thick edge. Each doorway's jamb is then one bend and not two, and a column of any number of
 * sides has a few. The geometry itself is not simplified, so nothing can leak. */
#ifndef TW_GEOMETRY_EDGES_RIDGES_H
#define TW_GEOMETRY_EDGES_RIDGES_H

#include "geometry/edges/creases.h"

/* A shorter edge carries too little to be worth a search, and fittings have thousands. */
#define TW_SHORTEST_EDGE_M 0.07

typedef TW_ARRAY(tw_edge) tw_edges;

/* Appends to `edges`, whose corners go in the arena. */
tw_status tw_join_creases(const tw_occluders *occluders, const tw_creases *creases, tw_arena *arena,
                          tw_edges *edges, tw_error *error);

#endif
