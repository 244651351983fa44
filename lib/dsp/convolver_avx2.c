#include "dsp/convolver_kernels.h"

#include "base/cpu.h"

#if TW_HAS_AVX2
#include "dsp/lanes_avx2.h"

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

/* Shuffles stay within each half of a vector, so its middle quarters must change places. */
TW_AVX2 static inline __m256 swap_middle(__m256 values)
{
    return _mm256_castpd_ps(
        _mm256_permute4x64_pd(_mm256_castps_pd(values), _MM_SHUFFLE(3, 1, 2, 0)));
}

TW_AVX2 static inline __m256 load_scaled(const float *samples, float gain)
{
    return swap_middle(
        _mm256_mul_ps(_mm256_set1_ps(gain), tw_flush_lanes(_mm256_loadu_ps(samples))));
}

TW_AVX2 static void interleave(const float *left, const float *right, float gain, float *packed,
                               size_t frames)
{
    size_t n = 0;
    for (; n + TW_LANES <= frames; n += TW_LANES) {
        __m256 real = load_scaled(left + n, gain);
        __m256 imaginary = right ? load_scaled(right + n, gain) : _mm256_setzero_ps();
        _mm256_storeu_ps(packed + 2 * n, _mm256_unpacklo_ps(real, imaginary));
        _mm256_storeu_ps(packed + 2 * n + TW_LANES, _mm256_unpackhi_ps(real, imaginary));
    }
    _mm256_zeroupper();
    tw_stereo_scalar.interleave(left + n, right ? right + n : NULL, gain, packed + 2 * n,
                                frames - n);
}

TW_AVX2 static inline void add_to_ear(__m256 samples, __m256 gains, float *ear)
{
    __m256 sum = _mm256_fmadd_ps(gains, swap_middle(samples), _mm256_loadu_ps(ear));
    _mm256_storeu_ps(ear, tw_flush_lanes(sum));
}

TW_AVX2 static void add_deinterleaved(const float *packed, const float *gains, float *left,
                                      float *right, size_t frames)
{
    size_t n = 0;
    for (; n + TW_LANES <= frames; n += TW_LANES) {
        __m256 first = _mm256_loadu_ps(packed + 2 * n);
        __m256 second = _mm256_loadu_ps(packed + 2 * n + TW_LANES);
        __m256 gain = gains ? _mm256_loadu_ps(gains + n) : _mm256_set1_ps(1);
        add_to_ear(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0)), gain, left + n);
        add_to_ear(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)), gain, right + n);
    }
    _mm256_zeroupper();
    tw_stereo_scalar.add_deinterleaved(packed + 2 * n, gains ? gains + n : NULL, left + n,
                                       right + n, frames - n);
}

/* The products with real and with imaginary parts are summed apart, and crossed only once. */
TW_AVX2 static void sum_products(const float *const *a, const float *b, size_t count, float *sum,
                                 size_t bins)
{
    enum { ROWS = 2 * TW_STEREO_BINS / TW_LANES };
    for (size_t i = 0; i < 2 * bins; i += (size_t)ROWS * TW_LANES) {
        __m256 by_real[ROWS] = {0}, by_imaginary[ROWS] = {0};
        for (size_t k = count; k-- > 0;) {
#pragma GCC unroll 2
            for (size_t row = 0; row < ROWS; row++) {
                size_t at = i + row * TW_LANES;
                __m256 x = _mm256_loadu_ps(a[k] + at), y = _mm256_loadu_ps(b + 2 * bins * k + at);
                by_real[row] = _mm256_fmadd_ps(_mm256_moveldup_ps(x), y, by_real[row]);
                by_imaginary[row] = _mm256_fmadd_ps(_mm256_movehdup_ps(x), y, by_imaginary[row]);
            }
        }
#pragma GCC unroll 2
        for (size_t row = 0; row < ROWS; row++) {
            __m256 crossed = _mm256_permute_ps(by_imaginary[row], _MM_SHUFFLE(2, 3, 0, 1));
            _mm256_storeu_ps(sum + i + row * TW_LANES, _mm256_addsub_ps(by_real[row], crossed));
        }
    }
}

const tw_stereo_kernels tw_stereo_avx2 = {interleave, add_deinterleaved, sum_products};

#endif
