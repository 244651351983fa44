/* KEY=VALUE changes to a YAML tree. Only the nodes along the key's path are copied. */
#include "io/yaml.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

typedef struct change {
    tw_arena *arena;
    tw_node place; /* a null node whose origin is the assignment itself */
    tw_node value;
    tw_error *error;
} change;

/* A copy of a node's children with room for `extra` more, which takes their place. */
static tw_node *own_items(tw_arena *arena, tw_node *node, size_t extra)
{
    size_t count = (size_t)node->count * (node->kind == TW_NODE_MAP ? 2 : 1);
    tw_node *items = tw_arena_alloc(arena, count + extra, sizeof *items);
    if (!items)
        return NULL;
    if (count > 0)
        memcpy(items, node->items, count * sizeof *items);
    node->items = items;
    return items;
}

/* Lines within one argument would only confuse. */
static bool forget_lines(tw_arena *arena, tw_node *node, int depth)
{
    node->line = node->column = 0;
    if (node->count == 0 || depth > TW_MAX_NESTING)
        return true;
    tw_node *items = own_items(arena, node, 0);
    size_t count = (size_t)node->count * (node->kind == TW_NODE_MAP ? 2 : 1);
    for (size_t i = 0; items && i < count; i++)
        if (!forget_lines(arena, &items[i], depth + 1))
            return false;
    return items != NULL;
}

/* What a child goes by: a map's key, or the `name` of a list's item. */
static const char *child_name(const tw_node *node, size_t index)
{
    const tw_node *name = node->kind == TW_NODE_MAP ? tw_node_key(node, index)
                                                    : tw_node_get(&node->items[index], "name");
    return name && name->kind == TW_NODE_SCALAR ? name->text : NULL;
}

/* The child that the path starts with, or `count`. Names may hold dots, so the longest wins. */
static size_t find_child(const tw_node *node, const char *path, size_t *name_length)
{
    size_t found = node->count;
    for (size_t i = 0; i < node->count; i++) {
        const char *name = child_name(node, i);
        size_t length = name ? strlen(name) : 0;
        bool matches = length > 0 && strncmp(path, name, length) == 0 &&
                       (path[length] == '.' || path[length] == '\0');
        if (matches && (found == node->count || length > *name_length)) {
            found = i;
            *name_length = length;
        }
    }
    return found;
}

static tw_status fail_no_item(const change *edit, const tw_node *list, const char *name)
{
    tw_hint hint = {.typed = name};
    for (size_t i = 0; i < list->count; i++)
        if (child_name(list, i))
            tw_hint_offer(&hint, child_name(list, i));
    return tw_fail_at(&edit->place, edit->error, "nothing in that list is named '%s'%s", name,
                      tw_hint_text(&hint));
}

static tw_status apply(const change *edit, tw_node *node, const char *path, int depth)
{
    if (node->kind == TW_NODE_NULL) {
        *node = edit->place;
        node->kind = TW_NODE_MAP;
    }
    if (node->kind == TW_NODE_SCALAR)
        return tw_fail_at(&edit->place, edit->error, "'%s' is a single value, with no '%s' in it",
                          node->text, path);
    size_t length = strcspn(path, ".");
    size_t index = find_child(node, path, &length);
    if (length == 0 || depth > TW_MAX_NESTING)
        return tw_fail_at(&edit->place, edit->error,
                          "the key should be names joined by dots, such as settings.rays");

    const char *name = tw_arena_strndup(edit->arena, path, length);
    tw_node *items = own_items(edit->arena, node, 2);
    if (!name || !items)
        return tw_fail_memory(edit->error);
    if (index == node->count) {
        if (node->kind == TW_NODE_LIST)
            return fail_no_item(edit, node, name);
        node->count++;
        items[2 * index] = items[2 * index + 1] = edit->place;
        items[2 * index].kind = TW_NODE_SCALAR;
        items[2 * index].text = name;
    }

    tw_node *child = node->kind == TW_NODE_MAP ? &items[2 * index + 1] : &items[index];
    if (path[length] == '.')
        return apply(edit, child, path + length + 1, depth + 1);
    *child = edit->value;
    if (node->kind == TW_NODE_LIST && child->kind == TW_NODE_NULL)
        memmove(child, child + 1, (--node->count - index) * sizeof *child);
    return TW_OK;
}

tw_status tw_yaml_override(tw_arena *arena, const char *assignment, tw_node *root, tw_error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1])
        return tw_fail(error, "'%s' should be KEY=VALUE, such as settings.rays=25", assignment);
    const char *path = tw_arena_strndup(arena, assignment, (size_t)(equals - assignment));
    change edit = {arena, {.origin = tw_arena_strdup(arena, assignment)}, .error = error};
    if (!path || !edit.place.origin)
        return tw_fail_memory(error);

    const char *value = equals + 1;
    TW_TRY(tw_yaml_parse(arena, edit.place.origin, value, strlen(value), &edit.value, error));
    if (!forget_lines(arena, &edit.value, 1))
        return tw_fail_memory(error);
    tw_node changed = *root;
    TW_TRY(apply(&edit, &changed, path, 1));
    *root = changed;
    return TW_OK;
}
