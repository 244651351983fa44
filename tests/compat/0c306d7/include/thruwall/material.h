/* Looking up materials. */
#ifndef THRUWALL_MATERIAL_H
#define THRUWALL_MATERIAL_H

#include <thruwall/bands.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The loss of one layer. `material` is a built-in name, FILE or FILE:NAME. A thickness of 0 is the
 * tested one. It reads and parses on each call, so keep it out of a frame's work.
 *
 * TW_BAD_INPUT: no such material, a file that is wrong, a thickness below 0, or a `count` other
 * than tw_band_count(bands). */
TW_API tw_status tw_material_loss(const char *material, double thickness_m, tw_band_set bands,
                                  double *loss_db, size_t count, tw_error *error);

#ifdef __cplusplus
}
#endif

#endif
