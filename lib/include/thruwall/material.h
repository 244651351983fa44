/* Looking up materials. */
#ifndef THRUWALL_MATERIAL_H
#define THRUWALL_MATERIAL_H

#include <thruwall/bands.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The loss of one layer. `material` is a built-in name, FILE or FILE:NAME. A thickness of 0 is the
 * tested one. `count` must be the set's own. */
TW_API tw_status tw_material_loss(const char *material, double thickness_m, tw_band_set set,
                                  double *loss_db, size_t count, tw_error *error);

#ifdef __cplusplus
}
#endif

#endif
