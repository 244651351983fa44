/* What a geometry is made of. Only this folder sees it. */
#ifndef TW_GEOMETRY_BVH_PRIMITIVES_H
#define TW_GEOMETRY_BVH_PRIMITIVES_H

#include "geometry/bvh/bvh.h"

/* Ours: a skin with more than this of 2 x volume / area has room for a person. For a slab that
 * measure is its thickness, and for a cube a third of its side. */
#define TW_ROOMY_M 0.5

/* A surface that is shallower than this is flat. */
#define TW_FLAT_M 1e-3

typedef enum tw_body_kind {
    TW_BODY_BOX,
    TW_BODY_CLOSED, /* facets that enclose matter */
    TW_BODY_HOLED,  /* the same with some missing: a ray may find an entry without an exit */
    TW_BODY_SHEET   /* facets with air on both sides */
} tw_body_kind;

/* Entries pair with exits only within one body. */
typedef struct tw_body {
    tw_body_kind kind;
    tw_tag tag; /* that of most of its area */
} tw_body;

typedef struct tw_box {
    tw_vec3 centre;
    tw_vec3 axes[3];
    double half_m[3];
    uint32_t body;
} tw_box;

typedef struct tw_facet {
    tw_vec3 corners[3]; /* counter-clockwise as seen from outside its body */
    tw_tag tag;
    uint32_t body;
} tw_facet;

typedef struct tw_shapes {
    TW_ARRAY(tw_body) bodies;
    TW_ARRAY(tw_box) boxes;
    TW_ARRAY(tw_facet) facets;
} tw_shapes;

struct tw_geometry {
    tw_shapes shapes;
    tw_tree tree;   /* of the boxes, and then the facets */
    tw_tree closed; /* of the closed bodies, only to tell that a point is in none */
};

/* Along the normal, and twice the area long. */
static inline tw_vec3 tw_twice_area(const tw_vec3 corners[3])
{
    return tw_cross(tw_sub(corners[1], corners[0]), tw_sub(corners[2], corners[0]));
}

#endif
