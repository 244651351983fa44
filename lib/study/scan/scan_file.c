#include "study/scan/scan_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "report/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The most work that a kill can cost, beyond the chunks under way. */
#define CHECKPOINT_S 0.25

typedef struct saving {
    const tw_scan *scan;
    const tw_scan_file *file;
    const char *record_path, *part_path, *checkpoint_path;
    int part; /* its descriptor, or -1 */
    tw_scan_record record, earlier;
    tw_digest digest;
    double checkpoint_at_s;
    tw_arena arena;
} saving;

static tw_status fail_to_write(const saving *work, tw_error *error)
{
    int number = errno;
    return tw_fail_writing(error, work->part_path, number);
}

static tw_status append(saving *work, const char *bytes, size_t length, tw_error *error)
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

/* It needs no fsync: resuming trusts the part only as far as its hash agrees. */
static tw_status save_record(saving *work, const char *path, tw_error *error)
{
    work->record.bytes = work->digest.bytes;
    work->record.sha256 = tw_digest_read(work->digest);
    work->checkpoint_at_s = tw_clock_s();
    return tw_scan_record_write(&work->record, path, error);
}

static tw_status take_text(void *user, const tw_scan_chunk *chunk, tw_error *error)
{
    saving *work = user;
    TW_TRY(append(work, chunk->text, chunk->length, error));
    work->record.cases_done += chunk->end - chunk->first;
    tw_scan_effects_add(&work->record.effects, &chunk->effects);
    return tw_clock_s() - work->checkpoint_at_s < CHECKPOINT_S
               ? TW_OK
               : save_record(work, work->checkpoint_path, error);
}

/* Takes up an earlier record if its CSV still begins with the bytes that it vouches for. */
static tw_status take_up(saving *work, const char *csv_path, const char *record_path,
                         bool *is_sound, tw_error *error)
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
    *is_sound = strcmp(tw_digest_read(digest).text, earlier->sha256.text) == 0;
    if (!*is_sound) {
        tw_warn(work->scan->run, "%s is not as it was written, so the scan starts again", csv_path);
        return TW_OK;
    }
    work->digest = digest;
    record->cases_done = earlier->cases_done;
    record->effects = earlier->effects;
    return TW_OK;
}

static tw_status start_part(saving *work, tw_error *error)
{
    char *header = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&header, &length);
    if (stream)
        tw_csv_header(stream, &work->scan->schema);
    tw_status status =
        stream && fclose(stream) == 0 ? append(work, header, length, error) : tw_fail_memory(error);
    free(header);
    return status == TW_OK ? save_record(work, work->checkpoint_path, error) : status;
}

static tw_status open_part(saving *work, tw_error *error)
{
    bool existed = tw_file_exists(work->part_path), is_sound = false;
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
        TW_TRY(take_up(work, work->part_path, work->checkpoint_path, &is_sound, error));
    if (ftruncate(work->part, (off_t)work->digest.bytes) != 0)
        return fail_to_write(work, error);
    return is_sound ? TW_OK : start_part(work, error);
}

static tw_status name_files(saving *work, tw_error *error)
{
    const char *path = work->file->path;
    struct stat info;
    if (!*tw_filename_name(path) || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        return tw_fail(
            error, "%s: a scan is saved as a plain file; for a pipe, use --format csv without -o",
            path);
    work->record_path = tw_arena_printf(&work->arena, "%s.json", path);
    work->part_path = tw_arena_printf(&work->arena, "%s.part", path);
    work->checkpoint_path = tw_arena_printf(&work->arena, "%s.part.json", path);
    const char *paths[] = {path, work->record_path, work->part_path, work->checkpoint_path};
    for (size_t i = 0; i < TW_COUNT(paths); i++)
        TW_TRY(paths[i] ? tw_run_will_write(work->scan->run, paths[i], error)
                        : tw_fail_memory(error));
    return TW_OK;
}

static tw_status save(saving *work, tw_scan_stretch stretch, tw_error *error)
{
    const tw_scan_file *file = work->file;
    TW_TRY(name_files(work, error));
    TW_TRY(tw_scan_record_start(work->scan, file->arguments, file->shard, &work->record, error));
    if (file->resume && !tw_file_exists(work->part_path) && tw_file_exists(file->path) &&
        tw_file_exists(work->record_path)) {
        bool is_finished = false;
        TW_TRY(take_up(work, file->path, work->record_path, &is_finished, error));
        work->record.bytes = work->digest.bytes;
        if (is_finished)
            return TW_OK;
    }
    TW_TRY(open_part(work, error));

    stretch.first += work->record.cases_done;
    tw_status status =
        tw_scan_run(work->scan, &stretch, &(tw_scan_output){work, tw_csv_row, take_text}, error);
    if (status == TW_OK && fsync(work->part) != 0)
        status = fail_to_write(work, error);
    if (status == TW_OK)
        status = save_record(work, work->record_path, error);
    if (status == TW_OK && rename(work->part_path, file->path) != 0)
        status = fail_to_write(work, error);
    if (status == TW_OK)
        unlink(work->checkpoint_path);
    else
        tw_warn(work->scan->run, "the work so far is kept in %s; --resume goes on from there",
                work->part_path);
    return status;
}

tw_status tw_scan_save(const tw_scan *scan, tw_scan_stretch stretch, const tw_scan_file *file,
                       tw_sink *sink, tw_error *error)
{
    saving work = {scan, file, .part = -1, .digest = tw_digest_start()};
    tw_status status = save(&work, stretch, error);
    if (status == TW_OK)
        tw_scan_record_report(&work.record, file->path, scan->run, sink);
    if (work.part >= 0)
        close(work.part);
    tw_scan_record_free(&work.record);
    tw_scan_record_free(&work.earlier);
    tw_arena_free(&work.arena);
    return status;
}
