#include "measure/decay_floor.h"

#include "base/units.h"
#include "measure/take.h"

/* Each lies within the span that Lundeby and others advise. */
#define BLOCK_DB 2.0       /* of decay in one block */
#define CLEAR_DB 7.0       /* a fit ends this far above the floor */
#define LATE_RANGE_DB 20.0 /* and the late one starts this much higher */
#define SETTLED_DB 10.0    /* the floor is read from this much decay past the crossing */
enum { ROUNDS = 5, TAIL_PARTS = 10, FIRST_TAIL_PARTS = 3 };

/* Ours: what lies further than this under the peak is not followed. */
#define DEEPEST_DB 100.0

bool tw_line_fit_falls(const tw_line_fit *fit, tw_decay_line *line)
{
    if (fit->count < 3)
        return false;
    double slope = tw_line_fit_slope(fit);
    if (!(slope < 0))
        return false;
    *line = (tw_decay_line){(fit->y - slope * fit->x) / fit->count, slope};
    return true;
}

static size_t step_within(double step, size_t low, size_t high)
{
    return (size_t)tw_clamp(step, (double)low, (double)high);
}

static size_t loudest_block(const double *energy, size_t count, size_t block, double *peak)
{
    size_t loudest = 0;
    *peak = 0;
    for (size_t at = 0; at + block <= count; at += block) {
        double mean = tw_mean_energy(energy, at, at + block);
        if (mean > *peak) {
            *peak = mean;
            loudest = at;
        }
    }
    return loudest;
}

/* The end of the blocks above `level`. One block under it may be only a dip. */
static size_t end_above(const double *energy, size_t first, size_t count, size_t block,
                        double level)
{
    size_t end = first;
    for (size_t at = first; at + block <= count && at <= end + 2 * block; at += block)
        if (tw_mean_energy(energy, at, at + block) > level)
            end = at + block;
    return end;
}

static bool fit_blocks(const double *energy, size_t first, size_t end, size_t block, double noise,
                       tw_decay_line *line)
{
    tw_line_fit fit = {0};
    for (size_t at = first; at + block <= end; at += block) {
        double mean = tw_mean_energy(energy, at, at + block) - noise;
        if (mean > 0)
            tw_line_fit_add(&fit, (double)at + (double)(block - 1) / 2, 10 * log10(mean));
    }
    return tw_line_fit_falls(&fit, line);
}

/* From the peak down to the floor, in shorter blocks if the decay is too fast for these. */
static bool fit_whole(const double *energy, size_t count, size_t block, double noise, size_t *top,
                      double *deepest, tw_decay_line *line)
{
    for (int tries = 0; tries < 3 && block > 0; tries++, block /= 2) {
        double peak;
        *top = loudest_block(energy, count, block, &peak);
        *deepest = peak * tw_tau(DEEPEST_DB);
        double clear = fmax(noise, *deepest) * tw_tau(-CLEAR_DB);
        if (fit_blocks(energy, *top, end_above(energy, *top, count, block, clear), block, 0, line))
            return true;
    }
    return false;
}

bool tw_decay_floor_find(const double *energy, size_t count, size_t block, tw_decay_floor *floor)
{
    size_t tail = count - count / TAIL_PARTS, top;
    /* The first guess reaches further back than the tail, which an editor may have faded out. */
    double noise = tw_mean_energy(energy, count - count / FIRST_TAIL_PARTS, count), deepest;
    tw_decay_line line;
    if (!fit_whole(energy, count, block, noise, &top, &deepest, &line))
        return false;

    for (int round = 0; round < ROUNDS; round++) {
        double settled = tw_line_step_at(line, 10 * log10(fmax(noise, deepest)) - SETTLED_DB);
        noise = tw_mean_energy(energy, step_within(settled, top, tail), count);
        double floor_db = 10 * log10(fmax(noise, deepest));
        size_t crossing = step_within(tw_line_step_at(line, floor_db), top + 1, count);
        bool is_cut = tw_line_step_at(line, floor_db - SETTLED_DB / 2) > (double)tail;
        *floor = (tw_decay_floor){.is_cut = is_cut, .crossing = crossing};
        floor->noise = floor->is_cut ? 0 : noise;

        double first = tw_line_step_at(line, floor_db + CLEAR_DB + LATE_RANGE_DB);
        double end = tw_line_step_at(line, floor_db + CLEAR_DB);
        fit_blocks(energy, step_within(first, top, count), step_within(end, top, count),
                   step_within(-BLOCK_DB / line.db_per_step, 1, count), floor->noise, &line);
        floor->late = line;
    }
    return true;
}
