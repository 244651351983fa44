#include "dsp/direct_form.h"

#include "base/cpu.h"

#if TW_HAS_AVX2
#include "dsp/lanes_avx2.h"

#include <string.h>

/* Enough sums side by side to keep two multipliers busy. */
enum { ROWS = 8, TILE = ROWS * TW_LANES };

/* Within each half, the floats of `early` from the `count`th on, followed by those of `late`. */
#define SLIDE(early, late, count)                                                                  \
    _mm256_castsi256_ps(                                                                           \
        _mm256_alignr_epi8(_mm256_castps_si256(late), _mm256_castps_si256(early), 4 * (count)))

/* Half of all unaligned loads straddle two cache lines, so shuffles stand in for three of them. */
TW_AVX2 static inline __m256 add_eight_taps(const __m256 *taps, const float *input, __m256 sum)
{
    __m256 early = _mm256_loadu_ps(input), late = _mm256_loadu_ps(input + 4);
    __m256 other = _mm256_mul_ps(taps[4], late);
    sum = _mm256_fmadd_ps(taps[0], early, sum);
    sum = _mm256_fmadd_ps(taps[1], SLIDE(early, late, 1), sum);
    sum = _mm256_fmadd_ps(taps[2], SLIDE(early, late, 2), sum);
    sum = _mm256_fmadd_ps(taps[3], SLIDE(early, late, 3), sum);
#pragma GCC unroll 3
    for (int k = 5; k < TW_LANES; k++)
        other = _mm256_fmadd_ps(taps[k], _mm256_loadu_ps(input + k), other);
    return _mm256_add_ps(sum, other);
}

/* A kernel of one vector stays in registers. The last vector of frames may overlap the one before,
 * so it is summed first and stored last. */
TW_AVX2 static void add_short(const float *kernel, const float *input, float *sum, size_t frames)
{
    __m256 taps[TW_LANES];
#pragma GCC unroll 8
    for (int k = 0; k < TW_LANES; k++)
        taps[k] = _mm256_set1_ps(kernel[k]);
    size_t last = frames - TW_LANES;
    __m256 end = add_eight_taps(taps, input + last, _mm256_loadu_ps(sum + last));
    for (size_t n = 0; n < last; n += TW_LANES)
        _mm256_storeu_ps(sum + n,
                         tw_flush_lanes(add_eight_taps(taps, input + n, _mm256_loadu_ps(sum + n))));
    _mm256_storeu_ps(sum + last, tw_flush_lanes(end));
}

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
    for (; k < taps; k++) {
#pragma GCC unroll 8
        for (size_t row = 0; row < rows; row++)
            sums[row] = _mm256_fmadd_ps(_mm256_set1_ps(kernel[k]),
                                        _mm256_loadu_ps(input + k + row * TW_LANES), sums[row]);
    }
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; row++)
        _mm256_storeu_ps(sum + row * TW_LANES, tw_flush_lanes(sums[row]));
}

TW_AVX2 size_t tw_direct_form_add_avx2(const float *kernel, size_t taps, const float *input,
                                       float *sum, size_t frames)
{
    if (taps == TW_LANES && frames >= TW_LANES) {
        add_short(kernel, input, sum, frames);
        return frames;
    }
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
    return _mm256_fmadd_ps(_mm256_set1_ps(read->weight), _mm256_sub_ps(second, first), first);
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
