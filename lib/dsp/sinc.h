/* Fractional shifting and resampling of short impulse responses, by windowed-sinc interpolation
 * that is flat within 0.01 dB up to 0.42 of the lower rate. Streams use soxr (resample.h), which
 * would take far longer to start afresh for each of an HRTF's thousands of responses. Tested in
 * tests/dsp/test_sinc.c and test_hrtf.c. */
#ifndef TW_DSP_SINC_H
#define TW_DSP_SINC_H

#include <stdbool.h>
#include <stddef.h>

/* How many frames of the lower rate the sinc reaches to either side. */
enum { TW_SINC_HALF_WIDTH = 24 };

/* A response is prepared for shifting by oversampling it by two. After that, a sinc a third as
 * long finds any other value to within -100 dB. Returns how many floats a prepared one takes. */
size_t tw_sinc_prepared_size(size_t taps);

/* `prepared` holds that many zeros. */
void tw_sinc_prepare(const float *response, size_t taps, float *prepared);

/* Adds `gain` times the response, `shift_frames` later, to `sum`. What falls outside `sum` is lost.
 * A whole number of frames is exact. It does not allocate. */
void tw_sinc_add_shifted(const float *prepared, size_t taps, double shift_frames, double gain,
                         float *sum, size_t sum_taps);

typedef struct tw_sinc_resampling {
    size_t count, from_taps, to_taps;
    double ratio;       /* the new rate over the old */
    size_t lead_frames; /* at the new rate: room at the start, into which the sinc may ring */
} tw_sinc_resampling;

/* Resamples the responses, each keeping its frequency response, and prepares them for shifting, end
 * to end in `prepared`, which holds zeros. False when memory runs out. */
bool tw_sinc_resample(const tw_sinc_resampling *plan, const float *const *from, float *prepared);

#endif
