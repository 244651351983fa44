/* `trace`: losses predicted without audio, and the layers and paths that explain them. */
#ifndef TW_STUDY_SCENE_TRACE_H
#define TW_STUDY_SCENE_TRACE_H

#include "base/table.h"
#include "scene/scene.h"

/* Writes the tables `loss`, `layers` and `paths`, and those of study/scene/room_tables.h. */
tw_status tw_study_trace(const tw_selection *selection, double time_s, tw_bands bands, tw_run *run,
                         tw_sink *sink, tw_error *error);

#endif
