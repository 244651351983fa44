/* What a render makes of distance: how long sound may be in flight, and what its options leave out.
 */
#ifndef TW_RENDER_DISTANCE_H
#define TW_RENDER_DISTANCE_H

#include "render/render_options.h"

/* Of a source's straight line to the first listener, at any time. 0 if flight is left out. */
double tw_longest_flight_s(const tw_render_options *options, const tw_selection *selection,
                           const tw_source *source);

/* Refuses sources whose delay lines would take too much memory. */
tw_status tw_check_flights(const tw_render_options *options, const tw_selection *selection,
                           int rate_hz, tw_error *error);

/* Gives arrivals their source's gain. Without the flight or the distance of the straight line, each
 * keeps what it has beyond. */
void tw_adjust_arrivals(const tw_render_options *options, const tw_pose *pose, tw_arrival *arrivals,
                        size_t count);

#endif
