#include "study/scan/scan_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "report/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The time between checkpoints. A kill loses at most this much work, and the chunks under way. */
#define CHECKPOINT_S 0.25

/* In the order of their renames. A CSV that has no .part left beside it then has its record. */
enum { RECORD, CSV, OUTPUTS };

typedef struct save_state {
    const tw_scan *scan;
    const tw_scan_file *file;
    const char *record_path, *part_path, *checkpoint_path;
    int part; /* its descriptor, or -1 */
    tw_outfile *outs[OUTPUTS];
    tw_scan_record record, earlier;
    tw_digest digest;
    double checkpoint_at_s;
    tw_arena arena;
} save_state;

/* The name of a file that goes with a CSV. It lies beside the CSV itself, and not beside a link to
 * it. NULL only when memory runs out. */
static const char *sidecar_path(tw_arena *arena, const char *path, const char *suffix)
{
    if (tw_filename_link_target(arena, path))
        path = tw_filename_absolute(arena, path);
    return path ? tw_arena_printf(arena, "%s%s", path, suffix) : NULL;
}

static tw_status fail_to_write(const save_state *work, tw_error *error)
{
    int number = errno;
    return tw_fail_writing(error, work->part_path, number);
}

static tw_status append(save_state *work, const char *bytes, size_t length, tw_error *error)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(work->part, bytes + done, length - done);
        if (written < 0)
            return fail_to_write(work, error);
        done += (size_t)written;
    }
    tw_digest_add(&work->digest, bytes, length);
    return TW_OK;
}

static tw_status write_record(save_state *work, const char *path, tw_outfile **out, tw_error *error)
{
    work->record.bytes = work->digest.bytes;
    work->record.sha256 = tw_digest_read(work->digest);
    TW_TRY(tw_outfile_open(path, NULL, out, error));
    return tw_scan_record_write(&work->record, *out, error);
}

/* The CSV needs no fsync first: if its bytes did not reach the disk, resuming sees that the hash
 * differs. */
static tw_status save_checkpoint(save_state *work, tw_error *error)
{
    tw_outfile *out = NULL;
    tw_status status = write_record(work, work->checkpoint_path, &out, error);
    if (status == TW_OK)
        status = tw_outfile_commit(out, error);
    tw_outfile_close(out);
    work->checkpoint_at_s = tw_clock_s();
    return status;
}

static tw_status write_chunk(void *user, const tw_scan_chunk *chunk, tw_error *error)
{
    save_state *work = user;
    TW_TRY(append(work, chunk->text, chunk->length, error));
    work->record.cases_done += chunk->end - chunk->first;
    tw_scan_effects_add(&work->record.effects, &chunk->effects);
    return tw_clock_s() - work->checkpoint_at_s < CHECKPOINT_S ? TW_OK
                                                               : save_checkpoint(work, error);
}

/* Adopts an earlier record's progress, if its CSV still begins with the bytes that the record
 * hashed. A record of another scan is an error. */
static tw_status resume_from(save_state *work, const char *csv_path, const char *record_path,
                             bool *is_intact, tw_error *error)
{
    tw_scan_record *earlier = &work->earlier, *record = &work->record;
    TW_TRY(tw_scan_record_read(record_path, earlier, error));
    tw_status status = tw_scan_records_match(record, earlier, error);
    if (status == TW_OK && (earlier->shard.number != record->shard.number ||
                            earlier->shard.count != record->shard.count))
        status = tw_fail(error, "it is another shard");
    if (status != TW_OK) {
        tw_error_prefix(error,
                        "%s: cannot resume this, so restore what made it or delete it: ", csv_path);
        return status;
    }
    tw_digest digest = tw_digest_start();
    TW_TRY(tw_digest_file(&digest, csv_path, earlier->bytes, error));
    *is_intact = strcmp(tw_digest_read(digest).text, earlier->sha256.text) == 0;
    if (!*is_intact) {
        tw_warn(work->scan->run, "%s is not as it was written, so the scan starts again", csv_path);
        return TW_OK;
    }
    work->digest = digest;
    record->cases_done = earlier->cases_done;
    record->effects = earlier->effects;
    /* A finished CSV is left as it is. */
    return csv_path == work->part_path
               ? tw_scan_record_join(record, earlier, work->scan->run, error)
               : TW_OK;
}

static tw_status start_part(save_state *work, tw_error *error)
{
    char *header = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&header, &length);
    if (stream)
        tw_csv_header(stream, &work->scan->schema);
    tw_status status =
        stream && fclose(stream) == 0 ? append(work, header, length, error) : tw_fail_memory(error);
    free(header);
    return status == TW_OK ? save_checkpoint(work, error) : status;
}

static tw_status open_part(save_state *work, tw_error *error)
{
    bool existed = tw_file_exists(work->part_path), is_intact = false;
    work->part = open(work->part_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (work->part < 0)
        return fail_to_write(work, error);
    /* Some network file systems have no locks, and must do without. */
    if (flock(work->part, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return tw_fail(error, "%s: another scan is writing this now", work->part_path);
    if (existed && !work->file->resume)
        return tw_fail(error, "%s holds unfinished work; go on with --resume, or delete it",
                       work->part_path);
    if (existed && tw_file_exists(work->checkpoint_path))
        TW_TRY(resume_from(work, work->part_path, work->checkpoint_path, &is_intact, error));
    if (ftruncate(work->part, (off_t)work->digest.bytes) != 0)
        return fail_to_write(work, error);
    return is_intact ? TW_OK : start_part(work, error);
}

/* These are renamed or removed at the end, which must not happen to a link or a device. */
static tw_status check_working_file(const char *path, tw_error *error)
{
    struct stat info;
    if (lstat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return tw_fail(error, "%s: the scan needs this name for a plain file; move it away", path);
    return TW_OK;
}

static tw_status check_plain_file(const char *path, tw_error *error)
{
    struct stat info;
    if (!*tw_filename_name(path) || tw_path_is_stream(path) ||
        (stat(path, &info) == 0 && S_ISDIR(info.st_mode)))
        return tw_fail(
            error, "%s: a scan is saved as a plain file; for a pipe, use --format csv without -o",
            path);
    return TW_OK;
}

static tw_status name_files(save_state *work, tw_error *error)
{
    const char *path = work->file->path;
    TW_TRY(check_plain_file(path, error));
    work->record_path = sidecar_path(&work->arena, path, ".json");
    work->part_path = sidecar_path(&work->arena, path, ".part");
    work->checkpoint_path = sidecar_path(&work->arena, path, ".part.json");
    const char *paths[] = {path, work->record_path, work->part_path, work->checkpoint_path};
    for (size_t i = 0; i < TW_COUNT(paths); i++)
        TW_TRY(paths[i] ? tw_run_will_write(work->scan->run, paths[i], error)
                        : tw_fail_memory(error));
    TW_TRY(check_working_file(work->part_path, error));
    return check_working_file(work->checkpoint_path, error);
}

static tw_status commit(save_state *work, tw_error *error)
{
    TW_TRY(write_record(work, work->record_path, &work->outs[RECORD], error));
    TW_TRY(tw_outfile_adopt(work->file->path, work->part_path, &work->outs[CSV], error));
    return tw_outfile_commit_all(work->outs, OUTPUTS, error);
}

static tw_status save(save_state *work, tw_scan_range range, tw_error *error)
{
    const tw_scan_file *file = work->file;
    TW_TRY(name_files(work, error));
    TW_TRY(tw_scan_record_start(work->scan, file->arguments, file->shard, &work->record, error));
    if (file->resume && !tw_file_exists(work->part_path) && tw_file_exists(file->path) &&
        tw_file_exists(work->record_path)) {
        bool is_finished = false;
        TW_TRY(resume_from(work, file->path, work->record_path, &is_finished, error));
        work->record.bytes = work->digest.bytes;
        if (is_finished)
            return TW_OK;
    }
    TW_TRY(tw_outfile_probe(file->path, error));
    TW_TRY(tw_outfile_probe(work->record_path, error));
    TW_TRY(open_part(work, error));

    range.first += work->record.cases_done;
    tw_status status =
        tw_scan_run(work->scan, &range, &(tw_scan_output){work, tw_csv_row, write_chunk}, error);
    if (status == TW_OK)
        status = commit(work, error);
    if (status == TW_OK)
        unlink(work->checkpoint_path);
    else
        tw_warn(work->scan->run, "the work so far is kept in %s; --resume goes on from there",
                work->part_path);
    return status;
}

static void release(save_state *work)
{
    for (int i = 0; i < OUTPUTS; i++)
        tw_outfile_close(work->outs[i]);
    if (work->part >= 0)
        close(work->part);
    tw_scan_record_free(&work->record);
    tw_scan_record_free(&work->earlier);
    tw_arena_free(&work->arena);
}

tw_status tw_scan_save(const tw_scan *scan, tw_scan_range range, const tw_scan_file *file,
                       tw_sink *sink, tw_error *error)
{
    save_state work = {scan, file, .part = -1, .digest = tw_digest_start()};
    tw_status status = save(&work, range, error);
    if (status == TW_OK)
        tw_scan_record_report(&work.record, file->path, scan->run, sink);
    release(&work);
    return status;
}

/* Saving results that are in hand. */

static tw_status probe_files(save_state *work, tw_error *error)
{
    const char *path = work->file->path;
    TW_TRY(check_plain_file(path, error));
    work->record_path = sidecar_path(&work->arena, path, ".json");
    if (!work->record_path)
        return tw_fail_memory(error);
    TW_TRY(tw_outfile_probe(path, error));
    return tw_outfile_probe(work->record_path, error);
}

tw_status tw_scan_probe_file(const tw_scan *scan, const tw_scan_file *file, tw_error *error)
{
    save_state work = {scan, file, .part = -1};
    tw_status status = probe_files(&work, error);
    if (status == TW_OK)
        status = tw_run_will_write(scan->run, file->path, error);
    if (status == TW_OK)
        status = tw_run_will_write(scan->run, work.record_path, error);
    release(&work);
    return status;
}

static tw_status write_results(save_state *work, const tw_scan_result *results, uint64_t first,
                               uint64_t end, tw_error *error)
{
    const tw_scan *scan = work->scan;
    assert(tw_scan_rows_per_case(scan) == 1);
    tw_cell *cells = tw_arena_alloc(&work->arena, scan->schema.column_count, sizeof *cells);
    char *text = NULL;
    size_t length = 0;
    FILE *stream = cells ? open_memstream(&text, &length) : NULL;
    if (!stream)
        return tw_fail_memory(error);
    tw_csv_header(stream, &scan->schema);
    for (uint64_t index = first; index < end; index++) {
        tw_scan_rows(scan, index, &results[index], cells);
        tw_csv_row(stream, &scan->schema, cells);
    }
    bool is_whole = !ferror(stream);
    is_whole = fclose(stream) == 0 && is_whole;
    if (is_whole) {
        tw_digest_add(&work->digest, text, length);
        fwrite(text, 1, length, tw_outfile_stream(work->outs[CSV]));
    }
    free(text);
    return is_whole ? TW_OK : tw_fail_memory(error);
}

static tw_status save_results(save_state *work, const tw_scan_result *results, uint64_t first,
                              uint64_t end, tw_error *error)
{
    const tw_scan_file *file = work->file;
    TW_TRY(probe_files(work, error));
    TW_TRY(tw_scan_record_start(work->scan, file->arguments, file->shard, &work->record, error));
    work->record.cases_done = end - first;
    work->record.is_uneven = file->shard.count > 1;
    TW_TRY(tw_outfile_open(file->path, NULL, &work->outs[CSV], error));
    TW_TRY(write_results(work, results, first, end, error));
    TW_TRY(write_record(work, work->record_path, &work->outs[RECORD], error));
    return tw_outfile_commit_all(work->outs, OUTPUTS, error);
}

tw_status tw_scan_save_results(const tw_scan *scan, const tw_scan_result *results, uint64_t first,
                               uint64_t end, const tw_scan_file *file, tw_sink *sink,
                               tw_error *error)
{
    save_state work = {scan, file, .part = -1, .digest = tw_digest_start()};
    tw_status status = save_results(&work, results, first, end, error);
    if (status == TW_OK)
        tw_scan_record_report(&work.record, file->path, scan->run, sink);
    release(&work);
    return status;
}

/* Merging shards. */

typedef struct shard_file {
    const char *path;
    tw_scan_record record;
} shard_file;

typedef struct merge_state {
    shard_file *shards;
    size_t count;
    tw_outfile *outs[OUTPUTS];
    tw_digest digest;
    tw_arena arena;
} merge_state;

static tw_status read_shard(merge_state *work, shard_file *shard, tw_run *run, tw_error *error)
{
    const char *path = shard->path;
    const char *record_path = sidecar_path(&work->arena, path, ".json");
    const char *part_path = sidecar_path(&work->arena, path, ".part");
    /* A store such as git-annex makes a link of each file, and keeps their targets apart. */
    if (record_path && !tw_file_exists(record_path))
        record_path = tw_arena_printf(&work->arena, "%s.json", path);
    if (!record_path || !part_path)
        return tw_fail_memory(error);
    if (strcmp(tw_filename_extension(path), "part") == 0 || tw_file_exists(part_path))
        return tw_fail(error, "%s: this shard is unfinished; run its scan again with --resume",
                       path);
    if (!tw_file_exists(path))
        return tw_fail(error, "%s: this shard is missing", path);
    if (!tw_file_exists(record_path))
        return tw_fail(error, "%s: this is no shard, or its record %s is not beside it", path,
                       record_path);
    TW_TRY(tw_run_will_read(run, path, error));
    TW_TRY(tw_scan_record_read(record_path, &shard->record, error));
    if (!tw_scan_record_is_finished(&shard->record))
        return tw_fail(error, "%s: this shard is unfinished; run its scan again with --resume",
                       path);

    const shard_file *first = work->shards;
    tw_status status = tw_scan_records_match(&first->record, &shard->record, error);
    if (status == TW_OK && shard->record.shard.count != first->record.shard.count)
        status = tw_fail(error, "it is one of %" PRIu64 " shards, not of %" PRIu64,
                         shard->record.shard.count, first->record.shard.count);
    if (status != TW_OK)
        tw_error_prefix(error, "%s is from another scan than %s: ", path, first->path);
    return status;
}

static int compare_shards(const void *a, const void *b)
{
    uint64_t left = ((const shard_file *)a)->record.shard.number,
             right = ((const shard_file *)b)->record.shard.number;
    return (left > right) - (left < right);
}

/* The shards must be sorted. */
static tw_status check_complete(const merge_state *work, tw_error *error)
{
    const shard_file *shards = work->shards;
    uint64_t count = shards->record.shard.count, missing = 1;
    for (size_t i = 0; i < work->count; i++) {
        if (i > 0 && shards[i].record.shard.number == shards[i - 1].record.shard.number)
            return tw_fail(error, "shard %" PRIu64 " is repeated: %s and %s",
                           shards[i].record.shard.number, shards[i - 1].path, shards[i].path);
        missing += shards[i].record.shard.number == missing;
    }
    if (missing <= count)
        return tw_fail(error, "shard %" PRIu64 "/%" PRIu64 " is missing; only %zu were given",
                       missing, count, work->count);
    return TW_OK;
}

/* Appends a shard, and checks its hash in the same pass. Every shard starts with the header line,
 * which only the first keeps. */
static tw_status copy_shard(merge_state *work, const shard_file *shard, tw_error *error)
{
    FILE *file = fopen(shard->path, "rbe");
    if (!file)
        return tw_fail(error, "%s: cannot open it: %s", shard->path, strerror(errno));
    tw_digest own = tw_digest_start();
    bool in_header = shard != work->shards;
    char block[1 << 16];
    for (size_t got; (got = fread(block, 1, sizeof block, file)) > 0;) {
        tw_digest_add(&own, block, got);
        const char *line_end = in_header ? memchr(block, '\n', got) : NULL;
        size_t skipped = !in_header ? 0 : line_end ? (size_t)(line_end + 1 - block) : got;
        in_header = in_header && !line_end;
        tw_digest_add(&work->digest, block + skipped, got - skipped);
        fwrite(block + skipped, 1, got - skipped, tw_outfile_stream(work->outs[CSV]));
    }
    fclose(file);
    if (strcmp(tw_digest_read(own).text, shard->record.sha256.text) != 0)
        return tw_fail(
            error, "%s: it was changed or cut short after it was written; copy or scan it again",
            shard->path);
    return TW_OK;
}

static tw_status merge(merge_state *work, const char *path, tw_run *run, tw_sink *sink,
                       tw_error *error)
{
    for (size_t i = 0; i < work->count; i++)
        TW_TRY(read_shard(work, &work->shards[i], run, error));
    qsort(work->shards, work->count, sizeof *work->shards, compare_shards);
    TW_TRY(check_complete(work, error));

    const char *record_path = sidecar_path(&work->arena, path, ".json");
    if (!record_path)
        return tw_fail_memory(error);
    TW_TRY(tw_outfile_open(path, run, &work->outs[CSV], error));
    if (!tw_path_is_stream(path)) /* a stream has no place for a record beside it */
        TW_TRY(tw_outfile_open(record_path, run, &work->outs[RECORD], error));
    const tw_scan_record *first = &work->shards->record;
    tw_scan_record whole = {first->origin, first->cases, {1, 1}, .cases_done = first->cases};
    for (size_t i = 0; i < work->count; i++) {
        TW_TRY(copy_shard(work, &work->shards[i], error));
        TW_TRY(tw_scan_record_join(&whole, &work->shards[i].record, run, error));
        tw_scan_effects_add(&whole.effects, &work->shards[i].record.effects);
    }
    whole.bytes = work->digest.bytes;
    whole.sha256 = tw_digest_read(work->digest);
    if (work->outs[RECORD])
        TW_TRY(tw_scan_record_write(&whole, work->outs[RECORD], error));
    TW_TRY(tw_outfile_commit_all(work->outs, OUTPUTS, error));
    tw_scan_record_report(&whole, path, run, sink);
    return TW_OK;
}

tw_status tw_scan_merge(tw_words shards, const char *path, tw_run *run, tw_sink *sink,
                        tw_error *error)
{
    assert(shards.count > 0);
    merge_state work = {.digest = tw_digest_start()};
    work.shards = tw_arena_alloc(&work.arena, shards.count, sizeof *work.shards);
    for (; work.shards && work.count < shards.count; work.count++)
        work.shards[work.count].path = shards.items[work.count];
    tw_status status = work.shards ? merge(&work, path, run, sink, error) : tw_fail_memory(error);
    for (size_t i = 0; i < work.count; i++)
        tw_scan_record_free(&work.shards[i].record);
    for (int i = 0; i < OUTPUTS; i++)
        tw_outfile_close(work.outs[i]);
    tw_arena_free(&work.arena);
    return status;
}
