/* Plays the filters that fir.h designs, and crossfades from each to the next. Proved through
 * tests/render. Only creating allocates. */
#ifndef TW_DSP_FADING_FIR_H
#define TW_DSP_FADING_FIR_H

#include "dsp/fir.h"

#include <stdbool.h>

typedef struct tw_fading_fir tw_fading_fir;

/* It starts silent. NULL when memory runs out. */
tw_fading_fir *tw_fading_fir_create(double rate_hz, size_t block_frames, size_t fade_blocks);
void tw_fading_fir_destroy(tw_fading_fir *filter);

/* Fades to a design over `fade_blocks`, unless `at_once`. The last fade should have ended. */
void tw_fading_fir_load(tw_fading_fir *filter, const tw_fir *fir, bool at_once);

/* Filters one block in place. */
void tw_fading_fir_process(tw_fading_fir *filter, float *samples);

#endif
