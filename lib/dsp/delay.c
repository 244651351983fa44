#include "dsp/delay.h"

#include "base/units.h"
#include "dsp/direct_form.h"
#include "dsp/fft.h"
#include "dsp/samples.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { TAPS = 2 * TW_DELAY_HALF_WIDTH, PHASES = 128, BESSEL_TERMS = 20, PART_FRAMES = 256 };

/* A guard region repeats the start of the ring after its end, so that no read has to wrap. */
enum { GUARD_FRAMES = PART_FRAMES + TAPS };

#define KAISER_BETA 7.0

/* Seconds times a rate seldom come out exactly whole. */
#define WHOLE_WITHIN_FRAMES 1e-6

struct tw_delay {
    double longest_frames;
    size_t block_frames;
    size_t size, written; /* the size is a power of two */
    /* A polyphase table: row p adds p / PHASES of a frame to a whole delay. Oldest input first. */
    float kernels[(PHASES + 1) * TAPS];
    float ring[]; /* size + GUARD_FRAMES */
};

/* The modified Bessel function of the Kaiser window, by its power series. */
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
        double x = i - TW_DELAY_HALF_WIDTH + fraction, edge = x / TW_DELAY_HALF_WIDTH;
        double sinc = x == 0 ? 1 : sin(TW_PI * x) / (TW_PI * x);
        kernel[i] = (float)(sinc * scale * bessel_i0(KAISER_BETA * sqrt(1 - edge * edge)));
    }
}

tw_delay *tw_delay_create(double longest_frames, size_t block_frames)
{
    assert(longest_frames >= 0 && block_frames > 0);
    size_t size = tw_power_of_two((size_t)longest_frames + block_frames + GUARD_FRAMES);
    tw_delay *delay = calloc(1, sizeof *delay + (size + GUARD_FRAMES) * sizeof *delay->ring);
    if (!delay)
        return NULL;
    delay->longest_frames = longest_frames;
    delay->block_frames = block_frames;
    delay->size = size;
    for (int phase = 0; phase <= PHASES; phase++)
        make_kernel((double)phase / PHASES, &delay->kernels[(ptrdiff_t)phase * TAPS]);
    return delay;
}

void tw_delay_destroy(tw_delay *delay)
{
    free(delay);
}

double tw_delay_nearest(const tw_delay *delay, double frames)
{
    double clamped = fmin(fmax(frames, 0), delay->longest_frames), whole = round(clamped);
    return clamped < TW_DELAY_HALF_WIDTH || fabs(clamped - whole) < WHOLE_WITHIN_FRAMES ? whole
                                                                                        : clamped;
}

/* The input from frame `time` on. Times before the start wrap round to silence. */
static const float *input_at(const tw_delay *delay, size_t time)
{
    return &delay->ring[time & (delay->size - 1)];
}

static void write_part(tw_delay *delay, const float *samples, size_t frames)
{
    assert(frames <= PART_FRAMES);
    size_t index = delay->written & (delay->size - 1);
    size_t before_wrap = tw_min_size(frames, delay->size - index);
    memcpy(delay->ring + index, samples, before_wrap * sizeof *samples);
    memcpy(delay->ring, samples + before_wrap, (frames - before_wrap) * sizeof *samples);
    if (index < GUARD_FRAMES || before_wrap < frames)
        memcpy(delay->ring + delay->size, delay->ring, GUARD_FRAMES * sizeof *samples);
}

void tw_delay_copy(tw_delay *delay, const tw_delay *from)
{
    delay->written = from->written;
    for (size_t age = 1; age <= delay->size; age++)
        delay->ring[(delay->written - age) & (delay->size - 1)] =
            age <= from->size ? *input_at(from, from->written - age) : 0;
    memcpy(delay->ring + delay->size, delay->ring, GUARD_FRAMES * sizeof *delay->ring);
}

/* A fractional read, which interpolates linearly between the two nearest rows of the table. */
static tw_blended_read sinc_read(const tw_delay *delay, size_t time, double frames)
{
    ptrdiff_t whole = (ptrdiff_t)frames;
    double phases = (frames - (double)whole) * PHASES;
    int phase = (int)phases;
    return (tw_blended_read){input_at(delay, time - whole - TW_DELAY_HALF_WIDTH),
                             &delay->kernels[(ptrdiff_t)phase * TAPS], (float)(phases - phase)};
}

static float read_linearly(const tw_delay *delay, size_t time, double frames)
{
    size_t whole = (size_t)frames;
    double fraction = frames - (double)whole;
    const float *pair = input_at(delay, time - whole - 1);
    if (fraction == 0)
        return pair[1];
    return (float)tw_flush(fraction * pair[0] + (1 - fraction) * pair[1]);
}

static void read_steady(const tw_delay *delay, size_t time, double frames, float *samples,
                        size_t count)
{
    if (frames == floor(frames)) {
        memcpy(samples, input_at(delay, time - (size_t)frames), count * sizeof *samples);
        return;
    }
    tw_blended_read read = sinc_read(delay, time, frames);
    float kernel[TAPS];
    for (int i = 0; i < TAPS; i++)
        kernel[i] = (1 - read.weight) * read.kernels[i] + read.weight * read.kernels[TAPS + i];
    memset(samples, 0, count * sizeof *samples);
    tw_direct_form_add(kernel, TAPS, read.input, samples, count);
}

/* The delay is `last_frames` at the last sample, and grows by `speed` with each. */
static void read_moving(const tw_delay *delay, size_t time, double last_frames, double speed,
                        float *samples, size_t count)
{
    assert(count <= PART_FRAMES);
    if (count == 0)
        return;
    tw_blended_read reads[PART_FRAMES];
    for (size_t i = 0; i < count; i++)
        reads[i] = sinc_read(delay, time + i, last_frames - speed * (int)(count - 1 - i));
    tw_direct_form_blend(reads, TAPS, samples, count);
    if (fmin(last_frames, last_frames - speed * (double)count) >= TW_DELAY_HALF_WIDTH)
        return;
    for (size_t i = 0; i < count; i++) {
        double frames = last_frames - speed * (int)(count - 1 - i);
        if (frames < TW_DELAY_HALF_WIDTH)
            samples[i] = read_linearly(delay, time + i, frames);
    }
}

void tw_delay_tap(const tw_delay *delay, double from_frames, double to_frames, float *samples)
{
    size_t frames = delay->block_frames, start = delay->written - frames;
    double speed = (to_frames - from_frames) / (double)frames;
    bool is_steady =
        speed == 0 && (to_frames >= TW_DELAY_HALF_WIDTH || to_frames == floor(to_frames));
    for (size_t done = 0; done < frames; done += PART_FRAMES) {
        size_t count = tw_min_size(frames - done, PART_FRAMES);
        if (is_steady)
            read_steady(delay, start + done, to_frames, samples + done, count);
        else
            read_moving(delay, start + done,
                        tw_ramp(from_frames, to_frames, done + count - 1, frames), speed,
                        samples + done, count);
    }
}

void tw_delay_process(tw_delay *delay, double from_frames, double to_frames, float *samples)
{
    for (size_t done = 0; done < delay->block_frames; done += PART_FRAMES) {
        size_t count = tw_min_size(delay->block_frames - done, PART_FRAMES);
        write_part(delay, samples + done, count);
        delay->written += count;
    }
    tw_delay_tap(delay, from_frames, to_frames, samples);
}
