#include "io/yaml.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* Aliases are found by a linear search. */
enum { MAX_ANCHORS = 4096 };

/* This bounds the memory, since a list's children are held twice while they are copied to the
 * arena. */
enum { MAX_CHILDREN = 2 << 20 };

/* U+00A0 looks like a space, and often comes with text that is pasted from a web page. */
#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct anchor {
    const char *name;
    tw_node node;
    size_t size; /* in nodes, with its own aliases written out */
} anchor;

typedef struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *origin, *text;
    tw_arena *arena;
    TW_ARRAY(tw_node) unfinished; /* the children of the lists and maps that are open */
    TW_ARRAY(anchor) anchors;
    size_t size;
    tw_error *error;
} reader;

void tw_node_blame(const tw_node *node, tw_error *error)
{
    if (node->line > 0)
        tw_error_prefix(error, "%s:%u:%u: ", node->origin, node->line, node->column);
    else
        tw_error_prefix(error, "%s: ", node->origin);
}

const tw_node *tw_node_get(const tw_node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == TW_NODE_MAP && i < map->count; i++)
        if (strcmp(tw_node_key(map, i)->text, key) == 0)
            return tw_node_value(map, i)->kind == TW_NODE_NULL ? NULL : tw_node_value(map, i);
    return NULL;
}

static tw_node node_at(const reader *in, yaml_mark_t mark)
{
    return (tw_node){
        .origin = in->origin, .line = (uint32_t)mark.line + 1, .column = (uint32_t)mark.column + 1};
}

static tw_status fail_to_parse(const reader *in)
{
    const yaml_parser_t *parser = &in->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return tw_fail_memory(in->error);
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += in->text[i] == '\n';
        return tw_fail(in->error, "%s:%zu: this is not UTF-8 text (%s); save the file as UTF-8",
                       in->origin, line, parser->problem);
    }
    tw_node location = node_at(in, parser->problem_mark);
    if (strstr(in->text, NO_BREAK_SPACE) || strncmp(in->text, "//", 2) == 0)
        return tw_fail_at(
            &location, in->error, "this is not valid YAML or JSON: %s; %s", parser->problem,
            in->text[0] == '/' ? "comments start with #, not //"
                               : "the file holds no-break spaces, which are not spaces");
    if (strstr(parser->problem, "cannot start any token") || strstr(parser->problem, "tab char"))
        return tw_fail_at(&location, in->error,
                          "this is not valid YAML: %s; indent with spaces, not tabs, and put "
                          "quotes round text that starts with a sign",
                          parser->problem);
    if (parser->context)
        return tw_fail_at(&location, in->error, "this is not valid YAML: %s %s from line %zu",
                          parser->problem, parser->context, parser->context_mark.line + 1);
    return tw_fail_at(&location, in->error, "this is not valid YAML: %s", parser->problem);
}

static tw_status next_event(reader *in)
{
    yaml_event_delete(&in->event);
    return yaml_parser_parse(&in->parser, &in->event) ? TW_OK : fail_to_parse(in);
}

static tw_status read_scalar(reader *in, tw_node *node)
{
    const char *text = (const char *)in->event.data.scalar.value;
    size_t length = in->event.data.scalar.length;
    if (strlen(text) != length)
        return tw_fail_at(node, in->error, "text may not hold a NUL character");
    bool is_null = in->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (length == 0 || strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
    node->kind = is_null ? TW_NODE_NULL : TW_NODE_SCALAR;
    node->text = tw_arena_strndup(in->arena, text, length);
    return node->text ? TW_OK : tw_fail_memory(in->error);
}

static tw_status read_alias(reader *in, tw_node *node)
{
    const char *name = (const char *)in->event.data.alias.anchor;
    for (size_t i = in->anchors.count; i-- > 0;) {
        if (strcmp(in->anchors.items[i].name, name) != 0)
            continue;
        in->size += in->anchors.items[i].size;
        if (in->size > TW_MAX_NODES)
            return tw_fail_at(node, in->error, "aliases expand to more than the limit of %d values",
                              TW_MAX_NODES);
        *node = in->anchors.items[i].node;
        return TW_OK;
    }
    return tw_fail_at(node, in->error, "the alias *%s has no finished anchor &%s before it", name,
                      name);
}

/* Orders a map's pairs by their keys, and equal keys by their position in the file. */
static int compare_pairs(const void *a, const void *b)
{
    const tw_node *left = a, *right = b;
    int order = strcmp(left->text, right->text);
    if (order != 0)
        return order;
    return left->line != right->line ? (int)(left->line - right->line)
                                     : (int)(left->column - right->column);
}

/* Finds repeated keys by sorting `pairs`, so that a large map does not take quadratic time. */
static tw_status check_keys(tw_node *pairs, size_t count, tw_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (pairs[2 * i].kind != TW_NODE_SCALAR)
            return tw_fail_at(&pairs[2 * i], error, "a key must be plain text");
    qsort(pairs, count, 2 * sizeof *pairs, compare_pairs);
    for (size_t i = 1; i < count; i++)
        if (strcmp(pairs[2 * i].text, pairs[2 * i - 2].text) == 0)
            return tw_fail_at(&pairs[2 * i], error, "the key '%s' is repeated from line %u",
                              pairs[2 * i].text, pairs[2 * i - 2].line);
    return TW_OK;
}

static tw_status read_node(reader *in, int depth, tw_node *node);

static tw_status read_children(reader *in, int depth, tw_node *node)
{
    if (depth > TW_MAX_NESTING)
        return tw_fail_at(node, in->error, "nested deeper than the limit of %d", TW_MAX_NESTING);
    bool is_map = in->event.type == YAML_MAPPING_START_EVENT;
    size_t first = in->unfinished.count;
    for (;;) {
        TW_TRY(next_event(in));
        if (in->event.type == YAML_MAPPING_END_EVENT || in->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        if (in->unfinished.count - first == MAX_CHILDREN)
            return tw_fail_at(node, in->error, "this holds more than the limit of %d values",
                              MAX_CHILDREN);
        tw_node child;
        TW_TRY(read_node(in, depth + 1, &child));
        if (!TW_ARRAY_PUSH(&in->unfinished, child))
            return tw_fail_memory(in->error);
    }

    size_t count = in->unfinished.count - first;
    in->unfinished.count = first;
    node->kind = is_map ? TW_NODE_MAP : TW_NODE_LIST;
    node->count = (uint32_t)(is_map ? count / 2 : count);
    if (count == 0)
        return TW_OK;
    tw_node *items = tw_arena_alloc(in->arena, count, sizeof *items);
    if (!items)
        return tw_fail_memory(in->error);
    node->items = memcpy(items, &in->unfinished.items[first], count * sizeof *items);
    return is_map ? check_keys(&in->unfinished.items[first], node->count, in->error) : TW_OK;
}

static const char *anchor_name(const yaml_event_t *event)
{
    return (const char *)(event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                          : event->type == YAML_MAPPING_START_EVENT
                              ? event->data.mapping_start.anchor
                              : event->data.sequence_start.anchor);
}

/* Reads the node that starts with the current event. */
static tw_status read_node(reader *in, int depth, tw_node *node)
{
    *node = node_at(in, in->event.start_mark);
    if (in->event.type == YAML_ALIAS_EVENT)
        return read_alias(in, node);
    size_t size_before = in->size++;
    if (in->size > TW_MAX_NODES)
        return tw_fail_at(node, in->error, "more than the limit of %d values", TW_MAX_NODES);

    const char *name = anchor_name(&in->event);
    const char *kept = name ? tw_arena_strdup(in->arena, name) : NULL;
    TW_TRY(in->event.type == YAML_SCALAR_EVENT ? read_scalar(in, node)
                                               : read_children(in, depth, node));
    if (!name)
        return TW_OK;
    if (in->anchors.count == MAX_ANCHORS)
        return tw_fail_at(node, in->error, "more than the limit of %d anchors", MAX_ANCHORS);
    if (!kept || !TW_ARRAY_PUSH(&in->anchors, (anchor){kept, *node, in->size - size_before}))
        return tw_fail_memory(in->error);
    return TW_OK;
}

static tw_status read_document(reader *in, tw_node *root)
{
    *root = (tw_node){.origin = in->origin, .line = 1, .column = 1};
    TW_TRY(next_event(in)); /* the start of the stream */
    TW_TRY(next_event(in));
    if (in->event.type == YAML_STREAM_END_EVENT)
        return TW_OK;
    TW_TRY(next_event(in));
    TW_TRY(read_node(in, 1, root));
    TW_TRY(next_event(in)); /* the end of the document */
    TW_TRY(next_event(in));
    tw_node location = node_at(in, in->event.start_mark);
    if (in->event.type != YAML_STREAM_END_EVENT)
        return tw_fail_at(&location, in->error, "a second document starts here; a file holds one");
    return TW_OK;
}

tw_status tw_yaml_parse(tw_arena *arena, const char *origin, const char *text, size_t length,
                        tw_node *root, tw_error *error)
{
    reader in = {.origin = origin, .text = text, .arena = arena, .error = error};
    if (!yaml_parser_initialize(&in.parser))
        return tw_fail_memory(error);
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, length);
    tw_status status = read_document(&in, root);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    free(in.unfinished.items);
    free(in.anchors.items);
    return status;
}

/* Overrides. Nodes are shared and never change, so KEY=VALUE is applied by path copying: only the
 * nodes from the root down to the key are copied, and aliases of them keep the old value. */

typedef struct override {
    tw_arena *arena;
    tw_node location; /* a null node whose origin is the assignment itself */
    tw_node value;
    tw_error *error;
} override;

/* Gives a node its own copy of its children, with room for `extra` more, and returns that. */
static tw_node *copy_children(tw_arena *arena, tw_node *node, size_t extra)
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

/* A value from the command line has no line in a file, so its errors should give none. */
static bool clear_line_numbers(tw_arena *arena, tw_node *node, int depth)
{
    node->line = node->column = 0;
    if (node->count == 0 || depth > TW_MAX_NESTING)
        return true;
    tw_node *items = copy_children(arena, node, 0);
    size_t count = (size_t)node->count * (node->kind == TW_NODE_MAP ? 2 : 1);
    for (size_t i = 0; items && i < count; i++)
        if (!clear_line_numbers(arena, &items[i], depth + 1))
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

static tw_status fail_no_item(const override *edit, const tw_node *list, const char *name)
{
    tw_hint hint = {.typed = name};
    for (size_t i = 0; i < list->count; i++)
        if (child_name(list, i))
            tw_hint_offer(&hint, child_name(list, i));
    return tw_fail_at(&edit->location, edit->error, "nothing in that list is named '%s'%s", name,
                      tw_hint_text(&hint));
}

static tw_status apply(const override *edit, tw_node *node, const char *path, int depth)
{
    if (node->kind == TW_NODE_NULL) {
        *node = edit->location;
        node->kind = TW_NODE_MAP;
    }
    if (node->kind == TW_NODE_SCALAR)
        return tw_fail_at(&edit->location, edit->error,
                          "'%s' is a single value, with no '%s' in it", node->text, path);
    size_t length = strcspn(path, ".");
    size_t index = find_child(node, path, &length);
    if (length == 0 || depth > TW_MAX_NESTING)
        return tw_fail_at(&edit->location, edit->error,
                          "the key should be names joined by dots, such as settings.rays");

    const char *name = tw_arena_strndup(edit->arena, path, length);
    tw_node *items = copy_children(edit->arena, node, 2);
    if (!name || !items)
        return tw_fail_memory(edit->error);
    if (index == node->count) {
        if (node->kind == TW_NODE_LIST)
            return fail_no_item(edit, node, name);
        node->count++;
        items[2 * index] = items[2 * index + 1] = edit->location;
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
    override edit = {arena, {.origin = tw_arena_strdup(arena, assignment)}, .error = error};
    if (!path || !edit.location.origin)
        return tw_fail_memory(error);

    const char *value = equals + 1;
    TW_TRY(tw_yaml_parse(arena, edit.location.origin, value, strlen(value), &edit.value, error));
    if (!clear_line_numbers(arena, &edit.value, 1))
        return tw_fail_memory(error);
    tw_node changed = *root;
    TW_TRY(apply(&edit, &changed, path, 1));
    *root = changed;
    return TW_OK;
}
