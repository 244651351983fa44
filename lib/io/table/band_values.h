/* Numbers by band as a file gives them, with gaps. */
#ifndef TW_IO_TABLE_BAND_VALUES_H
#define TW_IO_TABLE_BAND_VALUES_H

#include "base/bands.h"

/* The values as they were given, indexed by third. An octave is stored at its middle third. Starts
 * as {0}, in which no band is given. */
typedef struct tw_band_values {
    double value[TW_THIRDS];
    bool given[TW_THIRDS];
} tw_band_values;

/* One number for every third. */
tw_band_values tw_band_values_flat(double value);

/* Gives the band that `label` names its value. A label that is no band, or a repeat, is an error.
 */
tw_status tw_band_values_set(tw_band_values *values, const char *label, double value,
                             tw_error *error);

/* The bands from the lowest given to the highest: octaves if only their centres are given, and
 * otherwise thirds. The count is 0 if none is given. */
tw_bands tw_band_values_bands(const tw_band_values *values);

#endif
