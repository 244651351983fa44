/* Finding the row or the column of a grid that holds the labels of the bands. */
#ifndef TW_IO_TABLE_BAND_AXIS_H
#define TW_IO_TABLE_BAND_AXIS_H

#include "io/table/delimited.h"

enum { TW_MAX_BAND_COLUMNS = 2000 };

typedef struct tw_band_axis {
    enum { TW_BANDS_NOWHERE, TW_BANDS_IN_ROW, TW_BANDS_IN_COLUMN } where;
    size_t index;
} tw_band_axis;

/* It takes two labels of 125 Hz or more to make an axis. */
tw_band_axis tw_find_band_axis(const tw_delimited *grid);

#endif
