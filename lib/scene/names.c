#include "scene/names.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *name_at(tw_named named, size_t index)
{
    return *(const char *const *)((const char *)named.items + index * named.item_size);
}

tw_status tw_find_named(tw_named named, const char *what, const char *name, size_t *index,
                        tw_error *error)
{
    for (size_t i = 0; i < named.count; i++) {
        if (strcmp(name_at(named, i), name) == 0) {
            *index = i;
            return TW_OK;
        }
    }
    tw_hint hint = {.typed = name};
    for (size_t i = 0; i < named.count; i++)
        tw_hint_offer(&hint, name_at(named, i));
    return tw_fail(error, "unknown %s '%s'%s", what, name, tw_hint_text(&hint));
}

typedef struct listed_name {
    const tw_node *node;
    size_t index;
} listed_name;

static int compare_names(const void *a, const void *b)
{
    const listed_name *left = a, *right = b;
    int order = strcmp(left->node->text, right->node->text);
    return order != 0 ? order : left->index < right->index ? -1 : 1;
}

tw_status tw_check_unique_names(const tw_node *list, const char *what, tw_error *error)
{
    listed_name *names = calloc(list->count + 1, sizeof *names);
    if (!names)
        return tw_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const tw_node *name = tw_node_get(&list->items[i], "name");
        if (name && name->kind == TW_NODE_SCALAR)
            names[count++] = (listed_name){name, i};
    }
    qsort(names, count, sizeof *names, compare_names);

    tw_status status = TW_OK;
    for (size_t i = 1; i < count && status == TW_OK; i++)
        if (strcmp(names[i].node->text, names[i - 1].node->text) == 0)
            status = tw_fail_at(names[i].node, error, "two %s are named '%s'; rename one", what,
                                names[i].node->text);
    free(names);
    return status;
}
