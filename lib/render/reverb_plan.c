#include "render/reverb_plan.h"

#include "base/units.h"
#include "dsp/fdn.h"

#include <stdlib.h>
#include <string.h>

/* No route is begun once there are this many stages. */
enum { ENOUGH_STAGES = 10 };

enum { THIRD_500_HZ = 14, THIRD_1000_HZ = 17 };

/* A route is worth its cost if it brings this share of the energy in any usual third. */
#define LEAST_SHARE 1e-3

/* The diffuse energy of a source in a room, times the room's absorption area. */
#define SOURCE_STRENGTH_M2 (16 * TW_PI)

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
        stage->energy[i] = is_first ? SOURCE_STRENGTH_M2 / field->absorption_m2[i] : 0;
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
        double as_sources = stage->energy[i] * absorption_m2[i] / SOURCE_STRENGTH_M2;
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
        if (way->to == work->room_count || work->reach[way->to][THIRD_500_HZ] <= least_reach ||
            has_stage(work->plan, before, way->to))
            continue;
        branch next = {.stage = {before, way->to}};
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
                         work->reach[next.stage.room][THIRD_500_HZ], &next);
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
        branch best = {.share = LEAST_SHARE};
        for (size_t i = 0; i < plan->stages.count; i++)
            try_branches(work, i, 0, &best);
        if (best.share == LEAST_SHARE)
            break;
        TW_TRY(add_route(work, best, error));
    }
    return TW_OK;
}

/* Ours. A tail that is cut to the longest time keeps the level at which it starts, and one that
 * would be shorter than the shortest fades to nothing as the room ceases to reflect. */
static void keep_what_is_played(tw_reverb_plan *plan, const double *t60_s)
{
    for (int i = 0; i < TW_THIRDS; i++)
        plan->energy[i] *= t60_s[i] > TW_FDN_LONGEST_S ? TW_FDN_LONGEST_S / t60_s[i]
                                                       : fmin(t60_s[i] / TW_FDN_SHORTEST_S, 1);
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
    keep_what_is_played(plan, tw_diffuse_room(diffuse, rooms[1])->t60_s);
    free(work.reach);
    return status;
}

tw_status tw_plan_lone_reverb(tw_reverb_plan *plan, const double absorption_m2[TW_THIRDS],
                              const double t60_s[TW_THIRDS], tw_error *error)
{
    tw_reverb_stage stage = {.is_heard = true};
    for (int i = 0; i < TW_THIRDS; i++) {
        stage.t60_s[i] = t60_s[i];
        stage.energy[i] = plan->energy[i] = SOURCE_STRENGTH_M2 / absorption_m2[i];
    }
    keep_what_is_played(plan, t60_s);
    plan->stages.count = 0;
    return TW_ARRAY_PUSH(&plan->stages, stage) ? TW_OK : tw_fail_memory(error);
}

double tw_middle_t60_s(const double t60_s[TW_THIRDS])
{
    return tw_clamp((t60_s[THIRD_500_HZ] + t60_s[THIRD_1000_HZ]) / 2, TW_FDN_SHORTEST_S,
                    TW_FDN_LONGEST_S);
}
