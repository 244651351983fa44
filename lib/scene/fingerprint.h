/* Hashes of a scene's parts, by which a baked soundmap is known to be stale. They cover what was
 * given, to six decimals, and neither names nor order. Files hold them, so the hash function is
 * part of the soundmap format: a test pins it. */
#ifndef TW_SCENE_FINGERPRINT_H
#define TW_SCENE_FINGERPRINT_H

#include "io/soundmap.h"
#include "scene/scene.h"

/* These are for the loader, since a geometry does not keep its pieces as they were given. */
tw_solid_fingerprint tw_fingerprint_box(const tw_scene *scene, tw_bounds box, double yaw_deg,
                                        tw_tag tag);
tw_solid_fingerprint tw_fingerprint_mesh(const tw_scene *scene, const tw_mesh *mesh,
                                         const tw_tag *tags);

/* Of the figures that a query reads: the loss, its slope, the thickness, leak and absorption. */
uint64_t tw_fingerprint_material(const tw_material_spec *spec);

/* As one source hears it: without the solids that it ignores, and without the angles of doors. */
void tw_fingerprint_scene(const tw_scene *scene, const tw_source *source,
                          uint64_t hashes[TW_SCENE_PARTS]);

#endif
