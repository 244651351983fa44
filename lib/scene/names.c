#include "scene/names.h"

#include "base/text.h"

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
