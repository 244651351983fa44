/* From one band's energy against time to its decay curve and reverberation times (ISO 3382).
 *
 * An impulse response is integrated backwards (Schroeder, 1965) from where it meets its floor, less
 * the floor's energy and plus that of the late slope continued for ever. Interrupted noise is its
 * own curve, less the floor. Proved in tests/measure/test_decay.c. */
#ifndef TW_MEASURE_DECAY_CURVE_H
#define TW_MEASURE_DECAY_CURVE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum tw_decay_time { TW_EDT, TW_T20, TW_T30, TW_DECAY_TIMES } tw_decay_time;

typedef struct tw_decay_span {
    const char *name;
    double top_db, bottom_db;
    double least_bt; /* bandwidth times the time, under which the band's filter decides it */
} tw_decay_span;

extern const tw_decay_span tw_decay_spans[TW_DECAY_TIMES];

/* The floor must lie this far under the bottom of a span. */
#define TW_DECAY_MARGIN_DB 10.0

/* Why there is no time. */
typedef enum tw_decay_gap {
    TW_DECAY_FOUND,
    TW_DECAY_ABOVE_NYQUIST,
    TW_DECAY_NOT_SWEPT,
    TW_DECAY_STEADY,   /* an impulse response holds steady sound, so it is none */
    TW_DECAY_NONE,     /* nothing in the band decays */
    TW_DECAY_IN_NOISE, /* the range is too small */
    TW_DECAY_CUT,      /* the same, because the recording ends */
    TW_DECAY_TOO_FAST, /* for so narrow a filter */
    TW_DECAY_DIRECT    /* half of the span goes by with the direct sound */
} tw_decay_gap;

typedef struct tw_decay_fit {
    tw_decay_gap gap;
    double time_s;   /* for 60 dB; NaN with a gap */
    double start_db; /* of the fitted line, at time 0 */
} tw_decay_fit;

enum { TW_DECAY_POINTS = 256 };

typedef struct tw_band_decay {
    tw_decay_fit fits[TW_DECAY_TIMES];
    double range_db;     /* of the curve, down to the floor or the end; NaN if there is no curve */
    bool has_sure_floor; /* one that lasts and is level, unlike a chance pause in the decay */

    /* The curve, thinned for drawing. Time 0 is the onset or the switch-off. */
    size_t point_count;
    struct tw_decay_point {
        float time_s, level_db;
    } points[TW_DECAY_POINTS];
} tw_band_decay;

/* Of one band, from the onset or the switch-off on. */
typedef struct tw_band_energy {
    const double *steps;
    size_t count;
    double step_s, low_hz, high_hz;
    bool is_interrupted;
    /* Of an impulse response, all the energy that the filter moved ahead of the first step. Of
     * interrupted noise, that of a step while the noise was on. */
    double before;
} tw_band_energy;

tw_band_decay tw_no_decay(tw_decay_gap gap);

/* `curve_db` is room to work in, with a place for each step. */
tw_band_decay tw_band_decay_of(const tw_band_energy *energy, double *curve_db);

/* ISO 3382-2's C = 100 (T30 / T20 - 1), or NaN. Beyond this, the decay is no straight line. */
#define TW_CURVED_PERCENT 10.0
double tw_decay_curvature_percent(const tw_band_decay *decay);

#endif
