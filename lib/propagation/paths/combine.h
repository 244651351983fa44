/* The combiner: from the wall rays and the paths to the arrivals of an answer. */
#ifndef TW_PROPAGATION_PATHS_COMBINE_H
#define TW_PROPAGATION_PATHS_COMBINE_H

#include "propagation/paths/finders.h"
#include "propagation/rays/wall_rays.h"

/* Completes an answer that tw_query_begin has started. Paths either become arrivals of their own,
 * or are merged into the direct one as energy, which then takes the mean of their directions.
 * `rays` holds all of the source's, some of which may have been cast at earlier times. */
void tw_paths_combine(const tw_pose *pose, const tw_wall_ray *rays, const tw_paths *paths,
                      tw_answer *answer);

/* The rays' mean transmission, in which those that no solid stops count 0. */
tw_spectrum tw_mean_of_stopped(const tw_wall_ray *rays, int count);

/* Only appends an arrival for each path, after the direct one. */
void tw_paths_append_arrivals(const tw_pose *pose, const tw_paths *paths, tw_arrivals *arrivals);

#endif
