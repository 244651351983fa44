#include "dsp/fft_kernels.h"

#if TW_HAS_AVX2
#include <immintrin.h>

enum { LANES = 4 }; /* complex numbers */

TW_AVX2 static __m256 load(const float complex *numbers)
{
    return _mm256_loadu_ps((const float *)numbers);
}

TW_AVX2 static void store(float complex *numbers, __m256 value)
{
    _mm256_storeu_ps((float *)numbers, value);
}

TW_AVX2 static __m256 product(__m256 a, __m256 b)
{
    __m256 swapped = _mm256_permute_ps(a, _MM_SHUFFLE(2, 3, 0, 1));
    return _mm256_addsub_ps(a * _mm256_moveldup_ps(b), swapped * _mm256_movehdup_ps(b));
}

/* The conjugates, in reverse order. */
TW_AVX2 static __m256 mirror(__m256 numbers)
{
    __m256 reversed = _mm256_permutevar8x32_ps(numbers, _mm256_setr_epi32(6, 7, 4, 5, 2, 3, 0, 1));
    return _mm256_xor_ps(reversed, _mm256_setr_ps(0, -0.0F, 0, -0.0F, 0, -0.0F, 0, -0.0F));
}

TW_AVX2 void tw_fft_twiddle_avx2(float complex *bins, const float complex *twiddles, size_t count)
{
    for (size_t k = 0; k < count; k += LANES)
        store(bins + k, product(load(bins + k), load(twiddles + k)));
}

TW_AVX2 void tw_fft_unpack_real_avx2(float complex *bins, const float complex *twiddles,
                                     size_t half)
{
    bins[half] = bins[0];
    for (size_t k = 0; k < half / 2; k += LANES) {
        float complex *opposite = bins + half - k - (LANES - 1);
        __m256 low = load(bins + k), high = mirror(load(opposite));
        __m256 even = 0.5F * (low + high), odd = product(low - high, load(twiddles + k));
        store(bins + k, even + odd);
        store(opposite, mirror(even - odd));
    }
    bins[half / 2] = conjf(bins[half / 2]);
}
#endif
