/* frustum.c's culling, for the four children of a node at once. */
#include "geometry/bvh/frustum.h"

#if TW_HAS_AVX2

#include <immintrin.h>

static_assert(TW_BVH_WIDTH * sizeof(tw_bvh_child) == sizeof(__m256i),
              "the children fill a register");

typedef struct side {
    __m256d apex, inverse_base;
    __m256d enters; /* all ones if rays enter by the face that this is tested against */
} side;

typedef struct intervals {
    __m256d from, to;
} intervals;

TW_AVX2 static inline side side_of(double apex, double inverse_base, bool enters)
{
    return (side){_mm256_set1_pd(apex), _mm256_set1_pd(inverse_base),
                  _mm256_castsi256_pd(_mm256_set1_epi64x(-(long long)enters))};
}

/* The mask makes the limit that does not apply 0 or NaN, and neither changes anything. */
TW_AVX2 static inline intervals clip(intervals t, const side *by, const double *faces)
{
    __m256d at = (_mm256_loadu_pd(faces) - by->apex) * by->inverse_base;
    return (intervals){_mm256_max_pd(_mm256_and_pd(by->enters, at), t.from),
                       _mm256_min_pd(_mm256_or_pd(by->enters, at), t.to)};
}

/* Left-packing: writes all four children, first those whose bits are set, and returns how many
 * those are. */
TW_AVX2 static inline size_t append(tw_bvh_child *list, __m256i children, int chosen)
{
    /* For each set of bits, the 32-bit words to take, one in each byte from the lowest. */
    static const long long words[16] = {
        0,          0x0100,         0x0302,         0x03020100,        0x0504,     0x05040100,
        0x05040302, 0x050403020100, 0x0706,         0x07060100,        0x07060302, 0x070603020100,
        0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};
    __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(words[chosen]));
    _mm256_storeu_si256((__m256i *)list, _mm256_permutevar8x32_epi32(children, order));
    return (size_t)__builtin_popcount(chosen);
}

TW_AVX2 bool tw_frustum_cull_avx2(const tw_bvh *tree, const tw_frustum *frustum,
                                  tw_bvh_candidates *found)
{
    assert(tree->nodes.count > 0);
    side mins[3], maxes[3];
    for (int axis = 0; axis < 3; axis++) {
        double inverse_max = frustum->inverse_max[axis], inverse_min = frustum->inverse_min[axis];
        mins[axis] = side_of(frustum->apex_max[axis], inverse_max, inverse_max > 0);
        maxes[axis] = side_of(frustum->apex_min[axis], inverse_min, inverse_min < 0);
    }
    size_t nodes = 1, leaves = 0;
    found->nodes[0] = (tw_bvh_child){0};
    for (size_t i = 0; i < nodes; i++) {
        const tw_bvh_node *node = &tree->nodes.items[found->nodes[i].first];
        intervals t = {_mm256_setzero_pd(), _mm256_set1_pd(1)};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            t = clip(clip(t, &mins[axis], node->min[axis]), &maxes[axis], node->max[axis]);
        int overlapped = _mm256_movemask_pd(_mm256_cmp_pd(t.from, t.to, _CMP_LE_OQ));
        __m256i children = _mm256_loadu_si256((const __m256i *)node->children);
        /* A count is the upper half of its child, where movemask reads. */
        int are_nodes = _mm256_movemask_pd(
            _mm256_castsi256_pd(_mm256_cmpeq_epi32(children, _mm256_setzero_si256())));
        nodes += append(found->nodes + nodes, children, overlapped & are_nodes);
        leaves += append(found->leaves + leaves, children, overlapped & ~are_nodes);
        if (nodes > TW_MAX_BVH_CANDIDATES || leaves > TW_MAX_BVH_CANDIDATES)
            return false;
    }
    found->node_count = nodes;
    found->leaf_count = leaves;
    return true;
}

#endif
