/* A league as maps of each entry's error. */
#include "study/league/league.h"

#include "study/common/plan_figure.h"

#include <stdio.h>
#include <stdlib.h>

/* The colours of all the maps end here, so that they compare at a glance. */
#define LARGEST_ERROR_DB 20.0

static tw_range edges_of(const tw_steps *axis)
{
    double last = tw_step(axis, axis->count - 1), half = fabs(axis->step) / 2;
    return (tw_range){fmin(axis->first, last) - half, fmax(axis->first, last) + half};
}

/* From a place counted upwards to one counted as the axis runs. */
static size_t as_laid(const tw_steps *axis, size_t place)
{
    return axis->step < 0 ? axis->count - 1 - place : place;
}

static void add_map(tw_figure *figure, const tw_league_grid *grid, const float *values)
{
    tw_heat_map map = {edges_of(&grid->axes[0]), edges_of(&grid->axes[1]), grid->axes[0].count,
                       grid->axes[1].count, NULL};
    float *cells = calloc(map.columns * map.rows, sizeof *cells);
    figure->out_of_memory |= !cells;
    if (!cells)
        return;
    for (size_t i = 0; i < map.columns * map.rows; i++)
        cells[i] = values[as_laid(&grid->axes[1], i / map.columns) * map.columns +
                          as_laid(&grid->axes[0], i % map.columns)];
    map.values = cells;
    tw_figure_heat_map(figure, &map);
    free(cells);

    tw_pose pose = grid->pose;
    pose.listener_at = grid->points->at;
    tw_plan_outline(figure, &pose);
    tw_figure_series(figure, TW_SERIES_POINTS, TW_GREEN, "source");
    tw_figure_point(figure, pose.source_at.x, pose.source_at.y);
}

/* Along the grid's first axis that has several points. */
static void add_curve(tw_figure *figure, const tw_league_grid *grid, const float *values,
                      tw_axes axes)
{
    static const char *const names[] = {"x (m)", "y (m)", "z (m)"};
    int along = grid->axes[0].count > 1 ? 0 : grid->axes[1].count > 1 ? 1 : 2;
    const tw_steps *axis = &grid->axes[along];
    tw_figure_panel(figure, &(tw_axes){axes.title, names[along], .y_label = axes.value_label});
    tw_figure_series(figure, axis->count < 30 ? TW_SERIES_LINE_POINTS : TW_SERIES_LINE, TW_BLUE,
                     NULL);
    for (size_t i = 0; i < axis->count; i++)
        tw_figure_point(figure, tw_step(axis, i), values[i * grid->strides[along]]);
}

void tw_league_figure(const tw_league *league, tw_figure *figure)
{
    const tw_league_grid *grid = &league->grid;
    for (size_t i = 0; i < league->entries.count; i++) {
        const tw_league_entry *entry = &league->entries.items[i];
        char title[80];
        snprintf(title, sizeof title, "%s: %.1f dB RMS", entry->name, entry->overall.rms_db);
        tw_axes axes = {entry->name, "x (m)", "y (m)", "Mean loss (dB)", .plan = true};
        if (i > 0) {
            axes.title = title;
            axes.value_label = "Mean error (dB)";
            axes.value = (tw_range){-LARGEST_ERROR_DB, LARGEST_ERROR_DB};
            axes.diverges = true;
        }
        if (grid->axes[0].count > 1 && grid->axes[1].count > 1) {
            axes.x = edges_of(&grid->axes[0]);
            axes.y = edges_of(&grid->axes[1]);
            tw_figure_panel(figure, &axes);
            add_map(figure, grid, entry->map_db);
        } else {
            add_curve(figure, grid, entry->map_db, axes);
        }
    }
}
