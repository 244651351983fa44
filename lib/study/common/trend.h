/* Min/max decimation: a curve of any length is kept in fixed memory, for drawing. Consecutive
 * points fall into buckets, and each bucket keeps only its lowest and highest point, so a brief
 * event shows however long the curve is. Ours: the length is not known beforehand, so the buckets
 * merge in pairs whenever they run out. */
#ifndef TW_STUDY_COMMON_TREND_H
#define TW_STUDY_COMMON_TREND_H

#include "base/figure.h"

enum { TW_TREND_BUCKETS = 1024 };

/* Starts as {0}. */
typedef struct tw_trend {
    size_t count;    /* of the points so far */
    unsigned merges; /* a bucket holds 2^merges points */
    struct tw_trend_bucket {
        struct tw_trend_point {
            double x, y;
        } low, high;
    } buckets[TW_TREND_BUCKETS];
} tw_trend;

/* Points must come in the order of `x`. A `y` of NaN is a gap. */
void tw_trend_add(tw_trend *trend, double x, double y);

/* Widens a range to hold every `y`. */
tw_range tw_trend_cover(const tw_trend *trend, tw_range range);

/* Adds a series, unless the curve is all gaps. The line breaks wherever `y` jumps by more than
 * `max_step`, as an angle does when it wraps. */
void tw_trend_draw(const tw_trend *trend, tw_figure *figure, tw_series_style style,
                   tw_colour colour, const char *name, double max_step);

#endif
