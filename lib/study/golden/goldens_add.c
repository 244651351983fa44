/* Recording a new golden. */
#include "study/golden/goldens.h"

#include "base/file.h"
#include "base/outfile.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+"

static const tw_column added_columns[] = {
    TW_TEXT_COLUMN("case", TW_KEY),
    TW_TEXT_COLUMN("file", TW_VOLATILE),
    TW_COUNT_COLUMN("exit_status", TW_VALUE),
    TW_COUNT_COLUMN("values", TW_VALUE),
};
static const tw_schema added_table = {"added", added_columns, TW_COUNT(added_columns), false};

/* The file is drafted three times, and read back each time, so that what is saved is known to load.
 */
enum { COMMANDS, WITH_TABLE_NAMES, WITH_VALUES, DRAFTS };

typedef struct adding {
    const tw_golden_plan *plan;
    const char *path;
    char *text;
    size_t length;
    tw_golden drafts[DRAFTS];
    tw_golden_result result;
    tw_golden_changes changes;
    tw_arena arena;
} adding;

static void write_directive(FILE *stream, const char *key, tw_words words)
{
    fprintf(stream, "%s: ", key);
    tw_write_words(stream, words, ' ');
    fputc('\n', stream);
}

static void write_head(const adding *work, FILE *stream)
{
    const tw_golden_plan *plan = work->plan;
    const tw_store *output = &work->result.output;
    fprintf(stream, "thruwall-golden: %d\n", TW_GOLDEN_FORMAT);
    for (size_t i = 0; i < plan->before_count; i++)
        write_directive(stream, "before", plan->before[i]);
    write_directive(stream, "command", plan->command);
    bool gives_db = false;
    for (size_t i = 0; i < plan->tolerances.count; i++)
        gives_db |= !strchr(plan->tolerances.items[i], '=') ||
                    strncmp(plan->tolerances.items[i], "dB=", 3) == 0;
    if (!gives_db)
        fprintf(stream, "tolerance: dB=%g\n", TW_GOLDEN_TOLERANCE_DB);
    if (plan->tolerances.count > 0)
        write_directive(stream, "tolerance", plan->tolerances);

    fputs("tables:", stream);
    if (plan->table || output->tables.count == 0)
        fprintf(stream, " %s", plan->table ? plan->table : "unknown");
    for (size_t i = 0; !plan->table && i < output->tables.count; i++)
        fprintf(stream, " %s", output->tables.items[i].schema.name);
    fputs("\nexit: 0\n", stream);
}

static tw_status draft(adding *work, int stage, tw_error *error)
{
    free(work->text);
    work->text = NULL;
    FILE *stream = open_memstream(&work->text, &work->length);
    if (!stream)
        return tw_fail_memory(error);
    tw_status status = TW_OK;
    if (stage == WITH_VALUES)
        status = tw_golden_write(&work->drafts[WITH_TABLE_NAMES], &work->result, stream, error);
    else
        write_head(work, stream);
    if (fclose(stream) != 0)
        return tw_fail_memory(error);
    TW_TRY(status);
    return tw_golden_parse(work->path, work->text, &work->drafts[stage], error);
}

static tw_status add(adding *work, const tw_goldens_job *job, tw_run *run, tw_sink *sink,
                     tw_error *error)
{
    const char *name = job->names.items[0];
    if (!*name || *name == '.' || name[strspn(name, NAME_LETTERS)])
        return tw_fail(error, "the case's name '%s' should be letters, digits, '_' and '-'", name);
    const char *file = tw_arena_printf(&work->arena, "%s%s", name, TW_GOLDEN_EXTENSION);
    work->path = file ? tw_filename_join(&work->arena, job->folder, file) : NULL;
    if (!work->path)
        return tw_fail_memory(error);
    if (tw_file_exists(work->path))
        return tw_fail(error, "%s: this case exists; renew it with `golden accept`, or delete it",
                       work->path);

    TW_TRY(draft(work, COMMANDS, error));
    TW_TRY(tw_make_folder(job->folder, error));
    job->runner(&work->drafts[COMMANDS], run, &work->result);
    if (work->result.exit_status >= TW_BAD_INPUT) {
        tw_error_set(error, "%s", work->result.error.message);
        return (tw_status)work->result.exit_status;
    }
    TW_TRY(draft(work, WITH_TABLE_NAMES, error));
    TW_TRY(draft(work, WITH_VALUES, error));
    TW_TRY(tw_golden_compare(&work->drafts[WITH_VALUES], &work->result, &work->changes, error));
    TW_TRY(tw_save_bytes(work->path, work->text, work->length, run, error));

    tw_sink_table(sink, &added_table);
    TW_ROW(sink, tw_text(name), tw_text(work->path), tw_number(work->result.exit_status),
           tw_number((double)work->changes.values));
    return TW_OK;
}

tw_status tw_goldens_add(const tw_goldens_job *job, const tw_golden_plan *plan, tw_run *run,
                         tw_sink *sink, tw_error *error)
{
    adding work = {.plan = plan};
    tw_store_init(&work.result.output);
    tw_status status = add(&work, job, run, sink, error);
    for (int i = 0; i < DRAFTS; i++)
        tw_golden_free(&work.drafts[i]);
    tw_store_free(&work.result.output);
    free(work.changes.list.items);
    free(work.text);
    tw_arena_free(&work.arena);
    return status;
}
