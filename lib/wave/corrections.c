#include "wave/corrections.h"

#include <stdlib.h>

/* Knife edges. The field is singular at a sheet's edge, and the plain lattice makes the sheet seem
 * longer by EDGE_SHIFT cells, which narrows every doorway. So the links along the edge are opened
 * by that much more. A link of aperture a moves the edge by a (1 + R) / (1 + R a) cells, where R is
 * the lattice's resistance round the edge. Both constants are from Laplace's equation on the square
 * lattice with a crack. */
#define EDGE_SHIFT (M_SQRT2 / 4)
#define EDGE_RESISTANCE M_SQRT2

/* Two whole volumes on either side of one side of a cell. */
typedef struct crossing {
    tw_voxel lower, upper;
    int axis;
    double aperture;
} crossing;

static bool is_whole_air(const tw_voxels *voxels, tw_voxel voxel)
{
    tw_voxel_node node = tw_voxel_read(voxels, voxel);
    return node.is_air && node.volume == 1;
}

static double aperture_between(const tw_voxels *voxels, tw_voxel from, tw_voxel to)
{
    tw_voxel_link links[TW_MAX_LINKS];
    for (size_t i = tw_voxel_links(voxels, from, links); i-- > 0;)
        if (links[i].to == to)
            return links[i].aperture;
    return 0;
}

/* False unless both volumes are whole air. */
static bool find_crossing(const tw_voxels *voxels, size_t cell, int axis, crossing *found)
{
    *found = (crossing){tw_voxel_at(voxels, cell),
                        tw_voxel_at(voxels, cell + tw_grid_stride(&voxels->grid, axis)), axis, 0};
    if (!is_whole_air(voxels, found->lower) || !is_whole_air(voxels, found->upper))
        return false;
    found->aperture = aperture_between(voxels, found->lower, found->upper);
    return true;
}

/* The widest crossing that the air can go round by, one cell away. */
static double widest_beside(const tw_voxels *voxels, const crossing *shut, size_t cell)
{
    double widest = 0;
    for (int direction = 0; direction < TW_DIRECTIONS; direction++) {
        size_t stride = tw_grid_stride(&voxels->grid, direction / 2);
        crossing beside;
        if (direction / 2 != shut->axis &&
            find_crossing(voxels, direction % 2 ? cell + stride : cell - stride, shut->axis,
                          &beside) &&
            beside.aperture > widest && aperture_between(voxels, shut->lower, beside.lower) == 1 &&
            aperture_between(voxels, shut->upper, beside.upper) == 1)
            widest = beside.aperture;
    }
    return widest;
}

static bool set_aperture(tw_voxels *voxels, const crossing *opened)
{
    uint32_t at = tw_voxel_read(voxels, opened->lower).first_link;
    while (at && voxels->links.items[at - 1].to != opened->upper)
        at = voxels->links.items[at - 1].next;
    if (!at)
        return tw_voxels_link(voxels, opened->lower, opened->upper, opened->axis, opened->aperture);
    voxels->links.items[at - 1].aperture = voxels->links.items[(at - 1) ^ 1].aperture =
        (float)opened->aperture;
    return true;
}

static bool open_knife_edges(tw_voxels *voxels)
{
    TW_ARRAY(crossing) opened = {0};
    bool fits = true;
    for (size_t i = 0; i < voxels->nodes.count && fits; i++) {
        const tw_voxel_node *node = &voxels->nodes.items[i];
        for (int axis = 0; axis < 3 && fits && node->wall_area > 0; axis++) {
            crossing edge;
            if (!find_crossing(voxels, node->cell, axis, &edge) || edge.aperture == 1)
                continue;
            double widest = widest_beside(voxels, &edge, node->cell);
            double share = tw_min(edge.aperture + widest - 1 + EDGE_SHIFT, 1);
            double aperture = share / (1 + EDGE_RESISTANCE * (1 - share));
            if (widest > edge.aperture && aperture > edge.aperture)
                fits = TW_ARRAY_PUSH(&opened, (crossing){edge.lower, edge.upper, axis, aperture});
        }
    }
    for (size_t i = 0; i < opened.count && fits; i++)
        fits = set_aperture(voxels, &opened.items[i]);
    free(opened.items);
    return fits;
}

/* The small-cell problem. The scheme is stable while a volume's apertures add up to at most six
 * times its size, which a sliver of a cell does not meet. Along a wall that is square to the grid,
 * pressure does not change towards the wall, so the link that way can be weakened at no cost. */
static void weaken_link_off_wall(tw_voxels *voxels, const tw_voxel_node *node)
{
    double sum[3] = {0}, normal[3] = {0};
    for (uint32_t at = node->first_link; at; at = voxels->links.items[at - 1].next) {
        const tw_voxel_link *link = &voxels->links.items[at - 1];
        sum[link->direction / 2] += link->aperture;
        normal[link->direction / 2] += link->direction % 2 ? link->aperture : -link->aperture;
    }
    double squared = normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2];
    for (uint32_t at = node->first_link; at; at = voxels->links.items[at - 1].next) {
        tw_voxel_link *link = &voxels->links.items[at - 1];
        int axis = link->direction / 2;
        if (normal[axis] * normal[axis] > 0.9 * squared && sum[axis] > 2 * node->volume)
            voxels->links.items[(at - 1) ^ 1].aperture = link->aperture *=
                (float)(2 * node->volume / sum[axis]);
    }
}

/* Any other sliver is given the volume that it lacks. */
static void raise_volume(tw_voxels *voxels, tw_voxel voxel)
{
    tw_voxel_link links[TW_MAX_LINKS];
    float apertures = 0;
    for (size_t i = tw_voxel_links(voxels, voxel, links); i-- > 0;)
        apertures += links[i].aperture;
    tw_voxel_node *node = &voxels->nodes.items[voxel - voxels->cell_count];
    node->volume = fmaxf(node->volume, apertures / 6);
}

tw_status tw_correct_voxels(tw_voxels *voxels, tw_error *error)
{
    if (!open_knife_edges(voxels))
        return tw_fail_memory(error);
    const tw_voxel_node *nodes = voxels->nodes.items;
    for (size_t i = 0; i < voxels->nodes.count; i++)
        if (nodes[i].is_air && nodes[i].volume < 0.5)
            weaken_link_off_wall(voxels, &nodes[i]);
    for (size_t i = 0; i < voxels->nodes.count; i++)
        if (nodes[i].is_air && nodes[i].volume < 1)
            raise_volume(voxels, (tw_voxel)(voxels->cell_count + i));
    return TW_OK;
}
