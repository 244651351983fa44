#include "propagation/room/tails.h"

static bool fits(const tw_tail *tail, const tw_space *space)
{
    if (space->is_open)
        return isinf(tail->up_to_m3);
    return !tail->is_open && space->volume_m3 <= tail->up_to_m3;
}

tw_status tw_choose_tail(const tw_query *query, tw_space *space, const tw_tail **tail,
                         tw_error *error)
{
    tw_query lifted = *query;
    TW_TRY(tw_lift_source(&lifted, error));
    TW_TRY(tw_probe(&lifted, lifted.pose.source_at, space, error));

    const tw_source *source = query->pose.source;
    *tail = NULL;
    for (size_t i = 0; i < source->tail_count; i++) {
        const tw_tail *next = &source->tails[i];
        if (fits(next, space) && (!*tail || next->is_open || next->up_to_m3 < (*tail)->up_to_m3))
            *tail = next;
    }
    return TW_OK;
}
