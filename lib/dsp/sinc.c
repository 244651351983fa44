#include "dsp/sinc.h"

#include "base/units.h"
#include "dsp/direct_form.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* This many responses are resampled side by side, in vectors that stay in registers. */
enum { BATCH = 16 };

/* A prepared response is oversampled by two, and stored as two polyphase components: its taps,
 * and the values half a frame later. The short sinc takes SHORT_TAPS from each. A phase has a
 * margin at each end for the long sinc to ring in, and to read zeros beyond that. */
enum { PHASES = 2, SHORT_TAPS = 8, LONG_TAPS = 2 * TW_SINC_HALF_WIDTH, MARGIN = LONG_TAPS };

/* Under a Blackman window. */
static double windowed_sinc(double frames)
{
    if (frames == 0)
        return 1;
    if (fabs(frames) >= TW_SINC_HALF_WIDTH || frames == floor(frames))
        return 0;
    double angle = TW_PI * frames, c = cos(angle / TW_SINC_HALF_WIDTH);
    return sin(angle) / angle * (0.34 + 0.5 * c + 0.16 * c * c);
}

static float half_way_kernel[LONG_TAPS];

static void make_half_way_kernel(void)
{
    for (int k = 0; k < LONG_TAPS; k++)
        half_way_kernel[k] = (float)windowed_sinc(k - TW_SINC_HALF_WIDTH + 0.5);
}

static size_t phase_size(size_t taps)
{
    return MARGIN + taps + MARGIN;
}

size_t tw_sinc_prepared_size(size_t taps)
{
    return PHASES * phase_size(taps);
}

void tw_sinc_prepare(const float *response, size_t taps, float *prepared)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_half_way_kernel);
    memcpy(prepared + MARGIN, response, taps * sizeof *response);
    tw_direct_form_add(half_way_kernel, LONG_TAPS, prepared + 1,
                       prepared + phase_size(taps) + MARGIN - TW_SINC_HALF_WIDTH, taps + LONG_TAPS);
}

/* Nuttall's window of four terms with a continuous first derivative (IEEE Trans. ASSP 29, 1981),
 * from the cosine of an angle that runs from -pi to pi. */
static double nuttall(double c)
{
    return 0.355768 + 0.487396 * c + 0.144232 * (2 * c * c - 1) + 0.012604 * (4 * c * c - 3) * c;
}

/* Samples a windowed sinc from `fraction` - SHORT_TAPS on, and splits it into its two polyphase
 * kernels. This needs few calls of sin() and cos(): the sine only changes sign from tap to tap,
 * and the window's cosine follows Chebyshev's recurrence. */
static void make_short_kernels(double fraction, double gain, float kernels[PHASES][SHORT_TAPS])
{
    const double step = TW_PI / SHORT_TAPS;
    double sine = gain * sin(TW_PI * (fraction < 0.5 ? fraction : 1 - fraction)) / TW_PI;
    double c = -cos(step * fraction), before = cos(step) * c - sin(step) * sin(step * fraction);
    for (int k = 0; k < PHASES * SHORT_TAPS; k++) {
        double x = k - SHORT_TAPS + fraction, next = 2 * cos(step) * c - before;
        kernels[k % PHASES][k / PHASES] = (float)(x == 0 ? gain : sine / x * nuttall(c));
        sine = -sine;
        before = c;
        c = next;
    }
}

void tw_sinc_add_shifted(const float *prepared, size_t taps, double shift_frames, double gain,
                         float *sum, size_t sum_taps)
{
    double halves = floor(PHASES * shift_frames);
    float kernels[PHASES][SHORT_TAPS];
    make_short_kernels(PHASES * shift_frames - halves, gain, kernels);
    for (ptrdiff_t k = 0; k < PHASES; k++) {
        /* Where this kernel begins to read for sum[0]: in half frames, and then in its phase. */
        ptrdiff_t start = (ptrdiff_t)PHASES * MARGIN - (ptrdiff_t)halves - SHORT_TAPS + k;
        ptrdiff_t phase = start % PHASES != 0, offset = (start - phase) / PHASES;
        ptrdiff_t first = offset < 0 ? -offset : 0;
        ptrdiff_t room = (ptrdiff_t)phase_size(taps) - SHORT_TAPS - offset;
        ptrdiff_t end = room < (ptrdiff_t)sum_taps ? room : (ptrdiff_t)sum_taps;
        if (first < end)
            tw_direct_form_add(kernels[k], SHORT_TAPS,
                               prepared + phase * phase_size(taps) + (offset + first), sum + first,
                               (size_t)(end - first));
    }
}

/* One row of the resampling matrix: a new tap is a weighted sum of `count` old ones. */
typedef struct weight_row {
    size_t first, count;
    const float *weights;
} weight_row;

/* In old frames. */
static double half_width_of(const tw_sinc_resampling *plan)
{
    return TW_SINC_HALF_WIDTH / fmin(plan->ratio, 1);
}

static void tabulate_rows(const tw_sinc_resampling *plan, weight_row *rows, float *weights)
{
    double bandwidth = fmin(plan->ratio, 1), half_width = half_width_of(plan);
    for (size_t n = 0; n < plan->to_taps; n++) {
        double centre = ((double)n - (double)plan->lead_frames) / plan->ratio;
        size_t end = (size_t)tw_clamp(ceil(centre + half_width), 0, (double)plan->from_taps);
        size_t first = (size_t)tw_clamp(ceil(centre - half_width), 0, (double)end);
        rows[n] = (weight_row){first, end - first, weights};
        for (size_t k = first; k < end; k++)
            *weights++ =
                (float)(windowed_sinc(((double)k - centre) * bandwidth) * bandwidth / plan->ratio);
    }
}

/* A frame holds one tap of each response of the batch. */
static void resample_batch(const tw_sinc_resampling *plan, const weight_row *rows,
                           const float *const *from, size_t count, float (*frames)[BATCH],
                           float *to)
{
    assert(count <= BATCH);
    for (size_t k = 0; k < plan->from_taps; k++)
        for (size_t i = 0; i < count; i++)
            frames[k][i] = from[i][k];
    for (size_t n = 0; n < plan->to_taps; n++) {
        weight_row row = rows[n];
        float sums[BATCH] = {0};
        for (size_t k = 0; k < row.count; k++)
#pragma GCC unroll 16
            for (size_t i = 0; i < BATCH; i++)
                sums[i] += row.weights[k] * frames[row.first + k][i];
        for (size_t i = 0; i < count; i++)
            to[i * plan->to_taps + n] = sums[i];
    }
}

bool tw_sinc_resample(const tw_sinc_resampling *plan, const float *const *from, float *prepared)
{
    assert(plan->ratio > 0);
    weight_row *rows = calloc(plan->to_taps, sizeof *rows);
    float *weights = calloc(plan->to_taps, (size_t)(2 * half_width_of(plan) + 2) * sizeof *weights);
    float(*frames)[BATCH] = calloc(plan->from_taps, sizeof *frames);
    float *batch = calloc(plan->to_taps, BATCH * sizeof *batch);
    size_t size = tw_sinc_prepared_size(plan->to_taps);
    bool allocated = rows && weights && frames && batch;
    if (allocated)
        tabulate_rows(plan, rows, weights);
    for (size_t first = 0; allocated && first < plan->count; first += BATCH) {
        size_t count = tw_min_size(plan->count - first, BATCH);
        resample_batch(plan, rows, from + first, count, frames, batch);
        for (size_t i = 0; i < count; i++)
            tw_sinc_prepare(batch + i * plan->to_taps, plan->to_taps,
                            prepared + (first + i) * size);
    }
    free(batch);
    free(rows);
    free(weights);
    free(frames);
    return allocated;
}
