/* Three losses, heard through crossovers. These turn the phase even when flat, so the sound stays
 * dry until its first loss. It is then crossfaded in over one block, and the filter stays in.
 *
 * A plain value that never allocates, and takes a block in parts of any length. */
#ifndef TW_RENDER_BAND_GAINS_H
#define TW_RENDER_BAND_GAINS_H

#include "dsp/three_band.h"

#include <stdbool.h>

typedef struct tw_band_gains {
    double rate_hz;
    size_t block_frames;
    size_t position; /* in the block */
    tw_three_band crossovers;
    tw_three_gains heard, newest;
    bool was_in, is_in;
} tw_band_gains;

tw_band_gains tw_band_gains_at(double rate_hz, size_t block_frames);

/* Between blocks. The gains ramp across the next one, unless `at_once`. With an overlap they are
 * compensated for it. */
void tw_band_gains_set(tw_band_gains *bands, const double *loss_db,
                       const tw_three_band_overlap *overlap, bool at_once);

/* Filters in place, as far as the end of the block, and yields how many frames that was. */
size_t tw_band_gains_process(tw_band_gains *bands, float *samples, size_t frames);

#endif
