#include "geometry/mesh/slabs.h"

#include "base/random.h"

#include <stdlib.h>

/* Above the number of any object. */
#define FIRST_SLAB 0x80000000U

/* The edges that were open before one triangle. */
typedef struct mark {
    uint64_t open_edges;
    uint32_t next; /* 1 + that triangle; 0 in a free slot */
} mark;

static uint64_t scramble(uint64_t bits)
{
    return tw_random_bits(&(tw_random){bits});
}

uint64_t tw_hash_cell(tw_vec3 cell, uint32_t group)
{
    uint64_t hash = scramble(scramble(group) ^ (uint64_t)(int64_t)cell.x);
    return scramble(scramble(hash ^ (uint64_t)(int64_t)cell.y) ^ (uint64_t)(int64_t)cell.z);
}

/* Under exclusive or, an edge's second use cancels its first. */
static uint64_t hash_edges(const tw_mesh_triangle *triangle)
{
    uint64_t points[3], edges = 0;
    for (int k = 0; k < 3; k++)
        points[k] = tw_hash_cell(tw_weld_cell(triangle->corners[k]), triangle->object);
    for (int k = 0; k < 3; k++)
        if (points[k] != points[(k + 1) % 3])
            edges ^= scramble(points[k] + points[(k + 1) % 3]);
    return edges;
}

/* By its depth under its largest face, which does not depend on the winding. */
static bool is_slab(const tw_mesh_triangle *triangles, size_t count)
{
    tw_vec3 largest = {0};
    for (size_t i = 0; i < count; i++) {
        tw_vec3 area = tw_twice_area(triangles[i].corners);
        largest = tw_dot(area, area) > tw_dot(largest, largest) ? area : largest;
    }
    tw_vec3 normal = tw_unit(largest);
    double low_m = 0, high_m = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        double at_m =
            tw_dot(normal, tw_sub(triangles[i / 3].corners[i % 3], triangles->corners[0]));
        low_m = tw_min(low_m, at_m);
        high_m = tw_max(high_m, at_m);
    }
    return high_m - low_m > TW_FLAT_M && high_m - low_m <= TW_ROOMY_M;
}

bool tw_group_slabs(const tw_mesh *mesh, uint32_t *groups)
{
    size_t slots = 2;
    while (slots <= mesh->triangle_count + mesh->triangle_count / 2)
        slots *= 2;
    mark *marks = calloc(slots, sizeof *marks);
    if (!marks)
        return false;
    /* A run is closed if the same edges are open after it as before it. */
    uint64_t open_edges = 0;
    for (uint32_t end = 0, settled = 0; end <= mesh->triangle_count; end++) {
        size_t at = open_edges & (slots - 1);
        while (marks[at].next != 0 && marks[at].open_edges != open_edges)
            at = (at + 1) & (slots - 1);
        if (marks[at].next > settled) {
            uint32_t first = marks[at].next - 1;
            if (is_slab(mesh->triangles + first, end - first))
                for (uint32_t i = first; i < end; i++)
                    groups[i] = FIRST_SLAB + first;
            settled = end;
        }
        marks[at] = (mark){open_edges, end + 1};
        if (end < mesh->triangle_count) {
            groups[end] = mesh->triangles[end].object;
            open_edges ^= hash_edges(&mesh->triangles[end]);
        }
    }
    free(marks);
    return true;
}
