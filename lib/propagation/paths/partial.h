/* The warning that a search for paths round edges ran out of its budget. */
#ifndef TW_PROPAGATION_PATHS_PARTIAL_H
#define TW_PROPAGATION_PATHS_PARTIAL_H

#include "scene/scene.h"

/* Any thread may call it. */
void tw_warn_if_partial(tw_run *run, const tw_source *source, const tw_spectrum *heard);

#endif
