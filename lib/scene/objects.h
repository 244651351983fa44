/* Lists a scene's objects: what each box, and each part of a mesh, was read as. */
#ifndef TW_SCENE_OBJECTS_H
#define TW_SCENE_OBJECTS_H

#include "io/fields.h"
#include "scene/scene.h"

/* Both return false when memory runs out. */
bool tw_list_box(tw_scene *scene, const char *name, tw_bounds box, double yaw_rad, tw_tag tag);

/* `mapped` is the solid's `materials`, or NULL. The mesh's objects must each be one run of its
 * triangles. */
bool tw_list_mesh(tw_scene *scene, const tw_mesh *mesh, const tw_tag *tags, const tw_node *mapped,
                  const tw_face_reading *readings);

/* A solid's `mesh_objects`, in the scene's arena. NULL when memory runs out. */
const tw_mesh_object *tw_name_mesh_objects(tw_scene *scene, const tw_mesh *mesh,
                                           const tw_face_reading *readings);

#endif
