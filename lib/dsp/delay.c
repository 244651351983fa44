#include "dsp/delay.h"

#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/samples.h"

#include <stdlib.h>

enum { TAPS = 2 * TW_DELAY_REACH, PHASES = 128, LANES = 4, BESSEL_TERMS = 20 };

#define KAISER_BETA 7.0

/* Seconds times a rate seldom come out exactly whole. */
#define WHOLE_WITHIN_FRAMES 1e-6

struct tw_delay {
    double longest_frames;
    size_t block_frames;
    size_t size, written; /* the size is a power of two */
    /* Row p delays by p / PHASES of a frame more than a whole number. Oldest input first. */
    float kernels[PHASES + 1][TAPS];
    float blended[TAPS];
    double blended_fraction;
    float ring[]; /* size + TAPS: the start is repeated at the end, so that no read wraps */
};

static double bessel_i0(double x)
{
    double sum = 1, term = 1;
    for (int k = 1; k < BESSEL_TERMS; k++) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

static void make_kernel(double fraction, float kernel[TAPS])
{
    double scale = 1 / bessel_i0(KAISER_BETA);
    for (int i = 0; i < TAPS; i++) {
        double x = i - TW_DELAY_REACH + fraction, edge = x / TW_DELAY_REACH;
        double sinc = x == 0 ? 1 : sin(TW_PI * x) / (TW_PI * x);
        kernel[i] = (float)(sinc * scale * bessel_i0(KAISER_BETA * sqrt(1 - edge * edge)));
    }
}

tw_delay *tw_delay_create(double longest_frames, size_t block_frames)
{
    size_t size = tw_power_of_two((size_t)longest_frames + block_frames + TAPS);
    tw_delay *delay = calloc(1, sizeof *delay + (size + TAPS) * sizeof *delay->ring);
    if (!delay)
        return NULL;
    delay->longest_frames = longest_frames;
    delay->block_frames = block_frames;
    delay->size = size;
    for (int phase = 0; phase <= PHASES; phase++)
        make_kernel((double)phase / PHASES, delay->kernels[phase]);
    return delay;
}

void tw_delay_destroy(tw_delay *delay)
{
    free(delay);
}

double tw_delay_nearest(const tw_delay *delay, double frames)
{
    double held = fmin(fmax(frames, 0), delay->longest_frames), whole = round(held);
    return held < TW_DELAY_REACH || fabs(held - whole) < WHOLE_WITHIN_FRAMES ? whole : held;
}

/* The input from frame `time` on. Times before the start wrap round to silence. */
static const float *input_at(const tw_delay *delay, size_t time)
{
    return &delay->ring[time & (delay->size - 1)];
}

/* Several sums side by side, so that no addition waits for the one before. */
static float dot_product(const float *kernel, const float *input)
{
    float sums[LANES] = {0};
    for (int i = 0; i < TAPS; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += kernel[i + lane] * input[i + lane];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* Blends the two nearest kernels. A delay at rest does so only once. */
static const float *kernel_for(tw_delay *delay, double fraction)
{
    if (fraction != delay->blended_fraction) {
        int phase = (int)(fraction * PHASES);
        float between = (float)(fraction * PHASES - phase);
        for (int i = 0; i < TAPS; i++)
            delay->blended[i] =
                (1 - between) * delay->kernels[phase][i] + between * delay->kernels[phase + 1][i];
        delay->blended_fraction = fraction;
    }
    return delay->blended;
}

static float read_delayed(tw_delay *delay, size_t time, double frames)
{
    size_t whole = (size_t)frames;
    double fraction = frames - (double)whole;
    if (fraction == 0)
        return *input_at(delay, time - whole);
    if (whole < TW_DELAY_REACH) {
        const float *pair = input_at(delay, time - whole - 1);
        return (float)tw_flush(fraction * pair[0] + (1 - fraction) * pair[1]);
    }
    const float *input = input_at(delay, time - whole - TW_DELAY_REACH);
    return (float)tw_flush(dot_product(kernel_for(delay, fraction), input));
}

void tw_delay_process(tw_delay *delay, double from_frames, double to_frames, float *samples)
{
    size_t frames = delay->block_frames;
    for (size_t i = 0; i < frames; i++) {
        size_t place = (delay->written + i) & (delay->size - 1);
        delay->ring[place] = samples[i];
        if (place < TAPS)
            delay->ring[delay->size + place] = samples[i];
    }
    for (size_t i = 0; i < frames; i++)
        samples[i] =
            read_delayed(delay, delay->written + i, tw_ramp(from_frames, to_frames, i, frames));
    delay->written += frames;
}
