/* A map from names to positions in a list that may be long. It is the C library's balanced search
 * tree (tsearch). */
#ifndef TW_BASE_INDEX_H
#define TW_BASE_INDEX_H

#include "base/memory.h"

/* Starts as {0}. */
typedef struct tw_index {
    void *tree;
} tw_index;

/* Leaves `*position` alone if the name is unknown. */
bool tw_index_find(const tw_index *index, const char *name, size_t *position);

/* The name must be new, and outlive the index. False when memory runs out. */
bool tw_index_add(tw_index *index, const char *name, size_t position);

void tw_index_free(tw_index *index);

#endif
