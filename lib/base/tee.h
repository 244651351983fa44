/* A sink that passes everything on to another, and one table to some observers as well. */
#ifndef TW_BASE_TEE_H
#define TW_BASE_TEE_H

#include "base/table.h"

enum { TW_MAX_OBSERVERS = 2 };

typedef struct tw_tee {
    tw_sink sink;
    const char *table;
    tw_sink *main, *observers[TW_MAX_OBSERVERS]; /* an observer may be NULL */
    bool in_table;
} tw_tee;

/* The sinks stay the caller's, to finish and destroy. A failure in any of them fails the tee. */
tw_tee tw_tee_of(tw_sink *main, const char *table, tw_sink *first, tw_sink *second);

#endif
