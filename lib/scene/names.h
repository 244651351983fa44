/* Finding things by name, in any array whose items begin with theirs. */
#ifndef TW_SCENE_NAMES_H
#define TW_SCENE_NAMES_H

#include "base/error.h"

#include <stddef.h>

typedef struct tw_named {
    const void *items;
    size_t count, item_size;
} tw_named;

#define TW_NAMED(array) ((tw_named){(array).items, (array).count, sizeof *(array).items})

/* `what` is the kind of thing, for the message: "listener". */
tw_status tw_find_named(tw_named named, const char *what, const char *name, size_t *index,
                        tw_error *error);

#endif
