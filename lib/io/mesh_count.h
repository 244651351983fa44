/* The size of a mesh file, found before assimp has spent minutes and gigabytes on it. */
#ifndef TW_IO_MESH_COUNT_H
#define TW_IO_MESH_COUNT_H

#include "io/mesh.h"

/* The fewest triangles that the file can hold, which is 0 for a format that is not counted here.
 * Counting may stop once past TW_MAX_TRIANGLES. Fails if it is no file that assimp should be given.
 * Messages lack the path. */
tw_status tw_mesh_count(const char *path, uint64_t *triangles, tw_error *error);

/* Fails above TW_MAX_TRIANGLES. */
tw_status tw_mesh_check_count(uint64_t triangles, tw_error *error);

#endif
