/* The deviation model of Valve's Steam Audio, 4.7 and later. It has no paper, and is written
 * from its formula. It knows only the angle t by which the shortest path turns at the edge E:
 *
 *                      . '
 *                E . '  t
 *            . ' # ` .
 *        . '     #     ` .
 *   S o'         #         `o R
 *
 * With X = 2kL sin^2(t / 2) and a fixed length L, the amplitude gain is
 *
 *   1 - sqrt(X) / (0.7 sqrt(X) + 1.2)          for X < 0.8
 *   (1 - 0.8 / (X + 1.25)^2) / sqrt(pi X)      beyond
 *
 * and 1 in line of sight. The insertion loss is -20 log10 of that gain. Valve made it gentler
 * than physics on purpose, so it predicts what that engine does and not what a real edge does.
 *
 * Tested against Steam Audio 4.8.0's own values in tests/diffraction/test_tables.c. */
#include "diffraction/diffraction.h"

#include "base/units.h"

/* Its own constants, whatever the scene's. */
#define LENGTH_M 0.05
#define SPEED_M_S 340.0

/* `turn` is sin^2(t / 2). */
static double turn_tau(double turn, double hz)
{
    double x = 2 * (2 * TW_PI * hz / SPEED_M_S) * LENGTH_M * turn;
    double gain = x < 0.8 ? 1 - sqrt(x) / (0.7 * sqrt(x) + 1.2)
                          : (1 - 0.8 / ((x + 1.25) * (x + 1.25))) / sqrt(TW_PI * x);
    return gain * gain;
}

static double turn_at(const tw_rectangle *rectangle, tw_vec3 bend)
{
    tw_vec3 change = tw_sub(tw_unit(tw_sub(rectangle->receiver, bend)),
                            tw_unit(tw_sub(bend, rectangle->source)));
    return tw_dot(change, change) / 4;
}

static void wedge_tau(const tw_wedge *wedge, const tw_frequencies *at, double *tau)
{
    /* Only the part of the path that is square to the edge turns. */
    double across = (wedge->source.r + wedge->receiver.r) / tw_wedge_shortest_m(wedge);
    double sine = across * fmin(cos((wedge->receiver.theta - wedge->source.theta) / 2), 0);
    for (int band = 0; band < at->count; band++)
        tau[band] = turn_tau(sine * sine, at->centre_hz[band]);
}

static void aperture_tau(const tw_rectangle *opening, const tw_frequencies *at, double *tau)
{
    double turn =
        tw_rectangle_is_crossed(opening) ? 0 : turn_at(opening, tw_rectangle_bend(opening));
    for (int band = 0; band < at->count; band++)
        tau[band] = turn_tau(turn, at->centre_hz[band]);
}

static void side_tau(const tw_rectangle *screen, tw_side side, const tw_frequencies *at,
                     double *tau)
{
    bool is_crossed = tw_rectangle_is_crossed(screen);
    double turn = is_crossed ? turn_at(screen, tw_rectangle_apex(screen, side)) : 0;
    for (int band = 0; band < at->count; band++)
        tau[band] = is_crossed ? turn_tau(turn, at->centre_hz[band]) : 1;
}

static void screen_tau(const tw_rectangle *screen, const tw_frequencies *at, double *tau)
{
    tw_energy_screen(screen, side_tau, at, tau);
}

const tw_diffraction tw_diffraction_steam = {"Steam Audio", wedge_tau, aperture_tau,
                                             screen_tau,    INFINITY,  false};
