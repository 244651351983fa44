/* The scenes and materials that are built into the library, so that it works from anywhere. */
#ifndef TW_BASE_BUNDLED_H
#define TW_BASE_BUNDLED_H

#include <stddef.h>

typedef struct tw_bundled_file {
    const char *path; /* from the root of the source tree: "scenes/booth.yaml" */
    const char *text; /* with a NUL after it */
    size_t length;
} tw_bundled_file;

/* Written by tools/embed.sh. A NULL path ends the list. */
extern const tw_bundled_file tw_bundled_files[];

#endif
