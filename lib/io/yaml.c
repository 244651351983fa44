#include "io/yaml.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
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

/* Merge keys (YAML 1.1). `<<: *a` or `<<: [*a, *b]` stands for the pairs of those maps. A map's own
 * keys win over merged ones, and an earlier map over a later. */

static bool is_merge_key(const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT)
        return false;
    const char *tag = (const char *)event->data.scalar.tag;
    return strcmp((const char *)event->data.scalar.value, "<<") == 0 &&
           (tag ? strcmp(tag, "tag:yaml.org,2002:merge") == 0
                : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE);
}

typedef struct merged_pair {
    const tw_node *nodes; /* its key and its value */
    size_t place;         /* in the map, with the merged maps written out */
    bool is_own;
} merged_pair;

static int compare_places(const void *a, const void *b)
{
    const merged_pair *left = a, *right = b;
    return (left->place > right->place) - (left->place < right->place);
}

static int compare_keys_then_places(const void *a, const void *b)
{
    const merged_pair *left = a, *right = b;
    int order = strcmp(left->nodes->text, right->nodes->text);
    return order != 0 ? order : compare_places(a, b);
}

/* Leaves the winning pair of each key, and returns their number. Each stands where its key came
 * first, so that a band or a keyframe that is overridden stays in order. */
static size_t keep_winners(merged_pair *pairs, size_t count)
{
    qsort(pairs, count, sizeof *pairs, compare_keys_then_places);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || strcmp(pairs[kept - 1].nodes->text, pairs[i].nodes->text) != 0)
            pairs[kept++] = pairs[i];
        else if (pairs[i].is_own)
            pairs[kept - 1].nodes = pairs[i].nodes;
    }
    qsort(pairs, kept, sizeof *pairs, compare_places);
    return kept;
}

static size_t append_pairs(merged_pair *pairs, size_t count, const tw_node *map, size_t from,
                           size_t to, bool is_own)
{
    for (size_t i = from; i < to; i++, count++)
        pairs[count] = (merged_pair){tw_node_key(map, i), count, is_own};
    return count;
}

/* Replaces the map's pair number `at`, whose key is <<, by the pairs that it stands for. */
static tw_status merge(reader *in, tw_node *map, size_t at)
{
    const tw_node *key = tw_node_key(map, at), *value = tw_node_value(map, at);
    const tw_node *sources = value->kind == TW_NODE_LIST ? value->items : value;
    size_t source_count = value->kind == TW_NODE_LIST ? value->count : 1, total = map->count;
    for (size_t i = 0; i < source_count; i++) {
        if (sources[i].kind != TW_NODE_MAP)
            return tw_fail_at(key, in->error,
                              "the merge key << takes a map, such as *wall, or a list of maps");
        total += sources[i].count;
    }
    /* An alias shares its nodes, but a merge copies them, so they count once more. */
    in->size += 2 * total;
    if (in->size > TW_MAX_NODES || 2 * total > MAX_CHILDREN)
        return tw_fail_at(key, in->error, "merge keys expand to more than the limit of %d values",
                          in->size > TW_MAX_NODES ? TW_MAX_NODES : MAX_CHILDREN);

    merged_pair *pairs = calloc(total, sizeof *pairs);
    if (!pairs)
        return tw_fail_memory(in->error);
    size_t count = append_pairs(pairs, 0, map, 0, at, true);
    for (size_t i = 0; i < source_count; i++)
        count = append_pairs(pairs, count, &sources[i], 0, sources[i].count, false);
    count = keep_winners(pairs, append_pairs(pairs, count, map, at + 1, map->count, true));

    tw_node *items = tw_arena_alloc(in->arena, count, 2 * sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        memcpy(&items[2 * i], pairs[i].nodes, 2 * sizeof *items);
    free(pairs);
    map->items = items;
    map->count = (uint32_t)count;
    return items ? TW_OK : tw_fail_memory(in->error);
}

/* The tree. */

static tw_status read_node(reader *in, int depth, tw_node *node);

static tw_status read_children(reader *in, int depth, tw_node *node)
{
    if (depth > TW_MAX_NESTING)
        return tw_fail_at(node, in->error, "nested deeper than the limit of %d", TW_MAX_NESTING);
    bool is_map = in->event.type == YAML_MAPPING_START_EVENT;
    size_t first = in->unfinished.count, merge_at = SIZE_MAX;
    for (;;) {
        TW_TRY(next_event(in));
        if (in->event.type == YAML_MAPPING_END_EVENT || in->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        size_t index = in->unfinished.count - first;
        if (index == MAX_CHILDREN)
            return tw_fail_at(node, in->error, "this holds more than the limit of %d values",
                              MAX_CHILDREN);
        if (is_map && index % 2 == 0 && is_merge_key(&in->event))
            merge_at = index / 2;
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
    if (is_map)
        TW_TRY(check_keys(&in->unfinished.items[first], node->count, in->error));
    return merge_at == SIZE_MAX ? TW_OK : merge(in, node, merge_at);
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

/* `met_surrogate` is set if libyaml stopped at the escape of a code that is no character. */
static tw_status parse(tw_arena *arena, const char *origin, const char *text, size_t length,
                       tw_node *root, bool *met_surrogate, tw_error *error)
{
    reader in = {.origin = origin, .text = text, .arena = arena, .error = error};
    if (!yaml_parser_initialize(&in.parser))
        return tw_fail_memory(error);
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, length);
    tw_status status = read_document(&in, root);
    *met_surrogate = in.parser.problem && strstr(in.parser.problem, "invalid Unicode character");
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    free(in.unfinished.items);
    free(in.anchors.items);
    return status;
}

/* Surrogate pairs. JSON escapes a character above U+FFFF as two UTF-16 code units, \ud83d\udeaa.
 * libyaml refuses that, and knows only YAML's \U0001F6AA. */

enum { UNIT_LENGTH = 6, PAIR_LENGTH = 2 * UNIT_LENGTH, JOINED_LENGTH = 10 };
enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, SURROGATES = 0x400 };

/* The ten bits of the surrogate that is escaped at `text`, if it is of this range; or else -1. */
static long surrogate_at(const char *text, long range)
{
    char digits[5] = "";
    if (strncmp(text, "\\u", 2) != 0)
        return -1;
    for (int i = 0; i < 4 && isxdigit((unsigned char)text[2 + i]); i++)
        digits[i] = text[2 + i];
    long bits = strtol(digits, NULL, 16) - range;
    return bits >= 0 && bits < SURROGATES ? bits : -1;
}

/* Copies the text with each pair within double quotes in YAML's form. That is shorter, so spaces
 * follow the closing quote, and all else keeps its line and column. Returns the copy's length. */
static size_t join_surrogates(const char *text, size_t length, char *copy)
{
    size_t from = 0, to = 0;
    bool quoted = false;
    while (from < length) {
        long high = quoted ? surrogate_at(text + from, HIGH_SURROGATES) : -1;
        long low = high >= 0 ? surrogate_at(text + from + UNIT_LENGTH, LOW_SURROGATES) : -1;
        if (low >= 0) {
            snprintf(copy + to, JOINED_LENGTH + 1, "\\U%08X",
                     (unsigned)(0x10000 + high * SURROGATES + low));
            from += PAIR_LENGTH;
            to += JOINED_LENGTH;
            continue;
        }
        if (text[from] == '"')
            quoted = !quoted;
        else if (quoted && text[from] == '\\' && from + 1 < length)
            copy[to++] = text[from++];
        copy[to++] = text[from++];
        while (!quoted && to < from)
            copy[to++] = ' ';
    }
    copy[to] = '\0';
    return to;
}

tw_status tw_yaml_parse(tw_arena *arena, const char *origin, const char *text, size_t length,
                        tw_node *root, tw_error *error)
{
    /* Only a text that needs it is rewritten, since in YAML a quote need not start a string. */
    bool met_surrogate = false;
    tw_status status = parse(arena, origin, text, length, root, &met_surrogate, error);
    if (!met_surrogate)
        return status;
    char *copy = malloc(length + 1);
    if (!copy)
        return tw_fail_memory(error);
    length = join_surrogates(text, length, copy);
    status = parse(arena, origin, copy, length, root, &met_surrogate, error);
    free(copy);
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
