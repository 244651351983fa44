/* The paths of one query, gathered so that they can be put in order. */
#ifndef TW_STUDY_COMMON_PATH_LIST_H
#define TW_STUDY_COMMON_PATH_LIST_H

#include "propagation/paths/path.h"

/* Starts as {0}. Free its items. */
typedef TW_ARRAY(tw_path) tw_path_list;

/* Replaces the list's paths by the query's. Those round edges come loudest first, by
 * tw_path_loudness, and declared ones in their finder's order. */
tw_status tw_list_paths(const tw_query *query, tw_path_list *list, tw_error *error);

#endif
