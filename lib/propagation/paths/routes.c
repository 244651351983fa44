#include "propagation/paths/routes.h"

#include "propagation/models/model.h"
#include "propagation/paths/door.h"
#include "propagation/paths/route_search.h"
#include "propagation/paths/screens.h"
#include "propagation/rays/bundle.h"
#include "propagation/rooms.h"

/* Each doorway's price is relative to the chord between its neighbours. This is the spreading that
 * those prices leave out, as a factor on amplitude: 1 for a single doorway. */
static double spreading(const tw_way *way)
{
    const tw_vec3 *points = way->points;
    double gain =
        fmax(tw_distance(points[0], points[way->count + 1]), TW_NEAR_PLANE_M) / way->length_m;
    for (size_t i = 0; i < way->count; i++)
        gain *=
            (tw_distance(points[i], points[i + 1]) + tw_distance(points[i + 1], points[i + 2])) /
            fmax(tw_distance(points[i], points[i + 2]), TW_NEAR_PLANE_M);
    return way->count == 1 ? 1 : gain;
}

static tw_status price(const tw_query *query, const tw_way *way, tw_spectrum *transmission,
                       tw_error *error)
{
    const tw_pose *pose = &query->pose;
    *transmission =
        tw_spectrum_flat(tw_model_bands(&pose->source->settings), pow(spreading(way), 2));
    for (size_t i = 0; i < way->count; i++) {
        tw_rectangle opening = tw_way_opening(pose->scene, way, i);
        tw_spectrum through = tw_doorway_transmission(pose, way->doorways[i], &opening);
        tw_spectrum_multiply(transmission, &through);
    }
    for (size_t i = 0; i <= way->count; i++) {
        tw_bundle bundle;
        tw_wall_ray leg;
        TW_TRY(tw_bundle_cast(query, way->points[i], &way->points[i + 1], 1, &bundle, error));
        tw_bundle_price(&bundle, 0,
                        (tw_leg_ends){i > 0 ? way->doorways[i - 1] : -1,
                                      i < way->count ? way->doorways[i] : -1, TW_PRICE_NO_SCREENS},
                        &leg);
        tw_spectrum_multiply(transmission, &leg.transmission);
        tw_screen_leg(pose, way->points[i], way->points[i + 1], false,
                      tw_diffractions[pose->source->settings.diffraction], transmission);
    }
    return TW_OK;
}

static void keep_if_loud(tw_routes *routes, const tw_route *route)
{
    size_t at = routes->count;
    while (at > 0 &&
           tw_middle_tau(&routes->items[at - 1].transmission) < tw_middle_tau(&route->transmission))
        at--;
    routes->count += routes->count < TW_MAX_ROUTES;
    for (size_t i = routes->count - 1; i > at; i--)
        routes->items[i] = routes->items[i - 1];
    if (at < TW_MAX_ROUTES)
        routes->items[at] = *route;
}

tw_status tw_find_routes(const tw_query *query, tw_routes *routes, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    int rooms[2];
    TW_TRY(tw_rooms_of_ends(query, rooms, error));
    routes->same_room = rooms[0] == rooms[1];
    routes->count = 0;
    if (routes->same_room)
        return TW_OK;

    /* Always from the same one of the two rooms, so that the ends may change places. */
    int first = rooms[1] < rooms[0];
    const tw_vec3 ends[] = {pose->source_at, pose->listener_at};
    tw_way ways[TW_TIGHT_WAYS];
    size_t count = tw_find_ways(pose->scene, (const int[]){rooms[first], rooms[!first]},
                                (const tw_vec3[]){ends[first], ends[!first]},
                                pose->source->settings.max_doorways, ways);
    for (const tw_way *way = ways; way < ways + count; way++) {
        tw_route route = {.count = way->count, .length_m = way->length_m};
        for (size_t i = 0; i < way->count; i++) {
            size_t from = first ? way->count - 1 - i : i;
            route.doorways[i] = way->doorways[from];
            route.bends[i] = way->points[from + 1];
        }
        TW_TRY(price(query, way, &route.transmission, error));
        keep_if_loud(routes, &route);
    }
    for (size_t i = 0; query->recorder && query->recorder->route && i < routes->count; i++)
        query->recorder->route(query->recorder->user, &routes->items[i]);
    return TW_OK;
}
