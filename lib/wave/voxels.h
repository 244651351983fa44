/* The air as finite volumes, and the apertures between them: the cut-cell method.
 *
 * A whole cell is one volume. A cell that faces cut has one for each of its parts (subcells.h), so
 * a wall acts where it stands and not at the nearest side of a cell, and one that is thinner than
 * a cell still has two sides. With V a volume, A its apertures and b its faces' admittance,
 *
 *     V u'' + (c / h) b u' = (c / h)^2 sum over the links of A (u_next - u)
 *
 * A link has one aperture for both of its ends, so the scheme conserves energy. Only the air that
 * is joined to the source takes part. */
#ifndef TW_WAVE_VOXELS_H
#define TW_WAVE_VOXELS_H

#include "wave/subcells.h"

/* Names a volume: the index of a whole cell that has no node, or else the number of cells plus
 * that of its node. */
typedef uint32_t tw_voxel;

typedef struct tw_voxel_link {
    tw_voxel to;
    uint32_t next; /* 1 + the index of its node's next link, or 0 */
    float aperture;
    int direction;
} tw_voxel_link;

/* A part of a cut cell, or a whole cell beside one. Those of one cell are consecutive. */
typedef struct tw_voxel_node {
    uint32_t cell;
    uint32_t first_link; /* as `next` */
    uint32_t slot;       /* of its pressure: its cell's, or one after those of all the cells */
    float volume, wall_area, admittance; /* as shares of a cell and of its side */
    uint8_t listed; /* a bit for each direction that does not simply lead to a whole cell */
    bool is_air;
} tw_voxel_node;

typedef struct tw_voxels {
    tw_wave_grid grid;
    size_t cell_count, slot_count;
    uint32_t *node_at; /* for each cell, 1 + the index of its first node, or 0 */
    bool *is_air;      /* for each cell that has no node */
    TW_ARRAY(tw_voxel_node) nodes;
    TW_ARRAY(tw_voxel_link) links; /* in pairs: the two directions of one link */
    tw_voxel *ends;                /* that hold the source, and then each listener */
    int farthest_links;            /* on the way from the source to any listener that it reaches */
} tw_voxels;

/* The faces absorb as they do on average over a run's thirds. The voxels start as {0}, and are the
 * caller's to free even on failure. */
tw_status tw_voxelise(const tw_wave_problem *problem, const tw_wave_run *run, tw_voxels *voxels,
                      tw_error *error);
void tw_voxels_free(tw_voxels *voxels);

/* The real admittance, as a share of the air's, of a face that absorbs this much diffuse sound. */
double tw_admittance_of(double absorption);

/* A face's mean absorption over a run's thirds. */
double tw_run_absorption(const tw_wave_run *run, const tw_wave_face *face);

/* The node of any volume. One that has none gets that of a whole cell. */
static inline tw_voxel_node tw_voxel_read(const tw_voxels *voxels, tw_voxel voxel)
{
    if (voxel >= voxels->cell_count)
        return voxels->nodes.items[voxel - voxels->cell_count];
    return (tw_voxel_node){voxel, 0, voxel, 1, 0, 0, 0, voxels->is_air[voxel]};
}

/* A cell's volumes are tw_voxel_at and the tw_voxels_in - 1 after it. */
static inline tw_voxel tw_voxel_at(const tw_voxels *voxels, size_t cell)
{
    uint32_t node = voxels->node_at[cell];
    return (tw_voxel)(node ? voxels->cell_count + node - 1 : cell);
}

size_t tw_voxels_in(const tw_voxels *voxels, size_t cell);

/* Links two nodes in cells that are neighbours along an axis. False when memory runs out. */
bool tw_voxels_link(tw_voxels *voxels, tw_voxel lower, tw_voxel upper, int axis, double aperture);

enum { TW_MAX_LINKS = TW_DIRECTIONS * TW_SUBCELLS * TW_SUBCELLS };

/* Fills in all of a volume's links, and returns their number. */
size_t tw_voxel_links(const tw_voxels *voxels, tw_voxel voxel, tw_voxel_link links[TW_MAX_LINKS]);

#endif
