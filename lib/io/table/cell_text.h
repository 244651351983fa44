/* What people type into the cells of a band table. */
#ifndef TW_IO_TABLE_CELL_TEXT_H
#define TW_IO_TABLE_CELL_TEXT_H

#include "io/table/heading.h"

/* The third that a label names, or -1: "125", "31,5", "1k", "1.25 KHz", "1,000", "500 Hz*". */
int tw_cell_third(const char *text);

/* The same for any label from 0.1 Hz to 100 kHz, counted on from the thirds that are kept: 16 Hz
 * is -1, and 25 kHz is TW_THIRDS. False if it is none. */
bool tw_cell_any_third(const char *text, int *third);

/* A number with a decimal point or comma. "1,250" could be either of two, and is refused. */
bool tw_cell_number(const char *text, double *value);

/* A value in a band: "45.4", "45,4 dB(A)", "620 ms", or a limit such as ">= 55". */
bool tw_cell_level(const char *text, double *value, bool *is_limit);
bool tw_cell_is_level(const char *text);
bool tw_cell_is_upper_limit(const char *text);
bool tw_cell_is_bare_sign(const char *text); /* of a limit, without its number */

/* The unit and weighting that follow such a value. */
tw_heading tw_cell_level_heading(const char *text);

/* A value, a failed formula, or a number with a few stray marks round it, such as "~20" or
 * "ca. 20": whatever someone may have meant as a value. */
bool tw_cell_is_meant_as_level(const char *text);

/* How many numbers a text holds between separators of any kind, or 0 if words outnumber them. It
 * tells a line of data that has the wrong separator from a line of prose. */
size_t tw_count_run_of_numbers(const char *text);

/* Empty, a dash, "n/a" and the like. */
bool tw_cell_is_blank(const char *text);

/* A word that stands where a value should be: "tbd", "error", "?". */
bool tw_cell_is_placeholder(const char *text);

/* What a formula leaves when it fails: "#DIV/0!", "#NAME?". "#N/A" counts as blank. */
bool tw_cell_is_error(const char *text);

/* "Hz", "dB(A)", "s" or the like alone, perhaps in brackets. */
bool tw_cell_is_unit(const char *text);

#endif
