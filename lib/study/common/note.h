/* The text of a table's `note` column, built from several remarks. */
#ifndef TW_STUDY_COMMON_NOTE_H
#define TW_STUDY_COMMON_NOTE_H

#include "base/table.h"

/* Starts as {0}. */
typedef struct tw_note {
    char text[256];
} tw_note;

/* The separator is left out before the first remark. What does not fit is cut off. */
void tw_note_add(tw_note *note, const char *separator, const char *format, ...) TW_PRINTF(3);

/* Empty if there is no remark. The cell borrows the note's text. */
tw_cell tw_note_cell(const tw_note *note);

#endif
