/* `scan`: many traces, as the product of varied keys, sources and places. Every case follows from
 * its number alone, so any stretch of them can be run anywhere, by any number of threads. */
#ifndef TW_STUDY_SCAN_SCAN_H
#define TW_STUDY_SCAN_SCAN_H

#include "base/figure.h"
#include "base/steps.h"
#include "io/words.h"
#include "propagation/query.h"

enum { TW_MAX_VARIED = 16, TW_MAX_SCAN_CASES = 1000000000 };

typedef struct tw_scan_request {
    tw_scene_request scene;
    const char *grid, *pairs; /* at most one; with neither, the scene's listeners */
    tw_words varied;          /* each KEY=A:B:STEP or KEY=V1,V2 */
    double time_s;
    tw_bands bands;
    bool is_long; /* a row for each band, not a column */
} tw_scan_request;

typedef struct tw_varied {
    const char *key;  /* as typed, and the column's name */
    const char *path; /* into the scene, or NULL for the time */
    tw_steps steps;
    double scale;         /* of the steps */
    const char **values;  /* in place of the steps, with their count; or NULL */
    const tw_cell *cells; /* those values, as read */
    uint64_t stride;      /* variants from one value to the next */
} tw_varied;

/* A variant is one value of each varied key. Cases run through the places first, then the sources,
 * then the variants. */
typedef struct tw_scan {
    tw_scan_request request;
    tw_selection base; /* of the scene with nothing varied */
    tw_run *run;
    tw_varied varied[TW_MAX_VARIED];
    tw_steps grid[3]; /* an axis with a count of 0 stays where the listener is */
    double grid_scales[3];
    const tw_vec3 (*pairs)[2];
    uint64_t places, sources, variants, cases;
    uint64_t cases_a_scene; /* so many in a row differ only in their ends and time */
    bool has_occlusion;     /* some case's model gives that value, so it has a column */
    tw_schema schema;
    tw_arena arena;
} tw_scan;

/* The scan starts with its request, base and run. Each listed value, and the ends of each range, is
 * tried at once, so that a mistake does not wait for its turn. Free the arena either way. */
tw_status tw_scan_plan(tw_scan *scan, tw_error *error);

/* Reads "x=A:B:STEP,y=A:B:STEP,z=V" into axes that start as {0}. One that is not named stays so. */
tw_status tw_scan_read_grid(const char *text, tw_arena *arena, tw_steps grid[3], tw_error *error);

/* A number where the value reads as one. */
tw_cell tw_varied_value(const tw_varied *varied, uint64_t variant);

/* False if no key but the time is varied, so that every case has the base scene. */
bool tw_scan_varies_scene(const tw_scan *scan);

tw_status tw_scan_load(const tw_scan *scan, uint64_t variant, tw_scene **scene, tw_error *error);

typedef struct tw_scan_result {
    tw_pose pose;
    tw_heard heard;
    double path_share, occlusion;
    const char *status;
} tw_scan_result;

/* `index` counts from 0, and `scene` is that of its variant. */
tw_status tw_scan_case(const tw_scan *scan, const tw_scene *scene, tw_workspace *workspace,
                       uint64_t index, tw_scan_result *result, tw_error *error);

size_t tw_scan_rows_a_case(const tw_scan *scan);
void tw_scan_rows(const tw_scan *scan, uint64_t index, const tw_scan_result *result,
                  tw_cell *cells);

/* For each varied key, a sum over cases that comes to 0 over a whole scan just when the key changes
 * nothing. Any stretches' sums add, so it survives shards and resuming in a few bytes. */
typedef struct tw_scan_effects {
    uint64_t sums[TW_MAX_VARIED];
} tw_scan_effects;

void tw_scan_effects_note(const tw_scan *scan, uint64_t index, const tw_scan_result *result,
                          tw_scan_effects *effects);
void tw_scan_effects_add(tw_scan_effects *sum, const tw_scan_effects *part);
void tw_warn_of_idle_key(tw_run *run, const char *key);

/* Consecutive cases. */
typedef struct tw_scan_chunk {
    uint64_t first, end;
    tw_cell *cells; /* its rows */
    size_t rows;
    char *text; /* the same, encoded */
    size_t length;
    tw_scan_effects effects;
} tw_scan_chunk;

typedef struct tw_scan_output {
    void *user;
    /* On many threads at once, or NULL for no text. */
    void (*encode)(FILE *stream, const tw_schema *schema, const tw_cell *row);
    /* One chunk at a time, in order. */
    tw_status (*take)(void *user, const tw_scan_chunk *chunk, tw_error *error);
} tw_scan_output;

/* The cases from `first` up to `end`. */
typedef struct tw_scan_stretch {
    uint64_t first, end;
    int jobs;
    void (*progress)(void *user, uint64_t done, uint64_t total); /* or NULL */
    void *user;
} tw_scan_stretch;

tw_status tw_scan_run(const tw_scan *scan, const tw_scan_stretch *stretch,
                      const tw_scan_output *output, tw_error *error);

/* The same into the table `cases`. */
tw_status tw_scan_to_sink(const tw_scan *scan, const tw_scan_stretch *stretch, tw_sink *sink,
                          tw_error *error);

/* Of the whole scan, traced anew at no more points than a picture needs. */
tw_status tw_scan_figure(const tw_scan *scan, int jobs, tw_figure *figure, tw_error *error);

#endif
