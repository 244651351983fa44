/* One plane of the grid's cells, with each cell that a face cuts split into 8 x 8 x 8 subcells.
 *
 * It is the links that are voxelised, not the cells: the link between two neighbouring subcells is
 * shut if the line between their centres meets a face. So nothing needs an inside, and a sheet or
 * an open surface cannot leak. The subcells that stay linked within a cell are one of its parts.
 *
 *     +-----------/---+
 *     | a a a a a/b b |     a cell that a sheet cuts into two parts,
 *     | a a a a/b b b |     each of which has a pressure of its own
 *     | a a a/b b b b |
 *     +-----/---------+
 */
#ifndef TW_WAVE_SUBCELLS_H
#define TW_WAVE_SUBCELLS_H

#include "base/memory.h"
#include "wave/grid.h"

enum { TW_SUBCELLS = 8 };

/* A set of one cell's subcells: (x, y, z) is bit 8 y + x of word z. */
typedef struct tw_subcell_set {
    uint64_t words[TW_SUBCELLS];
} tw_subcell_set;

/* A face in subcells from the grid's origin. */
typedef struct tw_grid_face {
    double corners[3][3], normal[3];
    double low[3], high[3];
    double admittance; /* as a share of the air's */
} tw_grid_face;

typedef struct tw_cut_cell {
    tw_subcell_set shut[TW_DIRECTIONS]; /* the subcells whose link that way is shut */
    /* Of the first face that is met when going each way: where it is, and its admittance for each
     * unit of area as projected on that axis. */
    float face_at[TW_DIRECTIONS], admittance[TW_DIRECTIONS];
    uint32_t first_part, part_count;
} tw_cut_cell;

/* Starts as {0}, and is filled again for each plane. */
typedef struct tw_cut_plane {
    uint32_t *cut_at; /* for each cell, 1 + its index in `cells`, or 0 if it is whole */
    TW_ARRAY(tw_cut_cell) cells;
    TW_ARRAY(tw_subcell_set) parts;
} tw_cut_plane;

/* Finds the cut cells of plane z, and their parts. False when memory runs out. */
bool tw_cut_plane_fill(tw_cut_plane *plane, const tw_wave_grid *grid, const tw_grid_face *faces,
                       size_t face_count, int z);
void tw_cut_plane_free(tw_cut_plane *plane);

/* A cell of the plane with its parts. A whole cell has one part, and nothing shut. */
typedef struct tw_cell_parts {
    const tw_cut_cell *cell;
    const tw_subcell_set *parts;
    bool is_cut;
} tw_cell_parts;

tw_cell_parts tw_cut_plane_at(const tw_cut_plane *plane, size_t index);

/* A part's volume, as a share of the cell's. */
double tw_part_volume(const tw_subcell_set *part);

/* The faces that a part meets in one direction, as a share of a cell's side. */
double tw_part_wall_area(const tw_cut_cell *cell, const tw_subcell_set *part, int direction);

/* The share of a cell's upper side on an axis through which one of its parts is open to a part of
 * the next cell. */
double tw_part_aperture(const tw_cut_cell *cell, const tw_subcell_set *part, int axis,
                        const tw_subcell_set *next);

static inline bool tw_part_holds(const tw_subcell_set *part, const int subcell[3])
{
    return part->words[subcell[2] % TW_SUBCELLS] >>
               (subcell[1] % TW_SUBCELLS * TW_SUBCELLS + subcell[0] % TW_SUBCELLS) &
           1;
}

#endif
