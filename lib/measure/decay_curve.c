#include "measure/decay_curve.h"

#include "base/statistics.h"
#include "base/units.h"
#include "measure/decay_fade.h"

#include <stdbool.h>
#include <stddef.h>

/* ---- The noise floor, by Lundeby's method ---- */

/* A level against steps of time. */
typedef struct decay_line {
    double start_db, db_per_step;
} decay_line;

static inline double step_at_level(decay_line line, double level_db)
{
    return (level_db - line.start_db) / line.db_per_step;
}

static inline double level_at_step(decay_line line, size_t step)
{
    return line.start_db + line.db_per_step * (double)step;
}

typedef struct noise_floor {
    bool is_truncated; /* the recording ends before the decay meets a floor */
    double noise;      /* energy in a step; 0 if it is truncated */
    size_t crossing;   /* the step at which the decay meets the floor, or ends */
    decay_line late;   /* the decay just before that */
} noise_floor;

/* Each lies within the range that Lundeby and others advise. */
#define BLOCK_DB 2.0       /* of decay in one block */
#define CLEAR_DB 7.0       /* a fit ends this far above the floor */
#define LATE_RANGE_DB 20.0 /* and the late one starts this much higher */
#define SETTLED_DB 10.0    /* the floor is read from this much decay past the crossing */
enum { ITERATIONS = 5, TAIL_PARTS = 10, FIRST_TAIL_PARTS = 3 };

/* Ours: what lies further than this under the peak is not followed. */
#define DEEPEST_DB 100.0

/* The least-squares line. False unless there are three points or more, and they fall. */
static bool fit_falling_line(const tw_line_fit *fit, decay_line *line)
{
    if (fit->count < 3)
        return false;
    double slope = tw_line_fit_slope(fit);
    if (!(slope < 0))
        return false;
    *line = (decay_line){(fit->y - slope * fit->x) / fit->count, slope};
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
                       decay_line *line)
{
    tw_line_fit fit = {0};
    for (size_t at = first; at + block <= end; at += block) {
        double mean = tw_mean_energy(energy, at, at + block) - noise;
        if (mean > 0)
            tw_line_fit_add(&fit, (double)at + (double)(block - 1) / 2, 10 * log10(mean));
    }
    return fit_falling_line(&fit, line);
}

/* From the peak down to the floor, in shorter blocks if the decay is too fast for these. */
static bool fit_preliminary(const double *energy, size_t count, size_t block, double noise,
                            size_t *top, double *deepest, decay_line *line)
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

/* Finds where a decay meets its noise floor, by the iteration of Lundeby, Vigran, Bietz and
 * Vorlaender ("Uncertainties of measurements in room acoustics", 1995). The late slope says
 * where the noise can be read, and the noise says where the late slope can be fitted, so each is
 * refined in turn. Ours: the floor is subtracted before the late slope is fitted, and a
 * recording that ends while it still decays has no floor to subtract.
 *
 * `energy` starts with the decay, and is first averaged in blocks of `block` steps. False if
 * nothing decays. */
static bool lundeby(const double *energy, size_t count, size_t block, noise_floor *floor)
{
    size_t tail = count - count / TAIL_PARTS, top;
    /* The first guess reaches further back than the tail, which an editor may have faded out. */
    double noise = tw_mean_energy(energy, count - count / FIRST_TAIL_PARTS, count), deepest;
    decay_line line;
    if (!fit_preliminary(energy, count, block, noise, &top, &deepest, &line))
        return false;

    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        double settled = step_at_level(line, 10 * log10(fmax(noise, deepest)) - SETTLED_DB);
        noise = tw_mean_energy(energy, step_within(settled, top, tail), count);
        double floor_db = 10 * log10(fmax(noise, deepest));
        size_t crossing = step_within(step_at_level(line, floor_db), top + 1, count);
        bool is_truncated = step_at_level(line, floor_db - SETTLED_DB / 2) > (double)tail;
        *floor = (noise_floor){.is_truncated = is_truncated, .crossing = crossing};
        floor->noise = floor->is_truncated ? 0 : noise;

        double first = step_at_level(line, floor_db + CLEAR_DB + LATE_RANGE_DB);
        double end = step_at_level(line, floor_db + CLEAR_DB);
        floor->late = line;
        fit_blocks(energy, step_within(first, top, count), step_within(end, top, count),
                   step_within(-BLOCK_DB / line.db_per_step, 1, count), floor->noise, &line);
        /* A line that has jumped to another part of the envelope says nothing of this crossing. */
        double moved_db = level_at_step(line, crossing) - level_at_step(floor->late, crossing);
        if (fabs(moved_db) < LATE_RANGE_DB)
            floor->late = line;
    }
    return true;
}

/* ---- The decay curve and its regression lines ---- */

/* Lundeby's first blocks run from 10 ms in wide bands to 50 ms in narrow ones. */
#define SHORTEST_BLOCK_S 0.01
#define LONGEST_BLOCK_S 0.05

/* Ours: interrupted noise is averaged over the time in which it falls this far. */
#define SMOOTHING_DB 4.0
/* Ours: a floor is stable if it lasts this long, and its second half is this near its first. */
#define STABLE_FLOOR_S 0.3
#define STABLE_FLOOR_DB 3.0

/* Ours: a band's sound is late if its curve is still within LATE_DB of the top after this long, and
 * after this share of the time that it takes to fall through the evaluation range. */
#define LATE_DB 0.1
#define LATE_S 0.03
#define LATE_SHARE 0.15

/* Ours: with less range than this ahead of a fade, a slow decay cannot be told from a floor. */
#define MIN_FADED_RANGE_DB 30.0

/* Ours: bandwidth times duration, under which a slow stretch of a curve may be chance. */
#define MIN_KINK_BT 15.0

enum { REFITS = 4 };

const tw_evaluation_range tw_evaluation_ranges[TW_DECAY_TIMES] = {
    {"EDT", 0, -10, 16}, {"T20", -5, -25, 4}, {"T30", -5, -35, 4}};

typedef struct curve {
    double *db;
    size_t count;
    double first_s; /* the time of the first level */
    double range_db;
} curve;

tw_band_decay tw_no_decay(tw_decay_status status)
{
    tw_band_decay decay = {.range_db = NAN, .steepening = NAN};
    for (int i = 0; i < TW_DECAY_TIMES; i++)
        decay.fits[i] = (tw_decay_fit){status, NAN, NAN};
    return decay;
}

static double late_energy(const noise_floor *floor)
{
    return tw_tau(-level_at_step(floor->late, floor->crossing));
}

/* The integral starts from the energy that the late slope would have after the crossing, which
 * is a geometric series. Without it the curve would plunge at its end, and the times would read
 * short. */
static void schroeder_integrate(const tw_band_energy *energy, const noise_floor *floor, curve *out)
{
    assert(floor->crossing > 0 && floor->crossing <= energy->count);
    double tail_energy = late_energy(floor) / (1 - tw_tau(-floor->late.db_per_step)),
           sum = tail_energy;
    out->count = floor->crossing;
    for (size_t i = out->count; i-- > 0;) {
        sum += energy->steps[i] - floor->noise;
        out->db[i] = fmax(sum, tail_energy);
    }
    double all = out->db[0] + energy->before;
    for (size_t i = 0; i < out->count; i++)
        out->db[i] = -tw_loss_db(out->db[i] / all);
    out->range_db = tw_loss_db(tail_energy / all);
}

/* The curve of interrupted noise. A moving average calms its fluctuations, and leaves the slope
 * of an exponential as it is. */
static void smooth_envelope(const tw_band_energy *energy, const noise_floor *floor, curve *out)
{
    size_t width =
        (size_t)tw_clamp(-SMOOTHING_DB / floor->late.db_per_step, 1, (double)floor->crossing);
    double min_energy = late_energy(floor);
    out->count = floor->crossing - width + 1;
    out->first_s += (double)width / 2 * energy->step_s;
    /* The running sum starts at the quiet end, which would otherwise be lost in the rounding
     * error of the loud one. */
    double mean = tw_mean_energy(energy->steps, out->count - 1, floor->crossing);
    for (size_t i = out->count; i-- > 0;) {
        out->db[i] = -tw_loss_db(fmax(mean - floor->noise, min_energy) / energy->before);
        if (i > 0)
            mean += (energy->steps[i - 1] - energy->steps[i - 1 + width]) / (double)width;
    }
    out->range_db = tw_loss_db(min_energy / energy->before);
}

static size_t first_under(const curve *levels, double level_db)
{
    size_t step = 0;
    while (step < levels->count && levels->db[step] > level_db)
        step++;
    return step;
}

static bool fit_steps(const curve *levels, double first, double end, decay_line *line)
{
    tw_line_fit fit = {0};
    for (size_t i = (size_t)fmax(first, 0); i < levels->count && (double)i < end; i++)
        tw_line_fit_add(&fit, (double)i, levels->db[i]);
    return fit_falling_line(&fit, line);
}

/* A Schroeder curve crosses each level once, but noise crosses it many times, first in a dip. So
 * for noise the line is fitted again between the points where it crosses the range's ends
 * itself, starting below the knee that smoothing has rounded. */
static bool fit_range(const curve *levels, const tw_evaluation_range *range, bool is_noise,
                      decay_line *line)
{
    double first = range->top_db < 0 ? (double)first_under(levels, range->top_db) : 0;
    bool falls = fit_steps(levels, first, (double)first_under(levels, range->bottom_db), line);
    for (int i = 0; falls && is_noise && i < REFITS; i++) {
        first = step_at_level(*line, fmin(range->top_db, -SMOOTHING_DB / 2));
        falls = fit_steps(levels, first, step_at_level(*line, range->bottom_db), line);
    }
    return falls;
}

/* A click just ahead of a response is taken for its onset. The curve then starts with a shelf,
 * which would lengthen a fit from 0 dB. A narrow band may start quietly by chance. */
static bool arrives_late(const tw_band_energy *energy, const curve *levels, double bottom_db)
{
    double shelf = (double)first_under(levels, -LATE_DB);
    return shelf * energy->step_s > LATE_S + 2 / (energy->high_hz - energy->low_hz) &&
           shelf > LATE_SHARE * (double)first_under(levels, bottom_db);
}

static tw_decay_fit fit_time(const tw_band_energy *energy, const noise_floor *floor,
                             const curve *levels, const tw_evaluation_range *range)
{
    if (levels->range_db < TW_DECAY_MARGIN_DB - range->bottom_db)
        return (tw_decay_fit){floor->is_truncated ? TW_DECAY_TRUNCATED : TW_DECAY_IN_NOISE, NAN,
                              NAN};
    if (range->top_db == 0 && !energy->is_interrupted &&
        arrives_late(energy, levels, range->bottom_db))
        return (tw_decay_fit){TW_DECAY_LATE, NAN, NAN};

    decay_line line = floor->late;
    bool falls = fit_range(levels, range, energy->is_interrupted, &line);
    double db_per_s = line.db_per_step / energy->step_s, time_s = -60 / db_per_s;
    if (time_s * (energy->high_hz - energy->low_hz) < range->min_bt)
        return (tw_decay_fit){TW_DECAY_TOO_FAST, NAN, NAN};
    double start_db = line.start_db - db_per_s * levels->first_s;
    if (!falls || start_db < (range->top_db + range->bottom_db) / 2)
        return (tw_decay_fit){energy->is_interrupted ? TW_DECAY_NONE : TW_DECAY_DIRECT, NAN, NAN};
    return (tw_decay_fit){TW_DECAY_FOUND, time_s, start_db};
}

/* The steps in which the curve falls from one level to another, or NaN if it ends first. */
static double steps_between(const curve *levels, double top_db, double bottom_db)
{
    size_t top = first_under(levels, top_db), bottom = first_under(levels, bottom_db);
    return bottom < levels->count ? (double)(bottom - top) : NAN;
}

static double steepening(const curve *levels)
{
    double bottom_db = tw_clamp(2 - levels->range_db, -60, -50);
    return steps_between(levels, -10, -30) / steps_between(levels, bottom_db + 20, bottom_db);
}

/* If both T20 and T30 lie mostly on the second of two slopes, they agree, and their ratio shows no
 * curvature. So the two halves of T20's range are compared as well. */
static bool is_kinked(const tw_band_energy *energy, const curve *levels)
{
    double upper = steps_between(levels, -5, -15), lower = steps_between(levels, -15, -25);
    return lower > TW_KINK_RATIO * upper &&
           lower * energy->step_s * (energy->high_hz - energy->low_hz) > MIN_KINK_BT;
}

static void keep_points(const curve *levels, double step_s, tw_band_decay *decay)
{
    size_t stride = levels->count / (TW_DECAY_POINTS - 1) + 1;
    decay->points[decay->point_count++] = (struct tw_decay_point){0, 0};
    for (size_t i = 0; i < levels->count; i += stride)
        decay->points[decay->point_count++] = (struct tw_decay_point){
            (float)(levels->first_s + (double)i * step_s), (float)levels->db[i]};
}

static bool is_floor_stable(const tw_band_energy *energy, const noise_floor *floor)
{
    size_t first = floor->crossing, end = energy->count, middle = (first + end) / 2;
    return !floor->is_truncated && (double)(end - first) * energy->step_s >= STABLE_FLOOR_S &&
           tw_mean_energy(energy->steps, middle, end) >
               tw_mean_energy(energy->steps, first, middle) * tw_tau(STABLE_FLOOR_DB);
}

tw_band_decay tw_band_decay_of(const tw_band_energy *whole, double *curve_db)
{
    double block_s =
        tw_clamp(2 / (whole->high_hz - whole->low_hz), SHORTEST_BLOCK_S, LONGEST_BLOCK_S);
    size_t block = (size_t)(block_s / whole->step_s);
    tw_band_energy unfaded = *whole;
    unfaded.count = tw_steps_before_fade(whole, block);
    const tw_band_energy *energy = &unfaded;
    noise_floor floor;
    if (!lundeby(energy->steps, energy->count, block, &floor))
        return tw_no_decay(TW_DECAY_NONE);

    curve levels = {.first_s = tw_band_delay_s(energy->low_hz, energy->high_hz)};
    levels.db = curve_db;
    (energy->is_interrupted ? smooth_envelope : schroeder_integrate)(energy, &floor, &levels);
    tw_band_decay decay = {.range_db = levels.range_db, .is_faded = energy->count < whole->count};
    decay.has_stable_floor = is_floor_stable(energy, &floor);
    for (int i = 0; i < TW_DECAY_TIMES; i++)
        decay.fits[i] = decay.is_faded && levels.range_db < MIN_FADED_RANGE_DB
                            ? (tw_decay_fit){TW_DECAY_TRUNCATED, NAN, NAN}
                            : fit_time(energy, &floor, &levels, &tw_evaluation_ranges[i]);
    decay.steepening = energy->is_interrupted ? NAN : steepening(&levels);
    decay.is_kinked = decay.fits[TW_T20].status == TW_DECAY_FOUND && is_kinked(energy, &levels);
    keep_points(&levels, energy->step_s, &decay);
    return decay;
}

double tw_decay_curvature_percent(const tw_band_decay *decay)
{
    return 100 * (decay->fits[TW_T30].time_s / decay->fits[TW_T20].time_s - 1);
}
