/* A time-varying FIR filter. It runs the designs of fir.h, and changes from one to the next by
 * crossfading the outputs of both. They share one input history, so the new one has no start-up
 * transient. Only creating allocates. Tested through tests/render. */
#ifndef TW_DSP_FADING_FIR_H
#define TW_DSP_FADING_FIR_H

#include "dsp/fir.h"

#include <stdbool.h>

typedef struct tw_fading_fir tw_fading_fir;

/* It starts silent. NULL when memory runs out. */
tw_fading_fir *tw_fading_fir_create(double rate_hz, size_t block_frames, size_t fade_blocks);
void tw_fading_fir_destroy(tw_fading_fir *filter);

/* Fades to a design over `fade_blocks`, unless `immediate`. The last fade should have ended. */
void tw_fading_fir_load(tw_fading_fir *filter, const tw_fir *fir, bool immediate);

/* Filters one block in place. */
void tw_fading_fir_process(tw_fading_fir *filter, float *samples);

#endif
