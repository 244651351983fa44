/* Finding cells: a shell whose sides look into a positive volume is the skin of one. */
#include "geometry/mesh/cells.h"

#include <stdlib.h>

typedef struct shell {
    double volume_m3, area_m2;
    uint32_t cell; /* as in `of_side` */
} shell;

void tw_vote_for(tw_vote *vote, tw_tag tag, double area_m2)
{
    vote->lead_m2 += tag.material == vote->tag.material ? area_m2 : -area_m2;
    if (vote->lead_m2 < 0 || vote->lead_m2 == area_m2)
        *vote = (tw_vote){tag, fabs(vote->lead_m2)};
}

/* A face with the same space on both sides bounds nothing. */
static bool divides(const tw_topology *topology, uint32_t side)
{
    return !topology->faces[side / 2].spent && topology->shells[side] != topology->shells[side ^ 1];
}

static void measure_shells(const tw_topology *topology, shell *shells)
{
    for (uint32_t side = 0; side < 2 * topology->face_count; side++) {
        if (!divides(topology, side))
            continue;
        uint32_t lowest = topology->shells[side];
        tw_vec3 corners[3], apex = topology->points[topology->faces[lowest / 2].points[0]];
        tw_side_corners(topology, side, corners);
        tw_vec3 twice_area = tw_twice_area(corners);
        shells[lowest].volume_m3 += tw_dot(twice_area, tw_sub(apex, corners[0])) / 6;
        shells[lowest].area_m2 += tw_length(twice_area) / 2;
    }
}

static void add_side(const tw_topology *topology, tw_mesh_cells *cells, uint32_t side)
{
    const tw_face *face = &topology->faces[side / 2];
    tw_mesh_cell *cell = tw_cell_of(cells, side);
    tw_vec3 corners[3];
    tw_side_corners(topology, side, corners);
    for (int k = 0; k < 3; k++)
        tw_bounds_add(&cell->bounds, corners[k]);
    double area_m2 = tw_length(tw_twice_area(corners)) / 2;
    tw_vote_for(&cell->vote, face->tag, area_m2);
    if (!face->two_sided) {
        *(side % 2 ? &cell->outward_m2 : &cell->inward_m2) += area_m2;
        cell->shared_m2 += cells->of_side[side ^ 1] ? area_m2 : 0;
    }
    cells->next_side[side] = cell->first_side;
    cell->first_side = side;
}

static bool take_cells(tw_topology *topology, shell *shells, tw_mesh_cells *cells)
{
    uint32_t sides = (uint32_t)(2 * topology->face_count);
    measure_shells(topology, shells);
    for (uint32_t side = 0; side < sides; side++) {
        shell *s = &shells[side];
        if (2 * s->volume_m3 <= TW_ON_SURFACE_M * s->area_m2)
            continue;
        if (!TW_ARRAY_PUSH(&cells->list, (tw_mesh_cell){.bounds = TW_NO_BOUNDS,
                                                        .volume_m3 = s->volume_m3,
                                                        .area_m2 = s->area_m2,
                                                        .first_side = TW_NO_SIDE}))
            return false;
        s->cell = (uint32_t)cells->list.count;
    }
    for (uint32_t front = 0; front < sides; front += 2) {
        if (!divides(topology, front))
            continue;
        for (uint32_t side = front; side < front + 2; side++)
            cells->of_side[side] = shells[topology->shells[side]].cell;
        for (uint32_t side = front; side < front + 2; side++) {
            if (cells->of_side[side]) {
                add_side(topology, cells, side);
                topology->faces[side / 2].spent = true;
            }
        }
    }
    return true;
}

static tw_status find_some(tw_topology *topology, bool across_materials, tw_mesh_cells *cells,
                           tw_error *error)
{
    TW_TRY(tw_topology_join(topology, across_materials, error));
    shell *shells = calloc(2 * topology->face_count + 1, sizeof *shells);
    bool enough = shells && take_cells(topology, shells, cells);
    free(shells);
    return enough ? TW_OK : tw_fail_memory(error);
}

tw_status tw_find_cells(tw_topology *topology, tw_mesh_cells *cells, tw_error *error)
{
    cells->of_side = tw_arena_alloc(&topology->arena, 2 * topology->face_count, sizeof(uint32_t));
    cells->next_side = tw_arena_alloc(&topology->arena, 2 * topology->face_count, sizeof(uint32_t));
    if (!cells->of_side || !cells->next_side)
        return tw_fail_memory(error);
    /* Each material on its own first, so that a pane welded into a wall keeps its own faces. What
     * is left may be a wall that is painted differently on each side. */
    TW_TRY(find_some(topology, false, cells, error));
    return find_some(topology, true, cells, error);
}
