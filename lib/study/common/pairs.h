/* What every job on a scene says first: its settings, and anything suspect about its rays. */
#ifndef TW_STUDY_COMMON_PAIRS_H
#define TW_STUDY_COMMON_PAIRS_H

#include "base/table.h"
#include "propagation/query.h"

/* The settings of the selection's first source. */
void tw_report_settings(const tw_selection *selection, tw_bands bands, tw_sink *sink);

/* Told of one source and listener. */
typedef tw_status tw_pair_visitor(void *user, const tw_listener *listener, const tw_query *query,
                                  tw_error *error);

/* Visits each pair at a time, source by source. */
tw_status tw_visit_pairs(const tw_selection *selection, double time_s, tw_pair_visitor *visit,
                         void *user, tw_error *error);

/* Warns of ends inside solids, and of solids far from their material's tested thickness. */
tw_status tw_warn_of_layers(const tw_selection *selection, double time_s, tw_run *run,
                            tw_error *error);

#endif
