/* From one band's energy envelope to its decay curve and reverberation times (ISO 3382).
 *
 * An impulse response gives its curve by Schroeder integration (Schroeder, 1965), backwards from
 * where it meets its noise floor. The floor's energy is subtracted, and the energy of the late
 * slope, continued for ever, is added. Interrupted noise is its own curve, less the floor. Each
 * time comes from a least-squares line over its evaluation range, extrapolated to 60 dB.
 *
 *       0 dB  \         EDT: 0 to -10 dB
 *              \        T20: -5 to -25 dB
 *               \       T30: -5 to -35 dB
 *                \
 *       crossing  +~~~~~~~~~~~~~  noise floor, 10 dB or more under the range
 *                  .
 *                   .   late slope, continued
 *
 * Tested in tests/measure/test_decay.c. */
#ifndef TW_MEASURE_DECAY_CURVE_H
#define TW_MEASURE_DECAY_CURVE_H

#include "measure/envelope.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum tw_decay_time { TW_EDT, TW_T20, TW_T30, TW_DECAY_TIMES } tw_decay_time;

typedef struct tw_evaluation_range {
    const char *name;
    double top_db, bottom_db;
    double min_bt; /* bandwidth times the time, under which it is the filter's own decay */
} tw_evaluation_range;

extern const tw_evaluation_range tw_evaluation_ranges[TW_DECAY_TIMES];

/* The noise floor must lie this far under the bottom of an evaluation range. */
#define TW_DECAY_MARGIN_DB 10.0

#define TW_KINK_RATIO 3.0

/* Whether there is a time, and if not why. */
typedef enum tw_decay_status {
    TW_DECAY_FOUND,
    TW_DECAY_ABOVE_NYQUIST,
    TW_DECAY_NOT_SWEPT,
    TW_DECAY_STEADY,      /* an impulse response holds steady sound, so it is none */
    TW_DECAY_OTHER_SWEEP, /* than the one given was played */
    TW_DECAY_NONE,        /* nothing in the band decays */
    TW_DECAY_IN_NOISE,    /* the dynamic range is too small */
    TW_DECAY_TRUNCATED,   /* the same, because the recording ends */
    TW_DECAY_TOO_FAST,    /* for so narrow a filter */
    TW_DECAY_LATE,        /* the band's sound comes well after the onset */
    TW_DECAY_DIRECT       /* the direct sound takes up half of the evaluation range */
} tw_decay_status;

typedef struct tw_decay_fit {
    tw_decay_status status;
    double time_s;   /* for 60 dB; NaN unless it was found */
    double start_db; /* of the fitted line, at time 0 */
} tw_decay_fit;

enum { TW_DECAY_POINTS = 256 };

typedef struct tw_band_decay {
    tw_decay_fit fits[TW_DECAY_TIMES];
    double range_db; /* of the curve, down to the floor or the end; NaN if there is no curve */
    bool has_stable_floor; /* one that lasts and is level, unlike a chance pause in the decay */
    double steepening;     /* the slope near -50 dB over that near -20 dB, or NaN */
    bool is_kinked;        /* T20's range ends TW_KINK_RATIO times as slowly as it starts */
    bool is_faded;         /* the curve ends at a fade, a gate or padding (decay_fade.h) */

    /* The curve, thinned for drawing. Time 0 is the onset or the switch-off. */
    size_t point_count;
    struct tw_decay_point {
        float time_s, level_db;
    } points[TW_DECAY_POINTS];
} tw_band_decay;

tw_band_decay tw_no_decay(tw_decay_status status);

/* Leaves out any fade at the end. `curve_db` is scratch, with an element for each step. */
tw_band_decay tw_band_decay_of(const tw_band_energy *whole, double *curve_db);

/* ISO 3382-2's C = 100 (T30 / T20 - 1), or NaN. Beyond this, the decay is no straight line. */
#define TW_CURVED_PERCENT 10.0
double tw_decay_curvature_percent(const tw_band_decay *decay);

#endif
