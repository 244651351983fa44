/* The spaces that a mesh closes off, and which of them are matter. The rules are ours, and
 * docs/geometry.md lists them. */
#ifndef TW_GEOMETRY_MESH_CELLS_H
#define TW_GEOMETRY_MESH_CELLS_H

#include "geometry/mesh/topology.h"

#define TW_NO_SIDE UINT32_MAX

typedef enum tw_filling {
    TW_FILLING_MATTER,
    TW_FILLING_AIR,   /* a room drawn as one skin */
    TW_FILLING_CAVITY /* air inside the matter of its container */
} tw_filling;

/* Finds the tag that covers more than half of an area, if one does (Boyer and Moore's vote). */
typedef struct tw_vote {
    tw_tag tag;
    double lead_m2;
} tw_vote;

void tw_vote_for(tw_vote *vote, tw_tag tag, double area_m2);

typedef struct tw_mesh_cell {
    tw_filling filling;
    const struct tw_mesh_cell *container; /* the smallest cell round it, if it might be a cavity */
    tw_vote vote;
    tw_bounds bounds;
    double volume_m3, area_m2;
    double outward_m2, inward_m2; /* by the winding of its faces */
    double shared_m2;             /* of single faces with another cell behind them */
    double nested_m3;             /* of the cells whose container it is */
    bool adjoins_room;
    uint32_t first_side;
} tw_mesh_cell;

typedef struct tw_mesh_cells {
    TW_ARRAY(tw_mesh_cell) list;
    uint32_t *of_side;   /* 1 + the cell that each side looks into, or 0 */
    uint32_t *next_side; /* of the same cell */
} tw_mesh_cells;

/* Faces that bound a cell become spent. `cells` starts as {0}; the caller frees its list, and the
 * rest is in the topology's arena. */
tw_status tw_find_cells(tw_topology *topology, tw_mesh_cells *cells, tw_error *error);

/* Decides each cell's filling. */
tw_status tw_fill_cells(const tw_mesh *mesh, const tw_topology *topology, tw_mesh_cells *cells,
                        tw_error *error);

/* NULL for a side that looks into none. */
static inline tw_mesh_cell *tw_cell_of(const tw_mesh_cells *cells, uint32_t side)
{
    return cells->of_side[side] ? &cells->list.items[cells->of_side[side] - 1] : NULL;
}

#endif
