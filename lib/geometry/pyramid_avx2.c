/* The four branches of a node at once. */
#include "geometry/pyramid.h"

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

TW_AVX2 bool tw_gather_avx2(const tw_tree *tree, const tw_pyramid *pyramid, tw_gathering *found)
{
    side mins[3], maxes[3];
    for (int axis = 0; axis < 3; axis++) {
        double per_most = pyramid->per_most[axis], per_least = pyramid->per_least[axis];
        mins[axis] = side_of(pyramid->apex_max[axis], per_most, per_most > 0);
        maxes[axis] = side_of(pyramid->apex_min[axis], per_least, per_least < 0);
    }
    tw_gathering_begin(found);
    for (size_t i = 0; i < found->node_count; i++) {
        const tw_fork *node = &tree->nodes.items[found->nodes[i]];
        shares way = {_mm256_setzero_pd(), _mm256_set1_pd(1)};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            way = clip(clip(way, &mins[axis], node->min[axis]), &maxes[axis], node->max[axis]);
        int met = _mm256_movemask_pd(_mm256_cmp_pd(way.from, way.to, _CMP_LE_OQ));
        if (!tw_gathering_add(found, node, (unsigned)met))
            return false;
    }
    return true;
}

#endif
