/* Measuring audio files from anywhere, and judging them by a placard. */
#ifndef TW_STUDY_MEASUREMENT_MEASUREMENT_H
#define TW_STUDY_MEASUREMENT_MEASUREMENT_H

#include "base/run.h"
#include "material/material.h"
#include "measure/measure.h"
#include "study/common/loss_figures.h"

typedef struct tw_measurement_request {
    const char *dry_path;
    const char *wet_path;        /* NULL for the levels of the dry file */
    const char *background_path; /* or NULL */
    tw_measure_options options;
    double gain_db; /* known to be in the wet, or only, file, and taken out of the result */

    const tw_material *placard; /* or NULL for no verdict */
    double scale, cap_db;       /* on the placard's loss, in that order: 1 and INFINITY for none */
    tw_tolerance tolerance;
} tw_measurement_request;

typedef struct tw_measurement {
    const tw_measurement_request *request;
    tw_measured measured;
    tw_spectrum placard;    /* with a placard, as scaled and capped */
    tw_judged_bands judged; /* with a placard */
} tw_measurement;

/* The request must outlive the measurement. */
tw_status tw_measurement_run(const tw_measurement_request *request, tw_run *run,
                             tw_measurement *measurement, tw_error *error);

/* Writes the table `bands`, notes on how it was measured and, with a placard, a verdict. */
void tw_measurement_report(const tw_measurement *measurement, tw_sink *sink);

/* Starts the figure. */
void tw_measurement_figure(const tw_measurement *measurement, tw_figure *figure);

/* ---- Several captures under one verdict ---- */

typedef struct tw_capture {
    const char *name;
    tw_measurement_request request; /* with a placard */
    tw_measurement measurement;
} tw_capture;

/* Writes the table `bands` with a name on each row, each capture's notes, and one verdict. */
void tw_captures_report(const tw_capture *captures, size_t count, tw_sink *sink);

/* Starts the figure: a panel each for a dozen at most, with those that do not pass first. */
void tw_captures_figure(const tw_capture *captures, size_t count, const char *title,
                        tw_figure *figure);

/* ---- Shared with study/measurement/timeline.h ---- */

/* In the bands that are measured, as scaled and capped. */
tw_spectrum tw_measurement_placard(const tw_measurement_request *request);

/* `duration_key` is the name that the measured duration goes by. */
void tw_measurement_settings(const tw_measurement_request *request, const tw_measured *measured,
                             const char *duration_key, tw_sink *sink);

/* Notes on what was and was not measured, on the width of the three bands, and on how to clear
 * `flags`, which are all that were raised. */
void tw_measurement_notes(const tw_measurement_request *request, const tw_measured *measured,
                          unsigned flags, tw_sink *sink);

#endif
