#include "render/reverb_plan.h"

#include "base/units.h"
#include "dsp/fdn.h"
#include "propagation/room/absorption.h"

#include <stdlib.h>
#include <string.h>

/* No route is begun once there are this many stages. */
enum { ENOUGH_STAGES = 10 };

/* A route is worth its cost if it brings this share of the energy in any usual third. */
#define MIN_SHARE 1e-3

typedef struct planner {
    tw_reverb_plan *plan;
    const tw_diffuse *diffuse;
    int room_count, listener_room;
    /* By room: what the listener would get from a source there. */
    double (*reach)[TW_THIRDS];
} planner;

/* A stage that might be added, and the share that comes by all the routes that begin with it. */
typedef struct branch {
    tw_reverb_stage stage;
    double share;
} branch;

static void price(const planner *work, tw_reverb_stage *stage, bool is_first)
{
    const tw_room_field *field = tw_diffuse_room(work->diffuse, stage->room);
    stage->is_heard = stage->room == work->listener_room;
    for (int i = 0; i < TW_THIRDS; i++) {
        stage->t60_s[i] = field->t60_s[i];
        stage->energy[i] = is_first ? TW_SOURCE_STRENGTH_M2 / field->absorption_m2[i] : 0;
    }
    if (is_first)
        return;
    const tw_reverb_stage *before = &work->plan->stages.items[stage->before];
    tw_couplings ways = tw_couplings_from(work->diffuse, before->room);
    for (const tw_coupling *way = ways.items; way < ways.items + ways.count; way++)
        for (int i = 0; way->to == stage->room && i < TW_THIRDS; i++)
            stage->energy[i] +=
                before->energy[i] * way->transmitting_m2[i] / field->absorption_m2[i];
}

static double share_of(const planner *work, const tw_reverb_stage *stage)
{
    const double *absorption_m2 = tw_diffuse_room(work->diffuse, stage->room)->absorption_m2;
    tw_bands usual = tw_bands_usual(TW_BANDS_THIRD);
    double share = 0;
    for (int i = usual.first_third; i < usual.first_third + usual.count; i++) {
        double as_sources = stage->energy[i] * absorption_m2[i] / TW_SOURCE_STRENGTH_M2;
        if (work->plan->energy[i] > 0)
            share = fmax(share, as_sources * work->reach[stage->room][i] / work->plan->energy[i]);
    }
    return share;
}

static bool has_stage(const tw_reverb_plan *plan, size_t before, int room)
{
    for (size_t i = before + 1; i < plan->stages.count; i++)
        if (plan->stages.items[i].before == before && plan->stages.items[i].room == room)
            return true;
    return false;
}

/* Improves on `best` with the new stages that could follow one, in rooms of more reach than
 * `least_reach`. */
static void try_branches(const planner *work, size_t before, double least_reach, branch *best)
{
    tw_couplings ways = tw_couplings_from(work->diffuse, work->plan->stages.items[before].room);
    for (const tw_coupling *way = ways.items; way < ways.items + ways.count; way++) {
        if (way->to == work->room_count || work->reach[way->to][TW_AT_500_HZ] <= least_reach ||
            has_stage(work->plan, before, way->to))
            continue;
        branch next = {.stage = {.before = before, .room = way->to}};
        price(work, &next.stage, false);
        next.share = share_of(work, &next.stage);
        if (next.share > best->share)
            *best = next;
    }
}

/* Adds a stage, and more up to the listener. Reach peaks in the listener's room alone, so climbing
 * it leads there. */
static tw_status add_route(const planner *work, branch next, tw_error *error)
{
    while (next.share > 0) {
        if (!TW_ARRAY_PUSH(&work->plan->stages, next.stage))
            return tw_fail_memory(error);
        next.share = 0;
        if (!next.stage.is_heard)
            try_branches(work, work->plan->stages.count - 1,
                         work->reach[next.stage.room][TW_AT_500_HZ], &next);
    }
    return TW_OK;
}

static tw_status add_routes(const planner *work, int source_room, tw_error *error)
{
    tw_reverb_plan *plan = work->plan;
    if (plan->stages.count == 0) {
        branch first = {.stage.room = source_room};
        price(work, &first.stage, true);
        first.share = share_of(work, &first.stage);
        TW_TRY(add_route(work, first, error));
    }
    while (plan->stages.count < ENOUGH_STAGES) {
        branch best = {.share = MIN_SHARE};
        for (size_t i = 0; i < plan->stages.count; i++)
            try_branches(work, i, 0, &best);
        if (best.share == MIN_SHARE)
            break;
        TW_TRY(add_route(work, best, error));
    }
    return TW_OK;
}

static void find_inlet(const planner *work)
{
    tw_reverb_plan *plan = work->plan;
    const tw_reverb_stage *stages = plan->stages.items;
    size_t heard = 0;
    while (heard < plan->stages.count && !stages[heard].is_heard)
        heard++;
    if (heard == 0 || heard == plan->stages.count)
        return;
    size_t far = stages[heard].before;
    double most_m2 = -1;
    tw_couplings ways = tw_couplings_from(work->diffuse, stages[far].room);
    for (const tw_coupling *way = ways.items; way < ways.items + ways.count; way++) {
        double passing_m2 = way->transmitting_m2[TW_AT_500_HZ];
        if (way->to != work->listener_room || way->doorway < 0 || passing_m2 <= most_m2)
            continue;
        most_m2 = passing_m2;
        double inflow = stages[far].energy[TW_AT_500_HZ] * passing_m2;
        plan->inlet = (tw_reverb_inlet){true, far, way->centre, way->area_m2,
                                        inflow > 0 ? inflow / plan->energy[TW_AT_500_HZ] : 0};
    }
}

double tw_inlet_share(const tw_reverb_inlet *inlet, tw_vec3 listener_at)
{
    double distance_m = tw_distance(inlet->centre, listener_at);
    double spread_m2 = 4 * (2 * TW_PI * distance_m * distance_m + inlet->area_m2);
    return inlet->strength_m2 / (inlet->strength_m2 + spread_m2);
}

/* Ours. A room that would ring for longer than a network can is as loud as if it absorbed enough
 * not to, so that its tail starts at the right level. */
static double least_absorption_m2(double volume_m3)
{
    return tw_sabine_absorption_m2(volume_m3, TW_FDN_LONGEST_S, TW_SPEED_OF_SOUND_M_S);
}

/* Ours. A tail that would be shorter than a network's shortest fades with the room's reflections.
 */
static double share_reflected(double t60_s)
{
    return fmin(t60_s / TW_FDN_SHORTEST_S, 1);
}

tw_status tw_plan_reverb(tw_reverb_plan *plan, const tw_diffuse *diffuse, size_t room_count,
                         const int rooms[2], tw_error *error)
{
    planner work = {plan, diffuse, (int)room_count, rooms[1],
                    calloc(room_count, sizeof *work.reach)};
    if (!work.reach)
        return tw_fail_memory(error);
    tw_diffuse_steady(diffuse, rooms[0], work.reach);
    memcpy(plan->energy, work.reach[rooms[1]], sizeof plan->energy);
    tw_diffuse_steady(diffuse, rooms[1], work.reach); /* by reciprocity */

    for (size_t i = 0; i < plan->stages.count; i++)
        price(&work, &plan->stages.items[i], i == 0);
    tw_status status = add_routes(&work, rooms[0], error);
    find_inlet(&work);
    const tw_room_field *field = tw_diffuse_room(diffuse, rooms[1]);
    double least_m2 = least_absorption_m2(field->volume_m3);
    for (int i = 0; i < TW_THIRDS; i++)
        plan->energy[i] *= share_reflected(field->t60_s[i]) * field->absorption_m2[i] /
                           fmax(field->absorption_m2[i], least_m2);
    free(work.reach);
    return status;
}

tw_status tw_plan_lone_reverb(tw_reverb_plan *plan, const tw_space *space, tw_error *error)
{
    tw_reverb_stage stage = {.is_heard = true};
    double least_m2 = least_absorption_m2(space->volume_m3);
    for (int i = 0; i < TW_THIRDS; i++) {
        stage.t60_s[i] = space->t60_s[i];
        stage.energy[i] = TW_SOURCE_STRENGTH_M2 / fmax(space->absorption_m2[i], least_m2);
        plan->energy[i] = stage.energy[i] * share_reflected(space->t60_s[i]);
    }
    plan->stages.count = 0;
    return TW_ARRAY_PUSH(&plan->stages, stage) ? TW_OK : tw_fail_memory(error);
}

double tw_middle_of(const double thirds[TW_THIRDS])
{
    return (thirds[TW_AT_500_HZ] + thirds[TW_AT_1000_HZ]) / 2;
}

double tw_middle_t60_s(const double t60_s[TW_THIRDS])
{
    return tw_clamp(tw_middle_of(t60_s), TW_FDN_SHORTEST_S, TW_FDN_LONGEST_S);
}
