#include "study/diffraction/edge_comparison.h"

#include <stdio.h>
#include <string.h>

/* A curve of fewer points is drawn with them on it. */
enum { MIN_FOR_LINE = 24 };

static const tw_colour colours[TW_DIFFRACTIONS] = {
    [TW_KA] = TW_VERMILION, [TW_UTD] = TW_SKY, [TW_BTM] = TW_BLACK, [TW_STEAM] = TW_GREEN};

/* BTM goes first, so that a model which agrees with it still shows. */
static const tw_diffraction_id order[TW_DIFFRACTIONS] = {TW_BTM, TW_UTD, TW_KA, TW_STEAM};

/* Of one group's cases, or with NaN of all against frequency. */
static void add_curves(const tw_edge_comparison *comparison, double group_hz, tw_figure *figure)
{
    const tw_edge_cases *cases = &comparison->cases;
    for (size_t i = 0; i < TW_COUNT(order); i++) {
        tw_diffraction_id model = order[i];
        tw_series_style style = model == TW_UTD ? TW_SERIES_DASHED : TW_SERIES_LINE;
        if (isnan(group_hz) ? cases->list.count < MIN_FOR_LINE : cases->swept < 0)
            style = isnan(group_hz) ? TW_SERIES_LINE_POINTS : TW_SERIES_POINTS;
        tw_figure_series(figure, style, colours[model], tw_diffractions[model]->title);
        for (size_t j = 0; j < cases->list.count; j++) {
            const tw_edge_case *one = &cases->list.items[j];
            double along = cases->swept >= 0 ? one->geometry[cases->swept] : (double)one->place + 1;
            if (isnan(group_hz) || tw_edge_group_hz(comparison, one) == group_hz)
                tw_figure_point(figure, isnan(group_hz) ? one->hz : along,
                                comparison->loss_db[j][model]);
        }
    }
}

void tw_edge_comparison_figure(const tw_edge_comparison *comparison, tw_figure *figure)
{
    static const char *const titles[] = {[TW_WEDGE] = "Diffraction at a wedge",
                                         [TW_DOOR] = "Diffraction through a doorway",
                                         [TW_SCREEN] = "Diffraction round a screen"};
    const tw_edge_cases *cases = &comparison->cases;
    tw_figure_init(figure, titles[cases->obstacle]);
    if (cases->list.items[cases->list.count - 1].place == 0) {
        tw_figure_panel(figure,
                        &(tw_axes){.x_label = cases->in_bands ? "Band (Hz)" : "Frequency (Hz)",
                                   .y_label = "Loss (dB)",
                                   .bands = true});
        add_curves(comparison, NAN, figure);
        return;
    }
    const char *along =
        cases->swept >= 0 ? tw_geometry_keys(cases->obstacle)[cases->swept] : "Geometry";
    char label[64];
    snprintf(label, sizeof label, "%s%s", along,
             cases->swept < 0 || strstr(along, "_deg") || strstr(along, "_m") ? "" : " (m)");
    for (size_t i = 0; i < comparison->groups.count; i++) {
        char title[64];
        snprintf(title, sizeof title, "%g Hz%s", comparison->groups.items[i],
                 cases->in_bands || comparison->groups_are_octaves ? " band" : "");
        tw_figure_panel(figure,
                        &(tw_axes){.title = title, .x_label = label, .y_label = "Loss (dB)"});
        add_curves(comparison, comparison->groups.items[i], figure);
    }
}
