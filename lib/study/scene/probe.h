/* `probe`: the size and reverberation time of the space round each listener, at one time or at
 * steps along the listener's walk. propagation/room/probe.h has the method. */
#ifndef TW_STUDY_SCENE_PROBE_H
#define TW_STUDY_SCENE_PROBE_H

#include "base/figure.h"
#include "base/table.h"
#include "propagation/room/probe.h"

typedef struct tw_spaces_options {
    double time_s; /* the one time, or the start of a walk */
    double step_s; /* of a walk, which lasts while the listener or a door moves; 0 for none */
    bool follows;  /* update a tw_prober at each step, as a game would */
    tw_bands bands;
} tw_spaces_options;

/* The result for one listener at one time. */
typedef struct tw_probe_point {
    const tw_listener *listener;
    double time_s;
    tw_space space;
    double *material_m2; /* for each of the scene's materials; NULL with `follows` */
} tw_probe_point;

typedef struct tw_spaces {
    tw_selection selection;
    tw_spaces_options options;
    tw_source source; /* a dummy for the poses: it has the scene's settings, and ignores nothing */
    tw_workspace *workspace;
    TW_ARRAY(tw_probe_point) points; /* listener by listener */
    tw_arena arena;
} tw_spaces;

/* Free `spaces` whether or not this succeeds. */
tw_status tw_spaces_probe(const tw_selection *selection, const tw_spaces_options *options,
                          tw_run *run, tw_spaces *spaces, tw_error *error);
void tw_spaces_free(tw_spaces *spaces);

/* The decay time of a band. Decay rates are averaged over its thirds, so this is the harmonic mean
 * of their times. */
double tw_band_decay_s(const double thirds_s[TW_THIRDS], tw_bands bands, int band);

/* Writes the tables `space` and `materials`. */
void tw_spaces_report(const tw_spaces *spaces, tw_sink *sink);

/* Adds panels for the first few listeners: the horizontal rays on the plan, and then the decay time
 * by band or, for a walk, size and decay time against time. */
tw_status tw_spaces_figure(const tw_spaces *spaces, tw_run *run, tw_figure *figure,
                           tw_error *error);

#endif
