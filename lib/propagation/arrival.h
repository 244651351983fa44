/* An arrival: one copy of a source's sound at the listener, with its own filter, delay and
 * direction. This is what propagation hands to rendering. */
#ifndef TW_PROPAGATION_ARRIVAL_H
#define TW_PROPAGATION_ARRIVAL_H

#include "base/spectrum.h"
#include "base/vec3.h"
#include "scene/settings.h"

/* A cut-off is interpolated by the loss that it causes here, which is finite even when there is
 * none. */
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

/* The coherent sum: the energy of the summed pressures, with the interference that the arrivals'
 * delays and minimum-phase FIRs will give when rendered. It is relative to free field at the
 * first's distance gain, and all spectra are in thirds. Tested against renders in
 * tests/propagation/test_screens.c. */
tw_spectrum tw_arrivals_sum(const tw_arrivals *arrivals);

/* The mean of that over places round the listener, whose standard deviation on each axis is the
 * distance that sound goes in `spread_s`. */
tw_spectrum tw_arrivals_sum_around(const tw_arrivals *arrivals, double spread_s);

/* The first arrival with that spectrum, and with the mean of the directions by energy at
 * 500-1000 Hz. A lone arrival, for any kind of filter, stays as it is. */
tw_arrival tw_arrivals_as_one(const tw_arrivals *arrivals);

#endif
