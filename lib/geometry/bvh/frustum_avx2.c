/* The four branches of a node at once. */
#include "geometry/bvh/frustum.h"

#if TW_HAS_AVX2

#include <immintrin.h>

typedef struct side {
    __m256d apex, per_base;
    __m256d enters; /* all ones if the face that it is tested against is a way in */
} side;

typedef struct shares {
    __m256d from, to;
} shares;

TW_AVX2 static inline side side_of(double apex, double per_base, bool enters)
{
    return (side){_mm256_set1_pd(apex), _mm256_set1_pd(per_base),
                  _mm256_castsi256_pd(_mm256_set1_epi64x(-(long long)enters))};
}

/* The mask makes the limit that does not apply 0 or NaN, and neither changes anything. */
TW_AVX2 static inline shares clip(shares way, const side *by, const double *faces)
{
    __m256d at = (_mm256_loadu_pd(faces) - by->apex) * by->per_base;
    return (shares){_mm256_max_pd(_mm256_and_pd(by->enters, at), way.from),
                    _mm256_min_pd(_mm256_or_pd(by->enters, at), way.to)};
}

/* Writes four branches, first those whose bits are set, and yields how many those are. */
TW_AVX2 static inline size_t append(tw_branch *list, __m256i branches, int chosen)
{
    /* For each set of bits, the 32-bit words to take, one in each byte from the lowest. */
    static const long long words[16] = {
        0,          0x0100,         0x0302,         0x03020100,        0x0504,     0x05040100,
        0x05040302, 0x050403020100, 0x0706,         0x07060100,        0x07060302, 0x070603020100,
        0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};
    __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(words[chosen]));
    _mm256_storeu_si256((__m256i *)list, _mm256_permutevar8x32_epi32(branches, order));
    return (size_t)__builtin_popcount(chosen);
}

TW_AVX2 bool tw_gather_avx2(const tw_tree *tree, const tw_pyramid *pyramid, tw_gathering *found)
{
    side mins[3], maxes[3];
    for (int axis = 0; axis < 3; axis++) {
        double per_most = pyramid->per_most[axis], per_least = pyramid->per_least[axis];
        mins[axis] = side_of(pyramid->apex_max[axis], per_most, per_most > 0);
        maxes[axis] = side_of(pyramid->apex_min[axis], per_least, per_least < 0);
    }
    size_t nodes = 1, leaves = 0;
    found->nodes[0] = (tw_branch){0};
    for (size_t i = 0; i < nodes; i++) {
        const tw_fork *node = &tree->nodes.items[found->nodes[i].first];
        shares way = {_mm256_setzero_pd(), _mm256_set1_pd(1)};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            way = clip(clip(way, &mins[axis], node->min[axis]), &maxes[axis], node->max[axis]);
        int met = _mm256_movemask_pd(_mm256_cmp_pd(way.from, way.to, _CMP_LE_OQ));
        __m256i branches = _mm256_loadu_si256((const __m256i *)node->branches);
        /* A count is the upper half of its branch. */
        int are_nodes = _mm256_movemask_pd(
            _mm256_castsi256_pd(_mm256_cmpeq_epi32(branches, _mm256_setzero_si256())));
        nodes += append(found->nodes + nodes, branches, met & are_nodes);
        leaves += append(found->leaves + leaves, branches, met & ~are_nodes);
        if (nodes > TW_MAX_GATHERED || leaves > TW_MAX_GATHERED)
            return false;
    }
    found->node_count = nodes;
    found->leaf_count = leaves;
    return true;
}

#endif
