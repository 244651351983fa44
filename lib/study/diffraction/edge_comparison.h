/* `compare wedge`, `door` and `screen`: the diffraction models side by side, scored against BTM. */
#ifndef TW_STUDY_DIFFRACTION_EDGE_COMPARISON_H
#define TW_STUDY_DIFFRACTION_EDGE_COMPARISON_H

#include "base/figure.h"
#include "study/common/verdict.h"
#include "study/diffraction/edge_cases.h"

typedef struct tw_edge_comparison {
    tw_edge_cases cases;
    double (*loss_db)[TW_DIFFRACTIONS]; /* for each case; INFINITY where a model has no path */
    TW_ARRAY(double) groups;            /* the frequencies by which cases are summed up, rising */
    bool groups_are_octaves;            /* there were too many to take one by one */
} tw_edge_comparison;

/* Once its cases are made. */
tw_status tw_edge_comparison_run(tw_edge_comparison *comparison, int jobs, tw_error *error);
void tw_edge_comparison_free(tw_edge_comparison *comparison);

/* The one of `groups` that a case belongs to. */
double tw_edge_group_hz(const tw_edge_comparison *comparison, const tw_edge_case *one);

typedef struct tw_edge_scoring {
    double cap_db;                 /* on both sides of each error; INFINITY for none */
    const tw_tolerance *tolerance; /* or NULL for no verdict */
    bool by_rms;                   /* judges that, and not the worst error */
    int judged;                    /* a tw_diffraction_id, or -1 for all */
} tw_edge_scoring;

/* Yields the tables `cases` and `summary`. */
tw_status tw_edge_comparison_report(const tw_edge_comparison *comparison,
                                    const tw_edge_scoring *scoring, tw_sink *sink, tw_error *error);

/* Loss against frequency for one geometry, and otherwise along the cases for each frequency. */
void tw_edge_comparison_figure(const tw_edge_comparison *comparison, tw_figure *figure);

/* BTM's impulse response of the one geometry, as a WAV file. A duration of 0 is a quarter of a
 * second past the direct sound. */
tw_status tw_edge_impulse_save(const tw_edge_cases *cases, int rate_hz, double duration_s,
                               const char *path, tw_run *run, tw_error *error);

#endif
