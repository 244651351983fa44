#include "wave/kernels.h"

#if TW_HAS_AVX2

#include <immintrin.h>

#define load _mm256_loadu_ps
#define store _mm256_storeu_ps
#define splat _mm256_set1_ps

TW_AVX2 static inline __m256 air_at(tw_pressures field, size_t at)
{
    const float *u = field.now + at;
    __m256 around = ((load(u - 1) + load(u + 1)) + (load(u - field.row) + load(u + field.row))) +
                    (load(u - field.plane) + load(u + field.plane));
    return splat(TW_AIR_WEIGHT) * around + (splat(TW_AIR_CENTRE) * load(u) - load(field.next + at));
}

static size_t first_aligned(const tw_cell_row *row)
{
    return ((size_t)row->first / TW_WAVE_LANES + 1) * TW_WAVE_LANES;
}

/* The middle of a row is whole aligned vectors. Its first and last vector overlap those, so they
 * are computed before the middle overwrites their input, and stored after it. */
TW_AVX2 void tw_step_air_avx2(tw_pressures field, const tw_cell_row *rows, size_t count)
{
    for (const tw_cell_row *row = rows; row < rows + count; row++) {
        if (row->count < TW_WAVE_LANES) {
            for (size_t i = 0; i < row->count; i++)
                tw_step_air_cell(field, row->first + i);
            continue;
        }
        size_t last = (size_t)row->first + row->count - TW_WAVE_LANES;
        __m256 head = air_at(field, row->first), tail = air_at(field, last);
        for (size_t at = first_aligned(row); at < last; at += TW_WAVE_LANES)
            store(field.next + at, air_at(field, at));
        store(field.next + row->first, head);
        store(field.next + last, tail);
    }
}

TW_AVX2 static inline __m256 wall_at(tw_pressures field, const __m256 *w, __m256 inertia, size_t at)
{
    const float *u = field.now + at;
    __m256 own = load(u);
    __m256 x = w[0] * (load(u - 1) - own) + w[1] * (load(u + 1) - own);
    __m256 y = w[2] * (load(u - field.row) - own) + w[3] * (load(u + field.row) - own);
    __m256 z = w[4] * (load(u - field.plane) - own) + w[5] * (load(u + field.plane) - own);
    return own + ((x + y) + (z + inertia * (own - load(field.next + at))));
}

TW_AVX2 void tw_step_walls_avx2(tw_pressures field, const tw_wall_row *rows, size_t count)
{
    for (const tw_wall_row *row = rows; row < rows + count; row++) {
        const tw_cell_row *cells = &row->cells;
        if (cells->count < TW_WAVE_LANES) {
            for (size_t i = 0; i < cells->count; i++)
                tw_step_wall_cell(field, row, cells->first + i);
            continue;
        }
        __m256 weights[TW_DIRECTIONS], inertia = splat(row->inertia);
        for (int direction = 0; direction < TW_DIRECTIONS; direction++)
            weights[direction] = splat(row->weights[direction]);
        size_t last = (size_t)cells->first + cells->count - TW_WAVE_LANES;
        __m256 head = wall_at(field, weights, inertia, cells->first);
        __m256 tail = wall_at(field, weights, inertia, last);
        for (size_t at = first_aligned(cells); at < last; at += TW_WAVE_LANES)
            store(field.next + at, wall_at(field, weights, inertia, at));
        store(field.next + cells->first, head);
        store(field.next + last, tail);
    }
}

TW_AVX2 static inline __m256 stretch(float *state, __m256 decay, __m256 input)
{
    __m256 advanced = decay * (load(state) + input) - input;
    store(state, advanced);
    return advanced;
}

/* The lanes beyond a row's end have states of their own, and leave the pressures as they are. */
TW_AVX2 static void step_layer_row(tw_pressures field, tw_layer_row row, float *states)
{
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const float *now = field.now + row.cells.first;
    float *next = field.next + row.cells.first;
    size_t room = tw_layer_row_room(&row);
    __m256 lower_decay = splat(row.sides[0]), upper_decay = splat(row.sides[1]);
    __m256 centre_decay = splat(row.centres[0]);
    for (size_t i = 0; i < room; i += TW_WAVE_LANES) {
        if (row.is_graded) {
            lower_decay = load(row.sides + i);
            upper_decay = load(row.sides + i + 1);
            centre_decay = load(row.centres + i);
        }
        float *state = states + row.states + i;
        __m256 own = load(now + i), before = load(next + i);
        __m256 lower = splat(row.weights[0]) * (own - load(field.now + row.neighbours[0] + i));
        __m256 upper = splat(row.weights[1]) * (load(field.now + row.neighbours[1] + i) - own);
        __m256 added =
            stretch(state + room, upper_decay, upper) - stretch(state, lower_decay, lower);
        added += stretch(state + 2 * room, centre_decay, (upper - lower) + added);
        __m256i is_inside =
            _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(row.cells.count - i)), lanes);
        store(next + i, _mm256_blendv_ps(before, before + added, _mm256_castsi256_ps(is_inside)));
    }
}

TW_AVX2 void tw_step_layer_avx2(tw_pressures field, const tw_layer_row *rows, size_t count,
                                float *states)
{
    for (const tw_layer_row *row = rows; row < rows + count; row++) {
        if (row->cells.count == 1)
            tw_step_layer(field, row, 1, states);
        else
            step_layer_row(field, *row, states);
    }
}

#endif
