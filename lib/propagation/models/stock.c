/* `stock`: what a game engine does out of the box. One ray, and if anything at all is in its way,
 * one gain and one low-pass. It is judged by the placard of `game`, which it cannot meet. */
#include "propagation/models/model.h"
#include "propagation/models/occlusion.h"

tw_status tw_query_stock(const tw_query *query, tw_answer *answer, tw_error *error)
{
    const tw_settings *settings = &query->pose.source->settings;
    bool is_blocked;
    TW_TRY(tw_cast_straight_ray(query, answer, &is_blocked, error));
    if (is_blocked)
        answer->arrivals.items[0].lowpass =
            (tw_lowpass){settings->stock_gain, settings->stock_cutoff_hz};
    return TW_OK;
}
