#include "render/reverb_plan.h"

#include "base/units.h"
#include "dsp/fdn.h"
#include "propagation/room/absorption.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* No path is begun once there are this many stages. */
enum { ENOUGH_STAGES = 10 };

/* A path is worth its cost if it brings this fraction of the energy in any usual third. */
#define MIN_FRACTION 1e-3

typedef struct planner {
    tw_reverb_plan *plan;
    const tw_diffuse *diffuse;
    int room_count, listener_room;
    /* For each room, the energy that the listener would get from a source there. */
    double (*transfer)[TW_THIRDS];
} planner;

/* A stage that might be added, and the fraction of the listener's energy that passes through it. */
typedef struct candidate {
    tw_reverb_stage stage;
    double fraction;
} candidate;

/* The steady energy of a diffuse field is its input over its room's absorption area. The input
 * is the source's, or what the parent stage passes through the surfaces between the two rooms. */
static void evaluate_stage(const planner *work, tw_reverb_stage *stage, bool is_first)
{
    const tw_room_field *field = tw_diffuse_room(work->diffuse, stage->room);
    stage->is_heard = stage->room == work->listener_room;
    for (int i = 0; i < TW_THIRDS; i++) {
        stage->t60_s[i] = field->t60_s[i];
        stage->energy[i] = is_first ? TW_SOURCE_STRENGTH_M2 / field->absorption_m2[i] : 0;
    }
    if (is_first)
        return;
    const tw_reverb_stage *parent = &work->plan->stages.items[stage->parent];
    tw_couplings couplings = tw_couplings_from(work->diffuse, parent->room);
    for (const tw_coupling *coupling = couplings.items;
         coupling < couplings.items + couplings.count; coupling++)
        for (int i = 0; coupling->to == stage->room && i < TW_THIRDS; i++)
            stage->energy[i] +=
                parent->energy[i] * coupling->transmitting_m2[i] / field->absorption_m2[i];
}

/* Treats the stage as so many sources in its room, and returns their greatest fraction of the
 * listener's energy in any usual third. */
static double fraction_of(const planner *work, const tw_reverb_stage *stage)
{
    const double *absorption_m2 = tw_diffuse_room(work->diffuse, stage->room)->absorption_m2;
    tw_bands usual = tw_bands_usual(TW_BANDS_THIRD);
    double fraction = 0;
    for (int i = usual.first_third; i < usual.first_third + usual.count; i++) {
        double as_sources = stage->energy[i] * absorption_m2[i] / TW_SOURCE_STRENGTH_M2;
        if (work->plan->energy[i] > 0)
            fraction =
                fmax(fraction, as_sources * work->transfer[stage->room][i] / work->plan->energy[i]);
    }
    return fraction;
}

static bool has_stage(const tw_reverb_plan *plan, size_t parent, int room)
{
    for (size_t i = parent + 1; i < plan->stages.count; i++)
        if (plan->stages.items[i].parent == parent && plan->stages.items[i].room == room)
            return true;
    return false;
}

/* Improves on `best` with the new stages that could follow `parent`, in rooms whose transfer to
 * the listener is above `min_transfer`. */
static void try_children(const planner *work, size_t parent, double min_transfer, candidate *best)
{
    tw_couplings couplings =
        tw_couplings_from(work->diffuse, work->plan->stages.items[parent].room);
    for (const tw_coupling *coupling = couplings.items;
         coupling < couplings.items + couplings.count; coupling++) {
        if (coupling->to == work->room_count ||
            work->transfer[coupling->to][TW_AT_500_HZ] <= min_transfer ||
            has_stage(work->plan, parent, coupling->to))
            continue;
        candidate next = {.stage = {.parent = parent, .room = coupling->to}};
        evaluate_stage(work, &next.stage, false);
        next.fraction = fraction_of(work, &next.stage);
        if (next.fraction > best->fraction)
            *best = next;
    }
}

/* Adds a stage, and more up to the listener, by hill climbing: the transfer has its only peak in
 * the listener's room. */
static tw_status add_path(const planner *work, candidate next, tw_error *error)
{
    while (next.fraction > 0) {
        if (!TW_ARRAY_PUSH(&work->plan->stages, next.stage))
            return tw_fail_memory(error);
        next.fraction = 0;
        if (!next.stage.is_heard)
            try_children(work, work->plan->stages.count - 1,
                         work->transfer[next.stage.room][TW_AT_500_HZ], &next);
    }
    return TW_OK;
}

/* Greedy best-first search: the strongest path that is still missing is added, until none
 * matters. */
static tw_status add_paths(const planner *work, int source_room, tw_error *error)
{
    tw_reverb_plan *plan = work->plan;
    if (plan->stages.count == 0) {
        candidate first = {.stage.room = source_room};
        evaluate_stage(work, &first.stage, true);
        first.fraction = fraction_of(work, &first.stage);
        TW_TRY(add_path(work, first, error));
    }
    while (plan->stages.count < ENOUGH_STAGES) {
        candidate best = {.fraction = MIN_FRACTION};
        for (size_t i = 0; i < plan->stages.count; i++)
            try_children(work, i, 0, &best);
        if (best.fraction == MIN_FRACTION)
            break;
        TW_TRY(add_path(work, best, error));
    }
    return TW_OK;
}

/* Of the doorways by which the first path enters the listener's room, the one that passes most. */
static void find_inlet(const planner *work)
{
    tw_reverb_plan *plan = work->plan;
    const tw_reverb_stage *stages = plan->stages.items;
    size_t heard = 0;
    while (heard < plan->stages.count && !stages[heard].is_heard)
        heard++;
    if (heard == 0 || heard == plan->stages.count)
        return;
    size_t far = stages[heard].parent;
    double max_m2 = -1;
    tw_couplings couplings = tw_couplings_from(work->diffuse, stages[far].room);
    for (const tw_coupling *coupling = couplings.items;
         coupling < couplings.items + couplings.count; coupling++) {
        double passing_m2 = coupling->transmitting_m2[TW_AT_500_HZ];
        if (coupling->to != work->listener_room || coupling->doorway < 0 || passing_m2 <= max_m2)
            continue;
        max_m2 = passing_m2;
        double inflow = stages[far].energy[TW_AT_500_HZ] * passing_m2;
        plan->inlet = (tw_reverb_inlet){true, far, coupling->centre, coupling->area_m2,
                                        inflow > 0 ? inflow / plan->energy[TW_AT_500_HZ] : 0};
    }
}

double tw_inlet_fraction(const tw_reverb_inlet *inlet, tw_vec3 listener_at)
{
    double distance_m = tw_distance(inlet->centre, listener_at);
    double spread_m2 = 4 * (2 * TW_PI * distance_m * distance_m + inlet->area_m2);
    return inlet->strength_m2 / (inlet->strength_m2 + spread_m2);
}

/* Ours. A room that would ring for longer than a network can is as loud as if it absorbed enough
 * not to, so that its tail starts at the right level. */
static double min_absorption_m2(double volume_m3)
{
    return tw_sabine_absorption_m2(volume_m3, TW_FDN_LONGEST_S, TW_SPEED_OF_SOUND_M_S);
}

/* Ours. A tail that would be shorter than a network's shortest fades with the room's reflections.
 */
static double reflected_fraction(double t60_s)
{
    return fmin(t60_s / TW_FDN_SHORTEST_S, 1);
}

tw_status tw_plan_reverb(tw_reverb_plan *plan, const tw_diffuse *diffuse, size_t room_count,
                         const int rooms[2], tw_error *error)
{
    assert(rooms[0] >= 0 && (size_t)rooms[0] < room_count);
    assert(rooms[1] >= 0 && (size_t)rooms[1] < room_count);
    planner work = {plan, diffuse, (int)room_count, rooms[1],
                    calloc(room_count, sizeof *work.transfer)};
    if (!work.transfer)
        return tw_fail_memory(error);
    tw_diffuse_steady(diffuse, rooms[0], work.transfer);
    memcpy(plan->energy, work.transfer[rooms[1]], sizeof plan->energy);
    tw_diffuse_steady(diffuse, rooms[1], work.transfer); /* by reciprocity */

    for (size_t i = 0; i < plan->stages.count; i++)
        evaluate_stage(&work, &plan->stages.items[i], i == 0);
    tw_status status = add_paths(&work, rooms[0], error);
    find_inlet(&work);
    const tw_room_field *field = tw_diffuse_room(diffuse, rooms[1]);
    double min_m2 = min_absorption_m2(field->volume_m3);
    for (int i = 0; i < TW_THIRDS; i++)
        plan->energy[i] *= reflected_fraction(field->t60_s[i]) * field->absorption_m2[i] /
                           fmax(field->absorption_m2[i], min_m2);
    free(work.transfer);
    return status;
}

tw_status tw_plan_single_room_reverb(tw_reverb_plan *plan, const tw_space *space, tw_error *error)
{
    tw_reverb_stage stage = {.is_heard = true};
    double min_m2 = min_absorption_m2(space->volume_m3);
    for (int i = 0; i < TW_THIRDS; i++) {
        stage.t60_s[i] = space->t60_s[i];
        stage.energy[i] = TW_SOURCE_STRENGTH_M2 / fmax(space->absorption_m2[i], min_m2);
        plan->energy[i] = stage.energy[i] * reflected_fraction(space->t60_s[i]);
    }
    plan->stages.count = 0;
    return TW_ARRAY_PUSH(&plan->stages, stage) ? TW_OK : tw_fail_memory(error);
}

double tw_mid_band_mean(const double thirds[TW_THIRDS])
{
    return (thirds[TW_AT_500_HZ] + thirds[TW_AT_1000_HZ]) / 2;
}

double tw_mid_band_t60_s(const double t60_s[TW_THIRDS])
{
    return tw_clamp(tw_mid_band_mean(t60_s), TW_FDN_SHORTEST_S, TW_FDN_LONGEST_S);
}
