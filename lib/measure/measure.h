/* From audio to band numbers: the insertion loss between two recordings, and the levels of one.
 * The dry recording is what was played, and the wet one is what came through.
 *
 *     dry --+                                 +--> H1 and coherence --+
 *           +--> align --> Welch's spectra ---+                       +--> loss and flags
 *     wet --+      |                          +--> band powers -------+
 *                  +-----> filter bank ----------> (less the background)
 *
 * The stages are in recording.h, align.h, welch.h, filter_bank.h and levels.h, and the checks in
 * guards.h. */
#ifndef TW_MEASURE_MEASURE_H
#define TW_MEASURE_MEASURE_H

#include "measure/measured.h"

/* How much weaker `wet` is than `dry`. The streams stand at their starts and stay the caller's.
 * They may be pipes, and may differ in latency, length, rate and channels. */
tw_status tw_measure_loss(tw_stream *dry, tw_stream *wet, const tw_measure_options *options,
                          tw_measured *loss, tw_error *error);

/* Band levels in dB re a mean square of 1, by energy or by filters. Digital silence and dead
 * channels are left out, flagged, and described in `wet_silence`. */
tw_status tw_measure_levels(tw_stream *stream, const tw_measure_options *options,
                            tw_measured *levels, tw_error *error);

#endif
