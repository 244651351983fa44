#include "geometry/edges/occluders.h"

#include <stdlib.h>

#define LEAST_AREA_M2 1e-12

/* Three siblings may wait at each level of the tree. */
enum { MAX_PENDING = 256 };

tw_occluder tw_occluder_of(const tw_vec3 corners[3])
{
    tw_vec3 normal = tw_unit(tw_twice_area(corners));
    tw_occluder face = {.plane = {normal, tw_dot(corners[0], normal)}};
    for (int i = 0; i < 3; i++) {
        tw_vec3 outwards = tw_unit(tw_cross(tw_sub(corners[(i + 1) % 3], corners[i]), normal));
        face.sides[i] = (tw_plane){outwards, tw_dot(corners[i], outwards) + TW_SKIN_M};
    }
    return face;
}

tw_status tw_occluders_index(tw_occluders *occluders, tw_error *error)
{
    tw_obstacle_face *faces = occluders->faces.items;
    size_t count = 0;
    for (size_t i = 0; i < occluders->faces.count; i++)
        if (tw_length(tw_twice_area(faces[i].corners)) > 2 * LEAST_AREA_M2)
            faces[count++] = faces[i];
    occluders->faces.count = count;

    free(occluders->planes);
    tw_bvh_free(&occluders->tree);
    occluders->tree = (tw_bvh){0};
    occluders->planes = calloc(count + 1, sizeof *occluders->planes);
    tw_bounds *bounds = calloc(count + 1, sizeof *bounds);
    for (size_t i = 0; i < count && bounds && occluders->planes; i++) {
        occluders->planes[i] = tw_occluder_of(faces[i].corners);
        bounds[i] = TW_NO_BOUNDS;
        for (int corner = 0; corner < 3; corner++)
            tw_bounds_add(&bounds[i], faces[i].corners[corner]);
        bounds[i] = tw_bounds_widened(bounds[i], 2 * TW_SKIN_M);
    }
    tw_status status = bounds && occluders->planes
                           ? tw_bvh_build(bounds, count, &occluders->tree, error)
                           : tw_fail_memory(error);
    free(bounds);
    return status;
}

void tw_occluders_free(tw_occluders *occluders)
{
    free(occluders->faces.items);
    free(occluders->planes);
    tw_bvh_free(&occluders->tree);
}

void tw_veils_add(tw_veils *veils, uint32_t body, tw_tag tag)
{
    for (size_t i = 0; i < tw_min_size(veils->count, TW_MAX_VEILS); i++)
        if (veils->bodies[i] == body)
            return;
    if (veils->count < TW_MAX_VEILS) {
        veils->bodies[veils->count] = body;
        veils->tags[veils->count] = tag;
    }
    veils->count += veils->count <= TW_MAX_VEILS;
}

bool tw_is_blocked(const tw_occluders *occluders, tw_vec3 from, tw_vec3 to,
                   tw_occluder_cache *cache, tw_veils *veils)
{
    for (int i = 0; i < TW_REMEMBERED_OCCLUDERS && cache->faces[i]; i++)
        if (tw_occluder_is_crossed(cache->faces[i], from, to))
            return true;

    const tw_bvh *tree = &occluders->tree;
    const tw_bvh_segment leg = tw_bvh_segment_of(from, tw_sub(to, from), 0);
    tw_bvh_child pending[MAX_PENDING];
    pending[0] = (tw_bvh_child){0, 0};
    for (size_t count = tree->nodes.count > 0; count > 0;) {
        tw_bvh_child child = pending[--count];
        for (uint32_t i = 0; i < child.count; i++) {
            uint32_t index = tree->items.items[child.first + i];
            if (!tw_occluder_is_crossed(&occluders->planes[index], from, to))
                continue;
            const tw_obstacle_face *face = &occluders->faces.items[index];
            if (!face->is_veil) {
                cache->faces[cache->next++ % TW_REMEMBERED_OCCLUDERS] = &occluders->planes[index];
                return true;
            }
            if (veils)
                tw_veils_add(veils, face->body, face->tag);
        }
        if (child.count > 0)
            continue;
        double inside[TW_BVH_WIDTH];
        tw_bvh_clip(&leg, &tree->nodes.items[child.first], inside);
        assert(count + TW_BVH_WIDTH <= MAX_PENDING);
        for (int k = 0; k < TW_BVH_WIDTH; k++) {
            pending[count] = tree->nodes.items[child.first].children[k];
            count += inside[k] >= 0;
        }
    }
    return false;
}
