/* Keyframes: a value that is interpolated linearly between keys and held beyond them, such as a
 * position by time or a gain by distance. A constant has one key, and a number uses only x. */
#ifndef TW_SCENE_TRACK_H
#define TW_SCENE_TRACK_H

#include "base/vec3.h"
#include "io/yaml.h"

typedef struct tw_key {
    double at;
    tw_vec3 value;
} tw_key;

typedef struct tw_track {
    size_t count;
    const tw_key *keys; /* in rising order */
} tw_track;

/* How many keys lie at or before `at`. */
size_t tw_track_keys_until(const tw_track *track, double at);

/* A track with no keys is zero everywhere. */
tw_vec3 tw_track_point(const tw_track *track, double at);
double tw_track_number(const tw_track *track, double at);

/* These read one key of a map, as a value or as a map of values. An absent key gives no keys. */
tw_status tw_field_point_track(const tw_node *map, const char *key, tw_arena *arena,
                               tw_track *track, tw_error *error);
tw_status tw_field_number_track(const tw_node *map, const char *key, double low, double high,
                                tw_arena *arena, tw_track *track, tw_error *error);

#endif
