#include "dsp/sinc.h"

#include "base/units.h"
#include "dsp/direct_form.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* So many responses are resampled side by side, in vectors that stay in registers. */
enum { BATCH = 16 };

/* The short sinc takes this many taps, and as many halves. */
enum { SHORT_TAPS = 8, LONG_TAPS = 2 * TW_SINC_REACH, PART_TAPS = 1024 };

#define STEPS_IN_FRAME 0x1p28

/* Under a Blackman window. */
static double windowed_sinc(double frames)
{
    if (frames == 0)
        return 1;
    if (fabs(frames) >= TW_SINC_REACH || frames == floor(frames))
        return 0;
    double angle = TW_PI * frames, c = cos(angle / TW_SINC_REACH);
    return sin(angle) / angle * (0.34 + 0.5 * c + 0.16 * c * c);
}

/* Taps `first` onwards, with zeros for those that the response does not have. */
static void copy_padded(const float *response, ptrdiff_t taps, ptrdiff_t first, float *copy,
                        ptrdiff_t count)
{
    ptrdiff_t begin = first < 0 ? -first : 0, end = taps - first < count ? taps - first : count;
    memset(copy, 0, (size_t)count * sizeof *copy);
    if (begin < end)
        memcpy(copy + begin, response + (first + begin), (size_t)(end - begin) * sizeof *copy);
}

/* Adds kernel[k] * response[first + n + k], over all k, to each sum[n]. */
static void add_filtered(const float *kernel, size_t kernel_taps, const float *response,
                         size_t taps, ptrdiff_t first, float *sum, size_t sum_taps)
{
    float input[PART_TAPS + LONG_TAPS];
    for (size_t done = 0; done < sum_taps; done += PART_TAPS) {
        size_t count = sum_taps - done < PART_TAPS ? sum_taps - done : PART_TAPS;
        copy_padded(response, (ptrdiff_t)taps, first + (ptrdiff_t)done, input,
                    (ptrdiff_t)(count + kernel_taps));
        tw_direct_form_add(kernel, kernel_taps, input, sum + done, count);
    }
}

static float half_way_kernel[LONG_TAPS];

static void make_half_way_kernel(void)
{
    for (int k = 0; k < LONG_TAPS; k++)
        half_way_kernel[k] = (float)windowed_sinc(k - TW_SINC_REACH + 0.5);
}

void tw_sinc_find_halves(const float *taps, size_t count, float *halves)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_half_way_kernel);
    add_filtered(half_way_kernel, LONG_TAPS, taps, count, 1 - LONG_TAPS, halves, count + LONG_TAPS);
}

/* Nuttall's window of four terms with a continuous first derivative (IEEE Trans. ASSP 29, 1981),
 * from the cosine of an angle that runs from -pi to pi. */
static double nuttall(double c)
{
    return 0.355768 + 0.487396 * c + 0.144232 * (2 * c * c - 1) + 0.012604 * (4 * c * c - 3) * c;
}

/* A sinc at twice the rate, sampled once a frame from `fraction` - SHORT_TAPS / 2 on. Its sine is
 * the same at each, and the window's cosine follows Chebyshev's recurrence. */
static void make_short_kernel(double fraction, double gain, float kernel[SHORT_TAPS])
{
    const double turn = 2 * TW_PI / SHORT_TAPS;
    /* Folded round the sine's zeros, so that it is exact at them. */
    double folded = fraction < 0.25 ? fraction : fraction < 0.75 ? 0.5 - fraction : fraction - 1;
    double sine = gain * sin(2 * TW_PI * folded) / (2 * TW_PI);
    double c = -cos(turn * fraction), before = -cos(turn * (fraction - 1));
    for (int k = 0; k < SHORT_TAPS; k++) {
        double frames = k - SHORT_TAPS / 2.0 + fraction, next = 2 * cos(turn) * c - before;
        kernel[k] = (float)(frames == 0 ? gain : sine / frames * nuttall(c));
        before = c;
        c = next;
    }
}

static void add_short(const float *values, size_t count, double shift_frames, double gain,
                      float *sum, size_t sum_taps)
{
    double whole = floor(shift_frames);
    float kernel[SHORT_TAPS];
    make_short_kernel(shift_frames - whole, gain, kernel);
    add_filtered(kernel, SHORT_TAPS, values, count, -(ptrdiff_t)whole - SHORT_TAPS / 2, sum,
                 sum_taps);
}

void tw_sinc_add_shifted(const tw_sinc_response *response, double shift_frames, double gain,
                         float *sum, size_t sum_taps)
{
    /* So that both parts see the same shift, whatever is added to it. */
    shift_frames = round(shift_frames * STEPS_IN_FRAME) / STEPS_IN_FRAME;
    add_short(response->taps, response->count, shift_frames, gain, sum, sum_taps);
    add_short(response->halves, response->count + LONG_TAPS, shift_frames + 0.5 - TW_SINC_REACH,
              gain, sum, sum_taps);
}

/* Each new tap is a weighted sum of `count` old ones, from `first` on. */
typedef struct tap_recipe {
    size_t first, count;
    const float *weights;
} tap_recipe;

/* In old frames. */
static double reach_of(const tw_sinc_resampling *plan)
{
    return TW_SINC_REACH / fmin(plan->ratio, 1);
}

static void write_recipes(const tw_sinc_resampling *plan, tap_recipe *recipes, float *weights)
{
    double bandwidth = fmin(plan->ratio, 1), reach = reach_of(plan);
    for (size_t n = 0; n < plan->to_taps; n++) {
        double centre = ((double)n - (double)plan->lead_frames) / plan->ratio;
        size_t end = (size_t)tw_clamp(ceil(centre + reach), 0, (double)plan->from_taps);
        size_t first = (size_t)tw_clamp(ceil(centre - reach), 0, (double)end);
        recipes[n] = (tap_recipe){first, end - first, weights};
        for (size_t k = first; k < end; k++)
            *weights++ =
                (float)(windowed_sinc(((double)k - centre) * bandwidth) * bandwidth / plan->ratio);
    }
}

/* A frame holds one tap of each response of the batch. */
static void resample_batch(const tw_sinc_resampling *plan, const tap_recipe *recipes,
                           const float *from, size_t count, float (*frames)[BATCH], float *to)
{
    for (size_t k = 0; k < plan->from_taps; k++)
        for (size_t i = 0; i < count; i++)
            frames[k][i] = from[i * plan->from_taps + k];
    for (size_t n = 0; n < plan->to_taps; n++) {
        tap_recipe recipe = recipes[n];
        float sums[BATCH] = {0};
        for (size_t k = 0; k < recipe.count; k++)
#pragma GCC unroll 16
            for (size_t i = 0; i < BATCH; i++)
                sums[i] += recipe.weights[k] * frames[recipe.first + k][i];
        for (size_t i = 0; i < count; i++)
            to[i * plan->to_taps + n] = sums[i];
    }
}

bool tw_sinc_resample(const tw_sinc_resampling *plan, const float *from, float *to)
{
    tap_recipe *recipes = calloc(plan->to_taps, sizeof *recipes);
    float *weights = calloc(plan->to_taps, (size_t)(2 * reach_of(plan) + 2) * sizeof *weights);
    float(*frames)[BATCH] = calloc(plan->from_taps, sizeof *frames);
    bool allocated = recipes && weights && frames;
    if (allocated)
        write_recipes(plan, recipes, weights);
    for (size_t first = 0; allocated && first < plan->count; first += BATCH)
        resample_batch(plan, recipes, from + first * plan->from_taps,
                       plan->count - first < BATCH ? plan->count - first : BATCH, frames,
                       to + first * plan->to_taps);
    free(recipes);
    free(weights);
    free(frames);
    return allocated;
}
