#include "dsp/sinc.h"

#include "base/units.h"
#include "dsp/direct_form.h"

#include <stdlib.h>
#include <string.h>

/* Loops over this many floats at a time become vector instructions. */
enum { LANES = 8 };

enum { KERNEL_TAPS = 2 * TW_SINC_REACH, PART_TAPS = 1024 };

/* From the cosine of an angle that runs from -pi to pi. */
static double blackman(double c)
{
    return 0.34 + 0.5 * c + 0.16 * c * c;
}

static double windowed_sinc(double frames)
{
    if (frames == 0)
        return 1;
    if (fabs(frames) >= TW_SINC_REACH || frames == floor(frames))
        return 0;
    double angle = TW_PI * frames;
    return sin(angle) / angle * blackman(cos(angle / TW_SINC_REACH));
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

/* Samples the sinc at whole frames from `fraction` - TW_SINC_REACH on. Its sine only changes sign
 * from one to the next, and the window's cosine follows Chebyshev's recurrence. */
static void make_kernel(double fraction, double gain, float kernel[KERNEL_TAPS])
{
    const double turn = TW_PI / TW_SINC_REACH, twice_cosine = 2 * cos(turn);
    double sine = gain * sin(TW_PI * fmin(fraction, 1 - fraction)) / TW_PI;
    double c = -cos(turn * fraction), before = -cos(turn * (fraction - 1));
    for (int k = 0; k < KERNEL_TAPS; k++) {
        double frames = k - TW_SINC_REACH + fraction, next = twice_cosine * c - before;
        double signed_sine = (k - TW_SINC_REACH) % 2 ? -sine : sine;
        kernel[k] = (float)(frames == 0 ? gain : signed_sine / frames * blackman(c));
        before = c;
        c = next;
    }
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

void tw_sinc_add_shifted(const float *response, size_t taps, double shift_frames, double gain,
                         float *sum, size_t sum_taps)
{
    double whole = floor(shift_frames);
    float kernel[KERNEL_TAPS], input[PART_TAPS + KERNEL_TAPS];
    make_kernel(shift_frames - whole, gain, kernel);
    for (size_t done = 0; done < sum_taps; done += PART_TAPS) {
        size_t count = sum_taps - done < PART_TAPS ? sum_taps - done : PART_TAPS;
        copy_padded(response, (ptrdiff_t)taps, (ptrdiff_t)done - (ptrdiff_t)whole - TW_SINC_REACH,
                    input, (ptrdiff_t)count + KERNEL_TAPS);
        tw_direct_form_add(kernel, KERNEL_TAPS, input, sum + done, count);
    }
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
