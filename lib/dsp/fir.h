/* Designs minimum-phase FIR filters whose pink-weighted energy meets a loss in each third.
 *
 *     losses --> fit a gain curve --> minimum phase --> truncate, taper --> taps
 *                      ^                                       |
 *                      +---- error in each third <-- measure <-+
 *
 * The gain curve (ours) is a cubic B-spline in dB over log frequency, with two knots to a third,
 * fitted by Gauss-Newton least squares. It is level beyond the outermost thirds. Its minimum
 * phase comes from the folded real cepstrum, the homomorphic method. The feedback (ours) makes
 * up for what truncation changes. Thirds above Nyquist are ignored. Tested in
 * tests/dsp/test_fir.c. */
#ifndef TW_DSP_FIR_H
#define TW_DSP_FIR_H

#include "base/bands.h"

#include <stddef.h>

/* No third is made quieter than this below the loudest: single precision would not carry it. */
#define TW_FIR_RANGE_DB 140.0

typedef struct tw_fir {
    /* The filter is gain * taps. The taps pass the loudest third at 0 dB, so that no loss is too
     * great for single precision. They belong to the designer, and last until its next design. */
    double gain;
    const float *taps; /* NULL if the spectrum is flat, and the gain is all that it needs */
    double error_db[TW_THIRDS]; /* the filter's loss less the target's; 0 above Nyquist */
} tw_fir;

typedef struct tw_fir_designer tw_fir_designer;

/* The length of every filter: a power of two that lasts 0.16 s or more, 8192 at 48 kHz. */
size_t tw_fir_tap_count(double rate_hz);

/* NULL when memory runs out. */
tw_fir_designer *tw_fir_designer_create(double rate_hz);
void tw_fir_designer_destroy(tw_fir_designer *designer);

/* The losses are finite, and may be negative. Never allocates. */
tw_fir tw_fir_design(tw_fir_designer *designer, const double loss_db[TW_THIRDS]);

#endif
