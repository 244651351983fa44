#include "study/measurement/decay.h"

#include <math.h>
#include <stdio.h>

#define PLOT_FLOOR_DB (-60.0)

enum { MAX_CURVE_PANELS = 11 };

static const tw_colour colours[TW_DECAY_TIMES] = {TW_GREEN, TW_BLUE, TW_VERMILION};

static void draw_times(const tw_decays *decays, tw_figure *figure)
{
    tw_figure_panel(figure, &(tw_axes){.title = "Reverberation time",
                                       .x_label = "Frequency (Hz)",
                                       .y_label = "Time (s)",
                                       .y = {0, 1.2 * tw_longest_decay_s(decays)},
                                       .bands = true});
    for (int i = 0; i < TW_DECAY_TIMES; i++) {
        tw_figure_series(figure, TW_SERIES_LINE_POINTS, colours[i], tw_decay_spans[i].name);
        for (int band = 0; band < decays->bands.count; band++)
            tw_figure_point(figure, tw_band_centre_hz(decays->bands, band),
                            decays->band[band].fits[i].time_s);
    }
}

/* Each fit is drawn over its own span. */
static void draw_curve(const tw_decays *decays, int band, tw_figure *figure)
{
    const tw_band_decay *decay = &decays->band[band];
    char title[32];
    snprintf(title, sizeof title, "%g Hz", tw_band_nominal_hz(decays->bands, band));
    tw_figure_panel(figure, &(tw_axes){.title = title,
                                       .x_label = "Time (s)",
                                       .y_label = "Level (dB)",
                                       .y = {PLOT_FLOOR_DB, 5}});
    tw_figure_series(figure, TW_SERIES_LINE, TW_GREY, "decay curve");
    for (size_t i = 0; i < decay->point_count; i++) {
        tw_figure_point(figure, decay->points[i].time_s, decay->points[i].level_db);
        if (decay->points[i].level_db < PLOT_FLOOR_DB)
            break;
    }
    for (int i = TW_DECAY_TIMES; i-- > 0;) {
        const tw_decay_fit *fit = &decay->fits[i];
        if (fit->gap != TW_DECAY_FOUND)
            continue;
        const double ends_db[] = {fmin(tw_decay_spans[i].top_db, fit->start_db),
                                  tw_decay_spans[i].bottom_db};
        tw_figure_series(figure, TW_SERIES_LINE_POINTS, colours[i], tw_decay_spans[i].name);
        for (size_t end = 0; end < TW_COUNT(ends_db); end++)
            tw_figure_point(figure, (fit->start_db - ends_db[end]) / 60 * fit->time_s,
                            ends_db[end]);
    }
}

/* Of too many thirds, only those at the octaves' centres get a panel. */
void tw_decay_panels(const tw_decays *decays, tw_figure *figure)
{
    draw_times(decays, figure);
    for (int band = 0; band < decays->bands.count; band++) {
        bool has_room = decays->bands.count <= MAX_CURVE_PANELS ||
                        tw_band_first_third(decays->bands, band) % 3 == 2;
        if (has_room && decays->band[band].point_count > 0)
            draw_curve(decays, band, figure);
    }
}
