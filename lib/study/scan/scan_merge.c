#include "study/scan/scan_file.h"

#include "base/file.h"
#include "base/outfile.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct shard_file {
    const char *path;
    tw_scan_record record;
} shard_file;

typedef struct merging {
    shard_file *shards;
    size_t count;
    tw_outfile *out;
    tw_digest digest;
    tw_arena arena;
} merging;

static tw_status read_shard(merging *work, shard_file *shard, tw_run *run, tw_error *error)
{
    const char *path = shard->path;
    const char *record_path = tw_arena_printf(&work->arena, "%s.json", path);
    const char *part_path = tw_arena_printf(&work->arena, "%s.part", path);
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

static tw_status check_complete(const merging *work, tw_error *error)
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

/* Every shard starts with the line of the header, which only the first keeps. */
static tw_status copy_shard(merging *work, const shard_file *shard, tw_error *error)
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
        fwrite(block + skipped, 1, got - skipped, tw_outfile_stream(work->out));
    }
    fclose(file);
    if (strcmp(tw_digest_read(own).text, shard->record.sha256.text) != 0)
        return tw_fail(
            error, "%s: it was changed or cut short after it was written; copy or scan it again",
            shard->path);
    return TW_OK;
}

static tw_status merge(merging *work, const char *path, tw_run *run, tw_sink *sink, tw_error *error)
{
    for (size_t i = 0; i < work->count; i++)
        TW_TRY(read_shard(work, &work->shards[i], run, error));
    qsort(work->shards, work->count, sizeof *work->shards, compare_shards);
    TW_TRY(check_complete(work, error));

    const char *record_path = tw_arena_printf(&work->arena, "%s.json", path);
    if (!record_path)
        return tw_fail_memory(error);
    TW_TRY(tw_outfile_open(path, run, &work->out, error));
    const tw_scan_record *first = &work->shards->record;
    tw_scan_record whole = {first->origin, first->cases, {1, 1}, .cases_done = first->cases};
    for (size_t i = 0; i < work->count; i++) {
        TW_TRY(copy_shard(work, &work->shards[i], error));
        tw_scan_effects_add(&whole.effects, &work->shards[i].record.effects);
    }
    whole.bytes = work->digest.bytes;
    whole.sha256 = tw_digest_read(work->digest);
    TW_TRY(tw_outfile_commit(work->out, error));
    TW_TRY(tw_scan_record_write(&whole, record_path, error));
    tw_scan_record_report(&whole, path, run, sink);
    return TW_OK;
}

tw_status tw_scan_merge(tw_words shards, const char *path, tw_run *run, tw_sink *sink,
                        tw_error *error)
{
    merging work = {.digest = tw_digest_start()};
    work.shards = tw_arena_alloc(&work.arena, shards.count, sizeof *work.shards);
    for (; work.shards && work.count < shards.count; work.count++)
        work.shards[work.count].path = shards.items[work.count];
    tw_status status = work.shards ? merge(&work, path, run, sink, error) : tw_fail_memory(error);
    for (size_t i = 0; i < work.count; i++)
        tw_scan_record_free(&work.shards[i].record);
    tw_outfile_close(work.out);
    tw_arena_free(&work.arena);
    return status;
}
