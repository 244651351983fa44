/* Deciding which cells are matter, from their size, their winding and what lies round them. */
#include "geometry/mesh/cells.h"

#include "base/units.h"

#include <stdlib.h>

/* So many of a cell's faces are tried before it is believed to be inside another. */
enum { FACES_TRIED = 12 };

typedef struct nesting {
    const tw_mesh *mesh;
    const tw_topology *topology;
    const tw_mesh_cells *cells;
    tw_tree tree;
} nesting;

static bool is_roomy(const tw_mesh_cell *cell)
{
    return 2 * cell->volume_m3 > TW_ROOMY_M * cell->area_m2;
}

static bool faces_inward(const tw_mesh_cell *cell)
{
    return cell->inward_m2 > 0.75 * cell->area_m2;
}

static bool faces_outward(const tw_mesh_cell *cell)
{
    return cell->outward_m2 > 0.75 * cell->area_m2;
}

/* The solid angles of a skin's faces add up to a sphere from inside, and to nothing from outside.
 * Each is by Van Oosterom and Strackee's formula (1983). */
static bool surrounds(const nesting *n, const tw_mesh_cell *cell, tw_vec3 point)
{
    double half_angle = 0;
    for (uint32_t side = cell->first_side; side != TW_NO_SIDE; side = n->cells->next_side[side]) {
        tw_vec3 v[3];
        tw_side_corners(n->topology, side, v);
        for (int k = 0; k < 3; k++)
            v[k] = tw_unit(tw_sub(v[k], point));
        half_angle += atan2(tw_dot(v[0], tw_cross(v[1], v[2])),
                            1 + tw_dot(v[0], v[1]) + tw_dot(v[1], v[2]) + tw_dot(v[2], v[0]));
    }
    return fabs(half_angle) > TW_PI;
}

static bool fills_most_of(const tw_mesh_cell *inner, const tw_mesh_cell *outer)
{
    return inner->volume_m3 > outer->volume_m3 / 2;
}

static bool may_hold_as_cavity(const nesting *n, const tw_mesh_cell *outer,
                               const tw_mesh_cell *inner)
{
    const tw_mesh_triangle *triangles = n->mesh->triangles;
    if (outer->volume_m3 <= inner->volume_m3 ||
        !tw_bounds_contain(&outer->bounds, inner->bounds.min) ||
        !tw_bounds_contain(&outer->bounds, inner->bounds.max) ||
        triangles[outer->first_side / 2].object != triangles[inner->first_side / 2].object ||
        !(is_roomy(inner) || faces_inward(inner) || fills_most_of(inner, outer)))
        return false;
    uint32_t side = inner->first_side;
    for (int i = 0; i < FACES_TRIED && side != TW_NO_SIDE; i++, side = n->cells->next_side[side]) {
        tw_vec3 v[3];
        tw_side_corners(n->topology, side, v);
        if (!surrounds(n, outer, tw_lerp(v[0], tw_lerp(v[1], v[2], 0.5), 2.0 / 3)))
            return false;
    }
    return true;
}

/* The smaller wins, and then the earlier, so that the shape of the tree does not matter. */
static bool is_tighter(const tw_mesh_cell *outer, const tw_mesh_cell *best)
{
    return !best || outer->volume_m3 < best->volume_m3 ||
           (outer->volume_m3 == best->volume_m3 && outer < best);
}

static void find_container(const nesting *n, uint32_t at, tw_mesh_cell *cell)
{
    const tw_fork *node = &n->tree.nodes.items[at];
    for (int k = 0; k < TW_BRANCHES; k++) {
        tw_bounds bounds = tw_branch_bounds(node, k);
        tw_branch branch = node->branches[k];
        if (!tw_bounds_contain(&bounds, cell->bounds.min) ||
            !tw_bounds_contain(&bounds, cell->bounds.max))
            continue;
        if (branch.count == 0)
            find_container(n, branch.first, cell);
        for (uint32_t i = 0; i < branch.count; i++) {
            const tw_mesh_cell *outer =
                &n->cells->list.items[n->tree.items.items[branch.first + i]];
            if (is_tighter(outer, cell->container) && may_hold_as_cavity(n, outer, cell))
                cell->container = outer;
        }
    }
}

static tw_status nest(nesting *n, tw_error *error)
{
    tw_mesh_cell *cells = n->cells->list.items;
    size_t count = n->cells->list.count;
    tw_bounds *bounds = calloc(count, sizeof *bounds);
    if (!bounds)
        return tw_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        bounds[i] = cells[i].bounds;
    tw_status status = tw_tree_build(bounds, count, &n->tree, error);
    free(bounds);
    for (size_t i = 0; status == TW_OK && i < count; i++) {
        find_container(n, 0, &cells[i]);
        if (cells[i].container)
            cells[cells[i].container - cells].nested_m3 += cells[i].volume_m3;
    }
    return status;
}

/* Solids that touch have a face each. One face between two roomy cells is a partition. */
static void find_partitions(const tw_topology *topology, const tw_mesh_cells *cells)
{
    for (uint32_t f = 0; f < topology->face_count; f++) {
        tw_mesh_cell *front = tw_cell_of(cells, 2 * f), *back = tw_cell_of(cells, 2 * f + 1);
        if (front && back && !topology->faces[f].two_sided && is_roomy(front) && is_roomy(back))
            front->adjoins_room = back->adjoins_room = true;
    }
}

static bool is_inner_skin(const tw_mesh_cell *inner, const tw_mesh_cell *outer)
{
    if (faces_inward(inner) && !faces_inward(outer))
        return true;
    bool related = inner->vote.tag.material == outer->vote.tag.material ||
                   faces_inward(inner) != faces_inward(outer);
    return related && (is_roomy(inner) || fills_most_of(inner, outer));
}

static tw_filling filling_of(const tw_mesh_cell *cell)
{
    if (cell->container && cell->container->filling == TW_FILLING_MATTER &&
        is_inner_skin(cell, cell->container))
        return TW_FILLING_CAVITY;
    if (cell->nested_m3 > cell->volume_m3 / 2)
        return TW_FILLING_MATTER;
    bool between_solids = cell->shared_m2 > 0.99 * cell->area_m2;
    bool room = is_roomy(cell) && (cell->adjoins_room || !faces_outward(cell));
    return between_solids || room ? TW_FILLING_AIR : TW_FILLING_MATTER;
}

static int larger_first(const void *left, const void *right)
{
    double a = (*(tw_mesh_cell *const *)left)->volume_m3,
           b = (*(tw_mesh_cell *const *)right)->volume_m3;
    return (a < b) - (a > b);
}

/* A container is larger than what it holds, and so is decided first. */
static tw_status decide(const tw_mesh_cells *cells, tw_error *error)
{
    size_t count = cells->list.count;
    tw_mesh_cell **order = calloc(count, sizeof(tw_mesh_cell *));
    if (!order)
        return tw_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        order[i] = &cells->list.items[i];
    qsort(order, count, sizeof(tw_mesh_cell *), larger_first);
    for (size_t i = 0; i < count; i++)
        order[i]->filling = filling_of(order[i]);
    free(order);
    return TW_OK;
}

tw_status tw_fill_cells(const tw_mesh *mesh, const tw_topology *topology, tw_mesh_cells *cells,
                        tw_error *error)
{
    if (cells->list.count == 0)
        return TW_OK;
    find_partitions(topology, cells);
    nesting n = {.mesh = mesh, .topology = topology, .cells = cells};
    tw_status status = nest(&n, error);
    tw_tree_free(&n.tree);
    return status == TW_OK ? decide(cells, error) : status;
}
