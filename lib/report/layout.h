/* Where the parts of a figure go, and the ranges of its axes. Lengths are in points, from the
 * bottom left of the page.
 *
 *                +-------------------------------+ height
 *                |             title             |
 *            top |   +--------+    +--------+    |  -+
 *                |   | panel  |    |        |    |   | down
 *                |   +--------+    +--------+    |   |
 *                |   +--------+                  |  -+
 *                |   |        |                  |
 *                |   +--------+                  |
 *     legend_top |            legend             |
 *              0 +---+-------------+-------------+
 *                  left   across                width
 */
#ifndef TW_REPORT_LAYOUT_H
#define TW_REPORT_LAYOUT_H

#include "base/figure.h"

typedef struct tw_page_layout {
    double width, height;
    size_t columns, rows; /* of panels */
    double panel_width, panel_height;
    double left, top;    /* of the first panel */
    double across, down; /* from one panel to the next */
    size_t legend_columns;
    double legend_column_width, legend_top;
} tw_page_layout;

enum { TW_LEGEND_LINE_HEIGHT = 20 };

tw_page_layout tw_lay_out_page(const tw_figure *figure);

/* Every range is finite and not empty. A plan's have the proportions of the panel. */
tw_axes tw_fit_axes(const tw_panel *panel, const tw_page_layout *page);

bool tw_panel_has_colour_bar(const tw_panel *panel);

/* Whether this series of the figure is the first with its name, and so stands in the legend. */
bool tw_is_in_legend(const tw_figure *figure, const tw_series *series);

#endif
