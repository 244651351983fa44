/* What the readers of a scene's sections share. Private to this folder. */
#ifndef TW_SCENE_LOADER_H
#define TW_SCENE_LOADER_H

#include "base/index.h"
#include "io/fields.h"
#include "scene/coordinates.h"
#include "scene/scene.h"

/* Angles may wind many times, as a turning head's do. */
#define TW_LARGEST_ANGLE_DEG 1e9

#define TW_LARGEST_GAIN_DB 200.0

typedef struct tw_loader {
    tw_scene *scene;
    const tw_node *root;
    const char *folder; /* that paths are relative to */
    tw_coordinates frame;
    tw_geometry_builder *builder;
    tw_caster *caster;
    uint64_t triangles;       /* of the meshes read so far */
    tw_index material_places; /* in the scene's `materials` */
    tw_run *run;
    tw_error *error;
} tw_loader;

/* Each reads one item of its section's list. */
tw_status tw_load_material(tw_loader *loader, const tw_node *node);
tw_status tw_load_solid(tw_loader *loader, const tw_node *node);
tw_status tw_load_screen(tw_loader *loader, const tw_node *node);
tw_status tw_load_room(tw_loader *loader, const tw_node *node);
tw_status tw_load_doorway(tw_loader *loader, const tw_node *node);
tw_status tw_load_source(tw_loader *loader, const tw_node *node);
tw_status tw_load_listener(tw_loader *loader, const tw_node *node);

/* Before them: refuses meshes that are together too large, without reading any. */
tw_status tw_count_meshes(tw_loader *loader);

/* After all the sections. */
tw_status tw_load_soundmaps(tw_loader *loader, const tw_scene_request *request);

/* A path as the scene file means it. */
tw_status tw_load_path(tw_loader *loader, const tw_node *node, const char *name, const char **path);

/* The path of an audio file that must exist, and counts as an input of the run. */
tw_status tw_load_audio_path(tw_loader *loader, const tw_node *node, const char *name,
                             const char **path);

/* The place in the scene's `materials` of the one that `node` names. */
tw_status tw_load_material_index(tw_loader *loader, const tw_node *node, int *index);

/* A material's name, FILE, FILE:NAME, one number, or a map from bands to dB. */
tw_status tw_load_placard(tw_loader *loader, const tw_node *node, const tw_material **placard);

/* A map's `yaw_deg` in our frame, or 0. */
tw_status tw_load_yaw(tw_loader *loader, const tw_node *map, double *yaw_deg);

/* {min: [x, y, z], max: [x, y, z]} */
tw_status tw_load_box(tw_loader *loader, const tw_node *node, tw_bounds *box);

/* Puts a doorway's rooms on their sides, and finds its wall. An error has no place. */
tw_status tw_fit_doorway(const tw_scene *scene, tw_caster *caster, tw_doorway *doorway,
                         tw_error *error);

/* Marks the edges that lie against a solid, once the geometry is built. */
tw_status tw_close_screen_edges(tw_loader *loader);

tw_status tw_index_building(tw_scene *scene, tw_error *error);

#endif
