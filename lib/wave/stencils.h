/* The finite volumes, compiled to what the kernels run: for each plane, rows of cells that share
 * one stencil. Solids and air that the source cannot reach are in no row, and cost nothing. */
#ifndef TW_WAVE_STENCILS_H
#define TW_WAVE_STENCILS_H

#include "wave/kernels.h"
#include "wave/voxels.h"

/* One term of a weighted sum of pressures. */
typedef struct tw_tap {
    uint32_t slot;
    float weight;
} tw_tap;

/* A volume that shares its cell with other air, or is linked to one that does, as beside a sheet.
 * It steps as a tw_wall_row does, but names its neighbours. */
typedef struct tw_split_cell {
    uint32_t slot;
    uint32_t first_tap, end_tap;
    float inertia;
} tw_split_cell;

/* Where a plane's entries begin in each list. */
typedef struct tw_plane_start {
    size_t air, walls, split, layers;
    double effort; /* of all earlier planes, in updates of free air */
} tw_plane_start;

/* What other cells cost beside one of free air. */
enum { TW_WALL_ROW_EFFORT = 16, TW_SPLIT_CELL_EFFORT = 16, TW_LAYER_CELL_EFFORT = 4 };

typedef struct tw_stencils {
    tw_wave_grid grid;
    TW_ARRAY(tw_cell_row) air;
    TW_ARRAY(tw_wall_row) walls;
    TW_ARRAY(tw_split_cell) split;
    TW_ARRAY(tw_tap) split_taps;
    TW_ARRAY(tw_layer_row) layers;
    tw_plane_start *planes;         /* and one more, for the end */
    float *sides[3], *centres[3];   /* the layer's B along each axis */
    size_t slot_count, state_count; /* of pressures, and of the layer's states */
    size_t volume_count;            /* that a step updates */
    tw_arena arena;
} tw_stencils;

/* The stencils start as {0}, and are the caller's to free even on failure. */
tw_status tw_stencils_compile(const tw_voxels *voxels, tw_stencils *stencils, tw_error *error);
void tw_stencils_free(tw_stencils *stencils);

/* What a step adds to a volume's pressure for each unit that flows into it. */
double tw_voxel_gain(const tw_voxel_node *node);

#endif
