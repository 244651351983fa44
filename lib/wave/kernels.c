#include "wave/kernels.h"

void tw_step_air(tw_pressures field, const tw_cell_row *rows, size_t count)
{
    for (const tw_cell_row *row = rows; row < rows + count; row++)
        for (size_t i = 0; i < row->count; i++)
            tw_step_air_cell(field, row->first + i);
}

void tw_step_walls(tw_pressures field, const tw_wall_row *rows, size_t count)
{
    for (const tw_wall_row *row = rows; row < rows + count; row++)
        for (size_t i = 0; i < row->cells.count; i++)
            tw_step_wall_cell(field, row, row->cells.first + i);
}

/* Advances a state, and returns what it adds to its input. */
static float stretch(float *state, float decay, float input)
{
    return *state = decay * (*state + input) - input;
}

void tw_step_layer(tw_pressures field, const tw_layer_row *rows, size_t count, float *states)
{
    for (const tw_layer_row *row = rows; row < rows + count; row++) {
        size_t room = tw_layer_row_room(row);
        for (size_t i = 0; i < row->cells.count; i++) {
            size_t at = row->cells.first + i, depth = row->is_graded ? i : 0;
            float *state = states + row->states + i;
            float lower = row->weights[0] * (field.now[at] - field.now[row->neighbours[0] + i]);
            float upper = row->weights[1] * (field.now[row->neighbours[1] + i] - field.now[at]);
            float added = stretch(state + room, row->sides[depth + 1], upper) -
                          stretch(state, row->sides[depth], lower);
            field.next[at] +=
                added + stretch(state + 2 * room, row->centres[depth], (upper - lower) + added);
        }
    }
}
