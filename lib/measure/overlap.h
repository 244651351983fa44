/* The parts of two recordings that hold the same sound, and their spectra.
 *
 * Ours: the nearest match is taken if the recordings are coherent there. If not, it may be only a
 * bar of music that repeats, and the best match anywhere is tried. The overlap then grows past the
 * ends of the dry recording if the wet one goes round it as a loop. Proved in
 * tests/cli/test_measure_captures.c. */
#ifndef TW_MEASURE_OVERLAP_H
#define TW_MEASURE_OVERLAP_H

#include "measure/welch.h"

/* Starts as {0}. */
typedef struct tw_overlap {
    bool exists;
    bool is_aligned; /* if not, the two are taken to start together */
    bool loops;
    int64_t lag;                              /* as in tw_alignment */
    tw_excerpt dry, wet;                      /* with the same fades */
    tw_excerpt_reader dry_reader, wet_reader; /* that the spectra came through */
    tw_spectra spectra;
} tw_overlap;

/* With `must_exist`, recordings that do not overlap are an error. Free the overlap either way. */
tw_status tw_overlap_find(tw_recording *dry, const tw_excerpt *span, bool must_exist,
                          tw_overlap *overlap, tw_error *error);
void tw_overlap_free(tw_overlap *overlap);

#endif
