#include "dsp/sinc.h"

#include "base/units.h"

#include <stdlib.h>

/* Loops over this many floats at a time become vector instructions. */
enum { LANES = 8 };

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

void tw_sinc_add_shifted(const float *response, size_t taps, double shift_frames, double gain,
                         float *sum, size_t sum_taps)
{
    ptrdiff_t whole = (ptrdiff_t)floor(shift_frames);
    for (ptrdiff_t lag = whole - TW_SINC_REACH + 1; lag <= whole + TW_SINC_REACH; lag++) {
        float weight = (float)(gain * windowed_sinc((double)lag - shift_frames));
        ptrdiff_t first = lag < 0 ? -lag : 0, room = (ptrdiff_t)sum_taps - lag;
        ptrdiff_t end = room < (ptrdiff_t)taps ? room : (ptrdiff_t)taps;
        if (weight != 0 && first < end)
            add_scaled(response + first, weight, sum + (first + lag), (size_t)(end - first));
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
