/* A vector holds one frame of four lines. Each shelf takes the whole chunk with its state in
 * registers, and the four groups of lines side by side hide the wait for its feedback. */
#include "dsp/fdn_kernels.h"

#if TW_HAS_AVX2
#include "dsp/samples.h"

#include <immintrin.h>

enum { WIDTH = 4, GROUPS = TW_FDN_LINES / WIDTH };

typedef __m256d frame[GROUPS];

TW_AVX2 static void gather(const tw_fdn_chunk *chunk, const double *gain, frame *values)
{
    for (size_t line = 0; line < TW_FDN_LINES; line += WIDTH)
        for (size_t n = 0; n < TW_FDN_CHUNK_FRAMES; n += WIDTH) {
            __m128 square[WIDTH];
#pragma GCC unroll WIDTH
            for (size_t i = 0; i < WIDTH; i++)
                square[i] = _mm_loadu_ps(&chunk->lines[line + i][n]);
            _MM_TRANSPOSE4_PS(square[0], square[1], square[2], square[3]);
#pragma GCC unroll WIDTH
            for (size_t i = 0; i < WIDTH; i++)
                values[n + i][line / WIDTH] =
                    _mm256_mul_pd(_mm256_cvtps_pd(square[i]), _mm256_load_pd(gain + line));
        }
}

TW_AVX2 static void scatter(frame *values, tw_fdn_chunk *chunk)
{
    for (size_t line = 0; line < TW_FDN_LINES; line += WIDTH)
        for (size_t n = 0; n < TW_FDN_CHUNK_FRAMES; n += WIDTH) {
            __m128 square[WIDTH];
#pragma GCC unroll WIDTH
            for (size_t i = 0; i < WIDTH; i++)
                square[i] = _mm256_cvtpd_ps(values[n + i][line / WIDTH]);
            _MM_TRANSPOSE4_PS(square[0], square[1], square[2], square[3]);
#pragma GCC unroll WIDTH
            for (size_t i = 0; i < WIDTH; i++)
                _mm_storeu_ps(&chunk->lines[line + i][n], square[i]);
        }
}

TW_AVX2 static __m256d flush(__m256d value)
{
    __m256d size = _mm256_andnot_pd(_mm256_set1_pd(-0.0), value);
    return _mm256_andnot_pd(_mm256_cmp_pd(size, _mm256_set1_pd(TW_SILENCE), _CMP_LT_OQ), value);
}

TW_AVX2 static void pass_shelf(tw_fdn_shelf *s, frame *values, size_t frames)
{
    frame first, second;
#pragma GCC unroll GROUPS
    for (size_t group = 0; group < GROUPS; group++) {
        first[group] = _mm256_load_pd(s->state[0] + WIDTH * group);
        second[group] = _mm256_load_pd(s->state[1] + WIDTH * group);
    }
    for (size_t n = 0; n < frames; n++) {
#pragma GCC unroll GROUPS
        for (size_t group = 0; group < GROUPS; group++) {
            size_t line = WIDTH * group;
            __m256d in = values[n][group];
            __m256d out = _mm256_fmadd_pd(_mm256_load_pd(s->b0 + line), in, first[group]);
            __m256d fed = _mm256_fmadd_pd(_mm256_load_pd(s->b1 + line), in, second[group]);
            first[group] = _mm256_fnmadd_pd(_mm256_load_pd(s->a1 + line), out, fed);
            fed = _mm256_mul_pd(_mm256_load_pd(s->b2 + line), in);
            second[group] = _mm256_fnmadd_pd(_mm256_load_pd(s->a2 + line), out, fed);
            values[n][group] = out;
        }
    }
#pragma GCC unroll GROUPS
    for (size_t group = 0; group < GROUPS; group++) {
        _mm256_store_pd(s->state[0] + WIDTH * group, flush(first[group]));
        _mm256_store_pd(s->state[1] + WIDTH * group, flush(second[group]));
    }
}

TW_AVX2 void tw_fdn_absorb_avx2(tw_fdn_shelves *shelves, tw_fdn_chunk *chunk, size_t frames)
{
    frame values[TW_FDN_CHUNK_FRAMES];
    gather(chunk, shelves->gain, values);
    for (int i = 0; i < shelves->count; i++)
        pass_shelf(&shelves->items[i], values, frames);
    scatter(values, chunk);
}
#endif
