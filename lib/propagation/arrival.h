/* One way by which a source's sound reaches a listener: what propagation hands to rendering. */
#ifndef TW_PROPAGATION_ARRIVAL_H
#define TW_PROPAGATION_ARRIVAL_H

#include "base/spectrum.h"
#include "base/vec3.h"

#include <stddef.h>

/* How a model's losses are meant to be heard. */
typedef enum tw_filter_kind {
    TW_FILTER_FIR,        /* `spectrum`, in all the thirds, through a minimum-phase filter */
    TW_FILTER_THREE_BAND, /* `spectrum`, in three bands, through crossovers */
    TW_FILTER_LOWPASS     /* `lowpass` */
} tw_filter_kind;

/* A cut-off is weighed by the loss that it causes here, which is finite even when there is none. */
#define TW_TOP_OF_HEARING_HZ 20000.0

typedef struct tw_lowpass {
    double gain;      /* on amplitude */
    double cutoff_hz; /* of one pole; INFINITY for none */
} tw_lowpass;

#define TW_NO_LOWPASS ((tw_lowpass){1, INFINITY})

typedef enum tw_arrival_kind {
    TW_ARRIVAL_DIRECT,    /* straight from the source, through whatever is in the way */
    TW_ARRIVAL_REFLECTED, /* by way of one surface */
    TW_ARRIVAL_DIFFRACTED /* round one edge of a screen */
} tw_arrival_kind;

/* Every other arrival of a source has an id of its own. */
enum { TW_DIRECT_ID = 0 };

typedef struct tw_arrival {
    uint32_t id; /* the same from one query to the next, so that a voice can follow it */
    tw_arrival_kind kind;
    tw_spectrum spectrum; /* relative to free field */
    tw_lowpass lowpass;
    double delay_s;
    double distance_gain; /* on amplitude; 1 at one metre */
    int polarity;         /* 1 or -1 */
    tw_vec3 direction;    /* a unit vector in world axes, from the listener towards the sound */
} tw_arrival;

enum { TW_MAX_ARRIVALS = 16 };

typedef struct tw_arrivals {
    size_t count;
    tw_arrival items[TW_MAX_ARRIVALS];
} tw_arrivals;

#endif
