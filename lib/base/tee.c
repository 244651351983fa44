#include "base/tee.h"

#include <string.h>

static void notice_failure(tw_tee *tee, const tw_sink *output)
{
    if (tee->sink.status == TW_OK && output->status != TW_OK) {
        tee->sink.status = output->status;
        tee->sink.error = output->error;
    }
}

static void tee_setting(tw_sink *sink, const char *key, tw_cell value)
{
    tw_tee *tee = (tw_tee *)sink;
    tw_sink_setting(tee->main, key, value);
    notice_failure(tee, tee->main);
}

static bool tee_table(tw_sink *sink, const tw_schema *schema)
{
    tw_tee *tee = (tw_tee *)sink;
    bool wanted = tw_sink_table(tee->main, schema);
    notice_failure(tee, tee->main);
    tee->in_table = strcmp(schema->name, tee->table) == 0;
    for (size_t i = 0; tee->in_table && i < TW_MAX_OBSERVERS; i++) {
        if (!tee->observers[i])
            continue;
        wanted |= tw_sink_table(tee->observers[i], schema);
        notice_failure(tee, tee->observers[i]);
    }
    return wanted;
}

static void tee_row(tw_sink *sink, const tw_cell *cells)
{
    tw_tee *tee = (tw_tee *)sink;
    tw_sink_row(tee->main, cells);
    notice_failure(tee, tee->main);
    for (size_t i = 0; tee->in_table && i < TW_MAX_OBSERVERS; i++) {
        if (!tee->observers[i])
            continue;
        tw_sink_row(tee->observers[i], cells);
        notice_failure(tee, tee->observers[i]);
    }
}

static void tee_remark(tw_sink *sink, tw_remark kind, const char *text)
{
    tw_tee *tee = (tw_tee *)sink;
    tw_sink_remark(tee->main, kind, "%s", text);
    notice_failure(tee, tee->main);
}

tw_tee tw_tee_of(tw_sink *main, const char *table, tw_sink *first, tw_sink *second)
{
    static const tw_sink_type type = {tee_setting, tee_table, tee_row, tee_remark, NULL, NULL};
    return (tw_tee){.sink.type = &type, .table = table, .main = main, .observers = {first, second}};
}
