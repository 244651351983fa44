/* Scenes, for the targets that need one. */
#ifndef TESTS_FUZZ_SCENES_H
#define TESTS_FUZZ_SCENES_H

#include "fuzz/harness.h"

#include "scene/scene.h"

/* If the scene is accepted, what its first listener hears must be numbers. */
void fuzz_load_and_ask(fuzz_case *input, const tw_scene_request *request);

/* All of the scene in bundle.c, which is loaded once. */
tw_selection fuzz_small_scene(void);

#endif
