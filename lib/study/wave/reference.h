/* A scene's losses by the wave equation: the solver's answer for the posed scene, whose faces are
 * opaque, and what the wall rays carry through them. */
#ifndef TW_STUDY_WAVE_REFERENCE_H
#define TW_STUDY_WAVE_REFERENCE_H

#include "scene/scene.h"
#include "wave/wave.h"

/* One source at one place and time, and the places at which it is heard. */
typedef struct tw_reference_request {
    tw_pose pose; /* but for its listener */
    const tw_vec3 *listeners;
    size_t listener_count;
    tw_wave_options options;
    tw_wave_progress progress;
    tw_run *run; /* is warned of each limit that is met */
} tw_reference_request;

typedef struct tw_reference_loss {
    tw_spectrum spectrum; /* in the options' bands, relative to free field */
    const char *status;   /* "ok", or a word or two on why it is in doubt */
    bool is_valid;        /* if not, as inside a solid, the spectrum means nothing */
} tw_reference_loss;

/* Fills one of `losses` for each listener, and the plan that was followed. */
tw_status tw_reference_losses(const tw_reference_request *request, tw_wave_plan *plan,
                              tw_reference_loss *losses, tw_error *error);

#endif
