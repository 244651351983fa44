/* One source's loss against time, read back from a render's log. */
#ifndef TW_STUDY_MEASUREMENT_LOSS_LOG_H
#define TW_STUDY_MEASUREMENT_LOSS_LOG_H

#include "base/memory.h"
#include "base/run.h"
#include "base/spectrum.h"

/* Starts as {0}. */
typedef struct tw_loss_log {
    const char *path;
    tw_bands bands;
    TW_ARRAY(double) times_s;   /* rising */
    TW_ARRAY(double) losses_db; /* for each time, one for each band */
} tw_loss_log;

/* `source` may be NULL if the log has only one. Free the log whether or not this succeeds. */
tw_status tw_loss_log_read(const char *path, const char *source, tw_run *run, tw_loss_log *log,
                           tw_error *error);
void tw_loss_log_free(tw_loss_log *log);

/* Fails unless each of `bands` is made of whole bands of the log. */
tw_status tw_loss_log_fits(const tw_loss_log *log, tw_bands bands, tw_error *error);

/* The energy mean under the taper of measure/windows.h, with straight lines in dB between rows.
 * False if the log does not cover the window. */
bool tw_loss_log_mean(const tw_loss_log *log, double centre_s, double window_s, tw_spectrum *mean);

#endif
