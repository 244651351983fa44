#include "dsp/band_curve.h"

#include "base/linear.h"
#include "base/units.h"

#include <string.h>

enum {
    KNOTS = TW_CURVE_KNOTS,
    SPLINE_SPAN = 4,                                        /* the knots that shape one point */
    BAND_SPAN = SPLINE_SPAN + TW_CURVE_KNOTS_PER_THIRD - 1, /* and one third */
    NODES = 4,
    MAX_STEPS = 30,
    MAX_HALVINGS = 8,
    LOWEST_FULL_THIRD = TW_AT_80_HZ
};

#define CURVATURE_WEIGHT 1e-5
#define WEIGHT_PER_LOWER_THIRD 0.25
#define SETTLED_DB 0.002
#define NEPERS_PER_DB 0.23025850929940457 /* of power */

/* Gauss-Legendre quadrature between two knots. */
static const struct {
    double at, weight;
} nodes[NODES] = {{0.0694318442029737, 0.1739274225687269},
                  {0.3300094782075719, 0.3260725774312731},
                  {0.6699905217924281, 0.3260725774312731},
                  {0.9305681557970263, 0.1739274225687269}};

/* One term of the cost: weight * error^2, with the error's slope by each of a run of knots. */
typedef struct term {
    double weight, error;
    int first_knot, count;
    double slope[BAND_SPAN];
} term;

enum { TERMS = TW_THIRDS + KNOTS };

/* Knots beyond the ends repeat the last, which levels the curve off. */
static int held(int knot)
{
    return knot < 0 ? 0 : knot >= KNOTS ? KNOTS - 1 : knot;
}

/* The curve at `t` of the way from one knot to the next, and the shares of the four round it. */
static inline double spline(const tw_band_curve *curve, int knot, double t,
                            double share[SPLINE_SPAN])
{
    double s = 1 - t, level_db = 0;
    share[0] = s * s * s * (1.0 / 6);
    share[1] = 2.0 / 3 - t * t * (1 - t / 2);
    share[2] = 2.0 / 3 - s * s * (1 - s / 2);
    share[3] = t * t * t * (1.0 / 6);
    for (int i = 0; i < SPLINE_SPAN; i++)
        level_db += share[i] * curve->knots_db[held(knot - 1 + i)];
    return level_db;
}

double tw_band_curve_position(double hz)
{
    double thirds = 10 * log10(hz / tw_band_low_hz(tw_bands_all(TW_BANDS_THIRD), 0));
    return tw_clamp(thirds * TW_CURVE_KNOTS_PER_THIRD, -1, KNOTS);
}

void tw_band_curve_db(const tw_band_curve *curve, const double *positions, size_t count,
                      double *level_db)
{
    const double *db = curve->knots_db;
    for (size_t i = 0; i < count;) {
        /* The piece from this knot to the next, by powers of the way along it. */
        int knot = (int)(positions[i] + 1) - 1;
        double a = db[held(knot - 1)], b = db[held(knot)], c = db[held(knot + 1)],
               d = db[held(knot + 2)];
        double cubic[] = {(a + 4 * b + c) / 6, (c - a) / 2, (a + c) / 2 - b,
                          (d - a) / 6 + (b - c) / 2};
        do {
            double t = positions[i] - knot;
            level_db[i] = cubic[0] + t * (cubic[1] + t * (cubic[2] + t * cubic[3]));
        } while (++i < count && positions[i] >= knot && positions[i] < knot + 1);
    }
}

tw_band_curve tw_band_curve_through(const double level_db[TW_THIRDS])
{
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    tw_band_curve curve;
    for (int knot = 0; knot < KNOTS; knot++) {
        int below = tw_band_holding(thirds, (knot - 1) / TW_CURVE_KNOTS_PER_THIRD);
        int above = tw_band_holding(thirds, knot / TW_CURVE_KNOTS_PER_THIRD);
        curve.knots_db[knot] = (level_db[below] + level_db[above]) / 2;
    }
    return curve;
}

/* The lowest thirds are only a few hertz wide. Following them closely would ring for longer than
 * any filter lasts, so they give way to smoothness. */
static double band_weight(int third)
{
    return third >= LOWEST_FULL_THIRD ? 1 : pow(WEIGHT_PER_LOWER_THIRD, LOWEST_FULL_THIRD - third);
}

static term band_term(const tw_band_curve *curve, int third, double level_db)
{
    int first = third * TW_CURVE_KNOTS_PER_THIRD;
    term band = {.weight = band_weight(third), .first_knot = first - 1, .count = BAND_SPAN};
    double energy = 0;
    for (int piece = 0; piece < TW_CURVE_KNOTS_PER_THIRD; piece++) {
        for (int n = 0; n < NODES; n++) {
            double share[SPLINE_SPAN];
            double excess_db = spline(curve, first + piece, nodes[n].at, share) - level_db;
            double part = nodes[n].weight * exp(excess_db * NEPERS_PER_DB);
            energy += part;
            for (int i = 0; i < SPLINE_SPAN; i++)
                band.slope[piece + i] += part * share[i];
        }
    }
    for (int i = 0; i < BAND_SPAN; i++)
        band.slope[i] /= energy;
    band.error = 10 * log10(energy / TW_CURVE_KNOTS_PER_THIRD);
    return band;
}

static term curvature_term(const tw_band_curve *curve, int knot)
{
    const double *db = curve->knots_db;
    return (term){.weight = CURVATURE_WEIGHT,
                  .error = db[held(knot - 1)] - 2 * db[knot] + db[held(knot + 1)],
                  .first_knot = knot - 1,
                  .count = 3,
                  .slope = {1, -2, 1}};
}

/* Fills in the terms, and returns the cost. */
static double assess(const tw_band_curve *curve, const double *level_db, term terms[TERMS])
{
    for (int third = 0; third < TW_THIRDS; third++)
        terms[third] = band_term(curve, third, level_db[third]);
    for (int knot = 0; knot < KNOTS; knot++)
        terms[TW_THIRDS + knot] = curvature_term(curve, knot);

    double cost = 0;
    for (int i = 0; i < TERMS; i++)
        cost += terms[i].weight * terms[i].error * terms[i].error;
    return cost;
}

static bool gauss_newton_step(const term terms[TERMS], double step_db[KNOTS])
{
    double normal[KNOTS * KNOTS] = {0};
    memset(step_db, 0, KNOTS * sizeof *step_db);
    for (const term *t = terms; t < terms + TERMS; t++) {
        for (int i = 0; i < t->count; i++) {
            int row = held(t->first_knot + i);
            step_db[row] -= t->weight * t->slope[i] * t->error;
            for (int j = 0; j < t->count; j++)
                normal[row * KNOTS + held(t->first_knot + j)] +=
                    t->weight * t->slope[i] * t->slope[j];
        }
    }
    return tw_solve_linear(normal, step_db, KNOTS);
}

/* Takes as much of a step as lowers the cost. Returns the furthest that a knot moved. */
static double descend(tw_band_curve *curve, const double *level_db, term terms[TERMS], double *cost)
{
    double step_db[KNOTS];
    if (!gauss_newton_step(terms, step_db))
        return 0;
    for (int halvings = 0; halvings <= MAX_HALVINGS; halvings++) {
        tw_band_curve trial = *curve;
        double furthest_db = 0;
        for (int knot = 0; knot < KNOTS; knot++) {
            double move_db = ldexp(step_db[knot], -halvings);
            trial.knots_db[knot] += move_db;
            furthest_db = fmax(furthest_db, fabs(move_db));
        }
        double trial_cost = assess(&trial, level_db, terms);
        if (trial_cost < *cost) {
            *curve = trial;
            *cost = trial_cost;
            return furthest_db;
        }
    }
    return 0;
}

void tw_band_curve_fit(tw_band_curve *curve, const double level_db[TW_THIRDS])
{
    term terms[TERMS];
    double cost = assess(curve, level_db, terms);
    for (int step = 0; step < MAX_STEPS; step++)
        if (descend(curve, level_db, terms, &cost) < SETTLED_DB)
            return;
}
