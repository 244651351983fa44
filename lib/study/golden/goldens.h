/* `golden add`, `check` and `accept`: jobs on a folder of goldens. */
#ifndef TW_STUDY_GOLDEN_GOLDENS_H
#define TW_STUDY_GOLDEN_GOLDENS_H

#include "study/golden/golden.h"

/* Runs a golden's commands into a result whose store has been initialised. It is called from
 * several threads at once. The commands live above this library, so the caller supplies it. */
typedef void tw_golden_runner(const tw_golden *golden, tw_run *run, tw_golden_result *result);

typedef struct tw_goldens_job {
    const char *folder;
    tw_words names; /* of the cases; none means all, also those in folders below */
    tw_golden_runner *runner;
    int jobs;
} tw_goldens_job;

/* Each writes the table `changes`. Checking changes no file. Accepting rewrites the files, but only
 * if every command ran. */
tw_status tw_goldens_check(const tw_goldens_job *job, tw_run *run, tw_sink *sink, tw_error *error);
tw_status tw_goldens_accept(const tw_goldens_job *job, tw_run *run, tw_sink *sink, tw_error *error);

/* What a new golden is to run and record. */
typedef struct tw_golden_plan {
    const tw_words *before;
    size_t before_count;
    tw_words command;
    tw_words tolerances;
    const char *table; /* the only one to record, or NULL */
} tw_golden_plan;

/* Records the job's first name, which must be new. Writes the table `added`. */
tw_status tw_goldens_add(const tw_goldens_job *job, const tw_golden_plan *plan, tw_run *run,
                         tw_sink *sink, tw_error *error);

#endif
