/* One leapfrog step of the 7-point scheme, over rows of cells that are alike.
 *
 * Each kernel reads the pressures `now`, and turns those of the step before into those of the
 * `next`, in place. The AVX2 kernels do the same operations in the same order, without fused
 * multiply-adds, so they give the same bits as their scalar references. */
#ifndef TW_WAVE_KERNELS_H
#define TW_WAVE_KERNELS_H

#include "base/cpu.h"
#include "wave/grid.h"

enum { TW_WAVE_LANES = 8 };

typedef struct tw_pressures {
    const float *now;
    float *next;
    ptrdiff_t row, plane; /* the strides of y and z */
} tw_pressures;

/* Consecutive slots along x. */
typedef struct tw_cell_row {
    uint32_t first, count;
} tw_cell_row;

/* Beside a face: next = now + inertia (now - before) + sum of weight (neighbour - now). */
typedef struct tw_wall_row {
    tw_cell_row cells;
    float weights[TW_DIRECTIONS], inertia;
} tw_wall_row;

/* The convolutional perfectly matched layer (PML), along one axis, added to a step that has been
 * taken without it. Stretching the axis filters each difference along it by 1 / (1 + sigma / s),
 * with the one-pole state psi = B psi + (B - 1) difference, and B = 1 / (1 + sigma dt).
 *
 * A cell keeps its own copy of the states of its two sides, so that no cell waits for another. */
typedef struct tw_layer_row {
    tw_cell_row cells;
    uint32_t neighbours[2]; /* the slots below and above the first cell */
    float weights[2];
    bool is_graded;     /* the axis is x, so B changes along the row */
    const float *sides; /* B at the first cell's lower side; its upper side's follows */
    const float *centres;
    size_t states; /* where its three arrays of states begin, each of tw_layer_row_room() */
} tw_layer_row;

static inline size_t tw_layer_row_room(const tw_layer_row *row)
{
    size_t count = row->cells.count;
    return count == 1 ? 1 : (count + TW_WAVE_LANES - 1) / TW_WAVE_LANES * TW_WAVE_LANES;
}

void tw_step_air(tw_pressures field, const tw_cell_row *rows, size_t count);
void tw_step_walls(tw_pressures field, const tw_wall_row *rows, size_t count);
void tw_step_layer(tw_pressures field, const tw_layer_row *rows, size_t count, float *states);

#if TW_HAS_AVX2
/* These may read a vector beyond a row and its arrays of B. */
void tw_step_air_avx2(tw_pressures field, const tw_cell_row *rows, size_t count);
void tw_step_walls_avx2(tw_pressures field, const tw_wall_row *rows, size_t count);
void tw_step_layer_avx2(tw_pressures field, const tw_layer_row *rows, size_t count, float *states);
#endif

#define TW_AIR_WEIGHT ((float)TW_COURANT_SQUARED)
#define TW_AIR_CENTRE ((float)(2 - 6 * TW_COURANT_SQUARED))

static inline void tw_step_air_cell(tw_pressures field, size_t at)
{
    const float *u = field.now + at;
    float around =
        ((u[-1] + u[1]) + (u[-field.row] + u[field.row])) + (u[-field.plane] + u[field.plane]);
    field.next[at] = TW_AIR_WEIGHT * around + (TW_AIR_CENTRE * u[0] - field.next[at]);
}

static inline void tw_step_wall_cell(tw_pressures field, const tw_wall_row *row, size_t at)
{
    const float *u = field.now + at, *w = row->weights;
    float x = w[0] * (u[-1] - u[0]) + w[1] * (u[1] - u[0]);
    float y = w[2] * (u[-field.row] - u[0]) + w[3] * (u[field.row] - u[0]);
    float z = w[4] * (u[-field.plane] - u[0]) + w[5] * (u[field.plane] - u[0]);
    field.next[at] = u[0] + ((x + y) + (z + row->inertia * (u[0] - field.next[at])));
}

#endif
