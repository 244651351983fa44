/* `settings.ground`: a solid whose level top face mirrors the sound, by the method of images. The
 * mirror is rigid and has no border, so it is right only for ends that stand over that face.
 * Tested in tests/scene/test_ground.c. */
#ifndef TW_SCENE_GROUND_H
#define TW_SCENE_GROUND_H

#include "scene/scene.h"

/* A face is level if its corners differ by no more than this, which allows for a mesh's floats. */
#define TW_LEVEL_M 1e-3

typedef enum tw_ground_place { TW_OVER_GROUND, TW_UNDER_GROUND, TW_BESIDE_GROUND } tw_ground_place;

/* Where a point is, in a scene that has a ground. */
tw_status tw_ground_place_of(const tw_scene *scene, tw_caster *caster, tw_vec3 point,
                             tw_ground_place *place, tw_error *error);

#endif
