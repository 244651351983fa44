/* Making meshes and geometry for tests, and reading the layers between two points. */
#ifndef TESTS_SUPPORT_SHAPES_H
#define TESTS_SUPPORT_SHAPES_H

#include "propagation/rays/layers.h"

/* Faces of a box, in the order -x +x -y +y -z +z. */
enum { FACE_LOW_X = 1, FACE_HIGH_X = 2, FACE_LOW_Z = 16, FACE_HIGH_Z = 32, ALL_FACES = 63 };

/* An empty mesh of one object, with room for a few thousand triangles. */
tw_mesh *new_mesh(void);

/* Adds some faces of a box, facing outward. Two boxes that touch split their shared face along
 * different diagonals if `other_diagonal` differs. */
void mesh_faces(tw_mesh *mesh, tw_bounds box, double yaw_rad, unsigned faces, uint32_t material,
                bool other_diagonal);
void mesh_box(tw_mesh *mesh, tw_bounds box, uint32_t material);
void flip_triangles(tw_mesh *mesh, size_t first, size_t count);

/* Material m, up to 3, is tagged {m, m}. */
tw_geometry *geometry_of_mesh(const tw_mesh *mesh);

/* Box i is of material materials[i], or 0 if that is NULL. */
tw_geometry *geometry_of_boxes(const tw_bounds *boxes, const int *materials, size_t count,
                               bool as_mesh);

tw_caster *test_caster(void);

/* Such as "<0:120 1:open 0:6>": each layer's material and its thickness in mm (to 0.001), with
 * brackets at an end that is inside. */
const char *layers_between(const tw_geometry *geometry, tw_vec3 from, tw_vec3 to);

/* The same layers from either end. */
#define assert_both_ways(geometry, from, to, layers)                                               \
    do {                                                                                           \
        ck_assert_str_eq(layers_between(geometry, from, to), layers);                              \
        ck_assert_str_eq(layers_between(geometry, to, from), layers);                              \
    } while (0)

#define POINT(x, y, z) ((tw_vec3){x, y, z})
#define BOX(x0, y0, z0, x1, y1, z1) ((tw_bounds){{x0, y0, z0}, {x1, y1, z1}})

#endif
