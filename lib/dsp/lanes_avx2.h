/* What the AVX2 kernels of the audio path share. Include it only inside `#if TW_HAS_AVX2`. */
#ifndef TW_DSP_LANES_AVX2_H
#define TW_DSP_LANES_AVX2_H

#include "base/cpu.h"
#include "dsp/samples.h"

#include <immintrin.h>

enum { TW_LANES = 8 };

/* tw_flush() for each lane. */
TW_AVX2 static inline __m256 tw_flush_lanes(__m256 values)
{
    __m256 sizes = _mm256_andnot_ps(_mm256_set1_ps(-0.0F), values);
    return _mm256_andnot_ps(_mm256_cmp_ps(sizes, _mm256_set1_ps((float)TW_SILENCE), _CMP_LT_OQ),
                            values);
}

TW_AVX2 static inline __m256 tw_lane_numbers(void)
{
    return _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7);
}

/* Sets flush-to-zero and denormals-are-zero. Returns the mode that _mm_setcsr() must restore. */
TW_AVX2 static inline unsigned tw_ignore_denormals(void)
{
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return mode;
}

#endif
