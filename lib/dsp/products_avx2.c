#include "dsp/products.h"

#if TW_HAS_AVX2
#include <immintrin.h>

enum { BINS = 4 /* in a vector */ };

TW_AVX2 void tw_add_products_avx2(float complex *restrict sum, const float complex *a,
                                  const float complex *b, size_t bin_count)
{
    size_t bin = 0;
#pragma GCC unroll 4
    for (; bin + BINS <= bin_count; bin += BINS) {
        float *parts = (float *)(sum + bin);
        __m256 x = _mm256_loadu_ps((const float *)(a + bin));
        __m256 y = _mm256_loadu_ps((const float *)(b + bin));
        __m256 swapped = _mm256_permute_ps(y, _MM_SHUFFLE(2, 3, 0, 1));
        __m256 product = _mm256_addsub_ps(_mm256_mul_ps(_mm256_moveldup_ps(x), y),
                                          _mm256_mul_ps(_mm256_movehdup_ps(x), swapped));
        _mm256_storeu_ps(parts, _mm256_add_ps(_mm256_loadu_ps(parts), product));
    }
    _mm256_zeroupper();
    tw_add_products(sum + bin, a + bin, b + bin, bin_count - bin);
}
#endif
