#include "study/scene/spaces.h"

#include "study/common/plan_figure.h"

#include <stdio.h>

enum { MAX_LISTENERS = 4, DRAWN_RAYS = 64, MAX_CURVES = 6 };

/* The stops of one listener. */
typedef struct walk {
    const tw_stop *stops;
    size_t count;
} walk;

static void add_rays(tw_figure *figure, tw_vec3 at, const tw_vec3 *directions,
                     const tw_surface *hits)
{
    double farthest_m = 1;
    tw_figure_series(figure, TW_SERIES_LINE, TW_GREY, "fan");
    for (size_t i = 0; i < DRAWN_RAYS; i++) {
        if (!hits[i].found)
            continue;
        farthest_m = fmax(farthest_m, hits[i].distance_m);
        tw_figure_point(figure, at.x, at.y);
        tw_figure_point(figure, hits[i].point.x, hits[i].point.y);
        tw_figure_gap(figure);
    }
    tw_figure_series(figure, TW_SERIES_LINE, TW_ORANGE, "ray that escapes");
    for (size_t i = 0; i < DRAWN_RAYS; i++) {
        if (hits[i].found)
            continue;
        tw_vec3 end = tw_along(at, directions[i], farthest_m);
        tw_figure_point(figure, at.x, at.y);
        tw_figure_point(figure, end.x, end.y);
        tw_figure_gap(figure);
    }
}

static tw_status add_plan(const tw_spaces *spaces, walk way, tw_figure *figure, tw_error *error)
{
    tw_query query = tw_stop_query(spaces, way.stops);
    tw_vec3 at = query.pose.listener_at, directions[DRAWN_RAYS];
    tw_surface hits[DRAWN_RAYS];
    for (size_t i = 0; i < DRAWN_RAYS; i++)
        directions[i] = tw_horizontal_direction(i, DRAWN_RAYS, 0.5);
    TW_TRY(tw_first_surfaces(&query, at, directions, DRAWN_RAYS, hits, error));

    char title[256];
    snprintf(title, sizeof title, "%s at %g s: %.1f m²%s", way.stops->listener->name,
             way.stops->time_s, way.stops->space.area_m2, way.stops->space.is_open ? ", open" : "");
    tw_figure_panel(figure,
                    &(tw_axes){title, .x_label = "x (m)", .y_label = "y (m)", .plan = true});
    add_rays(figure, at, directions, hits);
    tw_plan_outline(figure, &query.pose);
    if (way.count > 1) {
        tw_figure_series(figure, TW_SERIES_LINE, TW_VERMILION, "walk");
        for (size_t i = 0; i < way.count; i++) {
            tw_vec3 place = tw_track_point(&way.stops->listener->position, way.stops[i].time_s);
            tw_figure_point(figure, place.x, place.y);
        }
    }
    tw_figure_series(figure, TW_SERIES_POINTS, TW_BLUE, "listener");
    tw_figure_point(figure, at.x, at.y);
    return TW_OK;
}

/* Makes the latest panel's y axis start at 0, so that a small change looks small. */
static void start_at_zero(tw_figure *figure)
{
    if (figure->out_of_memory)
        return;
    tw_panel *panel = &figure->panels.items[figure->panels.count - 1];
    for (size_t i = 0; i < panel->series.count; i++) {
        const tw_series *series = &panel->series.items[i];
        for (size_t k = 0; k < series->points.count; k++)
            panel->axes.y.high = fmax(panel->axes.y.high, 1.1 * series->points.items[k].y);
    }
}

static void add_decay_by_band(const tw_stop *stop, tw_bands bands, tw_figure *figure)
{
    tw_figure_panel(figure, &(tw_axes){stop->listener->name, .x_label = "Frequency (Hz)",
                                       .y_label = "Decay time (s)", .bands = true});
    tw_figure_series(figure, TW_SERIES_DASHED, TW_GREY, "Sabine");
    for (int i = 0; i < bands.count; i++)
        tw_figure_point(figure, tw_band_centre_hz(bands, i),
                        tw_band_decay_s(stop->space.sabine_s, bands, i));
    tw_figure_series(figure, TW_SERIES_LINE_POINTS, TW_VERMILION, "Eyring");
    for (int i = 0; i < bands.count; i++)
        tw_figure_point(figure, tw_band_centre_hz(bands, i),
                        tw_band_decay_s(stop->space.t60_s, bands, i));
    start_at_zero(figure);
}

/* A stop inside a solid leaves a gap. */
static void add_moment(tw_figure *figure, const tw_stop *stop, double value)
{
    tw_figure_point(figure, stop->time_s, stop->space.is_in_solid ? NAN : value);
}

static void add_size_in_time(walk way, bool is_volume, tw_figure *figure)
{
    tw_figure_panel(
        figure, &(tw_axes){way.stops->listener->name, .x_label = "Time (s)",
                           .y_label = is_volume ? "Volume in sight (m³)" : "Area in sight (m²)"});
    tw_figure_series(figure, TW_SERIES_LINE, TW_BLACK, NULL);
    for (const tw_stop *stop = way.stops; stop < way.stops + way.count; stop++)
        add_moment(figure, stop, is_volume ? stop->space.volume_m3 : stop->space.area_m2);
    start_at_zero(figure);
}

static void add_decay_in_time(walk way, tw_bands bands, tw_figure *figure)
{
    tw_figure_panel(figure, &(tw_axes){way.stops->listener->name, .x_label = "Time (s)",
                                       .y_label = "Decay time (s)"});
    int stride = (bands.count + MAX_CURVES - 1) / MAX_CURVES;
    for (int band = stride / 2; band < bands.count; band += stride) {
        char name[32];
        snprintf(name, sizeof name, "%g Hz", tw_band_nominal_hz(bands, band));
        /* Dashed, since the plan's lines have the same colours in the same legend. */
        tw_figure_series(figure, TW_SERIES_DASHED, (tw_colour)(band / stride), name);
        for (size_t i = 0; i < way.count; i++)
            add_moment(figure, &way.stops[i],
                       tw_band_decay_s(way.stops[i].space.t60_s, bands, band));
    }
    start_at_zero(figure);
}

tw_status tw_spaces_figure(const tw_spaces *spaces, tw_run *run, tw_figure *figure, tw_error *error)
{
    const tw_stop *next = spaces->stops.items, *end = next + spaces->stops.count;
    for (int drawn = 0; next < end && drawn < MAX_LISTENERS; drawn++) {
        walk way = {next, 0};
        for (; next < end && next->listener == way.stops->listener; next++)
            way.count++;
        TW_TRY(add_plan(spaces, way, figure, error));
        if (way.count == 1) {
            add_decay_by_band(way.stops, spaces->options.bands, figure);
            continue;
        }
        add_size_in_time(way, false, figure);
        add_size_in_time(way, true, figure);
        add_decay_in_time(way, spaces->options.bands, figure);
    }
    if (next < end)
        tw_warn(run, "the plot shows the first %d listeners; --listener picks another",
                MAX_LISTENERS);
    return TW_OK;
}
