/* What the heading of a column or a row says: its key, its unit and its frequency weighting. */
#ifndef TW_IO_TABLE_HEADING_H
#define TW_IO_TABLE_HEADING_H

#include "base/memory.h"

typedef enum tw_cell_unit {
    TW_UNIT_UNSTATED,
    TW_UNIT_DB,
    TW_UNIT_S,
    TW_UNIT_MS,
    TW_UNIT_PERCENT,
    TW_UNIT_M,
    TW_UNIT_CM,
    TW_UNIT_MM,
    TW_UNIT_INCH,
    TW_UNIT_OTHER /* plainly a unit, such as "(Pa)" or "(ft)", but none of those */
} tw_cell_unit;

/* The frequency weightings of IEC 61672-1. Z is none. */
typedef enum tw_weighting {
    TW_WEIGHTING_UNSTATED,
    TW_WEIGHTING_Z,
    TW_WEIGHTING_A,
    TW_WEIGHTING_C
} tw_weighting;

/* What a weighting adds to the level of a tone. */
double tw_weighting_db(tw_weighting weighting, double hz);

/* What a heading says of the numbers under it. */
typedef struct tw_heading {
    tw_cell_unit unit;
    tw_weighting weighting;
} tw_heading;

/* From such as "T20 (ms)", "thickness_mm", "LAeq" or "dB(A)". Names are not taken for either:
 * "wall 100 mm", "mic in", "room_s" and "Position A" state nothing. */
tw_heading tw_heading_of(const char *text);

/* The same for a cell that holds only a unit, such as "s" or "[dB]". */
tw_heading tw_heading_of_unit(const char *text);

/* The same for a cell under the heading "weighting". */
tw_heading tw_heading_of_weighting(const char *text);

/* `heading`, with whatever it leaves unstated taken from `other`. */
tw_heading tw_heading_or(tw_heading heading, tw_heading other);

/* A heading in lower case, with one '_' between its words: "Thickness (mm)" is "thickness_mm". A
 * percent sign is the word "percent", and an inch mark "in". NULL only when memory runs out. */
const char *tw_cell_key(tw_arena *arena, const char *text);

#endif
