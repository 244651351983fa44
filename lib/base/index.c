#include "base/index.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct named {
    const char *name;
    size_t position;
} named;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const named *)a)->name, ((const named *)b)->name);
}

bool tw_index_find(const tw_index *index, const char *name, size_t *position)
{
    named *const *found = tfind(&(named){name, 0}, &index->tree, compare_names);
    if (found)
        *position = (*found)->position;
    return found != NULL;
}

bool tw_index_add(tw_index *index, const char *name, size_t position)
{
    named *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (named){name, position};
    if (tsearch(added, &index->tree, compare_names))
        return true;
    free(added);
    return false;
}

void tw_index_free(tw_index *index)
{
    tdestroy(index->tree, free);
    index->tree = NULL;
}
