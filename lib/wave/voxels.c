#include "wave/voxels.h"

#include "geometry/bvh/ray.h"

#include <stdlib.h>

enum { ALL_DIRECTIONS = (1 << TW_DIRECTIONS) - 1 };

/* Paris's formula, for a locally reacting face in a diffuse field. */
static double absorption_of(double b)
{
    return 8 * b * (1 + b / (1 + b) - 2 * b * log1p(1 / b));
}

double tw_admittance_of(double absorption)
{
    /* By bisection, up to the admittance at which the formula has its peak. */
    double low = 0, high = 0.638;
    for (int i = 0; i < 40; i++)
        *(absorption_of((low + high) / 2) < absorption ? &low : &high) = (low + high) / 2;
    return low;
}

double tw_run_absorption(const tw_wave_run *run, const tw_wave_face *face)
{
    double sum = 0;
    for (int third = run->first_third; third < run->end_third; third++)
        sum += face->absorption[third];
    return sum / (run->end_third - run->first_third);
}

size_t tw_voxels_in(const tw_voxels *voxels, size_t cell)
{
    size_t count = 1, second = voxels->node_at[cell];
    while (second && second + count <= voxels->nodes.count &&
           voxels->nodes.items[second + count - 1].cell == cell)
        count++;
    return count;
}

size_t tw_voxel_links(const tw_voxels *voxels, tw_voxel voxel, tw_voxel_link links[TW_MAX_LINKS])
{
    tw_voxel_node node = tw_voxel_read(voxels, voxel);
    size_t count = 0, stride = 1;
    for (int direction = 0; direction < TW_DIRECTIONS; direction++) {
        size_t beside = direction % 2 ? node.cell + stride : node.cell - stride;
        if (!(node.listed >> direction & 1))
            links[count++] = (tw_voxel_link){tw_voxel_at(voxels, beside), 0, 1, direction};
        stride *= direction % 2 ? voxels->grid.cells[direction / 2] : 1;
    }
    for (uint32_t link = node.first_link; link; link = links[count++].next) {
        assert(count < TW_MAX_LINKS);
        links[count] = voxels->links.items[link - 1];
    }
    return count;
}

/* Building, one plane at a time. */

typedef struct end_subcell {
    int subcell[3];
    uint32_t cell, part;
} end_subcell;

typedef struct voxeliser {
    tw_voxels *voxels;
    TW_ARRAY(tw_grid_face) faces;
    end_subcell *ends;
    size_t end_count;
    tw_cut_plane planes[2]; /* of even and of odd z */
} voxeliser;

static bool add_face(voxeliser *job, const tw_wave_face *face, double admittance)
{
    const tw_wave_grid *grid = &job->voxels->grid;
    tw_vec3 normal = tw_unit(tw_cross(tw_sub(face->corners[1], face->corners[0]),
                                      tw_sub(face->corners[2], face->corners[0])));
    tw_grid_face placed = {.admittance = admittance};
    for (int corner = 0; corner < 3; corner++)
        tw_grid_coordinates(grid, face->corners[corner], placed.corners[corner]);
    for (int axis = 0; axis < 3; axis++) {
        placed.normal[axis] = tw_dot(normal, grid->axes[axis]);
        placed.low[axis] = INFINITY;
        placed.high[axis] = -INFINITY;
        for (int corner = 0; corner < 3; corner++) {
            double at = placed.corners[corner][axis] *= TW_SUBCELLS;
            placed.low[axis] = tw_min(placed.low[axis], at);
            placed.high[axis] = tw_max(placed.high[axis], at);
        }
        if (placed.high[axis] < 0 || placed.low[axis] > grid->cells[axis] * TW_SUBCELLS)
            return true;
    }
    return TW_ARRAY_PUSH(&job->faces, placed);
}

static bool add_faces(voxeliser *job, const tw_wave_problem *problem, const tw_wave_run *run)
{
    double admittance = 0;
    for (size_t i = 0; i < problem->face_count; i++) {
        const tw_wave_face *face = &problem->faces[i];
        if (i == 0 || face->absorption != face[-1].absorption)
            admittance = tw_admittance_of(tw_run_absorption(run, face));
        if (!add_face(job, face, admittance))
            return false;
    }
    return true;
}

static tw_vec3 as_vector(const double at[3])
{
    return (tw_vec3){at[0], at[1], at[2]};
}

/* An end's own subcell may have its centre beyond a face. It belongs to the nearest one whose
 * centre it can see, among the 3 x 3 x 3 round it. All lengths here are in subcells. */
enum { NEARBY = 27 };

static bool is_near(const tw_grid_face *face, const double at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < face->low[axis] - 2 || at[axis] > face->high[axis] + 2)
            return false;
    return true;
}

static double height_above(const tw_grid_face *face, tw_vec3 point)
{
    return tw_dot(tw_sub(point, as_vector(face->corners[0])), as_vector(face->normal));
}

static bool lies_over(const tw_grid_face *face, tw_vec3 point, double tolerance)
{
    for (int corner = 0; corner < 3; corner++) {
        tw_vec3 from = as_vector(face->corners[corner]);
        tw_vec3 edge = tw_unit(tw_sub(as_vector(face->corners[(corner + 1) % 3]), from));
        if (tw_dot(tw_cross(edge, tw_sub(point, from)), as_vector(face->normal)) < -tolerance)
            return false;
    }
    return true;
}

/* A point that lies on the face counts as outside its solid. */
static bool hides(const tw_grid_face *face, tw_vec3 point, tw_vec3 centre, double tolerance)
{
    double from = height_above(face, point), to = height_above(face, centre);
    from = fabs(from) <= tolerance ? tolerance : from;
    return (from > 0) != (to > 0) &&
           lies_over(face, tw_lerp(point, centre, from / (from - to)), tolerance);
}

static end_subcell locate(const voxeliser *job, tw_vec3 point)
{
    const tw_wave_grid *grid = &job->voxels->grid;
    double at[3], tolerance = TW_ON_SURFACE_M * TW_SUBCELLS / grid->step_m;
    tw_grid_coordinates(grid, point, at);
    for (int axis = 0; axis < 3; axis++)
        at[axis] *= TW_SUBCELLS;
    tw_vec3 own = {floor(at[0]) + 0.5, floor(at[1]) + 0.5, floor(at[2]) + 0.5}, centres[NEARBY];
    size_t count = 0;
    for (int z = -1; z <= 1; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                centres[count++] = tw_add(own, (tw_vec3){x, y, z});
    for (size_t face = 0; face < job->faces.count; face++)
        for (size_t i = is_near(&job->faces.items[face], at) ? count : 0; i-- > 0;)
            if (hides(&job->faces.items[face], as_vector(at), centres[i], tolerance))
                centres[i] = centres[--count];
    tw_vec3 best = count > 0 ? centres[0] : own;
    for (size_t i = 1; i < count; i++)
        if (tw_distance(centres[i], as_vector(at)) < tw_distance(best, as_vector(at)))
            best = centres[i];

    end_subcell end = {{(int)best.x, (int)best.y, (int)best.z}, 0, 0};
    const int cell[] = {end.subcell[0] / TW_SUBCELLS, end.subcell[1] / TW_SUBCELLS,
                        end.subcell[2] / TW_SUBCELLS};
    end.cell = (uint32_t)tw_grid_index(grid, cell);
    assert(end.cell < job->voxels->cell_count);
    return end;
}

static tw_cell_parts parts_of(const voxeliser *job, int z, size_t in_plane)
{
    return tw_cut_plane_at(&job->planes[z % 2], in_plane);
}

/* Gives a cell its nodes, unless it has them. */
static bool add_nodes(tw_voxels *voxels, size_t cell, tw_cell_parts parts)
{
    if (voxels->node_at[cell])
        return true;
    voxels->node_at[cell] = (uint32_t)voxels->nodes.count + 1;
    for (const tw_subcell_set *part = parts.parts; part < parts.parts + parts.cell->part_count;
         part++) {
        tw_voxel_node node = {(uint32_t)cell, .volume = (float)tw_part_volume(part),
                              .listed = parts.is_cut ? ALL_DIRECTIONS : 0};
        for (int direction = 0; direction < TW_DIRECTIONS && parts.is_cut; direction++) {
            float area = (float)tw_part_wall_area(parts.cell, part, direction);
            node.wall_area += area;
            node.admittance += area * parts.cell->admittance[direction];
        }
        if (!TW_ARRAY_PUSH(&voxels->nodes, node))
            return false;
    }
    return voxels->cell_count + voxels->nodes.count < UINT32_MAX;
}

static tw_voxel_node *node_of(const tw_voxels *voxels, tw_voxel voxel)
{
    assert(voxel >= voxels->cell_count);
    return &voxels->nodes.items[voxel - voxels->cell_count];
}

bool tw_voxels_link(tw_voxels *voxels, tw_voxel lower, tw_voxel upper, int axis, double aperture)
{
    const tw_voxel ends[] = {upper, lower};
    for (int side = 0; side < 2; side++) {
        tw_voxel_node *node = node_of(voxels, ends[side]);
        if (!TW_ARRAY_PUSH(&voxels->links, (tw_voxel_link){ends[!side], node->first_link,
                                                           (float)aperture, 2 * axis + side}))
            return false;
        node->first_link = (uint32_t)voxels->links.count;
    }
    return voxels->links.count < UINT32_MAX;
}

/* Links the parts of a cell to those of the one below it on an axis. At least one is cut. */
static bool link_cells(tw_voxels *voxels, size_t cell, int axis, tw_cell_parts lower,
                       tw_cell_parts upper)
{
    size_t below = cell - tw_grid_stride(&voxels->grid, axis);
    if (!add_nodes(voxels, below, lower) || !add_nodes(voxels, cell, upper))
        return false;
    tw_voxel first_lower = tw_voxel_at(voxels, below), first_upper = tw_voxel_at(voxels, cell);
    node_of(voxels, first_lower)->listed |= (uint8_t)(1 << (2 * axis + 1));
    node_of(voxels, first_upper)->listed |= (uint8_t)(1 << (2 * axis));
    for (uint32_t i = 0; i < lower.cell->part_count; i++) {
        for (uint32_t j = 0; j < upper.cell->part_count; j++) {
            double aperture = tw_part_aperture(lower.cell, &lower.parts[i], axis, &upper.parts[j]);
            if (aperture > 0 &&
                !tw_voxels_link(voxels, first_lower + i, first_upper + j, axis, aperture))
                return false;
        }
    }
    return true;
}

static bool link_plane(voxeliser *job, int z)
{
    const tw_wave_grid *grid = &job->voxels->grid;
    const uint32_t *cut_at = job->planes[z % 2].cut_at, *cut_below = job->planes[!(z % 2)].cut_at;
    size_t row = grid->cells[0], first_cell = z * tw_grid_stride(grid, 2);
    for (int y = 1; y < grid->cells[1] - 1; y++) {
        for (int x = 1; x < grid->cells[0] - 1; x++) {
            size_t at = y * row + x;
            const size_t below[] = {at - 1, at - row, at};
            const bool has_link[] = {x > 1 && (cut_at[at] || cut_at[at - 1]),
                                     y > 1 && (cut_at[at] || cut_at[at - row]),
                                     z > 1 && (cut_at[at] || cut_below[at])};
            for (int axis = 0; axis < 3; axis++)
                if (has_link[axis] &&
                    !link_cells(job->voxels, first_cell + at, axis,
                                parts_of(job, z - (axis == 2), below[axis]), parts_of(job, z, at)))
                    return false;
        }
    }
    for (end_subcell *end = job->ends; end < job->ends + job->end_count; end++)
        while (end->subcell[2] / TW_SUBCELLS == z &&
               !tw_part_holds(&parts_of(job, z, end->cell - first_cell).parts[end->part],
                              end->subcell))
            end->part++;
    return true;
}

/* Finding the air: a breadth-first flood fill from the source. */

/* The cells beyond the absorbing layers are marked as air for the fill, which then stays out. */
static void mark_rim(tw_voxels *voxels, bool is_air)
{
    const int *cells = voxels->grid.cells;
    for (int z = 0; z < cells[2]; z++) {
        for (int y = 0; y < cells[1]; y++) {
            bool is_all_rim = z == 0 || z == cells[2] - 1 || y == 0 || y == cells[1] - 1;
            for (int x = 0; x < cells[0]; x += is_all_rim ? 1 : cells[0] - 1)
                voxels->is_air[tw_grid_index(&voxels->grid, (const int[]){x, y, z})] = is_air;
        }
    }
}

static bool *air_flag(const tw_voxels *voxels, tw_voxel voxel)
{
    return voxel < voxels->cell_count ? &voxels->is_air[voxel] : &node_of(voxels, voxel)->is_air;
}

static bool flood(tw_voxels *voxels, size_t end_count)
{
    TW_ARRAY(tw_voxel) fronts[2] = {0};
    bool fits = TW_ARRAY_PUSH(&fronts[0], voxels->ends[0]);
    size_t reached = 0;
    mark_rim(voxels, true);
    *air_flag(voxels, voxels->ends[0]) = true;
    for (int depth = 0; fits && fronts[depth % 2].count > 0; depth++) {
        size_t before = reached;
        reached = 0;
        for (size_t end = 0; end < end_count; end++)
            reached += *air_flag(voxels, voxels->ends[end]);
        if (reached > before)
            voxels->farthest_links = depth;

        fronts[!(depth % 2)].count = 0;
        for (size_t i = 0; fits && i < fronts[depth % 2].count; i++) {
            tw_voxel_link links[TW_MAX_LINKS];
            size_t count = tw_voxel_links(voxels, fronts[depth % 2].items[i], links);
            for (const tw_voxel_link *link = links; fits && link < links + count; link++) {
                bool *is_air = air_flag(voxels, link->to);
                fits = *is_air || TW_ARRAY_PUSH(&fronts[!(depth % 2)], link->to);
                *is_air = true;
            }
        }
    }
    mark_rim(voxels, false);
    free(fronts[0].items);
    free(fronts[1].items);
    return fits;
}

/* The first volume of air in each cell takes the cell's own slot. */
static void assign_slots(tw_voxels *voxels)
{
    size_t taken_cell = SIZE_MAX;
    voxels->slot_count = voxels->cell_count;
    for (size_t i = 0; i < voxels->nodes.count; i++) {
        tw_voxel_node *node = &voxels->nodes.items[i];
        if (node->is_air) {
            node->slot = node->cell == taken_cell ? (uint32_t)voxels->slot_count++ : node->cell;
            taken_cell = node->cell;
        }
    }
}

static bool build(voxeliser *job, const tw_wave_problem *problem, const tw_wave_run *run)
{
    tw_voxels *voxels = job->voxels;
    if (!add_faces(job, problem, run))
        return false;
    for (size_t i = 0; i < job->end_count; i++)
        job->ends[i] = locate(job, i == 0 ? problem->source : problem->listeners[i - 1]);
    for (int z = 1; z < run->grid.cells[2] - 1; z++)
        if (!tw_cut_plane_fill(&job->planes[z % 2], &run->grid, job->faces.items, job->faces.count,
                               z) ||
            !link_plane(job, z))
            return false;
    for (size_t i = 0; i < job->end_count; i++)
        voxels->ends[i] = tw_voxel_at(voxels, job->ends[i].cell) + job->ends[i].part;
    if (!flood(voxels, job->end_count))
        return false;
    assign_slots(voxels);
    return true;
}

tw_status tw_voxelise(const tw_wave_problem *problem, const tw_wave_run *run, tw_voxels *voxels,
                      tw_error *error)
{
    voxeliser job = {voxels, .end_count = 1 + problem->listener_count};
    voxels->grid = run->grid;
    voxels->cell_count = tw_grid_stride(&run->grid, 3);
    voxels->node_at = calloc(voxels->cell_count, sizeof *voxels->node_at);
    voxels->is_air = calloc(voxels->cell_count, sizeof *voxels->is_air);
    voxels->ends = calloc(job.end_count, sizeof *voxels->ends);
    job.ends = calloc(job.end_count, sizeof *job.ends);
    bool fits =
        voxels->node_at && voxels->is_air && voxels->ends && job.ends && build(&job, problem, run);
    free(job.faces.items);
    free(job.ends);
    tw_cut_plane_free(&job.planes[0]);
    tw_cut_plane_free(&job.planes[1]);
    return fits ? TW_OK : tw_fail_memory(error);
}

void tw_voxels_free(tw_voxels *voxels)
{
    free(voxels->node_at);
    free(voxels->is_air);
    free(voxels->nodes.items);
    free(voxels->links.items);
    free(voxels->ends);
    *voxels = (tw_voxels){0};
}
