/* `inspect`: what a scene's geometry was read as, and what is doubtful about it. */
#ifndef TW_STUDY_SCENE_INSPECT_H
#define TW_STUDY_SCENE_INSPECT_H

#include "base/table.h"
#include "scene/scene.h"

/* Warns of a likely wrong scale or up axis, a room that was read as a block, open surfaces, and
 * ends that are inside a solid or far from the model. */
tw_status tw_inspect_doubts(const tw_selection *selection, double time_s, tw_run *run,
                            tw_error *error);

/* Writes the tables `objects`, `size` and `unmapped`. */
tw_status tw_inspect_report(const tw_scene *scene, tw_sink *sink, tw_error *error);

#endif
