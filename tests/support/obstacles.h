/* Scenes of `paths: auto`, as boxes or as triangle soups, and the losses in them. */
#ifndef TESTS_SUPPORT_OBSTACLES_H
#define TESTS_SUPPORT_OBSTACLES_H

#include "support/scenes.h"
#include "support/shapes.h"

#define OPAQUE_DB 100.0

/* A turn about the z axis, and then a shift. */
typedef struct placement {
    double yaw_deg;
    tw_vec3 shift;
} placement;

#define IN_PLACE ((placement){0, {0, 0, 0}})
#define ASKEW ((placement){30, {3.7, -1.9, 0.6}})

tw_vec3 placed(placement place, tw_vec3 point);

/* Both return items for a scene's `solids`, of the material `opaque`. Box i is named `box<i>`. The
 * soup goes to NAME.obj, where no two triangles share a vertex. */
const char *opaque_boxes(const tw_bounds *boxes, size_t count, placement place);
const char *opaque_soup(const char *name, const tw_mesh *mesh, placement place);

tw_mesh *mesh_of_boxes(const tw_bounds *boxes, size_t count);

typedef struct edge_scene {
    tw_scene *scene;
    tw_query query;
} edge_scene;

/* Writes and loads a scene with these solids, and then `rest`. Besides `opaque`, it has the flat
 * materials `leaf` and `cloth`. The override may be NULL. */
edge_scene open_edge_scene(const char *solids, const char *rest, const char *override);
void close_edge_scene(edge_scene *opened);

#define LEAF_DB 25.0
#define CLOTH_DB 4.0

enum { AT_125, AT_250, AT_500, AT_1000, AT_2000, AT_4000, TRACED_OCTAVES };

typedef struct losses {
    double db[TRACED_OCTAVES];
} losses;

/* At the time of the query's pose. A failure gives NaN, so this asserts and allocates nothing. */
losses losses_between(const edge_scene *opened, tw_vec3 source, tw_vec3 listener);

#endif
