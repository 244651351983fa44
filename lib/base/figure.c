#include "base/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void note_allocation(tw_figure *figure, bool allocated)
{
    if (!allocated)
        figure->out_of_memory = true;
}

static const char *copy_text(tw_figure *figure, const char *text)
{
    const char *copy = text ? tw_arena_strdup(&figure->arena, text) : NULL;
    note_allocation(figure, copy || !text);
    return copy;
}

static tw_panel *latest_panel(tw_figure *figure)
{
    if (figure->out_of_memory || figure->panels.count == 0)
        return NULL;
    return &figure->panels.items[figure->panels.count - 1];
}

void tw_figure_init(tw_figure *figure, const char *title)
{
    *figure = (tw_figure){0};
    figure->title = copy_text(figure, title);
}

void tw_figure_free(tw_figure *figure)
{
    for (size_t i = 0; i < figure->panels.count; i++) {
        tw_panel *panel = &figure->panels.items[i];
        for (size_t j = 0; j < panel->series.count; j++)
            free(panel->series.items[j].points.items);
        free(panel->series.items);
        free(panel->labels.items);
    }
    free(figure->panels.items);
    tw_arena_free(&figure->arena);
    *figure = (tw_figure){0};
}

void tw_figure_panel(tw_figure *figure, const tw_axes *axes)
{
    tw_panel panel = {.axes = *axes};
    panel.axes.title = copy_text(figure, axes->title);
    panel.axes.x_label = copy_text(figure, axes->x_label);
    panel.axes.y_label = copy_text(figure, axes->y_label);
    panel.axes.value_label = copy_text(figure, axes->value_label);
    note_allocation(figure, TW_ARRAY_PUSH(&figure->panels, panel));
}

void tw_figure_series(tw_figure *figure, tw_series_style style, tw_colour colour, const char *name)
{
    tw_panel *panel = latest_panel(figure);
    if (!panel)
        return;
    tw_series series = {.style = style, .colour = colour, .name = copy_text(figure, name)};
    note_allocation(figure, TW_ARRAY_PUSH(&panel->series, series));
}

void tw_figure_point_with(tw_figure *figure, double x, double y, double value)
{
    tw_panel *panel = latest_panel(figure);
    if (!panel || panel->series.count == 0)
        return;
    if (!isfinite(x) || !isfinite(y) || !isfinite(value)) {
        tw_figure_gap(figure);
        return;
    }
    tw_series *series = &panel->series.items[panel->series.count - 1];
    tw_point point = {x, y, value, .after_gap = figure->in_gap && series->points.count > 0};
    note_allocation(figure, TW_ARRAY_PUSH(&series->points, point));
    figure->in_gap = false;
}

void tw_figure_point(tw_figure *figure, double x, double y)
{
    tw_figure_point_with(figure, x, y, 0);
}

void tw_figure_gap(tw_figure *figure)
{
    figure->in_gap = true;
}

void tw_figure_heat_map(tw_figure *figure, const tw_heat_map *map)
{
    size_t count = map->columns * map->rows;
    if (count == 0 || !(map->x.low < map->x.high && map->y.low < map->y.high))
        return;
    float *values = tw_arena_alloc(&figure->arena, count, sizeof *values);
    note_allocation(figure, values != NULL);
    tw_figure_series(figure, TW_SERIES_HEAT_MAP, TW_BLACK, NULL);
    tw_figure_point(figure, map->x.low, map->y.low);
    tw_figure_point(figure, map->x.high, map->y.high);
    tw_panel *panel = latest_panel(figure);
    if (!panel || !values)
        return;
    tw_heat_map *kept = &panel->series.items[panel->series.count - 1].map;
    *kept = *map;
    kept->values = memcpy(values, map->values, count * sizeof *values);
}

void tw_figure_label(tw_figure *figure, double x, double y, const char *text)
{
    tw_panel *panel = latest_panel(figure);
    if (!panel || !text || !isfinite(x) || !isfinite(y))
        return;
    tw_label label = {x, y, copy_text(figure, text)};
    note_allocation(figure, TW_ARRAY_PUSH(&panel->labels, label));
}
