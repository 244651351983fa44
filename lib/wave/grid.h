/* Places on the solver's grid, and the constants of its scheme.
 *
 *     | 0 | absorbing layer |        the domain        | absorbing layer | 0 |
 *     '------ border -------'
 *
 * Cells lie in memory with x fastest. A plane is all the cells of one z. */
#ifndef TW_WAVE_GRID_H
#define TW_WAVE_GRID_H

#include "wave/wave.h"

/* The square of the Courant number c dt / h. The 7-point scheme is stable up to 1/3. This lies just
 * below, and has so few bits that the weights of free air add up exactly in a float: otherwise a
 * closed room's mean pressure would grow by itself. */
#define TW_COURANT_SQUARED (341.0 / 1024)

enum {
    TW_LAYER_CELLS = 12,
    TW_STEPS_PER_SWEEP = 4, /* listeners are sampled once a sweep */
    TW_DIRECTIONS = 6       /* -x, +x, -y, +y, -z, +z: twice the axis, and 1 for upwards */
};

/* The pulse is -x exp(-x^2 / 2), a Gaussian's derivative, with x in units of this many steps. It
 * has no mean, and nothing at the wavelengths that the grid cannot carry, so listeners need only
 * be sampled once a sweep. */
#define TW_PULSE_WIDTH_STEPS 4.5
enum { TW_PULSE_CENTRE_STEP = 27 };

static inline double tw_grid_step_s(const tw_wave_grid *grid, double speed_m_s)
{
    return sqrt(TW_COURANT_SQUARED) * grid->step_m / speed_m_s;
}

static inline int tw_grid_border(const tw_wave_grid *grid)
{
    return grid->layer + 1;
}

/* From a cell's index to that of the next along an axis. That of "axis" 3 counts all the cells. */
static inline size_t tw_grid_stride(const tw_wave_grid *grid, int axis)
{
    size_t stride = 1;
    for (int below = 0; below < axis; below++)
        stride *= (size_t)grid->cells[below];
    return stride;
}

static inline size_t tw_grid_index(const tw_wave_grid *grid, const int cell[3])
{
    return ((size_t)cell[2] * grid->cells[1] + cell[1]) * grid->cells[0] + cell[0];
}

static inline void tw_grid_cell(const tw_wave_grid *grid, size_t index, int cell[3])
{
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = (int)(index % grid->cells[axis]);
        index /= grid->cells[axis];
    }
}

/* In cells from the origin, so that the centre of cell i is at i + 0.5. */
static inline void tw_grid_coordinates(const tw_wave_grid *grid, tw_vec3 point, double at[3])
{
    for (int axis = 0; axis < 3; axis++)
        at[axis] = tw_dot(tw_sub(point, grid->origin), grid->axes[axis]) / grid->step_m;
}

/* How far a coordinate lies within the absorbing layer, in cells; 0 in the domain. */
static inline double tw_grid_depth(const tw_wave_grid *grid, int axis, double at)
{
    int border = tw_grid_border(grid);
    return tw_max(tw_max(border - at, at - (grid->cells[axis] - border)), 0);
}

#endif
