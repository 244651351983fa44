#include "detect/kernels.h"

#if TW_HAS_AVX2
#include <immintrin.h>

enum { LANES = 4 };

TW_AVX2 static inline __m256d sums_at(const double *totals, size_t length)
{
    return _mm256_loadu_pd(totals + length) - _mm256_loadu_pd(totals);
}

/* The few sums that need a cube root, or may be an onset, are left to the scalar reference. */
TW_AVX2 void tw_search_sums_avx2(tw_onset_search *search, size_t first, size_t end)
{
    const tw_onset_search given = *search;
    size_t i = first;
    for (; i + LANES <= end; i += LANES) {
        __m256d observed = sums_at(given.observed + i, given.length);
        __m256d expected = sums_at(given.expected + i, given.length);
        __m256d over = observed + 2 * expected,
                above = (observed - expected) * expected + TW_ROOT_VARIANCE * over;
        __m256d squared = above * above / (over * over * TW_ROOT_VARIANCE * expected);
        __m256d rare = _mm256_or_pd(
            _mm256_cmp_pd(observed, TW_PADE_RATIO * expected, _CMP_GE_OQ),
            _mm256_cmp_pd(squared, _mm256_set1_pd(TW_ONSET_Z * TW_ONSET_Z), _CMP_GT_OQ));
        if (_mm256_movemask_pd(rare)) {
            tw_search_sums(search, i, i + LANES);
            continue;
        }
        __m256d variance = _mm256_loadu_pd(given.variances + i);
        variance += given.rate * (_mm256_min_pd(squared, TW_OUTLIER * variance) - variance);
        _mm256_storeu_pd(given.variances + i, variance);
    }
    tw_search_sums(search, i, end);
}

/* A covariance fills one vector. */
TW_AVX2 void tw_update_noise_avx2(tw_covariance *noise, double keep, const tw_covariance *sound,
                                  double add, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        __m256d mixed = keep * _mm256_loadu_pd((const double *)(noise + k)) +
                        add * _mm256_loadu_pd((const double *)(sound + k));
        _mm256_storeu_pd((double *)(noise + k), mixed);
        if (mixed[0] + mixed[1] < TW_FLUSH_POWER)
            noise[k] = (tw_covariance){0};
    }
}

/* The covariances of a group of bins, with a bin in each lane. */
typedef struct group {
    __m256d left, right, real, imaginary;
} group;

/* Two doubles from each of two bins, which lie two bins apart. */
TW_AVX2 static inline __m256d load_halves(const double *first)
{
    return _mm256_loadu2_m128d(first + 8, first);
}

TW_AVX2 static inline group load_group(const tw_covariance *bins)
{
    const double *at = (const double *)bins;
    __m256d even_ears = load_halves(at), even_cross = load_halves(at + 2);
    __m256d odd_ears = load_halves(at + 4), odd_cross = load_halves(at + 6);
    return (group){_mm256_unpacklo_pd(even_ears, odd_ears), _mm256_unpackhi_pd(even_ears, odd_ears),
                   _mm256_unpacklo_pd(even_cross, odd_cross),
                   _mm256_unpackhi_pd(even_cross, odd_cross)};
}

/* Writes a group of structs of four doubles, from a vector for each member. */
TW_AVX2 static inline void store_group(double *at, __m256d a, __m256d b, __m256d c, __m256d d)
{
    __m256d even_ab = _mm256_unpacklo_pd(a, b), even_cd = _mm256_unpacklo_pd(c, d);
    __m256d odd_ab = _mm256_unpackhi_pd(a, b), odd_cd = _mm256_unpackhi_pd(c, d);
    _mm256_storeu_pd(at, _mm256_permute2f128_pd(even_ab, even_cd, 0x20));
    _mm256_storeu_pd(at + 4, _mm256_permute2f128_pd(odd_ab, odd_cd, 0x20));
    _mm256_storeu_pd(at + 8, _mm256_permute2f128_pd(even_ab, even_cd, 0x31));
    _mm256_storeu_pd(at + 12, _mm256_permute2f128_pd(odd_ab, odd_cd, 0x31));
}

/* The first or the second of each of four pairs. */
TW_AVX2 static inline __m128 pick(const float *pairs, int which)
{
    __m256i places =
        _mm256_add_epi32(_mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6), _mm256_set1_epi32(which));
    return _mm256_castps256_ps128(_mm256_permutevar8x32_ps(_mm256_loadu_ps(pairs), places));
}

TW_AVX2 void tw_window_ear_avx2(const float *stereo, int ear, const float *window, size_t count,
                                float *samples)
{
    for (size_t i = 0; i < count; i += TW_BIN_GROUP)
        _mm_storeu_ps(samples + i, pick(stereo + 2 * i, ear) * _mm_loadu_ps(window + i));
}

TW_AVX2 void tw_covary_bins_avx2(const float complex *left, const float complex *right,
                                 double scale, size_t count, tw_covariance *bins)
{
    for (size_t k = 0; k < count; k += TW_BIN_GROUP) {
        const float *l = (const float *)(left + k), *r = (const float *)(right + k);
        __m256d a = scale * _mm256_cvtps_pd(pick(l, 0)), b = scale * _mm256_cvtps_pd(pick(l, 1));
        __m256d c = scale * _mm256_cvtps_pd(pick(r, 0)), d = scale * _mm256_cvtps_pd(pick(r, 1));
        store_group((double *)(bins + k), a * a + b * b, c * c + d * d, a * c + b * d,
                    b * c - a * d);
    }
}

TW_AVX2 static inline group whitener_of(group noise)
{
    __m256d loading = TW_DIAGONAL_LOADING * (noise.left + noise.right) / 2 + TW_NOISE_FLOOR;
    __m256d left = noise.left + loading, right = noise.right + loading;
    __m256d scale =
        1 / (left * right - (noise.real * noise.real + noise.imaginary * noise.imaginary));
    return (group){right * scale, left * scale, -noise.real * scale, -noise.imaginary * scale};
}

TW_AVX2 static inline __m256d whitened(group whitener, group sound)
{
    return whitener.left * (sound.left + TW_NOISE_FLOOR) +
           whitener.right * (sound.right + TW_NOISE_FLOOR) +
           2 * (whitener.real * sound.real + whitener.imaginary * sound.imaginary);
}

TW_AVX2 void tw_whiten_bins_avx2(const tw_covariance *noise, const tw_covariance *sound,
                                 size_t count, tw_whitened_bin *bins)
{
    for (size_t k = 0; k < count; k += TW_BIN_GROUP) {
        group expected = load_group(noise + k), observed = load_group(sound + k);
        group whitener = whitener_of(expected);
        store_group((double *)(bins + k), whitened(whitener, observed),
                    whitened(whitener, expected),
                    (observed.left + TW_NOISE_FLOOR) / (expected.left + TW_NOISE_FLOOR),
                    (observed.right + TW_NOISE_FLOOR) / (expected.right + TW_NOISE_FLOOR));
    }
}
#endif
