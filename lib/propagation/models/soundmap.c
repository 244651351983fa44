/* `soundmap`: a fixed source's sound, looked up at the listener as a lightmap is (Share and
 * McAllister, 2006). It casts no ray.
 *
 * Ours: a baked map holds a loss in each third, and a direction. Between nodes and between the
 * states of doors, losses are linear in dB. Tested in tests/propagation/test_soundmap.c. */
#include "io/soundmap.h"
#include "base/units.h"
#include "propagation/models/model.h"
#include "propagation/models/occlusion.h"
#include "propagation/paths/combine.h"
#include "propagation/rooms.h"

/* Nearer than this to a node, in steps or in degrees, is on it. */
#define ON_NODE 1e-7

/* Each has two nodes or more, so the largest map allows no more. */
enum { MAX_BLENDS = 32 };

/* Where a query falls: past one node, by a fraction of the step to the next along some axes and
 * doors.
 */
typedef struct lookup {
    size_t node;
    struct {
        size_t stride;
        double share;
    } blends[MAX_BLENDS];
    size_t blend_count;
    size_t stride; /* of the next axis or door */
    bool is_nearest;
} lookup;

/* `place` counts nodes along the next axis or door, which has `count`. */
static void locate(lookup *where, double place, size_t count)
{
    place = tw_clamp(place, 0, (double)(count - 1));
    if (where->is_nearest || fabs(place - round(place)) < ON_NODE)
        place = round(place);
    where->node += (size_t)place * where->stride;
    if (place > floor(place) && where->blend_count < MAX_BLENDS) {
        where->blends[where->blend_count].stride = where->stride;
        where->blends[where->blend_count++].share = place - floor(place);
    }
    where->stride *= count;
}

static void locate_listener(const tw_soundmap *map, tw_vec3 at, lookup *where)
{
    const double at_m[] = {at.x, at.y, at.z};
    for (size_t i = 0; i < TW_COUNT(at_m); i++) {
        const tw_steps *axis = &map->axes[i];
        locate(where, axis->count > 1 ? (at_m[i] - axis->first) / axis->step : 0, axis->count);
    }
}

static tw_status locate_door(const tw_pose *pose, const tw_door_states *door, lookup *where,
                             tw_error *error)
{
    const double *states_deg = door->angles_deg;
    double angle_deg = tw_pose_door_deg(pose, door->doorway),
           last_deg = states_deg[door->count - 1];
    if (angle_deg < states_deg[0] - ON_NODE || angle_deg > last_deg + ON_NODE)
        return tw_fail(error,
                       "door '%s' stands at %g degrees at %g s, but %s has it only from %g to %g; "
                       "give the map a state that far",
                       door->name, angle_deg, pose->time_s, pose->source->soundmap->name,
                       states_deg[0], last_deg);
    size_t state = 0;
    while (state + 2 < door->count && angle_deg >= states_deg[state + 1])
        state++;
    double share = door->count > 1 ? (angle_deg - states_deg[state]) /
                                         (states_deg[state + 1] - states_deg[state])
                                   : 0;
    locate(where, (double)state + share, door->count);
    return TW_OK;
}

/* A map of one height holds at every height. */
static bool covers(const tw_soundmap *map, tw_vec3 at)
{
    const double at_m[] = {at.x, at.y, at.z};
    for (size_t i = 0; i < TW_COUNT(at_m); i++) {
        const tw_steps *axis = &map->axes[i];
        if (i == 2 && axis->count == 1 && !map->is_image)
            continue;
        double margin_m = TW_ON_SURFACE_M + (map->is_image ? axis->step / 2 : 0);
        if (at_m[i] < axis->first - margin_m ||
            at_m[i] > axis->first + (double)(axis->count - 1) * axis->step + margin_m)
            return false;
    }
    return true;
}

typedef struct blend {
    double values[TW_NODE_VALUES];
    double turn_cos, turn_sin; /* a circular mean, so that 179 and -179 degrees meet at 180 */
} blend;

/* Multilinear interpolation, over the corners of the hypercube round the query. */
static blend interpolate(const tw_soundmap *map, const lookup *where)
{
    blend sum = {0};
    size_t width = map->is_image ? 1 : TW_NODE_VALUES;
    for (size_t corner = 0; corner < (size_t)1 << where->blend_count; corner++) {
        size_t node = where->node;
        double weight = 1;
        for (size_t i = 0; i < where->blend_count; i++) {
            bool is_far = corner >> i & 1;
            node += is_far ? where->blends[i].stride : 0;
            weight *= is_far ? where->blends[i].share : 1 - where->blends[i].share;
        }
        const float *values = &map->values[node * width];
        for (size_t i = 0; i < width; i++)
            sum.values[i] += weight * values[i];
        if (!map->is_image) {
            sum.turn_cos += weight * cos(tw_radians(values[TW_NODE_TURN_DEG]));
            sum.turn_sin += weight * sin(tw_radians(values[TW_NODE_TURN_DEG]));
        }
    }
    return sum;
}

/* A baked loss holds the sound round screens already. So the edges' paths add nothing to it: they
 * and the direct sound share one factor in each third, by which they come to the same. */
static tw_status share_with_edges(const tw_query *query, tw_answer *answer, tw_error *error)
{
    tw_arrivals *arrivals = &answer->arrivals;
    tw_paths paths;
    TW_TRY(tw_find_paths(query, &tw_screen_finder, &paths, error));
    if (paths.count == 0)
        return TW_OK;
    tw_paths_append_arrivals(&query->pose, &paths, arrivals);
    tw_spectrum factor = arrivals->items->spectrum;
    arrivals->items->spectrum = paths.direct;
    tw_spectrum sum = tw_arrivals_sum(arrivals);
    for (int third = 0; third < TW_THIRDS; third++)
        factor.tau[third] = sum.tau[third] > 0 ? factor.tau[third] / sum.tau[third] : 0;
    for (size_t i = 0; i < arrivals->count; i++)
        tw_spectrum_multiply(&arrivals->items[i].spectrum, &factor);
    return TW_OK;
}

static tw_status hear_baked(const tw_query *query, const blend *baked, tw_answer *answer,
                            tw_error *error)
{
    tw_arrival *direct = &answer->arrivals.items[0];
    for (int third = 0; third < TW_THIRDS; third++)
        direct->spectrum.tau[third] = tw_tau(baked->values[third]);
    answer->path_share = baked->values[TW_NODE_PATH_SHARE];
    /* As in `physical`, sound that came through a doorway has no paths round screens. */
    if (query->pose.source->settings.phantoms && answer->path_share <= 0)
        TW_TRY(share_with_edges(query, answer, error));

    /* The edges' paths bring their own directions. */
    double turn = answer->arrivals.count > 1 ? 0 : atan2(baked->turn_sin, baked->turn_cos);
    direct->direction = tw_turn(direct->direction, turn);
    return TW_OK;
}

static tw_status hear_image(const tw_query *query, double occlusion, tw_answer *answer,
                            tw_error *error)
{
    tw_occlude(answer, occlusion, TW_SECOND_ORDER, &query->pose.source->settings);
    return tw_add_edge_arrivals(query, answer, error);
}

static tw_status check_source(const tw_query *query, tw_error *error)
{
    const tw_source *source = query->pose.source;
    const tw_soundmap *map = source->soundmap;
    if (!map)
        return tw_fail(error,
                       "source '%s' has no soundmap; bake one with `thruwall scan SCENE --model "
                       "physical --grid AXES --bake FILE` and name it with --soundmap or the "
                       "source's `soundmap`, or give the source another model",
                       source->name);
    tw_query baked = *query;
    baked.pose.source_at = map->source_at;
    TW_TRY(tw_lift_source(&baked, error));
    double moved_m = tw_distance(baked.pose.source_at, query->pose.source_at);
    if (moved_m > source->settings.soundmap_tolerance_m + TW_ON_SURFACE_M)
        return tw_fail(
            error,
            "at %g s source '%s' is %.3g m from [%g, %g, %g], the one place for which %s "
            "holds; make the map again, or raise `soundmap_tolerance_m`",
            query->pose.time_s, source->name, moved_m, map->source_at.x, map->source_at.y,
            map->source_at.z, map->name);
    return TW_OK;
}

tw_status tw_query_soundmap(const tw_query *query, tw_answer *answer, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    const tw_settings *settings = &pose->source->settings;
    const tw_soundmap *map = pose->source->soundmap;
    TW_TRY(check_source(query, error));
    answer->is_off_map = !covers(map, pose->listener_at);
    if (answer->is_off_map && settings->soundmap_outside == TW_OUTSIDE_ERROR)
        return tw_fail(error,
                       "at %g s the listener is at [%g, %g, %g], which is off %s; make the map "
                       "larger, or set `soundmap_outside` to hold or clear",
                       pose->time_s, pose->listener_at.x, pose->listener_at.y, pose->listener_at.z,
                       map->name);

    lookup where = {.stride = 1, .is_nearest = settings->soundmap_lookup == TW_LOOKUP_NEAREST};
    locate_listener(map, pose->listener_at, &where);
    for (size_t i = map->door_count; i-- > 0;)
        TW_TRY(locate_door(pose, &map->doors[i], &where, error));
    bool is_clear = answer->is_off_map && settings->soundmap_outside == TW_OUTSIDE_CLEAR;
    blend found = is_clear ? (blend){0} : interpolate(map, &where);
    TW_TRY(map->is_image ? hear_image(query, found.values[0], answer, error)
                         : hear_baked(query, &found, answer, error));
    for (int third = 0; answer->is_off_map && third < TW_THIRDS; third++)
        answer->arrivals.items[0].spectrum.flags[third] |= TW_BAND_EXTRAPOLATED;

    int rooms[2];
    TW_TRY(tw_rooms_of_ends(query, rooms, error));
    bool is_blocked = found.values[map->is_image ? 0 : TW_NODE_BLOCKED] >= 0.5;
    answer->condition = tw_condition_of(is_blocked, rooms);
    return TW_OK;
}
