#include "study/common/rating_figure.h"

#include <math.h>
#include <stdio.h>

static void add_points(tw_figure *figure, const tw_band_values *db)
{
    for (int third = 0; third < TW_THIRDS; third++)
        if (db->given[third])
            tw_figure_point(figure, tw_third_nominal_hz(third), db->value[third]);
}

static void add_contour(tw_figure *figure, const tw_contour_fit *fit)
{
    tw_figure_series(figure, TW_SERIES_DASHED, TW_BLACK, "shifted contour");
    add_points(figure, &fit->contour_db);
    tw_figure_series(figure, TW_SERIES_LINE, TW_VERMILION, "shortfall");
    for (int third = 0; third < TW_THIRDS; third++) {
        if (fit->shortfall_db[third] == 0)
            continue;
        double contour_db = fit->contour_db.value[third];
        tw_figure_point(figure, tw_third_nominal_hz(third), contour_db);
        tw_figure_point(figure, tw_third_nominal_hz(third), contour_db - fit->shortfall_db[third]);
        tw_figure_gap(figure);
    }
}

static void add_limits(tw_figure *figure, const tw_rating_curve *curve)
{
    tw_band_values limits = curve->db;
    for (int third = 0; third < TW_THIRDS; third++)
        limits.given[third] &= curve->headroom_db[third] > 0;
    tw_figure_series(figure, TW_SERIES_POINTS, TW_ORANGE, "limit of measurement");
    add_points(figure, &limits);
}

static const char *make_title(tw_figure *figure, const tw_ratings *ratings, tw_rating rating,
                              const tw_rating_labels *labels)
{
    const double *value = ratings->value;
    const char *sign = ratings->at_best[rating] > value[rating] ? ">=" : "=";
    char result[96];
    if (isnan(value[rating]))
        snprintf(result, sizeof result, "no %s", labels->symbol);
    else if (rating == TW_RW)
        snprintf(result, sizeof result, "%s (C; Ctr) %s %g (%g; %g) dB", labels->symbol, sign,
                 value[TW_RW], value[TW_C], value[TW_CTR]);
    else
        snprintf(result, sizeof result, "%s %s %g", labels->symbol, sign, value[rating]);
    const char *title = labels->subject
                            ? tw_arena_printf(&figure->arena, "%s: %s", labels->subject, result)
                            : tw_arena_strdup(&figure->arena, result);
    figure->out_of_memory |= !title;
    return title;
}

void tw_rating_panel(tw_figure *figure, const tw_ratings *ratings, tw_rating rating,
                     const tw_rating_labels *labels)
{
    assert(rating == TW_RW || rating == TW_STC);
    tw_figure_panel(figure, &(tw_axes){.title = make_title(figure, ratings, rating, labels),
                                       .x_label = "Band (Hz)",
                                       .y_label = labels->y_label,
                                       .bands = true});
    if (!isnan(ratings->value[rating]))
        add_contour(figure, rating == TW_STC ? &ratings->stc_fit : &ratings->rw_fit);
    tw_figure_series(figure, TW_SERIES_LINE_POINTS, TW_BLUE, "rated curve");
    add_points(figure, &ratings->curve.db);
    add_limits(figure, &ratings->curve);
}
