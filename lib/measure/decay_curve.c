#include "measure/decay_curve.h"

#include "base/units.h"
#include "measure/decay_floor.h"
#include "measure/take.h"

/* Lundeby's first blocks run from 10 ms in wide bands to 50 ms in narrow ones. */
#define SHORTEST_BLOCK_S 0.01
#define LONGEST_BLOCK_S 0.05

/* Ours: interrupted noise is averaged over the time in which it falls this far. */
#define SMOOTHING_DB 4.0
/* Ours: a floor is sure if it lasts this long, and its second half is this near its first. */
#define SURE_FLOOR_S 0.3
#define SURE_FLOOR_DB 3.0

enum { REFITS = 4 };

const tw_decay_span tw_decay_spans[TW_DECAY_TIMES] = {
    {"EDT", 0, -10, 16}, {"T20", -5, -25, 4}, {"T30", -5, -35, 4}};

typedef struct curve {
    double *db;
    size_t count;
    double first_s; /* the time of the first level */
    double range_db;
} curve;

tw_band_decay tw_no_decay(tw_decay_gap gap)
{
    tw_band_decay decay = {.range_db = NAN};
    for (int i = 0; i < TW_DECAY_TIMES; i++)
        decay.fits[i] = (tw_decay_fit){gap, NAN, NAN};
    return decay;
}

static double late_energy(const tw_decay_floor *floor)
{
    return tw_tau(-floor->late.start_db - floor->late.db_per_step * (double)floor->crossing);
}

static void integrate(const tw_band_energy *energy, const tw_decay_floor *floor, curve *out)
{
    double beyond = late_energy(floor) / (1 - tw_tau(-floor->late.db_per_step)), sum = beyond;
    out->count = floor->crossing;
    for (size_t i = out->count; i-- > 0;) {
        sum += energy->steps[i] - floor->noise;
        out->db[i] = fmax(sum, beyond);
    }
    double all = out->db[0] + energy->before;
    for (size_t i = 0; i < out->count; i++)
        out->db[i] = -tw_loss_db(out->db[i] / all);
    out->range_db = tw_loss_db(beyond / all);
}

/* A moving mean leaves the slope of an exponential as it is. */
static void smooth(const tw_band_energy *energy, const tw_decay_floor *floor, curve *out)
{
    size_t width =
        (size_t)tw_clamp(-SMOOTHING_DB / floor->late.db_per_step, 1, (double)floor->crossing);
    double least = late_energy(floor);
    out->count = floor->crossing - width + 1;
    out->first_s += (double)width / 2 * energy->step_s;
    /* From the quiet end, where a running sum would otherwise be all rounding. */
    double mean = tw_mean_energy(energy->steps, out->count - 1, floor->crossing);
    for (size_t i = out->count; i-- > 0;) {
        out->db[i] = -tw_loss_db(fmax(mean - floor->noise, least) / energy->before);
        if (i > 0)
            mean += (energy->steps[i - 1] - energy->steps[i - 1 + width]) / (double)width;
    }
    out->range_db = tw_loss_db(least / energy->before);
}

static size_t first_under(const curve *levels, double level_db)
{
    size_t step = 0;
    while (step < levels->count && levels->db[step] > level_db)
        step++;
    return step;
}

static bool fit_steps(const curve *levels, double first, double end, tw_decay_line *line)
{
    tw_line_fit fit = {0};
    for (size_t i = (size_t)fmax(first, 0); i < levels->count && (double)i < end; i++)
        tw_line_fit_add(&fit, (double)i, levels->db[i]);
    return tw_line_fit_falls(&fit, line);
}

/* Noise crosses a level many times, first in a dip. Its span ends where the line crosses,
 * and starts below the knee that smoothing has rounded. */
static bool fit_span(const curve *levels, const tw_decay_span *span, bool is_noise,
                     tw_decay_line *line)
{
    double first = span->top_db < 0 ? (double)first_under(levels, span->top_db) : 0;
    bool falls = fit_steps(levels, first, (double)first_under(levels, span->bottom_db), line);
    for (int i = 0; falls && is_noise && i < REFITS; i++) {
        first = tw_line_step_at(*line, fmin(span->top_db, -SMOOTHING_DB / 2));
        falls = fit_steps(levels, first, tw_line_step_at(*line, span->bottom_db), line);
    }
    return falls;
}

static tw_decay_fit fit_time(const tw_band_energy *energy, const tw_decay_floor *floor,
                             const curve *levels, const tw_decay_span *span)
{
    if (levels->range_db < TW_DECAY_MARGIN_DB - span->bottom_db)
        return (tw_decay_fit){floor->is_cut ? TW_DECAY_CUT : TW_DECAY_IN_NOISE, NAN, NAN};

    tw_decay_line line = floor->late;
    bool falls = fit_span(levels, span, energy->is_interrupted, &line);
    double db_per_s = line.db_per_step / energy->step_s, time_s = -60 / db_per_s;
    if (time_s * (energy->high_hz - energy->low_hz) < span->least_bt)
        return (tw_decay_fit){TW_DECAY_TOO_FAST, NAN, NAN};
    double start_db = line.start_db - db_per_s * levels->first_s;
    if (!falls || start_db < (span->top_db + span->bottom_db) / 2)
        return (tw_decay_fit){energy->is_interrupted ? TW_DECAY_NONE : TW_DECAY_DIRECT, NAN, NAN};
    return (tw_decay_fit){TW_DECAY_FOUND, time_s, start_db};
}

static void keep_points(const curve *levels, double step_s, tw_band_decay *decay)
{
    size_t stride = levels->count / (TW_DECAY_POINTS - 1) + 1;
    decay->points[decay->point_count++] = (struct tw_decay_point){0, 0};
    for (size_t i = 0; i < levels->count; i += stride)
        decay->points[decay->point_count++] = (struct tw_decay_point){
            (float)(levels->first_s + (double)i * step_s), (float)levels->db[i]};
}

static bool is_sure(const tw_band_energy *energy, const tw_decay_floor *floor)
{
    size_t first = floor->crossing, end = energy->count, middle = (first + end) / 2;
    return !floor->is_cut && (double)(end - first) * energy->step_s >= SURE_FLOOR_S &&
           tw_mean_energy(energy->steps, middle, end) >
               tw_mean_energy(energy->steps, first, middle) * tw_tau(SURE_FLOOR_DB);
}

tw_band_decay tw_band_decay_of(const tw_band_energy *energy, double *curve_db)
{
    double block_s =
        tw_clamp(2 / (energy->high_hz - energy->low_hz), SHORTEST_BLOCK_S, LONGEST_BLOCK_S);
    tw_decay_floor floor;
    if (!tw_decay_floor_find(energy->steps, energy->count, (size_t)(block_s / energy->step_s),
                             &floor))
        return tw_no_decay(TW_DECAY_NONE);

    curve levels = {.first_s = tw_band_lead_s(energy->low_hz, energy->high_hz)};
    levels.db = curve_db;
    (energy->is_interrupted ? smooth : integrate)(energy, &floor, &levels);
    tw_band_decay decay = {.range_db = levels.range_db};
    decay.has_sure_floor = is_sure(energy, &floor);
    for (int i = 0; i < TW_DECAY_TIMES; i++)
        decay.fits[i] = fit_time(energy, &floor, &levels, &tw_decay_spans[i]);
    keep_points(&levels, energy->step_s, &decay);
    return decay;
}

double tw_decay_curvature_percent(const tw_band_decay *decay)
{
    return 100 * (decay->fits[TW_T30].time_s / decay->fits[TW_T20].time_s - 1);
}
