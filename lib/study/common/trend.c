#include "study/common/trend.h"

#include <assert.h>
#include <math.h>

typedef struct tw_trend_bucket bucket;
typedef struct tw_trend_point point;

static bucket merged(bucket first, bucket second)
{
    if (isnan(first.low.y))
        return second;
    return (bucket){second.low.y < first.low.y ? second.low : first.low,
                    second.high.y >= first.high.y ? second.high : first.high};
}

static size_t buckets_in_use(const tw_trend *trend)
{
    return trend->count == 0 ? 0 : ((trend->count - 1) >> trend->merges) + 1;
}

void tw_trend_add(tw_trend *trend, double x, double y)
{
    if (trend->count >> trend->merges == TW_TREND_BUCKETS) {
        for (size_t i = 0; i < TW_TREND_BUCKETS / 2; i++)
            trend->buckets[i] = merged(trend->buckets[2 * i], trend->buckets[2 * i + 1]);
        trend->merges++;
    }
    size_t index = trend->count >> trend->merges;
    assert(index < TW_TREND_BUCKETS);
    bucket added = {{x, y}, {x, y}};
    trend->buckets[index] =
        index < buckets_in_use(trend) ? merged(trend->buckets[index], added) : added;
    trend->count++;
}

tw_range tw_trend_cover(const tw_trend *trend, tw_range range)
{
    for (size_t i = 0; i < buckets_in_use(trend); i++) {
        range.low = fmin(range.low, trend->buckets[i].low.y);
        range.high = fmax(range.high, trend->buckets[i].high.y);
    }
    return range;
}

static void draw_point(tw_figure *figure, point next, double max_step, double *last_y)
{
    if (fabs(next.y - *last_y) > max_step)
        tw_figure_gap(figure);
    tw_figure_point(figure, next.x, next.y);
    *last_y = next.y;
}

void tw_trend_draw(const tw_trend *trend, tw_figure *figure, tw_series_style style,
                   tw_colour colour, const char *name, double max_step)
{
    if (isnan(tw_trend_cover(trend, (tw_range){NAN, NAN}).low))
        return;
    tw_figure_series(figure, style, colour, name);
    double last_y = NAN;
    for (size_t i = 0; i < buckets_in_use(trend); i++) {
        point low = trend->buckets[i].low, high = trend->buckets[i].high;
        draw_point(figure, low.x < high.x ? low : high, max_step, &last_y);
        if (low.x != high.x)
            draw_point(figure, low.x < high.x ? high : low, max_step, &last_y);
    }
}
