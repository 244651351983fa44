/* A curve of any length in a fixed space, for drawing. Ours: points fall into buckets, which merge
 * in pairs whenever they run out. Each keeps its lowest and highest point, so a brief event shows
 * however long the curve is. */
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

/* In the order of `x`. A `y` of NaN is a gap. */
void tw_trend_add(tw_trend *trend, double x, double y);

/* Widens a range to hold every `y`. */
tw_range tw_trend_cover(const tw_trend *trend, tw_range range);

/* Adds a series, unless all is gaps. Its line breaks at any step of more than `largest_step`. */
void tw_trend_draw(const tw_trend *trend, tw_figure *figure, tw_series_style style,
                   tw_colour colour, const char *name, double largest_step);

#endif
