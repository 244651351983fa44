/* The three kinds of filter with which a voice applies a loss, each a tw_filter_type.
 *
 * A filter is set by a few losses in dB. The voice glides those from block to block, and the
 * filter smooths each change across one block. */
#ifndef TW_RENDER_FILTER_H
#define TW_RENDER_FILTER_H

#include "propagation/arrival.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct tw_filter_options {
    double rate_hz;
    size_t block_frames;
    bool compensate; /* three bands only: solve for the gains that measure as the target */
} tw_filter_options;

typedef enum tw_filter_change {
    TW_CHANGE_IMMEDIATE, /* nothing has been heard yet */
    TW_CHANGE_GLIDING,   /* more will follow, so a small change may wait */
    TW_CHANGE_ARRIVING   /* the end of a glide */
} tw_filter_change;

/* The band in which a filter is furthest from what it was designed for. */
typedef struct tw_filter_error {
    double error_db; /* the filter's loss less the target's */
    double band_hz;  /* the nominal centre */
} tw_filter_error;

/* The first member of each kind's own struct. */
typedef struct tw_filter {
    size_t tail_frames;
    tw_filter_error worst_error;
} tw_filter;

typedef struct tw_filter_type {
    int loss_count; /* at most TW_MAX_BANDS */
    void (*losses_of)(const tw_arrival *arrival, double *loss_db);
    void (*describe)(const double *loss_db, tw_arrival *arrival); /* the reverse */
    tw_filter *(*create)(const tw_filter_options *options);       /* NULL when memory runs out */
    void (*destroy)(tw_filter *filter);
    void (*set)(tw_filter *filter, const double *loss_db, tw_filter_change change);
    void (*process)(tw_filter *filter, float *samples); /* one block, in place */
} tw_filter_type;

extern const tw_filter_type tw_fir_filter, tw_three_band_filter, tw_lowpass_filter;

#endif
