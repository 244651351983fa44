#include "dsp/sinc.h"

#include "base/units.h"
#include "dsp/direct_form.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Loops over this many floats at a time become vector instructions. */
enum { LANES = 8 };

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

static void add_scaled(const float *restrict from, float gain, float *restrict sum, size_t count)
{
    size_t n = 0;
    for (; n + LANES <= count; n += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sum[n + lane] += gain * from[n + lane];
    for (; n < count; n++)
        sum[n] += gain * from[n];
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

static void add_transposed(const float *from, size_t rows, size_t columns, float *to)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            to[column * rows + row] += from[row * columns + column];
}

/* Here a frame holds one tap of every response, so each weight is worked out once for them all. */
static void resample_frames(const tw_sinc_resampling *plan, const float *from, float *to)
{
    double bandwidth = fmin(plan->ratio, 1), reach = TW_SINC_REACH / bandwidth;
    for (size_t n = 0; n < plan->to_taps; n++) {
        double centre = ((double)n - (double)plan->lead_frames) / plan->ratio;
        size_t end = (size_t)tw_clamp(ceil(centre + reach), 0, (double)plan->from_taps);
        for (size_t k = (size_t)fmax(ceil(centre - reach), 0); k < end; k++) {
            double sinc = windowed_sinc(((double)k - centre) * bandwidth);
            if (sinc != 0)
                add_scaled(from + k * plan->count, (float)(sinc * bandwidth / plan->ratio),
                           to + n * plan->count, plan->count);
        }
    }
}

bool tw_sinc_resample(const tw_sinc_resampling *plan, const float *from, float *to)
{
    float *old_frames = calloc(plan->count * (plan->from_taps + plan->to_taps), sizeof *old_frames);
    if (!old_frames)
        return false;
    float *new_frames = old_frames + plan->count * plan->from_taps;
    add_transposed(from, plan->count, plan->from_taps, old_frames);
    resample_frames(plan, old_frames, new_frames);
    add_transposed(new_frames, plan->to_taps, plan->count, to);
    free(old_frames);
    return true;
}
