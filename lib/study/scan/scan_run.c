/* Runs a scan on several threads, through a reorder buffer. Each thread claims the next chunk of
 * cases, and fills a slot of a ring. Chunks finish in any order, but are written in theirs, by
 * whichever thread finds the oldest one ready. So the output does not depend on the number of
 * threads, and memory does not depend on the number of cases.
 *
 *             written                       claimed
 *                v                             v
 *     | free | filling | ready | filling |   free   |
 */
#include "study/scan/scan.h"

#include "base/workers.h"

#include <pthread.h>
#include <stdlib.h>

enum { CHUNK_ROWS = 256, SLOTS_PER_THREAD = 8 };

/* A reference-counted scene, which the first thread to need it loads. */
typedef struct shared_scene {
    pthread_mutex_t loading;
    tw_scene *scene;
    uint64_t variant; /* the first that has it */
    int references;   /* one for each chunk, and one as the pipeline's `latest` */
} shared_scene;

typedef struct slot {
    tw_scan_chunk chunk;
    bool is_ready, seeks_detour;
} slot;

typedef struct pipeline {
    const tw_scan *scan;
    const tw_scan_range *range;
    const tw_scan_output *output;
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    slot *ring;
    size_t ring_size;
    uint64_t next_case, claimed, written; /* the last two count chunks */
    bool is_writing, has_failed;
    bool seeks_detour; /* until one has been written, and warned of */
    shared_scene *latest;
} pipeline;

/* Call with the lock held. */
static void release(shared_scene *shared)
{
    if (!shared || --shared->references > 0)
        return;
    tw_scene_close(shared->scene);
    free(shared);
}

/* Call with the lock held. Waits for a free slot, and gives it the next cases and their scene. The
 * slot is NULL at the end of the range or after a failure. */
static tw_status claim_chunk(pipeline *work, slot **claimed, shared_scene **shared, tw_error *error)
{
    const tw_scan *scan = work->scan;
    while (!work->has_failed && work->claimed - work->written == work->ring_size)
        pthread_cond_wait(&work->has_room, &work->lock);
    *claimed = NULL;
    if (work->has_failed || work->next_case == work->range->end)
        return TW_OK;

    uint64_t first = work->next_case, scene_first = first - first % scan->cases_per_scene;
    uint64_t variant = tw_scan_variant(scan, scene_first);
    if (!work->latest || work->latest->variant != variant) {
        release(work->latest);
        work->latest = malloc(sizeof *work->latest);
        if (!work->latest)
            return tw_fail_memory(error);
        *work->latest = (shared_scene){PTHREAD_MUTEX_INITIALIZER, NULL, variant, 1};
    }
    *shared = work->latest;
    work->latest->references++;
    uint64_t end = first + CHUNK_ROWS / tw_scan_rows_per_case(scan),
             scene_end = scene_first + scan->cases_per_scene;
    end = end < scene_end ? end : scene_end;
    work->next_case = end < work->range->end ? end : work->range->end;
    *claimed = &work->ring[work->claimed++ % work->ring_size];
    assert(!(*claimed)->is_ready && first < work->next_case);
    (*claimed)->chunk.first = first;
    (*claimed)->chunk.end = (*claimed)->chunk.detour = work->next_case;
    (*claimed)->seeks_detour = work->seeks_detour;
    return TW_OK;
}

static tw_status encode(const pipeline *work, tw_scan_chunk *chunk, tw_error *error)
{
    free(chunk->text);
    chunk->text = NULL;
    FILE *stream = open_memstream(&chunk->text, &chunk->length);
    for (size_t row = 0; stream && row < chunk->rows; row++)
        work->output->encode(stream, &work->scan->schema,
                             chunk->cells + row * work->scan->schema.column_count);
    bool failed = !stream || ferror(stream);
    return (stream && fclose(stream) != 0) || failed ? tw_fail_memory(error) : TW_OK;
}

static tw_status fill_chunk(const pipeline *work, shared_scene *shared, tw_workspace *workspace,
                            slot *own, tw_error *error)
{
    const tw_scan *scan = work->scan;
    tw_scan_chunk *chunk = &own->chunk;
    const tw_scene *scene = scan->base.scene;
    if (tw_scan_varies_scene(scan)) {
        pthread_mutex_lock(&shared->loading);
        tw_status status =
            shared->scene ? TW_OK : tw_scan_load(scan, shared->variant, &shared->scene, error);
        scene = shared->scene;
        pthread_mutex_unlock(&shared->loading);
        TW_TRY(status);
    }
    assert((chunk->end - chunk->first) * tw_scan_rows_per_case(scan) <= CHUNK_ROWS);
    chunk->rows = 0;
    chunk->effects = (tw_scan_effects){0};
    for (uint64_t index = chunk->first; index < chunk->end; index++) {
        tw_scan_result result;
        TW_TRY(tw_scan_case(scan, scene, workspace, index, &result, error));
        tw_scan_rows(scan, index, &result, chunk->cells + chunk->rows * scan->schema.column_count);
        tw_scan_effects_add_case(scan, index, &result, &chunk->effects);
        chunk->rows += tw_scan_rows_per_case(scan);
        bool has_detour = false;
        if (own->seeks_detour && chunk->detour == chunk->end)
            TW_TRY(tw_scan_find_detour(scan, index, &result.pose, workspace, &has_detour, error));
        if (has_detour)
            chunk->detour = index;
    }
    return work->output->encode ? encode(work, chunk, error) : TW_OK;
}

/* Call with the lock held. It lets go of the lock during each write, so that the other threads can
 * go on. */
static tw_status write_ready_chunks(pipeline *work, tw_error *error)
{
    const tw_scan_range *range = work->range;
    while (!work->is_writing && !work->has_failed &&
           work->ring[work->written % work->ring_size].is_ready) {
        slot *next = &work->ring[work->written % work->ring_size];
        work->is_writing = true;
        if (work->seeks_detour && next->chunk.detour < next->chunk.end) {
            tw_scan_warn_of_detour(work->scan, next->chunk.detour);
            work->seeks_detour = false;
        }
        pthread_mutex_unlock(&work->lock);
        tw_status status = work->output->write(work->output->user, &next->chunk, error);
        if (range->progress)
            range->progress(range->user, next->chunk.end - range->first, range->end - range->first);
        pthread_mutex_lock(&work->lock);
        work->is_writing = next->is_ready = false;
        work->written++;
        pthread_cond_broadcast(&work->has_room);
        TW_TRY(status);
    }
    return TW_OK;
}

static tw_status worker(void *user, size_t thread, tw_error *error)
{
    (void)thread;
    pipeline *work = user;
    tw_workspace *workspace = NULL;
    tw_status status = tw_workspace_create(&workspace, error);
    pthread_mutex_lock(&work->lock);
    slot *own = NULL;
    shared_scene *shared = NULL;
    while (status == TW_OK && (status = claim_chunk(work, &own, &shared, error)) == TW_OK && own) {
        pthread_mutex_unlock(&work->lock);
        status = fill_chunk(work, shared, workspace, own, error);
        pthread_mutex_lock(&work->lock);
        release(shared);
        own->is_ready = status == TW_OK;
        if (status == TW_OK)
            status = write_ready_chunks(work, error);
    }
    work->has_failed |= status != TW_OK;
    pthread_cond_broadcast(&work->has_room);
    pthread_mutex_unlock(&work->lock);
    tw_workspace_destroy(workspace);
    return status;
}

tw_status tw_scan_run(const tw_scan *scan, const tw_scan_range *range, const tw_scan_output *output,
                      tw_error *error)
{
    assert(range->first <= range->end && range->end <= scan->cases);
    assert(range->jobs >= 1);
    tw_arena arena = {0};
    pipeline work = {scan,
                     range,
                     output,
                     PTHREAD_MUTEX_INITIALIZER,
                     PTHREAD_COND_INITIALIZER,
                     .ring_size = (size_t)range->jobs * SLOTS_PER_THREAD,
                     .next_case = range->first,
                     .seeks_detour = !tw_scan_varies_paths(scan)};
    work.ring = tw_arena_alloc(&arena, work.ring_size, sizeof *work.ring);
    size_t cells_per_slot = CHUNK_ROWS * scan->schema.column_count;
    tw_cell *cells = tw_arena_alloc(&arena, work.ring_size * cells_per_slot, sizeof *cells);
    tw_status status = work.ring && cells ? TW_OK : tw_fail_memory(error);
    for (size_t i = 0; status == TW_OK && i < work.ring_size; i++)
        work.ring[i].chunk.cells = cells + i * cells_per_slot;
    if (status == TW_OK)
        status = tw_run_tasks(range->jobs, range->jobs, worker, &work, error);
    release(work.latest);
    for (size_t i = 0; work.ring && i < work.ring_size; i++)
        free(work.ring[i].chunk.text);
    tw_arena_free(&arena);
    return status;
}

typedef struct sink_output {
    tw_sink *sink;
    size_t columns;
    tw_scan_effects effects;
} sink_output;

static tw_status write_rows(void *user, const tw_scan_chunk *chunk, tw_error *error)
{
    sink_output *output = user;
    for (size_t row = 0; row < chunk->rows; row++)
        tw_sink_row(output->sink, chunk->cells + row * output->columns);
    tw_scan_effects_add(&output->effects, &chunk->effects);
    return output->sink->status == TW_OK ? TW_OK : tw_sink_finish(output->sink, error);
}

tw_status tw_scan_to_sink(const tw_scan *scan, const tw_scan_range *range, tw_sink *sink,
                          tw_error *error)
{
    sink_output output = {sink, .columns = scan->schema.column_count};
    if (!tw_sink_table(sink, &scan->schema))
        return TW_OK;
    TW_TRY(tw_scan_run(scan, range, &(tw_scan_output){&output, NULL, write_rows}, error));
    for (size_t i = 0; range->end - range->first == scan->cases && i < scan->request.varied.count;
         i++)
        if (output.effects.sums[i] == 0)
            tw_warn_of_no_effect(scan->run, scan->varied[i].key);
    return TW_OK;
}
