/* A quick look at a mesh file before assimp reads it. It counts the triangles, so that a file that
 * is too large is refused before assimp has spent minutes and gigabytes on it, and it refuses what
 * assimp would misread without a word. */
#ifndef TW_IO_MESH_COUNT_H
#define TW_IO_MESH_COUNT_H

#include "base/error.h"

#include <stdint.h>

enum { TW_MAX_TRIANGLES = 20000000 };

/* A lower bound on the triangles in the file, which is 0 for a format that is not counted here.
 * Counting may stop once past TW_MAX_TRIANGLES. Fails for a file that assimp should not be given,
 * such as a pipe, a truncated STL or PLY, or an instanced glTF. Messages lack the path. */
tw_status tw_mesh_count(const char *path, uint64_t *triangles, tw_error *error);

/* The lines of an OBJ that name an object, or 0 for any other file. It must be an ordinary one. */
uint64_t tw_count_obj_objects(const char *path);

/* Fails above TW_MAX_TRIANGLES. */
tw_status tw_mesh_check_count(uint64_t triangles, tw_error *error);

#endif
