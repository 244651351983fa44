/* YAML, and so JSON, as a tree whose nodes know their line and column. To libyaml it adds merge
 * keys and JSON's surrogate pairs, and it refuses repeated keys, deep nesting, and aliases that
 * expand exponentially ("billion laughs"). */
#ifndef TW_IO_YAML_H
#define TW_IO_YAML_H

#include "base/error.h"
#include "base/memory.h"

#include <stdint.h>

enum { TW_MAX_NESTING = 32, TW_MAX_NODES = 16 << 20 };

typedef enum tw_node_kind { TW_NODE_NULL, TW_NODE_SCALAR, TW_NODE_LIST, TW_NODE_MAP } tw_node_kind;

/* Nodes never change, so trees share them. They live in the arena that they were made in. */
typedef struct tw_node {
    tw_node_kind kind;
    uint32_t count;        /* a list's items or a map's pairs */
    uint32_t line, column; /* from 1; both 0 for text that is not from a file */
    const char *origin;    /* the file's name */
    union {
        const char *text;            /* a scalar */
        const struct tw_node *items; /* a list; or a map, as key, value, key, value */
    };
} tw_node;

/* An empty text gives a null node. It has a NUL after it, and `origin` must outlive the tree. */
tw_status tw_yaml_parse(tw_arena *arena, const char *origin, const char *text, size_t length,
                        tw_node *root, tw_error *error);

/* Replaces `*root` by a tree with one change, given as KEY=VALUE. The key is a dotted path, in
 * which a list's items go by their `name`; the value is YAML, and null removes the key. */
tw_status tw_yaml_override(tw_arena *arena, const char *assignment, tw_node *root, tw_error *error);

static inline const tw_node *tw_node_key(const tw_node *map, size_t pair)
{
    assert(map->kind == TW_NODE_MAP && pair < map->count);
    return &map->items[2 * pair];
}

static inline const tw_node *tw_node_value(const tw_node *map, size_t pair)
{
    assert(map->kind == TW_NODE_MAP && pair < map->count);
    return &map->items[2 * pair + 1];
}

/* A key's value. NULL if `map` is NULL or no map, or if the key is missing or null. */
const tw_node *tw_node_get(const tw_node *map, const char *key);

/* Puts "file:line:column: " before the message. */
void tw_node_blame(const tw_node *node, tw_error *error);

#define tw_fail_at(node, error, ...)                                                               \
    (tw_error_set(error, __VA_ARGS__), tw_node_blame(node, error), TW_BAD_INPUT)

/* TW_TRY for a call whose error does not yet give a location. */
#define TW_TRY_AT(node, error, call)                                                               \
    do {                                                                                           \
        tw_status placed_ = (call);                                                                \
        if (placed_ != TW_OK) {                                                                    \
            tw_node_blame(node, error);                                                            \
            return placed_;                                                                        \
        }                                                                                          \
    } while (0)

#endif
