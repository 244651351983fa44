/* The pressure in all the air, and its steps through time on all cores.
 *
 * A step moves little data for each operation, so it would wait for memory. Temporal blocking
 * takes four steps in one sweep over the planes, each trailing the last by a plane, while those are
 * in the cache. Each thread sweeps a slab of planes, less the wedge at each end that needs its
 * neighbour's, and the wedges are filled in afterwards (trapezoidal tiling):
 *
 *     step 3   a a a a a . . . . . . b b b b b
 *     step 2   a a a a a a . . . . b b b b b b
 *     step 1   a a a a a a a . . b b b b b b b
 *     step 0   a a a a a a a a b b b b b b b b     --> planes
 *
 * No cell's arithmetic depends on that order, so neither do the bits. */
#ifndef TW_WAVE_FIELD_H
#define TW_WAVE_FIELD_H

#include "wave/taps.h"

enum { TW_MAX_SLABS = 256 };

typedef struct tw_wave_field {
    const tw_stencils *stencils;
    float *pressures[2]; /* at even and at odd steps */
    float *states;       /* of the absorbing layer */
    void *memory;
    size_t step;
    tw_point_taps source; /* what a pulse of 1 adds to each slot */
    int source_planes[TW_MAX_TAPS];
    size_t slab_count;
    int slab_starts[TW_MAX_SLABS + 1];
} tw_wave_field;

/* Spreads the source in a field that starts as {0}, while the voxels are at hand. */
void tw_field_place_source(tw_wave_field *field, const tw_voxels *voxels, tw_vec3 source);

/* Starts it in silence. The field is the caller's to free even on failure. */
tw_status tw_field_start(tw_wave_field *field, const tw_stencils *stencils, int jobs,
                         tw_error *error);
void tw_field_free(tw_wave_field *field);

/* Takes TW_STEPS_PER_SWEEP steps. */
void tw_field_sweep(tw_wave_field *field);

float tw_field_read(const tw_wave_field *field, const tw_point_taps *point);

#endif
