#include "wave/taps.h"

#include "base/linear.h"

/* The 4 x 4 x 4 cells round a point, and the volumes in them that are on its side of every face. */
typedef struct neighbourhood {
    int corner[3];
    double at[3]; /* the point, in cells from the centre of that corner cell */
    size_t count;
    tw_voxel voxels[TW_MAX_TAPS];
    int cells[TW_MAX_TAPS][3]; /* from the corner */
    bool is_cut;
} neighbourhood;

static void add_voxel(const tw_voxels *voxels, neighbourhood *near, tw_voxel voxel)
{
    tw_voxel_node node = tw_voxel_read(voxels, voxel);
    int cell[3];
    tw_grid_cell(&voxels->grid, node.cell, cell);
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] -= near->corner[axis];
        if (cell[axis] < 0 || cell[axis] >= TW_TAP_WIDTH)
            return;
    }
    for (size_t i = 0; i < near->count; i++)
        if (near->voxels[i] == voxel)
            return;
    near->is_cut |= node.volume != 1 || near->count == TW_MAX_TAPS;
    if (near->count == TW_MAX_TAPS)
        return;
    for (int axis = 0; axis < 3; axis++)
        near->cells[near->count][axis] = cell[axis];
    near->voxels[near->count++] = voxel;
}

/* Follows only links that lead away from the point, and so never turns back round an edge. */
static void gather(const tw_voxels *voxels, neighbourhood *near, tw_voxel holder)
{
    add_voxel(voxels, near, holder);
    assert(near->count == 1);
    for (size_t i = 0; i < near->count; i++) {
        tw_voxel_link links[TW_MAX_LINKS];
        size_t count = tw_voxel_links(voxels, near->voxels[i], links);
        for (const tw_voxel_link *link = links; link < links + count; link++) {
            int away = near->cells[i][link->direction / 2] - near->cells[0][link->direction / 2];
            if (link->direction % 2 ? away >= 0 : away <= 0)
                add_voxel(voxels, near, link->to);
        }
    }
    near->is_cut |= near->count < TW_MAX_TAPS;
}

/* In the open: cubic Lagrange interpolation along each axis. */
static double cubic_weight(const neighbourhood *near, size_t index)
{
    double weight = 1;
    for (int axis = 0; axis < 3; axis++)
        weight *= tw_lagrange_weight(near->cells[index][axis], TW_TAP_WIDTH, near->at[axis]);
    return weight;
}

/* Beside a face, where those weights would reach through it: moving least squares. A quadratic is
 * fitted to the volumes that there are, and read at the point. Ridge regression settles the terms
 * that too few of them leave open, as in a slit. */
enum { TERMS = 10 };
#define RIDGE 1e-4

static void fit_weights(const tw_voxels *voxels, const neighbourhood *near, tw_tap *taps)
{
    double terms[TW_MAX_TAPS][TERMS], trust[TW_MAX_TAPS];
    double normal[TERMS][TERMS] = {{0}}, solution[TERMS] = {1};
    for (size_t i = 0; i < near->count; i++) {
        const int *cell = near->cells[i];
        double x = cell[0] - near->at[0], y = cell[1] - near->at[1], z = cell[2] - near->at[2];
        const double row[TERMS] = {1, x, y, z, x * x, y * y, z * z, x * y, y * z, z * x};
        trust[i] = tw_voxel_read(voxels, near->voxels[i]).volume * exp(-(x * x + y * y + z * z));
        for (int a = 0; a < TERMS; a++) {
            terms[i][a] = row[a];
            for (int b = 0; b < TERMS; b++)
                normal[a][b] += trust[i] * row[a] * row[b];
        }
    }
    for (int a = 1; a < TERMS; a++)
        normal[a][a] += RIDGE * normal[0][0];
    bool is_solved = tw_solve_linear(&normal[0][0], solution, TERMS);
    assert(is_solved);
    (void)is_solved;
    for (size_t i = 0; i < near->count; i++) {
        double weight = 0;
        for (int a = 0; a < TERMS; a++)
            weight += solution[a] * terms[i][a];
        taps[i].weight = (float)(trust[i] * weight);
    }
}

void tw_find_taps(const tw_voxels *voxels, tw_voxel holder, tw_vec3 point, tw_point_taps *found,
                  tw_voxel_node nodes[TW_MAX_TAPS])
{
    neighbourhood near = {.count = 0};
    found->count = 0;
    if (!tw_voxel_read(voxels, holder).is_air)
        return;
    tw_grid_coordinates(&voxels->grid, point, near.at);
    for (int axis = 0; axis < 3; axis++) {
        near.corner[axis] = (int)floor(near.at[axis] - 1.5);
        near.at[axis] -= near.corner[axis] + 0.5;
    }
    gather(voxels, &near, holder);
    found->count = near.count;
    for (size_t i = 0; i < near.count; i++) {
        tw_voxel_node node = tw_voxel_read(voxels, near.voxels[i]);
        found->taps[i] = (tw_tap){node.slot, (float)cubic_weight(&near, i)};
        if (nodes)
            nodes[i] = node;
    }
    if (near.is_cut)
        fit_weights(voxels, &near, found->taps);
}
