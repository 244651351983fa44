/* Conversions between the public interface's plain values and the library's own. Public structs
 * are versioned by their first field, which is their size, so that they can grow without
 * breaking the ABI. */
#ifndef TW_API_BOUNDARY_H
#define TW_API_BOUNDARY_H

#include "base/spectrum.h"
#include "base/vec3.h"

#include <thruwall/bands.h>

/* Fails unless `set` is one, and has `count` bands. */
tw_status tw_bands_of_set(tw_band_set set, size_t count, tw_bands *bands, tw_error *error);

void tw_export_loss(const tw_spectrum *spectrum, double *loss_db);

/* A public struct must not end in padding, where a new field would not change its size. */
#define TW_ENDS_WITH(type, field)                                                                  \
    _Static_assert(offsetof(type, field) + sizeof((type){0}.field) == sizeof(type),                \
                   #type " must end with " #field ", and no padding")

/* Copies a caller's struct, which begins with its size, over `ours`, which holds the defaults. An
 * older caller's is shorter. A newer caller's is longer, and must be 0 in all that we lack. NULL
 * changes nothing. */
tw_status tw_import_options(void *ours, const void *theirs, tw_error *error);

/* Fills as much of a caller's struct as both sides know, and keeps its size. NULL gets nothing. */
tw_status tw_export_struct(const void *ours, void *theirs, tw_error *error);

/* Fails unless x, y and z are within the bounds of a scene. */
tw_status tw_import_point(const double *xyz, tw_vec3 *point, tw_error *error);

#endif
