#include "base/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int tw_schema_find(const tw_schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->column_count; i++)
        if (strcmp(schema->columns[i].name, name) == 0)
            return (int)i;
    return -1;
}

void tw_sink_setting(tw_sink *sink, const char *key, tw_cell value)
{
    if (sink->status == TW_OK && sink->type->setting)
        sink->type->setting(sink, key, value);
}

bool tw_sink_table(tw_sink *sink, const tw_schema *schema)
{
    sink->wants_rows = sink->status == TW_OK && sink->type->table(sink, schema);
    return sink->wants_rows;
}

void tw_sink_row(tw_sink *sink, const tw_cell *cells)
{
    if (sink->status == TW_OK && sink->wants_rows)
        sink->type->row(sink, cells);
}

void tw_sink_remark(tw_sink *sink, tw_remark kind, const char *format, ...)
{
    sink->out_of_tolerance |= kind == TW_REMARK_FAILED;
    if (sink->status != TW_OK || !sink->type->remark)
        return;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        sink->status = tw_fail_memory(&sink->error);
        return;
    }
    sink->type->remark(sink, kind, text);
    free(text);
}

tw_status tw_sink_finish(tw_sink *sink, tw_error *error)
{
    if (sink->status == TW_OK && sink->type->finish)
        sink->type->finish(sink);
    if (sink->status != TW_OK && error)
        *error = sink->error;
    return sink->status;
}

void tw_sink_destroy(tw_sink *sink)
{
    if (sink && sink->type->destroy)
        sink->type->destroy(sink);
}
