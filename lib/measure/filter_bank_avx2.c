/* A band in each lane. The sections' gains are left out of the loop and applied to its sum, which
 * the range of a double allows. */
#include "measure/filter_bank.h"

#if TW_HAS_AVX2
#include <immintrin.h>

enum { ORDER = TW_BAND_FILTER_ORDER };

#define EACH_LANE(array, member)                                                                   \
    _mm256_setr_pd((array)[0].member, (array)[1].member, (array)[2].member, (array)[3].member)

TW_AVX2 static void store_state(tw_band_state *states, int section, __m256d first, __m256d second)
{
    for (int lane = 0; lane < TW_BAND_GROUP; lane++) {
        states[lane].sections[section][0] = first[lane];
        states[lane].sections[section][1] = second[lane];
    }
}

/* Every loop over the sections is unrolled, so that their state stays in registers. */
TW_AVX2 void tw_band_group_add_avx2(const tw_band_filter *filters, tw_band_state *states,
                                    const float *samples, size_t stride, size_t frames,
                                    double *energies)
{
    __m256d a1[ORDER], a2[ORDER], delays[ORDER][2], gain = _mm256_set1_pd(1);
#pragma GCC unroll 6
    for (int i = 0; i < ORDER; i++) {
        gain *= EACH_LANE(filters, sections[i].gain);
        a1[i] = EACH_LANE(filters, sections[i].a1);
        a2[i] = EACH_LANE(filters, sections[i].a2);
        delays[i][0] = EACH_LANE(states, sections[i][0]);
        delays[i][1] = EACH_LANE(states, sections[i][1]);
    }

    __m256d energy = _mm256_setzero_pd();
    for (size_t frame = 0; frame < frames; frame++) {
        __m256d value = _mm256_cvtps_pd(_mm_broadcast_ss(&samples[frame * stride]));
#pragma GCC unroll 6
        for (int i = 0; i < ORDER; i++) {
            __m256d input = value;
            value = input + delays[i][0];
            delays[i][0] = _mm256_fnmadd_pd(a1[i], value, delays[i][1]);
            delays[i][1] = _mm256_fnmsub_pd(a2[i], value, input);
        }
        energy = _mm256_fmadd_pd(value, value, energy);
    }
    _mm256_storeu_pd(energies, _mm256_loadu_pd(energies) + energy * gain * gain);

#pragma GCC unroll 6
    for (int i = 0; i < ORDER; i++)
        store_state(states, i, delays[i][0], delays[i][1]);
}
#endif
