/* Scoring detected events against a file of ground truth. */
#ifndef TW_STUDY_DETECTION_DETECTION_TRUTH_H
#define TW_STUDY_DETECTION_DETECTION_TRUTH_H

#include "base/memory.h"
#include "base/run.h"
#include "base/table.h"
#include "detect/detector.h"

typedef struct tw_sided_time {
    double time_s;
    tw_heard_side side;
} tw_sided_time;

/* In order of time. */
typedef TW_ARRAY(tw_sided_time) tw_sided_times;

/* Reads the columns time_s and side: one row or more. Free the items even if this fails. */
tw_status tw_truth_read(const char *path, tw_run *run, tw_sided_times *truth, tw_error *error);

/* These write the table `verdicts`, and remark on the whole. */

/* Each onset takes the first free event from 0 to 100 ms after it. The rest are false alarms. */
void tw_judge_onsets(const tw_sided_times *truth, const tw_sided_times *events, tw_sink *sink);

/* Each steady window is judged by the latest row at or before its start. A row that lasts long
 * enough to have a window, and has none, is missed. */
void tw_judge_windows(const tw_sided_times *truth, const tw_sided_times *windows, tw_sink *sink);

#endif
