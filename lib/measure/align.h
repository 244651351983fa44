/* The latency between two recordings of one sound.
 *
 * It is the peak of their cross-correlation under the phase transform (Knapp and Carter, "The
 * generalized correlation method for estimation of time delay", 1976). Ours: octaves from 40 Hz to
 * 8 kHz weigh the same, so that the bass that gets through a heavy wall is enough. The search looks
 * at about 20 s of the wet recording. Proved in tests/measure/test_measure.c. */
#ifndef TW_MEASURE_ALIGN_H
#define TW_MEASURE_ALIGN_H

#include "measure/excerpt.h"

#include <stdbool.h>

typedef struct tw_alignment {
    bool found;  /* false if no peak stands out, as between unrelated sounds */
    int64_t lag; /* frame n of the dry recording is frame n + lag of the wet one; 0 if not found */
    double prominence; /* the peak over the correlation's RMS */
} tw_alignment;

/* Looks in the 20 s of the dry recording round the same time. The two have the same rate. */
tw_status tw_align(tw_recording *dry, const tw_excerpt *wet, tw_alignment *alignment,
                   tw_error *error);

/* The best match in the first ten minutes of the dry recording, which takes longer. */
tw_status tw_align_anywhere(tw_recording *dry, const tw_excerpt *wet, tw_alignment *alignment,
                            tw_error *error);

#endif
