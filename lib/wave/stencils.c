#include "wave/stencils.h"

#include <stdlib.h>

/* The layer's damping grows with the cube of the depth, to where a wave that crosses it and comes
 * back has lost this many nepers. */
#define ROUND_TRIP_NEPERS 20.0

static float layer_decay(const tw_wave_grid *grid, int axis, double at)
{
    double deepest = 2 * ROUND_TRIP_NEPERS / grid->layer * sqrt(TW_COURANT_SQUARED);
    return (float)(1 / (1 + deepest * pow(tw_grid_depth(grid, axis, at) / grid->layer, 3)));
}

static bool grade_layers(tw_stencils *stencils)
{
    for (int axis = 0; axis < 3; axis++) {
        int count = stencils->grid.cells[axis] + TW_WAVE_LANES + 1;
        stencils->sides[axis] = tw_arena_alloc(&stencils->arena, count, sizeof(float));
        stencils->centres[axis] = tw_arena_alloc(&stencils->arena, count, sizeof(float));
        if (!stencils->sides[axis] || !stencils->centres[axis])
            return false;
        for (int i = 0; i < count; i++) {
            stencils->sides[axis][i] = layer_decay(&stencils->grid, axis, i);
            stencils->centres[axis][i] = layer_decay(&stencils->grid, axis, i + 0.5);
        }
    }
    return true;
}

/* The faces' loss is centred in time, so it is stable at any admittance. */
static double damping(const tw_voxel_node *node)
{
    return sqrt(TW_COURANT_SQUARED) * node->admittance / (2 * node->volume);
}

double tw_voxel_gain(const tw_voxel_node *node)
{
    return 1 / (node->volume * (1 + damping(node)));
}

/* A volume's stencil. Where it has several links one way, the last stands in the arrays. */
typedef struct stencil {
    tw_wall_row row; /* of this one cell */
    uint32_t neighbours[TW_DIRECTIONS];
    bool is_air, is_split;
} stencil;

typedef struct compiler {
    const tw_voxels *voxels;
    tw_stencils *stencils;
    stencil air;          /* of the cell at slot 0 */
    size_t layer_rows[3]; /* for each axis, 1 + the index of the row that may grow, or 0 */
    double effort;
} compiler;

static stencil air_stencil(const compiler *job, uint32_t cell)
{
    stencil moved = job->air;
    moved.row.cells.first = cell;
    for (int direction = 0; direction < TW_DIRECTIONS; direction++)
        moved.neighbours[direction] += cell;
    return moved;
}

static bool add_split_cell(compiler *job, const stencil *own, const tw_tap *taps, size_t count)
{
    tw_stencils *stencils = job->stencils;
    uint32_t first = (uint32_t)stencils->split_taps.count;
    for (size_t i = 0; i < count; i++)
        if (!TW_ARRAY_PUSH(&stencils->split_taps, taps[i]))
            return false;
    job->effort += TW_SPLIT_CELL_EFFORT;
    return TW_ARRAY_PUSH(
        &stencils->split,
        (tw_split_cell){own->row.cells.first, first, first + (uint32_t)count, own->row.inertia});
}

/* Also adds the volume if it is split. */
static bool node_stencil(compiler *job, tw_voxel voxel, stencil *own)
{
    tw_voxel_node node = tw_voxel_read(job->voxels, voxel);
    tw_voxel_link links[TW_MAX_LINKS];
    tw_tap taps[TW_MAX_LINKS];
    size_t count = tw_voxel_links(job->voxels, voxel, links);
    const stencil usual = air_stencil(job, node.cell);
    *own = usual;
    own->row = (tw_wall_row){{node.slot, 1},
                             .inertia = (float)((1 - damping(&node)) / (1 + damping(&node)))};
    own->is_split = node.slot != node.cell;
    for (size_t i = 0; i < count; i++) {
        int direction = links[i].direction;
        taps[i] = (tw_tap){tw_voxel_read(job->voxels, links[i].to).slot,
                           (float)(TW_COURANT_SQUARED * links[i].aperture * tw_voxel_gain(&node))};
        own->neighbours[direction] = taps[i].slot;
        own->row.weights[direction] = taps[i].weight;
        own->is_split |= taps[i].slot != usual.neighbours[direction];
    }
    own->is_air = !own->is_split && own->row.inertia == 1;
    for (int direction = 0; direction < TW_DIRECTIONS; direction++)
        own->is_air &= own->row.weights[direction] == TW_AIR_WEIGHT;
    return !own->is_split || add_split_cell(job, own, taps, count);
}

/* Run-length encoding: a cell joins the row before it if it follows that and is alike. */
static bool extend(tw_cell_row *row, const stencil *own)
{
    bool follows = row->first + row->count == own->row.cells.first;
    row->count += follows;
    return follows;
}

static bool add_to_rows(compiler *job, const stencil *own)
{
    tw_stencils *stencils = job->stencils;
    job->effort++;
    if (own->is_air)
        return (stencils->air.count &&
                extend(&stencils->air.items[stencils->air.count - 1], own)) ||
               TW_ARRAY_PUSH(&stencils->air, own->row.cells);
    if (stencils->walls.count > 0) {
        tw_wall_row *last = &stencils->walls.items[stencils->walls.count - 1];
        bool is_alike = last->inertia == own->row.inertia;
        for (int direction = 0; direction < TW_DIRECTIONS; direction++)
            is_alike &= last->weights[direction] == own->row.weights[direction];
        if (is_alike && extend(&last->cells, own))
            return true;
    }
    job->effort += TW_WALL_ROW_EFFORT;
    return TW_ARRAY_PUSH(&stencils->walls, own->row);
}

static bool add_to_layer(compiler *job, const stencil *own, int axis, int at)
{
    tw_stencils *stencils = job->stencils;
    int down = 2 * axis, up = down + 1;
    tw_layer_row row = {own->row.cells,
                        {own->neighbours[down], own->neighbours[up]},
                        {own->row.weights[down], own->row.weights[up]},
                        axis == 0,
                        stencils->sides[axis] + at,
                        stencils->centres[axis] + at,
                        0};
    job->effort += TW_LAYER_CELL_EFFORT;
    if (job->layer_rows[axis] && !own->is_split) {
        tw_layer_row *last = &stencils->layers.items[job->layer_rows[axis] - 1];
        if (last->weights[0] == row.weights[0] && last->weights[1] == row.weights[1] &&
            extend(&last->cells, own))
            return true;
    }
    job->layer_rows[axis] = own->is_split ? 0 : stencils->layers.count + 1;
    return TW_ARRAY_PUSH(&stencils->layers, row);
}

static bool add_volume(compiler *job, tw_voxel voxel, const int cell[3])
{
    const tw_wave_grid *grid = &job->voxels->grid;
    stencil own;
    job->stencils->volume_count++;
    if (voxel < job->voxels->cell_count)
        own = air_stencil(job, voxel);
    else if (!node_stencil(job, voxel, &own))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (tw_grid_depth(grid, axis, cell[axis] + 0.5) > 0 &&
            !add_to_layer(job, &own, axis, cell[axis]))
            return false;
    return own.is_split || add_to_rows(job, &own);
}

static bool add_planes(compiler *job)
{
    const tw_voxels *voxels = job->voxels;
    tw_stencils *stencils = job->stencils;
    const int *cells = voxels->grid.cells;
    size_t index = 0;
    for (int z = 0; z <= cells[2]; z++) {
        stencils->planes[z] =
            (tw_plane_start){stencils->air.count, stencils->walls.count, stencils->split.count,
                             stencils->layers.count, job->effort};
        for (int y = 0; y < cells[1] && z < cells[2]; y++) {
            for (int x = 0; x < cells[0]; x++, index++) {
                tw_voxel first = tw_voxel_at(voxels, index);
                for (size_t i = 0, count = tw_voxels_in(voxels, index); i < count; i++)
                    if (tw_voxel_read(voxels, first + (tw_voxel)i).is_air &&
                        !add_volume(job, first + (tw_voxel)i, (const int[]){x, y, z}))
                        return false;
            }
        }
    }
    return true;
}

tw_status tw_stencils_compile(const tw_voxels *voxels, tw_stencils *stencils, tw_error *error)
{
    compiler job = {voxels, stencils, .air = {{{0, 1}, .inertia = 1}, .is_air = true}};
    for (int direction = 0; direction < TW_DIRECTIONS; direction++) {
        uint32_t stride = (uint32_t)tw_grid_stride(&voxels->grid, direction / 2);
        job.air.neighbours[direction] = direction % 2 ? stride : 0 - stride;
        job.air.row.weights[direction] = TW_AIR_WEIGHT;
    }
    stencils->grid = voxels->grid;
    stencils->slot_count = voxels->slot_count;
    stencils->planes =
        tw_arena_alloc(&stencils->arena, voxels->grid.cells[2] + 1, sizeof *stencils->planes);
    if (!stencils->planes || !grade_layers(stencils) || !add_planes(&job))
        return tw_fail_memory(error);
    for (size_t i = 0; i < stencils->layers.count; i++) {
        stencils->layers.items[i].states = stencils->state_count;
        stencils->state_count += 3 * tw_layer_row_room(&stencils->layers.items[i]);
    }
    return TW_OK;
}

void tw_stencils_free(tw_stencils *stencils)
{
    free(stencils->air.items);
    free(stencils->walls.items);
    free(stencils->split.items);
    free(stencils->split_taps.items);
    free(stencils->layers.items);
    tw_arena_free(&stencils->arena);
}
