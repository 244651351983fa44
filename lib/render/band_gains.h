/* Applies three band losses through the crossovers of dsp/three_band.h, with a bypass.
 *
 * The crossovers shift the phase even when flat, so they are bypassed until the first loss, and
 * a sound that is never occluded keeps every bit. They are then crossfaded in over one block,
 * and stay engaged. This is a plain value that never allocates, and takes a block in parts of
 * any length. */
#ifndef TW_RENDER_BAND_GAINS_H
#define TW_RENDER_BAND_GAINS_H

#include "dsp/three_band.h"

#include <stdbool.h>

typedef struct tw_band_gains {
    double rate_hz;
    size_t block_frames;
    size_t position; /* in the block */
    tw_three_band crossovers;
    tw_three_gains previous, target;
    bool was_engaged, is_engaged;
} tw_band_gains;

tw_band_gains tw_band_gains_at(double rate_hz, size_t block_frames);

/* Between blocks. The gains ramp across the next one, unless `immediate`. With an overlap they are
 * compensated for it. */
void tw_band_gains_set(tw_band_gains *bands, const double *loss_db,
                       const tw_three_band_overlap *overlap, bool immediate);

/* Filters in place, as far as the end of the block, and returns how many frames that was. */
size_t tw_band_gains_process(tw_band_gains *bands, float *samples, size_t frames);

#endif
