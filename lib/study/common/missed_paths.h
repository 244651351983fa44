/* Warnings that results are too quiet, since paths were missed: for want of `--paths auto`, or
 * because its search met a limit. */
#ifndef TW_STUDY_COMMON_MISSED_PATHS_H
#define TW_STUDY_COMMON_MISSED_PATHS_H

#include "scene/scene.h"

/* A listener with a placard is there to hear what passes through a wall, and nothing else. */
static inline bool tw_listens_to_wall(const tw_listener *listener)
{
    return listener->placard != NULL;
}

/* `where` follows the source's name, as "at listener 'desk'". */
void tw_warn_of_detour(tw_run *run, const char *source, const char *where);

/* Tries a bounded number of the selection's pairs, at times between these two, and warns of the
 * first that has a detour (propagation/paths/detour.h). */
tw_status tw_warn_of_missed_paths(const tw_selection *selection, double from_s, double to_s,
                                  tw_run *run, tw_error *error);

#endif
