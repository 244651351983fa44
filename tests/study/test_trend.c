#include "study/common/trend.h"
#include "support/test.h"

#include <math.h>

TEST(a_long_curve_stays_small_and_in_order_and_keeps_a_spike)
{
    enum { POINTS = 1000000, SPIKE = 123457 };
    tw_trend *trend = test_alloc(1, sizeof *trend);
    for (int i = 0; i < POINTS; i++)
        tw_trend_add(trend, i, i == SPIKE ? 40 : i < SPIKE / 2 ? NAN : 1);
    tw_figure figure;
    tw_figure_init(&figure, NULL);
    tw_figure_panel(&figure, &(tw_axes){0});
    tw_trend_draw(trend, &figure, TW_SERIES_LINE, TW_BLUE, NULL, INFINITY);

    const tw_series *series = figure.panels.items[0].series.items;
    const tw_point *points = series->points.items;
    ck_assert_uint_le(series->points.count, 2 * (size_t)TW_TREND_BUCKETS);
    int spikes = 0;
    for (size_t i = 1; i < series->points.count; i++) {
        ck_assert(points[i].x > points[i - 1].x);
        spikes += points[i].x == SPIKE && points[i].y == 40;
    }
    ck_assert_int_eq(spikes, 1);
    assert_near(points[0].x, floor(SPIKE / 2.0), 0);
    assert_near(points[series->points.count - 1].x, POINTS - 1, 0);
    tw_figure_free(&figure);
}
