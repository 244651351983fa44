/* The source-listener pairs of a selection: a loop over them, and what every job on a scene reports
 * before its results. */
#ifndef TW_STUDY_COMMON_PAIRS_H
#define TW_STUDY_COMMON_PAIRS_H

#include "base/table.h"
#include "propagation/query.h"

/* Reports the scene's name, the bands, and the settings of the selection's first source. */
void tw_report_settings(const tw_selection *selection, tw_bands bands, tw_sink *sink);

/* Called for one pair. The source is in `query->pose`. */
typedef tw_status tw_pair_visitor(void *user, const tw_listener *listener, const tw_query *query,
                                  tw_error *error);

/* Visits every pair as it stands at `time_s`, source by source, and stops at the first failure. */
tw_status tw_visit_pairs(const tw_selection *selection, double time_s, tw_pair_visitor *visit,
                         void *user, tw_error *error);

/* Warns of a source or listener that is inside a solid, of a solid whose thickness is far from
 * that at which its material was tested, and of sound that `paths: auto` takes round a room's
 * missing walls. */
tw_status tw_warn_of_layers(const tw_selection *selection, double time_s, tw_run *run,
                            tw_error *error);

#endif
