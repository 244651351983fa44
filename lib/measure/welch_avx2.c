#include "measure/welch.h"

#if TW_HAS_AVX2
#include <immintrin.h>

enum { LANES = 4 };

typedef struct four_bins {
    __m256d real, imaginary;
} four_bins;

TW_AVX2 static four_bins load(const float complex *bins)
{
    __m256 apart = _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *)bins),
                                            _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    return (four_bins){_mm256_cvtps_pd(_mm256_castps256_ps128(apart)),
                       _mm256_cvtps_pd(_mm256_extractf128_ps(apart, 1))};
}

TW_AVX2 static void add(double *sums, __m256d terms)
{
    _mm256_storeu_pd(sums, _mm256_loadu_pd(sums) + terms);
}

TW_AVX2 void tw_welch_add_avx2(const tw_channel_pair *pair, const float complex *reference,
                               const float complex *wet, size_t first, size_t end)
{
    const tw_channel_pair sums = *pair;
    size_t bin = first;
    for (; bin + LANES <= end; bin += LANES) {
        four_bins x = load(reference + bin), y = load(wet + bin);
        add(sums.reference + bin, x.real * x.real + x.imaginary * x.imaginary);
        add(sums.wet + bin, y.real * y.real + y.imaginary * y.imaginary);
        __m256d real = x.real * y.real + x.imaginary * y.imaginary;
        __m256d imaginary = x.real * y.imaginary - x.imaginary * y.real;
        __m256d even = _mm256_unpacklo_pd(real, imaginary),
                odd = _mm256_unpackhi_pd(real, imaginary);
        add((double *)(sums.cross + bin), _mm256_permute2f128_pd(even, odd, 0x20));
        add((double *)(sums.cross + bin + 2), _mm256_permute2f128_pd(even, odd, 0x31));
    }
    tw_welch_add(pair, reference, wet, bin, end);
}
#endif
