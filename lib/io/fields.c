#include "io/fields.h"

#include "base/text.h"

#include <stdio.h>
#include <strings.h>

typedef struct description {
    char text[96];
} description;

static description describe(const tw_node *node)
{
    description found = {"nothing"};
    if (node->kind == TW_NODE_SCALAR)
        snprintf(found.text, sizeof found.text, "'%.80s'", node->text);
    else if (node->kind == TW_NODE_LIST)
        snprintf(found.text, sizeof found.text, "a list of %u", node->count);
    else if (node->kind == TW_NODE_MAP)
        snprintf(found.text, sizeof found.text, "a map");
    return found;
}

tw_status tw_expect_map(const tw_node *node, const char *what, const char *const *keys,
                        size_t required, tw_error *error)
{
    if (node->kind != TW_NODE_MAP)
        return tw_fail_at(node, error, "%s should be a map, such as {%s: ...}, not %s", what,
                          keys[0], describe(node).text);
    for (size_t i = 0; i < node->count; i++) {
        const tw_node *key = tw_node_key(node, i);
        if (tw_index_of(key->text, keys) >= 0)
            continue;
        tw_hint hint = {.typed = key->text};
        tw_hint_offer_all(&hint, keys);
        return tw_fail_at(key, error, "unknown key '%s' in %s%s", key->text, what,
                          tw_hint_text(&hint));
    }
    for (size_t i = 0; i < required; i++)
        if (!tw_node_get(node, keys[i]))
            return tw_fail_at(node, error, "%s needs the key '%s'", what, keys[i]);
    return TW_OK;
}

tw_status tw_node_number(const tw_node *node, const char *name, double low, double high,
                         double *number, tw_error *error)
{
    if (node->kind != TW_NODE_SCALAR || !tw_parse_number(node->text, number))
        return tw_fail_at(node, error,
                          "%s should be a number, with a decimal point and no unit, not %s", name,
                          describe(node).text);
    if (*number < low || *number > high)
        return tw_fail_at(node, error, "%s should be from %g to %g, not %s", name, low, high,
                          node->text);
    return TW_OK;
}

tw_status tw_node_text(const tw_node *node, const char *name, const char **text, tw_error *error)
{
    if (node->kind != TW_NODE_SCALAR || !node->text[0])
        return tw_fail_at(node, error, "%s should be text, not %s", name, describe(node).text);
    *text = node->text;
    return TW_OK;
}

tw_status tw_node_point(const tw_node *node, const char *name, double max_coordinate,
                        tw_vec3 *point, tw_error *error)
{
    if (node->kind != TW_NODE_LIST || node->count != 3)
        return tw_fail_at(node, error, "%s should be [x, y, z]%s, not %s", name,
                          node->count > 3 ? ", with decimal points" : "", describe(node).text);
    double *axes[] = {&point->x, &point->y, &point->z};
    for (size_t i = 0; i < 3; i++)
        TW_TRY(
            tw_node_number(&node->items[i], name, -max_coordinate, max_coordinate, axes[i], error));
    return TW_OK;
}

tw_status tw_field_number(const tw_node *map, const char *key, double low, double high,
                          double *number, tw_error *error)
{
    const tw_node *node = tw_node_get(map, key);
    return node ? tw_node_number(node, key, low, high, number, error) : TW_OK;
}

tw_status tw_field_integer(const tw_node *map, const char *key, int low, int high, int *integer,
                           tw_error *error)
{
    const tw_node *node = tw_node_get(map, key);
    if (!node)
        return TW_OK;
    double number = 0;
    TW_TRY(tw_node_number(node, key, low, high, &number, error));
    if (number != floor(number))
        return tw_fail_at(node, error, "%s should be a whole number, not %s", key, node->text);
    *integer = (int)number;
    return TW_OK;
}

tw_status tw_field_flag(const tw_node *map, const char *key, bool *flag, tw_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    const tw_node *node = tw_node_get(map, key);
    if (!node)
        return TW_OK;
    for (size_t i = 0; node->kind == TW_NODE_SCALAR && i < TW_COUNT(words); i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *flag = i % 2 == 1;
            return TW_OK;
        }
    }
    return tw_fail_at(node, error, "%s should be true or false, not %s", key, describe(node).text);
}

tw_status tw_field_text(const tw_node *map, const char *key, const char **text, tw_error *error)
{
    const tw_node *node = tw_node_get(map, key);
    return node ? tw_node_text(node, key, text, error) : TW_OK;
}

tw_status tw_field_choice(const tw_node *map, const char *key, const char *const *choices,
                          int *choice, tw_error *error)
{
    const tw_node *node = tw_node_get(map, key);
    if (!node)
        return TW_OK;
    tw_hint hint = {0};
    TW_TRY(tw_node_text(node, key, &hint.typed, error));
    *choice = tw_index_of(hint.typed, choices);
    if (*choice >= 0)
        return TW_OK;
    tw_hint_offer_all(&hint, choices);
    return tw_fail_at(node, error, "unknown %s '%s'%s", key, hint.typed, tw_hint_text(&hint));
}

tw_status tw_field_list(const tw_node *map, const char *key, size_t max_count, const tw_node **list,
                        tw_error *error)
{
    static const tw_node empty = {.kind = TW_NODE_LIST};
    const tw_node *node = tw_node_get(map, key);
    *list = node ? node : &empty;
    if (node && node->kind != TW_NODE_LIST)
        return tw_fail_at(node, error,
                          "%s should be a list, in [ ] or with a dash before each item, not %s",
                          key, describe(node).text);
    if (node && node->count > max_count)
        return tw_fail_at(node, error, "%s has %u items, and the limit is %zu", key, node->count,
                          max_count);
    return TW_OK;
}
