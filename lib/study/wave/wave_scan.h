/* `wave`: a scan's cases, answered by the wave equation in place of a model.
 *
 * One solve serves all the cases that share a source and its position, wherever they stand. A shard
 * is a range of consecutive cases, cut only where the source changes:
 *
 *     cases    A A A | B B | C C C A |        three solves, four stretches
 *     shards   1 1 1   2 2   3 3 3 3
 *
 * The domain depends on the listeners, so a shard solves each of its sources for all of that
 * source's cases, its own or not. That keeps its rows equal to those of an unsharded run. */
#ifndef TW_STUDY_WAVE_WAVE_SCAN_H
#define TW_STUDY_WAVE_WAVE_SCAN_H

#include "study/scan/scan_record.h"
#include "study/wave/reference.h"

/* Every result is held in memory. */
enum { TW_MAX_WAVE_CASES = 1000000 };

/* One source at one position. */
typedef struct tw_wave_source {
    const uint64_t *cases; /* their indices, rising */
    tw_reference_request request;
    tw_wave_plan plan;
} tw_wave_source;

/* The caller sets the first four members, and zeroes the rest. */
typedef struct tw_wave_scan {
    const tw_scan *scan; /* planned, with nothing varied */
    tw_wave_options options;
    tw_shard shard;
    tw_wave_progress progress; /* of all the sources together */

    uint64_t first, end;              /* the shard's cases */
    TW_ARRAY(tw_wave_source) sources; /* the shard's, in order of their first cases */
    tw_scan_result *results;          /* at each case's index */
    tw_reference_impulse *impulses;   /* likewise, if the options ask for them */
    tw_arena arena;
} tw_wave_scan;

/* Plans every source, so that a job which will not fit is refused before any is solved. Free the
 * job whether or not this succeeds. */
tw_status tw_wave_scan_plan(tw_wave_scan *job, tw_error *error);
tw_status tw_wave_scan_solve(tw_wave_scan *job, tw_error *error);
void tw_wave_scan_free(tw_wave_scan *job);

/* The tables `cases` and `plan`. The second has the time to expect if nothing has been solved. */
tw_status tw_wave_scan_report_cases(const tw_wave_scan *job, tw_sink *sink, tw_error *error);
void tw_wave_scan_report_plan(const tw_wave_scan *job, tw_sink *sink);

#endif
