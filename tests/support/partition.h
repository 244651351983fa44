/* A scene for sound in time: a wall across x = 4, from y = 0 to 50, with a door at y = 2.5. Both
 * lose 40 dB in every band, which `game` halves. */
#ifndef TESTS_SUPPORT_PARTITION_H
#define TESTS_SUPPORT_PARTITION_H

#include <thruwall/scene.h>

#define PARTITION_GAME_DB 20.0

typedef struct partition {
    const char *listener_at;
    const char *sources;  /* the items of that list */
    const char *door_deg; /* NULL for no rooms and no doorway */
} partition;

/* To scene.yaml, with the model `game`. The doorway is `door`. */
void write_partition(partition scene);

/* The same, and loads it. The caller frees it. */
tw_scene *open_partition(partition scene);

#endif
