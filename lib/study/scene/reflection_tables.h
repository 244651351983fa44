/* What `render --reflections` will play, as tables of `trace`. */
#ifndef TW_STUDY_SCENE_REFLECTION_TABLES_H
#define TW_STUDY_SCENE_REFLECTION_TABLES_H

#include "base/table.h"
#include "scene/scene.h"

/* Writes the tables `reflections` and `tails`. */
tw_status tw_trace_reflections(const tw_selection *selection, double time_s, tw_bands bands,
                               tw_sink *sink, tw_error *error);

#endif
