/* The sheets of an xlsx workbook as CSV text, through the program xlsx2csv. */
#ifndef TW_IO_TABLE_WORKBOOK_H
#define TW_IO_TABLE_WORKBOOK_H

#include "base/memory.h"

typedef struct tw_sheet {
    const char *name;
    const char *csv; /* with commas, and each number as it is stored, not as it is shown */
} tw_sheet;

typedef struct tw_workbook {
    TW_ARRAY(tw_sheet) sheets;
    tw_arena arena;
} tw_workbook;

/* By its first bytes, whatever the file is called. */
bool tw_is_workbook(const char *bytes, size_t length);

/* The workbook starts as {0}, and must be freed either way. `path` is for messages. */
tw_status tw_workbook_parse(const char *path, const char *bytes, size_t length, tw_workbook *book,
                            tw_error *error);
void tw_workbook_free(tw_workbook *book);

#endif
