#include "measure/switch_offs.h"

#include "base/units.h"

#include <stdlib.h>

/* Clear of rumble, and under Nyquist at every rate. */
#define LOW_HZ 80.0
#define HIGH_HZ 3800.0

#define ON_DB 6.0     /* under the highest level */
#define SAG_DB 1.5    /* from a burst's first half to its second; a decay to ON_DB sags by 3 */
#define KNEE_DB 4.0   /* the fall is timed from here down to TW_MIN_FALL_DB */
#define NEXT_ON_S 0.1 /* the next burst may have begun this long before it is seen */

/* A burst outlasts its timed fall this many times, as the slow swell of a coupled room does not. */
#define STEADY_FALLS 1.5

/* Levels are those of blocks of 10 ms. The highest is a mean over several. */
enum { BLOCK_STEPS = 20, TOP_BLOCKS = 30, BRIDGED_BLOCKS = 5 };

typedef struct levels {
    const double *energy;
    size_t count;
    double block_frames, rate_hz;
} levels;

static size_t next_above(const levels *all, size_t from, double energy)
{
    while (from < all->count && all->energy[from] <= energy)
        from++;
    return from;
}

/* The first block from which the level stays under `energy` for a while, or the count. */
static size_t next_fall(const levels *all, size_t from, double energy)
{
    for (size_t at = from; at < all->count; at++) {
        if (all->energy[at] > energy)
            from = at + 1;
        else if (at + 1 - from == BRIDGED_BLOCKS)
            return from;
    }
    return all->count;
}

/* The burst starts at block `on`, has fallen far at `low`, and the next starts at `next`. */
static bool time_burst(const levels *all, size_t on, size_t low, size_t next, double on_energy,
                       tw_switch_off *off)
{
    size_t end = low;
    while (all->energy[end - 1] <= on_energy)
        end--;
    size_t middle = (on + end) / 2;
    double steady = tw_mean_energy(all->energy, middle, end);
    if ((double)(end - on) * all->block_frames < TW_SHORTEST_BURST_S * all->rate_hz ||
        steady < tw_mean_energy(all->energy, on, middle) * tw_tau(SAG_DB))
        return false;

    /* Counting the blocks above a level is steadier than finding where they cross it. */
    size_t from = end - (end - middle) / 2;
    double knee = (double)from, foot = (double)from;
    for (size_t at = from; at < low + (low - end) && at < next; at++) {
        knee += all->energy[at] > steady * tw_tau(KNEE_DB);
        foot += all->energy[at] > steady * tw_tau(TW_MIN_FALL_DB);
    }
    double at = knee - (foot - knee) * KNEE_DB / (TW_MIN_FALL_DB - KNEE_DB);
    double guard = next < all->count ? NEXT_ON_S * all->rate_hz : 0;
    *off = (tw_switch_off){llround(at * all->block_frames),
                           llround((at - (double)on) * all->block_frames),
                           llround(((double)next - at) * all->block_frames - guard)};
    return at - (double)on > STEADY_FALLS * fabs(foot - knee) && off->quiet > 0;
}

static tw_status find_bursts(const levels *all, tw_switch_offs *found, tw_error *error)
{
    double top = 0;
    for (size_t at = 0; at + TOP_BLOCKS <= all->count; at++)
        top = fmax(top, tw_mean_energy(all->energy, at, at + TOP_BLOCKS));
    double on_energy = top * tw_tau(ON_DB);
    for (size_t on = next_above(all, 0, on_energy); on < all->count;) {
        size_t low = next_fall(all, on, top * tw_tau(TW_MIN_FALL_DB));
        size_t next = next_above(all, low, on_energy);
        tw_switch_off off;
        if (low < all->count && time_burst(all, on, low, next, on_energy, &off) &&
            !TW_ARRAY_PUSH(found, off))
            return tw_fail_memory(error);
        on = next;
    }
    return TW_OK;
}

tw_status tw_switch_offs_find(const tw_take *take, tw_switch_offs *found, tw_error *error)
{
    size_t steps = (size_t)(take->frames / tw_take_step(take)), blocks = steps / BLOCK_STEPS;
    if (blocks < TOP_BLOCKS)
        return TW_OK;
    double *energy = calloc(steps, sizeof *energy);
    if (!energy)
        return tw_fail_memory(error);
    tw_take_add_energy(take, LOW_HZ, HIGH_HZ, 0, steps, energy);
    for (size_t i = 0; i < blocks; i++)
        energy[i] = tw_mean_energy(energy, i * BLOCK_STEPS, (i + 1) * BLOCK_STEPS);
    levels all = {energy, blocks, (double)(BLOCK_STEPS * tw_take_step(take)), take->rate_hz};
    tw_status status = find_bursts(&all, found, error);
    free(energy);
    return status;
}
