/* The tables of `trace` that explain a room's sound: its diffuse field, and its early
 * reflections. */
#ifndef TW_STUDY_SCENE_ROOM_TABLES_H
#define TW_STUDY_SCENE_ROOM_TABLES_H

#include "base/table.h"
#include "scene/scene.h"

/* Writes the tables `rooms` and `couplings`: each room's steady diffuse field, and the walls and
 * doorways that couple it to others. */
tw_status tw_trace_rooms(const tw_selection *selection, double time_s, tw_bands bands,
                         tw_sink *sink, tw_error *error);

/* Writes the tables `reflections` and `tails`: what `render --reflections` will play. */
tw_status tw_trace_reflections(const tw_selection *selection, double time_s, tw_bands bands,
                               tw_sink *sink, tw_error *error);

#endif
