#include "scene/track.h"

#include "geometry/geometry.h"
#include "io/fields.h"

#include <stdio.h>

#define LATEST_KEY 1e9

size_t tw_track_keys_until(const tw_track *track, double at)
{
    size_t low = 0, high = track->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (track->keys[middle].at <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tw_vec3 tw_track_point(const tw_track *track, double at)
{
    if (track->count == 0)
        return (tw_vec3){0};
    if (!(at > track->keys->at))
        return track->keys->value;
    size_t passed = tw_track_keys_until(track, at);
    const tw_key *before = &track->keys[passed - 1], *after = before + 1;
    if (passed == track->count)
        return before->value;
    return tw_lerp(before->value, after->value, (at - before->at) / (after->at - before->at));
}

double tw_track_number(const tw_track *track, double at)
{
    return tw_track_point(track, at).x;
}

typedef struct value_kind {
    const char *name;
    bool is_point;
    double low, high;
} value_kind;

static tw_status read_value(const tw_node *node, value_kind kind, tw_vec3 *value, tw_error *error)
{
    return kind.is_point ? tw_node_point(node, kind.name, kind.high, value, error)
                         : tw_node_number(node, kind.name, kind.low, kind.high, &value->x, error);
}

static tw_status read_track(const tw_node *map, value_kind kind, tw_arena *arena, tw_track *track,
                            tw_error *error)
{
    const tw_node *node = tw_node_get(map, kind.name);
    *track = (tw_track){0};
    if (!node)
        return TW_OK;
    bool is_keyed = node->kind == TW_NODE_MAP && node->count > 0 && !tw_node_get(node, "x");
    size_t count = is_keyed ? node->count : 1;
    tw_key *keys = tw_arena_alloc(arena, count, sizeof *keys);
    if (!keys)
        return tw_fail_memory(error);
    *track = (tw_track){count, keys};
    if (!is_keyed)
        return read_value(node, kind, &keys[0].value, error);

    char key_name[64];
    snprintf(key_name, sizeof key_name, "a key of %s", kind.name);
    for (size_t i = 0; i < count; i++) {
        const tw_node *key = tw_node_key(node, i);
        TW_TRY(tw_node_number(key, key_name, 0, LATEST_KEY, &keys[i].at, error));
        if (i > 0 && keys[i].at <= keys[i - 1].at)
            return tw_fail_at(key, error, "the keys of %s must rise, but %s follows %g", kind.name,
                              key->text, keys[i - 1].at);
        TW_TRY(read_value(tw_node_value(node, i), kind, &keys[i].value, error));
    }
    return TW_OK;
}

tw_status tw_field_point_track(const tw_node *map, const char *key, tw_arena *arena,
                               tw_track *track, tw_error *error)
{
    return read_track(map, (value_kind){key, true, .high = TW_FARTHEST_M}, arena, track, error);
}

tw_status tw_field_number_track(const tw_node *map, const char *key, double low, double high,
                                tw_arena *arena, tw_track *track, tw_error *error)
{
    return read_track(map, (value_kind){key, false, low, high}, arena, track, error);
}
