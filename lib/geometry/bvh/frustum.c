#include "geometry/bvh/frustum.h"

tw_frustum tw_frustum_of(tw_vec3 apex, tw_bounds base, double margin_m)
{
    return (tw_frustum){
        {apex.x + margin_m, apex.y + margin_m, apex.z + margin_m},
        {apex.x - margin_m, apex.y - margin_m, apex.z - margin_m},
        {tw_reciprocal(base.min.x), tw_reciprocal(base.min.y), tw_reciprocal(base.min.z)},
        {tw_reciprocal(base.max.x), tw_reciprocal(base.max.y), tw_reciprocal(base.max.z)}};
}

/* The slab test: each face of a child's bounds narrows the interval of t, from 0 at the apex to
 * 1 at the base. */
unsigned tw_frustum_overlaps(const tw_frustum *frustum, const tw_bvh_node *node)
{
    unsigned overlapped = 0;
    for (int i = 0; i < TW_BVH_WIDTH; i++) {
        double from = 0, to = 1;
        for (int axis = 0; axis < 3; axis++) {
            double inverse_max = frustum->inverse_max[axis],
                   inverse_min = frustum->inverse_min[axis];
            double at_min = (node->min[axis][i] - frustum->apex_max[axis]) * inverse_max;
            double at_max = (node->max[axis][i] - frustum->apex_min[axis]) * inverse_min;
            if (inverse_max > 0)
                from = tw_max(from, at_min);
            else
                to = tw_min(to, at_min);
            if (inverse_min > 0)
                to = tw_min(to, at_max);
            else
                from = tw_max(from, at_max);
        }
        overlapped |= (unsigned)(from <= to) << i;
    }
    return overlapped;
}

bool tw_frustum_cull(const tw_bvh *tree, const tw_frustum *frustum, tw_bvh_candidates *found)
{
    assert(tree->nodes.count > 0);
    found->nodes[0] = (tw_bvh_child){0};
    found->node_count = 1;
    found->leaf_count = 0;
    for (size_t i = 0; i < found->node_count; i++) {
        const tw_bvh_node *node = &tree->nodes.items[found->nodes[i].first];
        unsigned overlapped = tw_frustum_overlaps(frustum, node);
        for (int k = 0; k < TW_BVH_WIDTH; k++) {
            tw_bvh_child child = found->nodes[found->node_count] = node->children[k];
            found->leaves[found->leaf_count] = child;
            found->node_count += overlapped >> k & (child.count == 0);
            found->leaf_count += overlapped >> k & (child.count != 0);
        }
        if (found->node_count > TW_MAX_BVH_CANDIDATES || found->leaf_count > TW_MAX_BVH_CANDIDATES)
            return false;
    }
    return true;
}
