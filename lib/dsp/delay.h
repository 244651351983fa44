/* A variable fractional delay line, by Kaiser-windowed sinc interpolation. A delay that changes
 * gives the Doppler shift.
 *
 * It is flat within 0.01 dB up to 0.45 of the rate, and a whole number of frames is bit-exact.
 * Tested in tests/dsp/test_delay.c. Only creating allocates. */
#ifndef TW_DSP_DELAY_H
#define TW_DSP_DELAY_H

#include <stddef.h>

/* How many frames the sinc reaches to either side. */
enum { TW_DELAY_HALF_WIDTH = 24 };

typedef struct tw_delay tw_delay;

/* NULL when memory runs out. */
tw_delay *tw_delay_create(double longest_frames, size_t block_frames);
void tw_delay_destroy(tw_delay *delay);

/* The nearest delay at which the line can rest: from 0 to its longest, and a whole number if it is
 * under TW_DELAY_HALF_WIDTH, where the sinc would need input that has not yet come. */
double tw_delay_nearest(const tw_delay *delay, double frames);

/* Delays one block in place, while the delay ramps across it. Both ends lie from 0 to the longest
 * delay. Passing through the shortest delays, it interpolates linearly. */
void tw_delay_process(tw_delay *delay, double from_frames, double to_frames, float *samples);

/* Replaces what the line holds with the input that another has had, as far back as both reach. */
void tw_delay_copy(tw_delay *delay, const tw_delay *from);

/* A second tap: reads the block that was last processed again, at another delay. */
void tw_delay_tap(const tw_delay *delay, double from_frames, double to_frames, float *samples);

#endif
