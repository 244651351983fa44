/* A scan on several threads. Each takes the next chunk of cases, and finished chunks wait in a ring
 * to be handed over in order, so memory depends on the count of threads and not of cases. */
#include "study/scan/scan.h"

#include "base/workers.h"

#include <pthread.h>
#include <stdlib.h>

enum { CHUNK_ROWS = 256, SLOTS_A_THREAD = 8 };

/* The threads that work on one scene share it. */
typedef struct shared_scene {
    pthread_mutex_t loading;
    tw_scene *scene;
    uint64_t variant; /* the first that has it */
    int users;        /* with one more while chunks of it remain to be taken */
} shared_scene;

typedef struct slot {
    tw_scan_chunk chunk;
    bool is_ready;
} slot;

typedef struct pipeline {
    const tw_scan *scan;
    const tw_scan_stretch *stretch;
    const tw_scan_output *output;
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    slot *ring;
    size_t ring_size;
    uint64_t next_case, taken, handed; /* the last two count chunks */
    bool is_handing, has_failed;
    shared_scene *latest;
} pipeline;

/* With the lock held. */
static void release(shared_scene *shared)
{
    if (!shared || --shared->users > 0)
        return;
    tw_scene_close(shared->scene);
    free(shared);
}

/* With the lock held. Gives a slot with the next cases and their scene, or NULL at the end. */
static tw_status take_chunk(pipeline *line, slot **taken, shared_scene **shared, tw_error *error)
{
    const tw_scan *scan = line->scan;
    while (!line->has_failed && line->taken - line->handed == line->ring_size)
        pthread_cond_wait(&line->has_room, &line->lock);
    *taken = NULL;
    if (line->has_failed || line->next_case == line->stretch->end)
        return TW_OK;

    uint64_t first = line->next_case, scene_first = first - first % scan->cases_a_scene;
    uint64_t variant = scene_first / scan->places / scan->sources;
    if (!line->latest || line->latest->variant != variant) {
        release(line->latest);
        line->latest = malloc(sizeof *line->latest);
        if (!line->latest)
            return tw_fail_memory(error);
        *line->latest = (shared_scene){PTHREAD_MUTEX_INITIALIZER, NULL, variant, 1};
    }
    *shared = line->latest;
    line->latest->users++;
    uint64_t end = first + CHUNK_ROWS / tw_scan_rows_a_case(scan),
             scene_end = scene_first + scan->cases_a_scene;
    end = end < scene_end ? end : scene_end;
    line->next_case = end < line->stretch->end ? end : line->stretch->end;
    *taken = &line->ring[line->taken++ % line->ring_size];
    (*taken)->chunk.first = first;
    (*taken)->chunk.end = line->next_case;
    return TW_OK;
}

static tw_status encode(const pipeline *line, tw_scan_chunk *chunk, tw_error *error)
{
    free(chunk->text);
    chunk->text = NULL;
    FILE *stream = open_memstream(&chunk->text, &chunk->length);
    for (size_t row = 0; stream && row < chunk->rows; row++)
        line->output->encode(stream, &line->scan->schema,
                             chunk->cells + row * line->scan->schema.column_count);
    bool failed = !stream || ferror(stream);
    return (stream && fclose(stream) != 0) || failed ? tw_fail_memory(error) : TW_OK;
}

static tw_status fill_chunk(const pipeline *line, shared_scene *shared, tw_workspace *workspace,
                            tw_scan_chunk *chunk, tw_error *error)
{
    const tw_scan *scan = line->scan;
    const tw_scene *scene = scan->base.scene;
    if (tw_scan_varies_scene(scan)) {
        pthread_mutex_lock(&shared->loading);
        tw_status status =
            shared->scene ? TW_OK : tw_scan_load(scan, shared->variant, &shared->scene, error);
        scene = shared->scene;
        pthread_mutex_unlock(&shared->loading);
        TW_TRY(status);
    }
    chunk->rows = 0;
    chunk->effects = (tw_scan_effects){0};
    for (uint64_t index = chunk->first; index < chunk->end; index++) {
        tw_scan_result result;
        TW_TRY(tw_scan_case(scan, scene, workspace, index, &result, error));
        tw_scan_rows(scan, index, &result, chunk->cells + chunk->rows * scan->schema.column_count);
        tw_scan_effects_note(scan, index, &result, &chunk->effects);
        chunk->rows += tw_scan_rows_a_case(scan);
    }
    return line->output->encode ? encode(line, chunk, error) : TW_OK;
}

/* With the lock held, which it lets go while it writes. */
static tw_status hand_over(pipeline *line, tw_error *error)
{
    const tw_scan_stretch *stretch = line->stretch;
    while (!line->is_handing && !line->has_failed &&
           line->ring[line->handed % line->ring_size].is_ready) {
        slot *next = &line->ring[line->handed % line->ring_size];
        line->is_handing = true;
        pthread_mutex_unlock(&line->lock);
        tw_status status = line->output->take(line->output->user, &next->chunk, error);
        if (stretch->progress)
            stretch->progress(stretch->user, next->chunk.end - stretch->first,
                              stretch->end - stretch->first);
        pthread_mutex_lock(&line->lock);
        line->is_handing = next->is_ready = false;
        line->handed++;
        pthread_cond_broadcast(&line->has_room);
        TW_TRY(status);
    }
    return TW_OK;
}

static tw_status work(void *user, size_t thread, tw_error *error)
{
    (void)thread;
    pipeline *line = user;
    tw_workspace *workspace = NULL;
    tw_status status = tw_workspace_create(&workspace, error);
    pthread_mutex_lock(&line->lock);
    slot *own = NULL;
    shared_scene *shared = NULL;
    while (status == TW_OK && (status = take_chunk(line, &own, &shared, error)) == TW_OK && own) {
        pthread_mutex_unlock(&line->lock);
        status = fill_chunk(line, shared, workspace, &own->chunk, error);
        pthread_mutex_lock(&line->lock);
        release(shared);
        own->is_ready = status == TW_OK;
        if (status == TW_OK)
            status = hand_over(line, error);
    }
    line->has_failed |= status != TW_OK;
    pthread_cond_broadcast(&line->has_room);
    pthread_mutex_unlock(&line->lock);
    tw_workspace_destroy(workspace);
    return status;
}

tw_status tw_scan_run(const tw_scan *scan, const tw_scan_stretch *stretch,
                      const tw_scan_output *output, tw_error *error)
{
    tw_arena arena = {0};
    pipeline line = {scan,
                     stretch,
                     output,
                     PTHREAD_MUTEX_INITIALIZER,
                     PTHREAD_COND_INITIALIZER,
                     .ring_size = (size_t)stretch->jobs * SLOTS_A_THREAD,
                     .next_case = stretch->first};
    line.ring = tw_arena_alloc(&arena, line.ring_size, sizeof *line.ring);
    size_t cells_a_slot = CHUNK_ROWS * scan->schema.column_count;
    tw_cell *cells = tw_arena_alloc(&arena, line.ring_size * cells_a_slot, sizeof *cells);
    tw_status status = line.ring && cells ? TW_OK : tw_fail_memory(error);
    for (size_t i = 0; status == TW_OK && i < line.ring_size; i++)
        line.ring[i].chunk.cells = cells + i * cells_a_slot;
    if (status == TW_OK)
        status = tw_run_tasks(stretch->jobs, stretch->jobs, work, &line, error);
    release(line.latest);
    for (size_t i = 0; line.ring && i < line.ring_size; i++)
        free(line.ring[i].chunk.text);
    tw_arena_free(&arena);
    return status;
}

typedef struct sink_output {
    tw_sink *sink;
    size_t columns;
    tw_scan_effects effects;
} sink_output;

static tw_status take_rows(void *user, const tw_scan_chunk *chunk, tw_error *error)
{
    sink_output *to = user;
    for (size_t row = 0; row < chunk->rows; row++)
        tw_sink_row(to->sink, chunk->cells + row * to->columns);
    tw_scan_effects_add(&to->effects, &chunk->effects);
    return to->sink->status == TW_OK ? TW_OK : tw_sink_finish(to->sink, error);
}

tw_status tw_scan_to_sink(const tw_scan *scan, const tw_scan_stretch *stretch, tw_sink *sink,
                          tw_error *error)
{
    sink_output to = {sink, .columns = scan->schema.column_count};
    if (!tw_sink_table(sink, &scan->schema))
        return TW_OK;
    TW_TRY(tw_scan_run(scan, stretch, &(tw_scan_output){&to, NULL, take_rows}, error));
    for (size_t i = 0;
         stretch->end - stretch->first == scan->cases && i < scan->request.varied.count; i++)
        if (to.effects.sums[i] == 0)
            tw_warn_of_idle_key(scan->run, scan->varied[i].key);
    return TW_OK;
}
