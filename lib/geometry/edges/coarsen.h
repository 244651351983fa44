/* Coarsening what is finely curved. A statue's own creases are too short and too shallow to be
 * edges, and a path would need dozens of them, so it would cast a shadow with no way round.
 *
 * Such a body is decimated by half-edge collapses, within a one-sided Hausdorff distance (Kobbelt,
 * Campagna and Seidel, 1998). The vertices that remain are the body's own, so a convex part only
 * shrinks, and a hollow fills by about TW_MOST_BULGE_M at most. Topology is kept, so a ring stays
 * open. What may seal a gap stays as it is: faces that touch another body, open rims, and long
 * sharp creases. What stands on a floor stays on it. No choice depends on the scene's yaw. Tested
 * in tests/propagation/test_curved_bodies.c. */
#ifndef TW_GEOMETRY_EDGES_COARSEN_H
#define TW_GEOMETRY_EDGES_COARSEN_H

#include "geometry/edges/occluders.h"

#define TW_MOST_BULGE_M 0.03

/* A face this near to another body touches it. */
#define TW_CONTACT_M 3e-3

/* Replaces faces, and leaves them to be indexed again. Those of a body must adjoin. */
tw_status tw_coarsen_curved_bodies(tw_occluders *occluders, tw_error *error);

#endif
