/* `render`: plays a scene's sources through the renderer into a WAV file, and logs the loss and
 * direction of each. */
#ifndef TW_STUDY_SCENE_RENDER_H
#define TW_STUDY_SCENE_RENDER_H

#include "base/table.h"
#include "render/signals.h"

typedef struct tw_render_job {
    tw_selection selection; /* with one listener */
    tw_signals_options signals;
    bool reflections;
    bool no_distance;
    bool reverb;
    bool binaural;
    const char *hrtf_path; /* a SOFA file, or NULL for the default */
    const char *path;
    const char *open_path; /* for the same with nothing in the way, or NULL */
    tw_bands bands;        /* of the log */
    bool logs_every_frame; /* even in a scene where nothing moves */
} tw_render_job;

/* Writes the tables `log` and `files`. */
tw_status tw_study_render(const tw_render_job *job, tw_run *run, tw_sink *sink, tw_error *error);

#endif
