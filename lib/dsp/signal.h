/* Test signals, as mono streams that can seek. The same options always give the same samples.
 *
 *   pink     10 s   periodic noise whose power is exactly 1/f in every bin; it loops without a seam
 *   white    10 s   Gaussian noise that never repeats
 *   sweep    10 s   an exponential sine sweep
 *   impulse   1 s   one sample at the very start, then silence
 *   chirp     1 s   500 to 4000 Hz under a 40 ms Hann window, then silence
 *   burst     1 s   white noise under a 40 ms Hann window, then silence
 *   tone     10 s   a sine
 */
#ifndef TW_DSP_SIGNAL_H
#define TW_DSP_SIGNAL_H

#include "base/stream.h"

#include <stdbool.h>

typedef struct tw_signal_options {
    int rate_hz;
    double duration_s; /* 0 for the kind's own */
    uint64_t seed;
    /* In dB re a mean square of 1, taken over the 40 ms of a chirp or a burst and over the one
     * sample of an impulse. A level at which the signal would clip is refused. */
    double level_db;
    double frequency_hz; /* of a tone */
} tw_signal_options;

/* 48 kHz, the default seed, -20 dB and 1 kHz. */
tw_signal_options tw_signal_defaults(void);

/* The kinds' names, ending with NULL. */
extern const char *const tw_signal_kinds[];

bool tw_signal_exists(const char *kind);

tw_status tw_signal_open(const char *kind, const tw_signal_options *options, tw_stream **stream,
                         tw_error *error);

#endif
