/* What people type into the cells of a band table. */
#ifndef TW_IO_TABLE_CELL_TEXT_H
#define TW_IO_TABLE_CELL_TEXT_H

#include "io/table/heading.h"

/* The third that a label names, or -1: "125", "31,5", "1k", "1.25 KHz", "1,000", "500 Hz*". */
int tw_cell_third(const char *text);

/* A number with a decimal point or comma. "1,250" could be either of two, and is refused. */
bool tw_cell_number(const char *text, double *value);

/* A value in a band: "45.4", "45,4 dB", or a limit such as ">= 55". */
bool tw_cell_level(const char *text, double *value, bool *is_limit);
bool tw_cell_is_level(const char *text);
bool tw_cell_is_upper_limit(const char *text);

/* Empty, a dash, "n/a" and the like. */
bool tw_cell_is_blank(const char *text);

/* What a formula leaves when it fails: "#DIV/0!", "#NAME?". "#N/A" counts as blank. */
bool tw_cell_is_error(const char *text);

/* "Hz", "dB" or the like alone, perhaps in brackets. */
bool tw_cell_is_unit(const char *text);

#endif
