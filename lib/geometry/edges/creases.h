/* Finding the convex creases of a triangle soup. It needs no topology, winding or watertight mesh.
 *
 * Each side of each triangle is looked at in a narrow tube, and is cut into pieces wherever another
 * face enters or leaves that tube. In a section across a piece, the faces divide the circle into
 * sectors, and a crease is a sector of more than a half turn that is not inside a solid:
 *
 *        .  -  .                .  |  .               .  -  .
 *      .   air   .            .    |    .           .   air   .
 *      -----o    .            -----o-----           -----o-----
 *      .####|    .            .#########.           .#########.
 *        .##|  .                .#####.               .#####.
 *
 *       a crease           where two walls meet     a seam, or a diagonal
 */
#ifndef TW_GEOMETRY_EDGES_CREASES_H
#define TW_GEOMETRY_EDGES_CREASES_H

#include "geometry/edges/occluders.h"

typedef TW_ARRAY(tw_crease) tw_creases;

/* Says whether a point beside a face with the tag `own` is inside a solid that would hide it. */
typedef struct tw_matter {
    tw_status (*test)(void *user, tw_vec3 point, tw_tag own, bool *is_inside, tw_error *error);
    void *user;
} tw_matter;

/* Replaces the list's creases. Pieces of one line that are alike are joined. */
tw_status tw_find_creases(const tw_occluders *occluders, tw_matter matter, tw_creases *creases,
                          tw_error *error);

/* A tree of the creases' bounds, each widened by a margin. */
tw_status tw_index_creases(const tw_creases *creases, double margin_m, tw_bvh *tree,
                           tw_error *error);

static inline tw_vec3 tw_crease_end(const tw_crease *crease)
{
    return tw_along(crease->from, crease->along, crease->length_m);
}

/* The part of the way from a crease's line to a point that is across that line. */
static inline tw_vec3 tw_across_crease(const tw_crease *crease, tw_vec3 point)
{
    tw_vec3 offset = tw_sub(point, crease->from);
    return tw_along(offset, crease->along, -tw_dot(offset, crease->along));
}

#endif
