/* Band loss against time: one figure for each band in each of a row of half-overlapping windows.
 *
 * Ours. The transmission is estimated in each segment of a short-time Fourier transform (STFT),
 * and a window's figure is the Hann-weighted mean over its 13 segments. It holds for any path
 * that changes little within a segment, which is a quarter of the window.
 *
 *     window        |-------------------------------|                   16 hops
 *     segments      |-------|                                           4 hops each
 *                     |-------|    and so on
 *     next window                   |-------------------------------|
 *
 * Tested in tests/cli/test_measure_window.c. */
#ifndef TW_MEASURE_WINDOWS_H
#define TW_MEASURE_WINDOWS_H

#include "measure/measured.h"

#define TW_MIN_WINDOW_S 0.02
#define TW_MAX_WINDOW_S 60.0

typedef struct tw_window {
    double time_s;        /* of its centre, on the wet recording's clock */
    tw_measured measured; /* `duration_s` is the window's length, in whole samples */
} tw_window;

typedef struct tw_windows tw_windows;

/* The streams are as for tw_measure_loss, and must outlive the windows. There is at least one. */
tw_status tw_windows_open(tw_stream *dry, tw_stream *wet, const tw_measure_options *options,
                          double window_s, tw_windows **windows, tw_error *error);
void tw_windows_close(tw_windows *windows);

/* Windows step by half their length, which can leave up to that much at the end. This adds one
 * that ends there, as a verdict needs. */
void tw_windows_reach_end(tw_windows *windows);

/* What the windows are drawn from, on the wet recording's clock. */
tw_time_range tw_windows_extent(const tw_windows *windows);

/* The length of the wet recording. */
double tw_windows_wet_s(const tw_windows *windows);

bool tw_windows_remain(const tw_windows *windows);
tw_status tw_windows_next(tw_windows *windows, tw_window *window, tw_error *error);

/* The weight on energy, `share` of the way through a window, to no particular scale. */
double tw_window_taper(double share);

/* The shortest window that resolves each of these bands from the next, where the loss is flat. */
double tw_shortest_window_s(tw_bands bands);

#endif
