/* Probes the space round each listener, at one moment or along a walk, for tables and a figure. */
#ifndef TW_STUDY_SCENE_SPACES_H
#define TW_STUDY_SCENE_SPACES_H

#include "base/figure.h"
#include "base/table.h"
#include "propagation/room/probe.h"

typedef struct tw_spaces_options {
    double time_s; /* the moment, or the start of a walk */
    double step_s; /* of a walk, which lasts while the listener or a door moves; 0 for none */
    bool follows;  /* a tw_prober turns once at each step, in place of the settled answer */
    tw_bands bands;
} tw_spaces_options;

typedef struct tw_stop {
    const tw_listener *listener;
    double time_s;
    tw_space space;
    double *material_m2; /* for each of the scene's materials; NULL if a prober follows */
} tw_stop;

typedef struct tw_spaces {
    tw_selection selection;
    tw_spaces_options options;
    tw_source source; /* stands in the poses: it has the scene's settings, and ignores nothing */
    tw_workspace *workspace;
    TW_ARRAY(tw_stop) stops; /* listener by listener */
    tw_arena arena;
} tw_spaces;

/* Free `spaces` whether or not this succeeds. */
tw_status tw_spaces_probe(const tw_selection *selection, const tw_spaces_options *options,
                          tw_run *run, tw_spaces *spaces, tw_error *error);
void tw_spaces_free(tw_spaces *spaces);

/* The scene as it stood at a stop, with both ends at the listener. */
tw_query tw_stop_query(const tw_spaces *spaces, const tw_stop *stop);

/* The decay time of a band: that of the mean rate of its thirds. */
double tw_band_decay_s(const double thirds_s[TW_THIRDS], tw_bands bands, int band);

/* Yields the tables `space` and `materials`. */
void tw_spaces_report(const tw_spaces *spaces, tw_sink *sink);

/* Adds panels for the first few listeners: the fan on the plan, and the decay by band or, for a
 * walk, size and decay against time. */
tw_status tw_spaces_figure(const tw_spaces *spaces, tw_run *run, tw_figure *figure,
                           tw_error *error);

#endif
