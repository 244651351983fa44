/* What each band lets through in one short frame of two aligned recordings.
 *
 * Ours. A ratio of band sums is weighted by the dry sound, which in a short frame of noise is very
 * uneven, so on a slope it scatters by a dB or more. Here each bin has its own ratio, and their
 * mean is pink-weighted. Proved through tests/cli/test_measure_window.c. */
#ifndef TW_MEASURE_FRAMES_H
#define TW_MEASURE_FRAMES_H

#include "base/bands.h"
#include "measure/recording.h"

/* Frames lie under a Hann window, and step by a quarter of their length. */
enum { TW_HOPS_IN_FRAME = 4 };

typedef struct tw_frame_band {
    double dry, wet;   /* mean squares, as the energy mean of the channels */
    double dry_around; /* the same, with the half octave on each side */
    double tau;        /* 0 if the dry recording has nothing here */
    double smear;      /* the part of `tau` that the frame's shortness spread in from the sides */
    double explained;  /* the part of `tau` that is coherent */
} tw_frame_band;

typedef struct tw_band_frame {
    double dry, wet; /* mean squares at all frequencies */
    bool is_clipped; /* the wet recording is */
    tw_frame_band bands[TW_MAX_BANDS];
} tw_band_frame;

typedef struct tw_frames tw_frames;

/* The recordings have one rate, and must outlive the frames. `hop` and the starts count samples. */
tw_status tw_frames_create(tw_recording *dry, int64_t dry_start, tw_recording *wet,
                           int64_t wet_start, size_t hop, tw_bands bands, tw_frames **frames,
                           tw_error *error);
void tw_frames_destroy(tw_frames *frames);

tw_status tw_frames_next(tw_frames *frames, tw_band_frame *frame, tw_error *error);

/* The window's height, `share` of the way through a frame; 0 outside. */
double tw_hann(double share);

#endif
