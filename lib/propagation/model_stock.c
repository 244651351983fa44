/* `stock`: what a game engine does out of the box. One ray, and if anything at all is in its way,
 * one gain and one low-pass. It is judged by the placard of `game`, which it cannot meet. */
#include "propagation/model.h"
#include "propagation/rooms.h"
#include "propagation/walls.h"

static tw_status query_stock(const tw_query *query, tw_answer *answer, tw_error *error)
{
    const tw_settings *settings = &query->pose.source->settings;
    tw_wall_ray ray;
    int rooms[2];
    TW_TRY(tw_cast_wall_rays(query, NULL, 1, &ray, error));
    TW_TRY(tw_rooms_of_ends(query, rooms, error));
    if (ray.is_blocked)
        answer->arrivals.items[0].lowpass =
            (tw_lowpass){settings->stock_gain, settings->stock_cutoff_hz};
    answer->condition = tw_condition_of(ray.is_blocked, rooms[0] == rooms[1]);
    answer->rays = 1;
    return TW_OK;
}

static tw_spectrum game_placard(const tw_material *material, const tw_settings *settings,
                                tw_bands bands)
{
    return tw_model_game.placard(material, settings, bands);
}

const tw_model tw_model_stock = {TW_BANDS_THREE, TW_FILTER_LOWPASS, query_stock, game_placard,
                                 .has_occlusion = false};
