/* The tables of `trace` that explain a reverb: each room's field, and what couples it to others. */
#ifndef TW_STUDY_SCENE_ROOM_TABLES_H
#define TW_STUDY_SCENE_ROOM_TABLES_H

#include "base/table.h"
#include "scene/scene.h"

/* Yields the tables `rooms` and `couplings`. */
tw_status tw_trace_rooms(const tw_selection *selection, double time_s, tw_bands bands,
                         tw_sink *sink, tw_error *error);

#endif
