/* Running assimp on a file, with the checks that it does not make itself. */
#ifndef TW_IO_MESH_IMPORT_H
#define TW_IO_MESH_IMPORT_H

#include "io/mesh.h"

#include <assimp/scene.h>

/* The scene is triangulated and valid, and ends with aiReleaseImport. Messages lack the path. */
tw_status tw_mesh_import(const char *path, tw_run *run, const struct aiScene **scene,
                         tw_error *error);

#endif
