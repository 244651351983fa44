#include "base/bundle.h"

#include <string.h>

const tw_bundled_file *tw_bundle_find(const char *path)
{
    for (const tw_bundled_file *file = tw_bundled_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
