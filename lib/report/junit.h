/* Verdicts as JUnit XML, which CI services show as tests. */
#ifndef TW_REPORT_JUNIT_H
#define TW_REPORT_JUNIT_H

#include "base/run.h"
#include "base/store.h"

/* Each row with a `verdict`, in the first table that has any, is a case. It is named by its keys,
 * and numbered if those repeat. Whatever is not "pass" is a failure. */
tw_status tw_save_junit(const tw_store *result, const char *command, const char *path, tw_run *run,
                        tw_error *error);

#endif
