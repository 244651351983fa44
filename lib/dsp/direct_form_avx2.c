#include "dsp/direct_form.h"

#include "base/cpu.h"

#if TW_HAS_AVX2
#include "dsp/lanes_avx2.h"

#include <string.h>

/* Enough sums side by side to keep two multipliers busy. */
enum { ROWS = 8, TILE = ROWS * TW_LANES };

/* Taps that are a vector apart read the same vectors of input, one row along, so going through them
 * in that order takes one load for each tap in place of one for each product. */
TW_AVX2 static inline __attribute__((always_inline)) void
add_rows(const float *kernel, size_t taps, const float *input, float *sum, size_t rows)
{
    __m256 sums[ROWS];
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; row++)
        sums[row] = _mm256_loadu_ps(sum + row * TW_LANES);
    size_t k = 0;
    for (; k + (size_t)3 * TW_LANES <= taps; k += (size_t)3 * TW_LANES)
        for (size_t lane = k; lane < k + TW_LANES; lane++) {
            __m256 a = _mm256_set1_ps(kernel[lane]), b = _mm256_set1_ps(kernel[lane + TW_LANES]);
            __m256 c = _mm256_set1_ps(kernel[lane + (size_t)2 * TW_LANES]);
#pragma GCC unroll 10
            for (size_t row = 0; row < rows + 2; row++) {
                __m256 x = _mm256_loadu_ps(input + lane + row * TW_LANES);
                if (row < rows)
                    sums[row] = _mm256_fmadd_ps(a, x, sums[row]);
                if (row >= 1 && row <= rows)
                    sums[row - 1] = _mm256_fmadd_ps(b, x, sums[row - 1]);
                if (row >= 2)
                    sums[row - 2] = _mm256_fmadd_ps(c, x, sums[row - 2]);
            }
        }
    for (; k < taps; k++)
#pragma GCC unroll 8
        for (size_t row = 0; row < rows; row++)
            sums[row] = _mm256_fmadd_ps(_mm256_set1_ps(kernel[k]),
                                        _mm256_loadu_ps(input + k + row * TW_LANES), sums[row]);
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; row++)
        _mm256_storeu_ps(sum + row * TW_LANES, tw_flush_lanes(sums[row]));
}

TW_AVX2 size_t tw_direct_form_add_avx2(const float *kernel, size_t taps, const float *input,
                                       float *sum, size_t frames)
{
    size_t n = 0;
    for (; n + TILE <= frames; n += TILE)
        add_rows(kernel, taps, input + n, sum + n, ROWS);
    if (n > 0 && n < frames) {
        /* One more tile ends on the last frame, and what it covers again is put back. */
        size_t last = frames - TILE;
        float kept[TILE];
        memcpy(kept, sum + last, sizeof kept);
        add_rows(kernel, taps, input + last, sum + last, ROWS);
        memcpy(sum + last, kept, (n - last) * sizeof *kept);
        return frames;
    }
    for (; n + TW_LANES <= frames; n += TW_LANES)
        add_rows(kernel, taps, input + n, sum + n, 1);
    return n;
}

/* The lanes add up to the frame. */
TW_AVX2 static inline __m256 blend(const tw_blended_read *read, size_t taps)
{
    __m256 first = _mm256_setzero_ps(), second = first;
    for (size_t k = 0; k < taps; k += TW_LANES) {
        __m256 x = _mm256_loadu_ps(read->input + k);
        first = _mm256_fmadd_ps(x, _mm256_loadu_ps(read->kernels + k), first);
        second = _mm256_fmadd_ps(x, _mm256_loadu_ps(read->kernels + taps + k), second);
    }
    return _mm256_fmadd_ps(_mm256_set1_ps(read->share), _mm256_sub_ps(second, first), first);
}

/* The two halves add up to four frames. */
TW_AVX2 static inline __m256 blend_four(const tw_blended_read *reads, size_t taps)
{
    return _mm256_hadd_ps(_mm256_hadd_ps(blend(reads, taps), blend(reads + 1, taps)),
                          _mm256_hadd_ps(blend(reads + 2, taps), blend(reads + 3, taps)));
}

TW_AVX2 size_t tw_direct_form_blend_avx2(const tw_blended_read *reads, size_t taps, float *output,
                                         size_t frames)
{
    size_t n = 0;
    for (; n + TW_LANES <= frames; n += TW_LANES) {
        __m256 early = blend_four(reads + n, taps), late = blend_four(reads + n + 4, taps);
        __m256 sums = _mm256_add_ps(_mm256_permute2f128_ps(early, late, 0x20),
                                    _mm256_permute2f128_ps(early, late, 0x31));
        _mm256_storeu_ps(output + n, tw_flush_lanes(sums));
    }
    return n;
}

#endif
