#include "geometry/bvh/frustum.h"

tw_pyramid tw_pyramid_of(tw_vec3 apex, tw_bounds base, double margin_m)
{
    return (tw_pyramid){
        {apex.x + margin_m, apex.y + margin_m, apex.z + margin_m},
        {apex.x - margin_m, apex.y - margin_m, apex.z - margin_m},
        {tw_reciprocal(base.min.x), tw_reciprocal(base.min.y), tw_reciprocal(base.min.z)},
        {tw_reciprocal(base.max.x), tw_reciprocal(base.max.y), tw_reciprocal(base.max.z)}};
}

/* Each face of a branch's bounds limits the share of the way from apex to base. */
unsigned tw_pyramid_meets(const tw_pyramid *pyramid, const tw_fork *node)
{
    unsigned met = 0;
    for (int i = 0; i < TW_BRANCHES; i++) {
        double from = 0, to = 1;
        for (int axis = 0; axis < 3; axis++) {
            double per_most = pyramid->per_most[axis], per_least = pyramid->per_least[axis];
            double at_min = (node->min[axis][i] - pyramid->apex_max[axis]) * per_most;
            double at_max = (node->max[axis][i] - pyramid->apex_min[axis]) * per_least;
            if (per_most > 0)
                from = tw_max(from, at_min);
            else
                to = tw_min(to, at_min);
            if (per_least > 0)
                to = tw_min(to, at_max);
            else
                from = tw_max(from, at_max);
        }
        met |= (unsigned)(from <= to) << i;
    }
    return met;
}

bool tw_gather_plain(const tw_tree *tree, const tw_pyramid *pyramid, tw_gathering *found)
{
    found->nodes[0] = (tw_branch){0};
    found->node_count = 1;
    found->leaf_count = 0;
    for (size_t i = 0; i < found->node_count; i++) {
        const tw_fork *node = &tree->nodes.items[found->nodes[i].first];
        unsigned met = tw_pyramid_meets(pyramid, node);
        for (int k = 0; k < TW_BRANCHES; k++) {
            tw_branch branch = found->nodes[found->node_count] = node->branches[k];
            found->leaves[found->leaf_count] = branch;
            found->node_count += met >> k & (branch.count == 0);
            found->leaf_count += met >> k & (branch.count != 0);
        }
        if (found->node_count > TW_MAX_GATHERED || found->leaf_count > TW_MAX_GATHERED)
            return false;
    }
    return true;
}
