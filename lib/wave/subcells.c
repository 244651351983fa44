#include "wave/subcells.h"

#include <stdlib.h>
#include <string.h>

/* Each face is widened by this much of a subcell, which closes the hairline gaps of real meshes. */
#define SEAM 0.02

/* A face that is this nearly parallel to an axis crosses none of its links. */
#define PARALLEL 1e-9

enum { LAST = TW_SUBCELLS - 1, SUBCELLS_ON_SIDE = TW_SUBCELLS * TW_SUBCELLS };

/* For x and y: the bits of a word whose coordinate is 0, and the shift to the next coordinate. */
static const uint64_t first_bits[2] = {0x0101010101010101, 0xff};
static const int shifts[2] = {1, TW_SUBCELLS};

static tw_cut_cell *cut_cell_at(tw_cut_plane *plane, size_t index)
{
    if (!plane->cut_at[index]) {
        if (!TW_ARRAY_PUSH(&plane->cells, (tw_cut_cell){.part_count = 0}))
            return NULL;
        plane->cut_at[index] = (uint32_t)plane->cells.count;
        for (int direction = 0; direction < TW_DIRECTIONS; direction++)
            plane->cells.items[plane->cells.count - 1].face_at[direction] = INFINITY;
    }
    return &plane->cells.items[plane->cut_at[index] - 1];
}

/* Rasterising: each face is scan-converted along each axis, to find the links that it crosses. */

typedef struct raster {
    tw_cut_plane *plane;
    const tw_wave_grid *grid;
    int z;
    int begin[3], end[3]; /* the domain's subcells */
} raster;

static bool shut_link(const raster *job, const int subcell[3], int direction, double face_at,
                      double admittance)
{
    if (subcell[2] / TW_SUBCELLS != job->z)
        return true;
    tw_cut_cell *cell =
        cut_cell_at(job->plane, (size_t)(subcell[1] / TW_SUBCELLS) * job->grid->cells[0] +
                                    subcell[0] / TW_SUBCELLS);
    if (!cell)
        return false;
    cell->shut[direction].words[subcell[2] % TW_SUBCELLS] |=
        (uint64_t)1 << (subcell[1] % TW_SUBCELLS * TW_SUBCELLS + subcell[0] % TW_SUBCELLS);
    /* So the air above a thin carpet meets the carpet, and not the floor. */
    float along = (float)(direction % 2 ? face_at : -face_at);
    if (along < cell->face_at[direction]) {
        cell->face_at[direction] = along;
        cell->admittance[direction] = (float)admittance;
    }
    return true;
}

/* The half-plane in which constant + along_u * u + along_v * v >= 0. */
typedef struct half_plane {
    double constant, along_u, along_v;
} half_plane;

static half_plane within_edge(const tw_grid_face *face, int corner, int u, int v, double sign)
{
    const double *from = face->corners[corner], *to = face->corners[(corner + 1) % 3];
    double scale = sign / hypot(to[u] - from[u], to[v] - from[v]);
    double along_u = -(to[v] - from[v]) * scale, along_v = (to[u] - from[u]) * scale;
    return (half_plane){SEAM - along_u * from[u] - along_v * from[v], along_u, along_v};
}

/* The subcells whose centres lie from `low` to `high`, within [begin, end). */
static void centres_between(double low, double high, int *begin, int *end)
{
    double first = tw_clamp(ceil(low - 0.5), *begin, *end);
    *end = (int)tw_clamp(floor(high - 0.5) + 1, first, *end);
    *begin = (int)first;
}

static bool rasterise_along(const raster *job, const tw_grid_face *face, int axis)
{
    const int u = axis == 0 ? 1 : 0, v = axis == 2 ? 1 : 2;
    const double *normal = face->normal, *corner = face->corners[0];
    double sign = (normal[axis] > 0) == (axis != 1) ? 1 : -1;
    half_plane depth = {0, -normal[u] / normal[axis], -normal[v] / normal[axis]};
    depth.constant = corner[axis] - depth.along_u * corner[u] - depth.along_v * corner[v];

    /* No link out of the domain is shut, since the layer continues the last subcells. */
    double nearest = job->begin[axis] + 0.5, farthest = job->end[axis] - 0.5;
    int row = job->begin[v], end_row = job->end[v], plane_begin = job->z * TW_SUBCELLS;
    if (axis == 2) {
        nearest = tw_max(nearest, plane_begin - 0.5);
        farthest = tw_min(farthest, plane_begin + TW_SUBCELLS + 0.5);
    } else {
        row = plane_begin;
        end_row = plane_begin + TW_SUBCELLS;
    }
    const half_plane limits[] = {within_edge(face, 0, u, v, sign),
                                 within_edge(face, 1, u, v, sign),
                                 within_edge(face, 2, u, v, sign),
                                 {depth.constant - nearest, depth.along_u, depth.along_v},
                                 {farthest - depth.constant, -depth.along_u, -depth.along_v}};
    /* A staircase has more area than the face that it stands for, by 1 / |n| on each axis. */
    double admittance = face->admittance * fabs(normal[axis]);

    centres_between(face->low[v] - SEAM, face->high[v] + SEAM, &row, &end_row);
    for (; row < end_row; row++) {
        double low = face->low[u] - SEAM, high = face->high[u] + SEAM;
        for (const half_plane *limit = limits; limit < limits + TW_COUNT(limits); limit++) {
            double slack = limit->constant + limit->along_v * (row + 0.5);
            if (limit->along_u > 0)
                low = tw_max(low, -slack / limit->along_u);
            else if (limit->along_u < 0)
                high = tw_min(high, -slack / limit->along_u);
            else if (slack < 0)
                high = -INFINITY;
        }
        int subcell[3], column = job->begin[u], end_column = job->end[u];
        centres_between(low, high, &column, &end_column);
        for (subcell[v] = row; column < end_column; column++) {
            double at =
                depth.constant + depth.along_u * (column + 0.5) + depth.along_v * (row + 0.5);
            at = tw_clamp(tw_clamp(at, face->low[axis], face->high[axis]), nearest, farthest);
            subcell[u] = column;
            subcell[axis] = (int)tw_min(at - 0.5, job->end[axis] - 2);
            if (!shut_link(job, subcell, 2 * axis + 1, at, admittance))
                return false;
            subcell[axis]++;
            if (!shut_link(job, subcell, 2 * axis, at, admittance))
                return false;
        }
    }
    return true;
}

static bool rasterise(raster *job, const tw_grid_face *faces, size_t face_count)
{
    for (int axis = 0; axis < 3; axis++) {
        job->begin[axis] = tw_grid_border(job->grid) * TW_SUBCELLS;
        job->end[axis] = job->grid->cells[axis] * TW_SUBCELLS - job->begin[axis];
    }
    double bottom = job->z * TW_SUBCELLS - 0.5, top = bottom + TW_SUBCELLS + 1;
    for (const tw_grid_face *face = faces; face < faces + face_count; face++)
        for (int axis = 0; axis < 3 && face->high[2] >= bottom && face->low[2] <= top; axis++)
            if (fabs(face->normal[axis]) > PARALLEL && !rasterise_along(job, face, axis))
                return false;
    return true;
}

/* Extruding. The absorbing layer is only stable if nothing changes along its axis, so it repeats
 * the domain's outermost subcells. A wall that leaves the domain thus goes on for ever. */

static void extrude_set(tw_subcell_set *set, int axis, int outermost)
{
    const tw_subcell_set from = *set;
    for (int z = 0; z < TW_SUBCELLS; z++)
        set->words[z] = axis == 2
                            ? from.words[outermost]
                            : (from.words[z] >> (outermost * shifts[axis]) & first_bits[axis]) *
                                  first_bits[!axis];
}

/* False if the cell is then whole. */
static bool extrude_cell(tw_cut_cell *cell, int axis, int outermost)
{
    uint64_t any = 0;
    for (int direction = 0; direction < TW_DIRECTIONS; direction++) {
        if (direction / 2 == axis)
            cell->shut[direction] = (tw_subcell_set){{0}};
        extrude_set(&cell->shut[direction], axis, outermost);
        for (int z = 0; z < TW_SUBCELLS; z++)
            any |= cell->shut[direction].words[z];
    }
    return any != 0;
}

/* Fills one side's layer, for x or y. Its cells along one line share one record. */
static bool extrude_side(tw_cut_plane *plane, const tw_wave_grid *grid, int axis, bool is_upper)
{
    size_t along = tw_grid_stride(grid, axis), across = tw_grid_stride(grid, !axis);
    int edge = is_upper ? grid->cells[axis] - tw_grid_border(grid) - 1 : tw_grid_border(grid);
    for (int line = 0; line < grid->cells[!axis]; line++) {
        uint32_t cut = plane->cut_at[line * across + edge * along];
        if (!cut)
            continue;
        tw_cut_cell cell = plane->cells.items[cut - 1];
        if (!extrude_cell(&cell, axis, is_upper ? LAST : 0))
            continue;
        if (!TW_ARRAY_PUSH(&plane->cells, cell))
            return false;
        for (int depth = 1; depth <= grid->layer; depth++)
            plane->cut_at[line * across + (edge + (is_upper ? depth : -depth)) * along] =
                (uint32_t)plane->cells.count;
    }
    return true;
}

static void extrude_plane(tw_cut_plane *plane, size_t cell_count, bool is_upper)
{
    for (uint32_t *cut = plane->cut_at; cut < plane->cut_at + cell_count; cut++)
        if (*cut && !extrude_cell(&plane->cells.items[*cut - 1], 2, is_upper ? LAST : 0))
            *cut = 0;
}

/* Labelling: connected components, by a flood fill of all 64 bits of a word at once. */

static bool grow(const tw_cut_cell *cell, tw_subcell_set *part)
{
    bool has_grown = false;
    for (int z = 0; z < TW_SUBCELLS; z++) {
        uint64_t word = part->words[z], before;
        if (z > 0)
            word |= part->words[z - 1] & ~cell->shut[4].words[z];
        if (z < LAST)
            word |= part->words[z + 1] & ~cell->shut[5].words[z];
        do {
            before = word;
            for (int axis = 0; axis < 2; axis++) {
                const tw_subcell_set *down = &cell->shut[2 * (size_t)axis];
                uint64_t open = ~(down->words[z] | first_bits[axis]);
                word |= (word << shifts[axis] & open) | (word & open) >> shifts[axis];
            }
        } while (word != before);
        has_grown |= word != part->words[z];
        part->words[z] = word;
    }
    return has_grown;
}

static bool label(tw_cut_plane *plane, tw_cut_cell *cell)
{
    tw_subcell_set taken = {{0}};
    cell->first_part = (uint32_t)plane->parts.count;
    for (int z = 0; z < TW_SUBCELLS; z++) {
        while (~taken.words[z]) {
            tw_subcell_set part = {{0}};
            part.words[z] = ~taken.words[z] & (taken.words[z] + 1);
            while (grow(cell, &part))
                continue;
            for (int word = 0; word < TW_SUBCELLS; word++)
                taken.words[word] |= part.words[word];
            if (!TW_ARRAY_PUSH(&plane->parts, part))
                return false;
        }
    }
    cell->part_count = (uint32_t)plane->parts.count - cell->first_part;
    return true;
}

bool tw_cut_plane_fill(tw_cut_plane *plane, const tw_wave_grid *grid, const tw_grid_face *faces,
                       size_t face_count, int z)
{
    size_t cell_count = tw_grid_stride(grid, 2);
    if (!plane->cut_at && !(plane->cut_at = malloc(cell_count * sizeof *plane->cut_at)))
        return false;
    memset(plane->cut_at, 0, cell_count * sizeof *plane->cut_at);
    plane->cells.count = plane->parts.count = 0;

    int border = tw_grid_border(grid);
    raster job = {plane, grid, .z = (int)tw_clamp(z, border, grid->cells[2] - border - 1)};
    if (!rasterise(&job, faces, face_count))
        return false;
    if (z != job.z)
        extrude_plane(plane, cell_count, z > job.z);
    for (int side = 0; side < 4; side++)
        if (!extrude_side(plane, grid, side / 2, side % 2))
            return false;

    for (size_t i = 0; i < plane->cells.count; i++) {
        tw_cut_cell *cell = &plane->cells.items[i];
        /* Along a flat wall, each cell is like the last. */
        if (i > 0 && memcmp(cell->shut, cell[-1].shut, sizeof cell->shut) == 0) {
            cell->first_part = cell[-1].first_part;
            cell->part_count = cell[-1].part_count;
        } else if (!label(plane, cell)) {
            return false;
        }
    }
    return true;
}

void tw_cut_plane_free(tw_cut_plane *plane)
{
    free(plane->cut_at);
    free(plane->cells.items);
    free(plane->parts.items);
}

tw_cell_parts tw_cut_plane_at(const tw_cut_plane *plane, size_t index)
{
    static const tw_cut_cell whole = {.part_count = 1};
    static const tw_subcell_set all = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                        UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    if (!plane->cut_at[index])
        return (tw_cell_parts){&whole, &all, false};
    const tw_cut_cell *cell = &plane->cells.items[plane->cut_at[index] - 1];
    return (tw_cell_parts){cell, &plane->parts.items[cell->first_part], true};
}

static int count_shared(const tw_subcell_set *a, const tw_subcell_set *b)
{
    int count = 0;
    for (int z = 0; z < TW_SUBCELLS; z++)
        if (a->words[z] & b->words[z])
            count += __builtin_popcountll(a->words[z] & b->words[z]);
    return count;
}

double tw_part_volume(const tw_subcell_set *part)
{
    return (double)count_shared(part, part) / (SUBCELLS_ON_SIDE * TW_SUBCELLS);
}

double tw_part_wall_area(const tw_cut_cell *cell, const tw_subcell_set *part, int direction)
{
    return (double)count_shared(part, &cell->shut[direction]) / SUBCELLS_ON_SIDE;
}

double tw_part_aperture(const tw_cut_cell *cell, const tw_subcell_set *part, int axis,
                        const tw_subcell_set *next)
{
    const tw_subcell_set *shut = &cell->shut[2 * axis + 1];
    uint64_t open = 0, beyond = 0;
    if (axis == 2) {
        open = part->words[LAST] & ~shut->words[LAST];
        beyond = next->words[0];
    }
    /* Each word's eight bits of the side go to a place of their own in one word. */
    for (int z = 0; z < TW_SUBCELLS && axis < 2; z++) {
        uint64_t side = (part->words[z] & ~shut->words[z]) >> (LAST * shifts[axis]);
        open |= (side & first_bits[axis]) << (z * shifts[axis]);
        beyond |= (next->words[z] & first_bits[axis]) << (z * shifts[axis]);
    }
    return (double)__builtin_popcountll(open & beyond) / SUBCELLS_ON_SIDE;
}
