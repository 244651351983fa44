/* The filter in block state-space form: eight states and eight frames of input give the next eight
 * frames and the next states, as sums of tabled responses. Only the states wait for the last
 * stride.
 */
#include "dsp/three_band.h"

#include "base/cpu.h"

#if TW_HAS_AVX2
#include "dsp/lanes_avx2.h"

/* A response with the gains applied, or a sum of such. */
typedef struct mix {
    __m256 end;    /* the frames under the gains at the ramp's end */
    __m256 offset; /* what the gains at its start would add */
    __m256 change;
} mix;

TW_AVX2 static inline __m256 weigh(const tw_three_band_response *response, const __m256 *gains)
{
    __m256 sum = _mm256_mul_ps(gains[0], _mm256_loadu_ps(response->bands[0]));
    sum = _mm256_fmadd_ps(gains[1], _mm256_loadu_ps(response->bands[1]), sum);
    return _mm256_fmadd_ps(gains[2], _mm256_loadu_ps(response->bands[2]), sum);
}

TW_AVX2 static void mix_responses(const tw_three_band_response *responses,
                                  const tw_three_gains *from, const tw_three_gains *to, mix *mixes)
{
    __m256 end[TW_THREE_BANDS], offset[TW_THREE_BANDS];
    for (int b = 0; b < TW_THREE_BANDS; b++) {
        end[b] = _mm256_set1_ps((float)to->band[b]);
        offset[b] = _mm256_set1_ps((float)(from->band[b] - to->band[b]));
    }
    for (int i = 0; i < TW_LANES; i++)
        mixes[i] = (mix){weigh(&responses[i], end), weigh(&responses[i], offset),
                         _mm256_loadu_ps(responses[i].change)};
}

TW_AVX2 static inline mix scaled(const mix *response, __m256 excitation)
{
    return (mix){_mm256_mul_ps(excitation, response->end),
                 _mm256_mul_ps(excitation, response->offset),
                 _mm256_mul_ps(excitation, response->change)};
}

TW_AVX2 static inline void add(mix *sum, const mix *response, __m256 excitation)
{
    sum->end = _mm256_fmadd_ps(excitation, response->end, sum->end);
    sum->offset = _mm256_fmadd_ps(excitation, response->offset, sum->offset);
    sum->change = _mm256_fmadd_ps(excitation, response->change, sum->change);
}

TW_AVX2 static inline __m256 broadcast(__m256 values, int lane)
{
    return _mm256_permutevar8x32_ps(values, _mm256_set1_epi32(lane));
}

/* The lower crossover's four states and the upper's are summed side by side. */
TW_AVX2 static inline __attribute__((always_inline)) __m256 run(const mix *of_state,
                                                                const mix *of_input, __m256 state,
                                                                float *samples, size_t frames,
                                                                bool ramps)
{
    enum { HALF = TW_LANES / 2 };
    const __m256 per_frame = _mm256_set1_ps(1 / (float)frames);
    __m256 remaining = _mm256_sub_ps(_mm256_set1_ps((float)(frames - 1)), tw_lane_numbers());
    for (float *x = samples; x < samples + frames; x += TW_LANES) {
        mix lower = scaled(&of_input[0], _mm256_set1_ps(x[0]));
        mix upper = scaled(&of_input[HALF], _mm256_set1_ps(x[HALF]));
#pragma GCC unroll 4
        for (int i = 1; i < HALF; i++) {
            add(&lower, &of_input[i], _mm256_set1_ps(x[i]));
            add(&upper, &of_input[HALF + i], _mm256_set1_ps(x[HALF + i]));
        }
#pragma GCC unroll 4
        for (int i = 0; i < HALF; i++) {
            add(&lower, &of_state[i], broadcast(state, i));
            add(&upper, &of_state[HALF + i], broadcast(state, HALF + i));
        }
        state = _mm256_add_ps(state, _mm256_add_ps(lower.change, upper.change));
        __m256 y = _mm256_add_ps(lower.end, upper.end);
        if (ramps)
            y = _mm256_fmadd_ps(_mm256_mul_ps(remaining, per_frame),
                                _mm256_add_ps(lower.offset, upper.offset), y);
        _mm256_storeu_ps(x, tw_flush_lanes(y));
        remaining = _mm256_sub_ps(remaining, _mm256_set1_ps(TW_LANES));
    }
    return state;
}

TW_AVX2 void tw_three_band_avx2(tw_three_band *filter, const tw_three_gains *from,
                                const tw_three_gains *to, float *samples, size_t frames)
{
    unsigned mode = tw_ignore_denormals();
    mix of_state[TW_THREE_BAND_STATES], of_input[TW_THREE_BAND_STRIDE];
    mix_responses(filter->of_state, from, to, of_state);
    mix_responses(filter->of_input, from, to, of_input);
    bool ramps = false;
    for (int b = 0; b < TW_THREE_BANDS; b++)
        ramps = ramps || from->band[b] != to->band[b];

    __m256 state = _mm256_set_m128(_mm256_cvtpd_ps(_mm256_loadu_pd(filter->state + 4)),
                                   _mm256_cvtpd_ps(_mm256_loadu_pd(filter->state)));
    state = ramps ? run(of_state, of_input, state, samples, frames, true)
                  : run(of_state, of_input, state, samples, frames, false);
    _mm256_storeu_pd(filter->state, _mm256_cvtps_pd(_mm256_castps256_ps128(state)));
    _mm256_storeu_pd(filter->state + 4, _mm256_cvtps_pd(_mm256_extractf128_ps(state, 1)));
    _mm_setcsr(mode);
}

#endif
