#include "study/golden/goldens.h"

#include "base/file.h"
#include "base/outfile.h"
#include "base/text.h"
#include "base/workers.h"
#include "study/common/verdict.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

static const tw_column change_columns[] = {
    TW_TEXT_COLUMN("case", TW_KEY),          TW_TEXT_COLUMN("where", TW_KEY),
    TW_COUNT_COLUMN("golden", TW_VALUE),     TW_COUNT_COLUMN("actual", TW_VALUE),
    TW_COUNT_COLUMN("difference", TW_VALUE), TW_COUNT_COLUMN("tolerance", TW_VALUE),
    TW_TEXT_COLUMN("verdict", TW_VALUE),
};
static const tw_schema change_table = {"changes", change_columns, TW_COUNT(change_columns), false};

typedef struct golden_case {
    const char *name, *path;
    bool is_chosen;
    tw_golden golden;
    tw_golden_result result;
    tw_golden_changes changes;
    char *text; /* as accepting would write it */
    size_t length;
} golden_case;

typedef struct suite {
    const tw_goldens_job *job;
    tw_run *run;
    TW_ARRAY(golden_case) cases;
    tw_arena arena;
} suite;

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static tw_status add_entry(suite *all, const FTSENT *entry, size_t folder_length, tw_error *error)
{
    if (entry->fts_level == 0 && entry->fts_info == FTS_F)
        return tw_fail(error, "%s: this is a file; give its folder, and then the case's name",
                       entry->fts_path);
    if (entry->fts_errno != 0)
        return tw_fail(error, "%s: cannot read this folder of goldens: %s", entry->fts_path,
                       strerror(entry->fts_errno));
    const char *extension = strrchr(entry->fts_name, '.');
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP || entry->fts_level == 0 ||
        !extension || strcmp(extension, TW_GOLDEN_EXTENSION) != 0)
        return TW_OK;
    const char *name = entry->fts_path + folder_length;
    name += strspn(name, "/");
    golden_case found = {tw_arena_strndup(&all->arena, name, strlen(name) - strlen(extension)),
                         tw_arena_strdup(&all->arena, entry->fts_path),
                         .is_chosen = all->job->names.count == 0};
    return found.name && found.path && TW_ARRAY_PUSH(&all->cases, found) ? TW_OK
                                                                         : tw_fail_memory(error);
}

static tw_status find_cases(suite *all, tw_error *error)
{
    char *folder = tw_arena_strdup(&all->arena, all->job->folder);
    FTS *walk =
        folder ? fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name) : NULL;
    if (!walk)
        return tw_fail(error, "'%s': cannot read this folder: %s", all->job->folder,
                       strerror(errno));
    tw_status status = TW_OK;
    for (const FTSENT *entry; status == TW_OK && (entry = fts_read(walk));)
        status = add_entry(all, entry, strlen(folder), error);
    fts_close(walk);
    if (status == TW_OK && all->cases.count == 0)
        return tw_fail(error,
                       "%s: there are no %s files here; record one with `thruwall golden add`",
                       folder, TW_GOLDEN_EXTENSION);
    return status;
}

static tw_status choose(suite *all, const char *name, tw_error *error)
{
    tw_hint hint = {.typed = name};
    for (size_t i = 0; i < all->cases.count; i++) {
        if (strcmp(all->cases.items[i].name, name) == 0) {
            all->cases.items[i].is_chosen = true;
            return TW_OK;
        }
        tw_hint_offer(&hint, all->cases.items[i].name);
    }
    return tw_fail(error, "%s: there is no case '%s'%s", all->job->folder, name,
                   tw_hint_text(&hint));
}

static tw_status read_cases(suite *all, tw_error *error)
{
    TW_TRY(find_cases(all, error));
    for (size_t i = 0; i < all->job->names.count; i++)
        TW_TRY(choose(all, all->job->names.items[i], error));
    size_t kept = 0;
    for (size_t i = 0; i < all->cases.count; i++)
        if (all->cases.items[i].is_chosen)
            all->cases.items[kept++] = all->cases.items[i];
    all->cases.count = kept;
    for (golden_case *one = all->cases.items; one < all->cases.items + kept; one++)
        TW_TRY(tw_golden_read(one->path, all->run, &one->golden, error));
    return TW_OK;
}

/* A command's own warnings were seen when it was added, and would only be noise here. */
static tw_status run_case(void *user, size_t index, tw_error *error)
{
    const suite *all = user;
    golden_case *one = &all->cases.items[index];
    tw_store_init(&one->result.output);
    all->job->runner(&one->golden, NULL, &one->result);
    if (one->result.exit_status == TW_BAD_ENVIRONMENT)
        return tw_fail_environment(error, "%s: %s", one->path, one->result.error.message);
    return tw_golden_compare(&one->golden, &one->result, &one->changes, error);
}

/* Returns the number of cases that changed. */
static size_t report_changes(const suite *all, tw_cell verdict, tw_sink *sink)
{
    size_t changed = 0;
    tw_sink_table(sink, &change_table);
    for (const golden_case *one = all->cases.items; one < all->cases.items + all->cases.count;
         one++) {
        changed += one->changes.list.count > 0;
        if (one->changes.list.count == 0)
            TW_ROW(sink, tw_text(one->name), tw_text("all"), tw_empty(), tw_empty(), tw_empty(),
                   tw_empty(), tw_verdict_cell(TW_PASS));
        for (size_t i = 0; i < one->changes.list.count; i++) {
            const tw_golden_change *change = &one->changes.list.items[i];
            TW_ROW(sink, tw_text(one->name), tw_text(change->where), change->golden, change->actual,
                   tw_number(round(change->difference * 1e9) / 1e9), tw_number(change->tolerance),
                   verdict);
        }
    }
    return changed;
}

/* A file that was cut short must not pass on what is left of it. */
static tw_status check_not_truncated(const golden_case *one, tw_error *error)
{
    for (size_t i = 0; i < one->golden.tables.count; i++)
        if (one->golden.tables.items[i].header.number == 0)
            return tw_fail(error,
                           "%s: the table '%s' is missing; restore the file, or fill it in with "
                           "`thruwall golden accept`",
                           one->path, one->golden.tables.items[i].name);
    return TW_OK;
}

static tw_status check_all(suite *all, tw_sink *sink, tw_error *error)
{
    TW_TRY(read_cases(all, error));
    size_t count = all->cases.count, values = 0;
    for (size_t i = 0; i < count; i++)
        TW_TRY(check_not_truncated(&all->cases.items[i], error));
    TW_TRY(tw_run_tasks(all->job->jobs, count, run_case, all, error));

    size_t changed = report_changes(all, tw_verdict_cell(TW_FAIL), sink);
    for (const golden_case *one = all->cases.items; one < all->cases.items + count; one++) {
        values += one->changes.values;
        if (one->result.exit_status == TW_BAD_INPUT)
            tw_sink_remark(sink, TW_REMARK_NOTE, "%s: %s", one->name, one->result.error.message);
    }
    tw_sink_remark(sink, changed > 0 ? TW_REMARK_FAILED : TW_REMARK_PASSED,
                   "%zu of %zu cases are as recorded, over %zu values%s", count - changed, count,
                   values,
                   changed > 0 ? "; if a change is right, run `thruwall golden accept`" : "");
    return TW_OK;
}

static tw_status rewrite_in_memory(golden_case *one, tw_error *error)
{
    if (one->result.exit_status == TW_BAD_INPUT)
        return tw_fail(error, "%s: its command fails, so nothing was accepted: %s", one->path,
                       one->result.error.message);
    FILE *stream = open_memstream(&one->text, &one->length);
    if (!stream)
        return tw_fail_memory(error);
    tw_status status = tw_golden_write(&one->golden, &one->result, stream, error);
    return fclose(stream) == 0 ? status : tw_fail_memory(error);
}

/* No run is passed: it would refuse to let an output replace an input, and here that is the
 * purpose. Syncing closes the file, so that any number of them can wait for the commit. */
static tw_status write_case(const golden_case *one, tw_outfile **out, tw_error *error)
{
    TW_TRY(tw_outfile_open(one->path, NULL, out, error));
    fwrite(one->text, 1, one->length, tw_outfile_stream(*out));
    return tw_outfile_sync(*out, error);
}

static tw_status save_all(suite *all, tw_error *error)
{
    size_t count = all->cases.count;
    tw_outfile **outs = tw_arena_alloc(&all->arena, count, sizeof(tw_outfile *));
    if (!outs)
        return tw_fail_memory(error);
    tw_status status = TW_OK;
    for (size_t i = 0; status == TW_OK && i < count; i++)
        status = write_case(&all->cases.items[i], &outs[i], error);
    if (status == TW_OK)
        status = tw_outfile_commit_all(outs, count, error);
    for (size_t i = 0; i < count; i++)
        tw_outfile_close(outs[i]);
    return status;
}

static tw_status accept_all(suite *all, tw_sink *sink, tw_error *error)
{
    TW_TRY(read_cases(all, error));
    size_t count = all->cases.count;
    TW_TRY(tw_run_tasks(all->job->jobs, count, run_case, all, error));
    for (size_t i = 0; i < count; i++)
        TW_TRY(rewrite_in_memory(&all->cases.items[i], error));
    TW_TRY(save_all(all, error));

    size_t changed = report_changes(all, tw_text("accepted"), sink);
    tw_sink_remark(sink, TW_REMARK_NOTE, "Recorded anew; %zu of %zu had moved.", changed, count);
    return TW_OK;
}

typedef tw_status suite_job(suite *all, tw_sink *sink, tw_error *error);

static tw_status with_suite(suite_job *work, const tw_goldens_job *job, tw_run *run, tw_sink *sink,
                            tw_error *error)
{
    suite all = {.job = job, .run = run};
    tw_status status = work(&all, sink, error);
    for (size_t i = 0; i < all.cases.count; i++) {
        golden_case *one = &all.cases.items[i];
        tw_golden_free(&one->golden);
        tw_store_free(&one->result.output);
        free(one->changes.list.items);
        free(one->text);
    }
    free(all.cases.items);
    tw_arena_free(&all.arena);
    return status;
}

tw_status tw_goldens_check(const tw_goldens_job *job, tw_run *run, tw_sink *sink, tw_error *error)
{
    return with_suite(check_all, job, run, sink, error);
}

tw_status tw_goldens_accept(const tw_goldens_job *job, tw_run *run, tw_sink *sink, tw_error *error)
{
    return with_suite(accept_all, job, run, sink, error);
}

/* Recording a new golden. */

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+"

static const tw_column added_columns[] = {
    TW_TEXT_COLUMN("case", TW_KEY),
    TW_TEXT_COLUMN("file", TW_VOLATILE),
    TW_COUNT_COLUMN("exit_status", TW_VALUE),
    TW_COUNT_COLUMN("values", TW_VALUE),
};
static const tw_schema added_table = {"added", added_columns, TW_COUNT(added_columns), false};

/* A new file is built up in memory in three stages: its commands, then the names of the tables that
 * they give, and then the values. Each stage is parsed back, so what is saved is known to load. */
enum { COMMANDS, WITH_TABLE_NAMES, WITH_VALUES, STAGES };

typedef struct add_state {
    const tw_golden_plan *plan;
    const char *path;
    char *text;
    size_t length;
    tw_golden stages[STAGES];
    tw_golden_result result;
    tw_golden_changes changes;
    tw_arena arena;
} add_state;

static void write_directive(FILE *stream, const char *key, tw_words words)
{
    fprintf(stream, "%s: ", key);
    tw_write_words(stream, words, ' ');
    fputc('\n', stream);
}

static void write_head(const add_state *work, FILE *stream)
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

static tw_status write_and_parse(add_state *work, int stage, tw_error *error)
{
    assert(stage >= 0 && stage < STAGES);
    free(work->text);
    work->text = NULL;
    FILE *stream = open_memstream(&work->text, &work->length);
    if (!stream)
        return tw_fail_memory(error);
    tw_status status = TW_OK;
    if (stage == WITH_VALUES)
        status = tw_golden_write(&work->stages[WITH_TABLE_NAMES], &work->result, stream, error);
    else
        write_head(work, stream);
    if (fclose(stream) != 0)
        return tw_fail_memory(error);
    TW_TRY(status);
    return tw_golden_parse(work->path, work->text, &work->stages[stage], error);
}

static tw_status add_golden(add_state *work, const tw_goldens_job *job, tw_run *run, tw_sink *sink,
                            tw_error *error)
{
    const char *name = job->names.items[0];
    if (!*name || *name == '.' || name[strspn(name, NAME_CHARACTERS)])
        return tw_fail(error, "the case's name '%s' should be letters, digits, '_' and '-'", name);
    const char *file = tw_arena_printf(&work->arena, "%s%s", name, TW_GOLDEN_EXTENSION);
    work->path = file ? tw_filename_join(&work->arena, job->folder, file) : NULL;
    if (!work->path)
        return tw_fail_memory(error);
    if (tw_file_exists(work->path))
        return tw_fail(error, "%s: this case exists; renew it with `golden accept`, or delete it",
                       work->path);

    TW_TRY(write_and_parse(work, COMMANDS, error));
    TW_TRY(tw_make_folder(job->folder, error));
    job->runner(&work->stages[COMMANDS], run, &work->result);
    if (work->result.exit_status >= TW_BAD_INPUT) {
        tw_error_set(error, "%s", work->result.error.message);
        return (tw_status)work->result.exit_status;
    }
    TW_TRY(write_and_parse(work, WITH_TABLE_NAMES, error));
    TW_TRY(write_and_parse(work, WITH_VALUES, error));
    TW_TRY(tw_golden_compare(&work->stages[WITH_VALUES], &work->result, &work->changes, error));
    TW_TRY(tw_save_bytes(work->path, work->text, work->length, run, error));

    tw_sink_table(sink, &added_table);
    TW_ROW(sink, tw_text(name), tw_text(work->path), tw_number(work->result.exit_status),
           tw_number((double)work->changes.values));
    return TW_OK;
}

tw_status tw_goldens_add(const tw_goldens_job *job, const tw_golden_plan *plan, tw_run *run,
                         tw_sink *sink, tw_error *error)
{
    assert(job->names.count > 0);
    add_state work = {.plan = plan};
    tw_store_init(&work.result.output);
    tw_status status = add_golden(&work, job, run, sink, error);
    for (int i = 0; i < STAGES; i++)
        tw_golden_free(&work.stages[i]);
    tw_store_free(&work.result.output);
    free(work.changes.list.items);
    free(work.text);
    tw_arena_free(&work.arena);
    return status;
}
