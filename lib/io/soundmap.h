/* A soundmap: the baked transmission from one fixed source to each node of a grid of listener
 * positions, for each state of the doors. docs/soundmaps.md gives the layout of its file. */
#ifndef TW_IO_SOUNDMAP_H
#define TW_IO_SOUNDMAP_H

#include "base/bands.h"
#include "base/memory.h"
#include "base/run.h"
#include "base/steps.h"
#include "base/vec3.h"

enum { TW_SOUNDMAP_FORMAT = 1 };

/* The limit counts the nodes of all door states together. */
enum { TW_MAX_SOUNDMAP_NODES = 4000000 };

/* A baked node's values, after its loss in dB in each third. */
enum {
    TW_NODE_TURN_DEG = TW_THIRDS, /* the heard azimuth, less that of the straight line */
    TW_NODE_PATH_SHARE,
    TW_NODE_BLOCKED, /* 1 if the straight line is, and else 0 */
    TW_NODE_VALUES
};

/* The parts of a scene that a map remembers a fingerprint of. */
typedef enum tw_scene_part {
    TW_PART_SOLIDS,
    TW_PART_ROOMS,
    TW_PART_DOORWAYS,
    TW_PART_SCREENS,
    TW_PART_MATERIALS,
    TW_SCENE_PARTS
} tw_scene_part;

extern const char *const tw_scene_part_names[TW_SCENE_PARTS];

typedef struct tw_door_states {
    const char *name;
    size_t doorway;           /* its index in the scene; a file holds only the name */
    const double *angles_deg; /* rising */
    size_t count;
} tw_door_states;

typedef struct tw_soundmap {
    const char *name; /* for messages: its path */
    const char *source;
    tw_vec3 source_at;
    const char *model, *diffraction; /* that baked it */
    uint64_t fingerprints[TW_SCENE_PARTS];
    tw_steps axes[3]; /* rising */
    tw_door_states *doors;
    size_t door_count;
    /* An image's node is one occlusion value, at the centre of a pixel. The image reaches from
     * `image_min` to `image_max`. */
    bool is_image;
    tw_vec3 image_min, image_max;
    /* Node by node: x changes fastest, then y, z and the last door, and the first door slowest. */
    const float *values;
} tw_soundmap;

/* The number of nodes. It is a double so that the product cannot overflow before it is compared
 * with the limit. */
double tw_soundmap_nodes(const tw_soundmap *map);

/* All that the map points to is in the arena, but for `path`. */
tw_status tw_soundmap_read(const char *path, tw_run *run, tw_arena *arena, tw_soundmap *map,
                           tw_error *error);

/* Writes a baked map, not an image. The file appears whole or not at all. */
tw_status tw_soundmap_write(const char *path, const tw_soundmap *map, tw_run *run, tw_error *error);

#endif
