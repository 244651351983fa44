/* The impulse response that turned a sweep into a recording of it.
 *
 * The spectra are divided, with Kirkeby's regularisation, over a length at which nothing wraps
 * round. The distortion of a rising sweep then lands ahead of the response (Farina, 2000). Proved
 * in tests/measure/test_decay.c. */
#ifndef TW_MEASURE_DECONVOLVE_H
#define TW_MEASURE_DECONVOLVE_H

#include "measure/take.h"

/* The takes have one rate, and `dry` is mono. No latency is frame `dry->frames` of the response. */
tw_status tw_deconvolve(const tw_take *dry, const tw_take *wet, tw_take *response, tw_error *error);

#endif
