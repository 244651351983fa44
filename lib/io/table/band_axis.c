#include "io/table/band_axis.h"

#include "io/table/cell_text.h"

#include <ctype.h>
#include <stdint.h>

/* No wall's loss is as high as 125, so labels from that third up cannot be mistaken for values. */
enum { FIRST_TELLING_THIRD = 8, MIN_TELLING_LABELS = 2 };

typedef struct axis {
    size_t index; /* of a row or a column */
    int labels;   /* how many telling ones it holds */
} axis;

static uint32_t telling_label(const char *text)
{
    int third = isdigit((unsigned char)*text) ? tw_cell_third(text) : -1;
    return third >= FIRST_TELLING_THIRD ? 1U << third : 0;
}

static axis first_row_of_labels(const tw_delimited *grid)
{
    for (size_t i = 0; i < grid->rows.count; i++) {
        uint32_t seen = 0;
        for (size_t column = 0; column < grid->rows.items[i].count; column++)
            seen |= telling_label(grid->rows.items[i].cells[column]);
        if (__builtin_popcount(seen) >= MIN_TELLING_LABELS)
            return (axis){i, __builtin_popcount(seen)};
    }
    return (axis){0, 0};
}

static axis best_column_of_labels(const tw_delimited *grid, size_t columns)
{
    uint32_t seen[TW_MAX_BAND_COLUMNS] = {0};
    for (size_t i = 0; i < grid->rows.count; i++)
        for (size_t column = 0; column < grid->rows.items[i].count && column < columns; column++)
            seen[column] |= telling_label(grid->rows.items[i].cells[column]);
    axis best = {0};
    for (size_t column = 0; column < columns; column++)
        if (__builtin_popcount(seen[column]) > best.labels)
            best = (axis){column, __builtin_popcount(seen[column])};
    return best.labels >= MIN_TELLING_LABELS ? best : (axis){0};
}

tw_band_axis tw_find_band_axis(const tw_delimited *grid)
{
    /* A row or a column of thicknesses can look like labels too. */
    axis row = first_row_of_labels(grid);
    if (row.labels > 0 && row.labels >= best_column_of_labels(grid, 1).labels)
        return (tw_band_axis){TW_BANDS_IN_ROW, row.index};
    axis column = best_column_of_labels(grid, TW_MAX_BAND_COLUMNS);
    return (tw_band_axis){column.labels > 0 ? TW_BANDS_IN_COLUMN : TW_BANDS_NOWHERE, column.index};
}
