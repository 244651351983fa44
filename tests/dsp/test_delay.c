#include "support/test.h"

#include "base/units.h"
#include "dsp/delay.h"
#include "support/response.h"

enum { BLOCK = 32, FRAMES = 32 * BLOCK, LONGEST = 176 };

static void delay_all(float *samples, double from_frames, double to_frames)
{
    tw_delay *delay = tw_delay_create(LONGEST, BLOCK);
    double speed = (to_frames - from_frames) / FRAMES;
    for (int start = 0; start < FRAMES; start += BLOCK)
        tw_delay_process(delay, from_frames + speed * start, from_frames + speed * (start + BLOCK),
                         samples + start);
    tw_delay_destroy(delay);
}

TEST(whole_frames_are_bit_exact)
{
    const int delays[] = {0, 1, TW_DELAY_HALF_WIDTH, LONGEST};
    const float *input = response_noise(FRAMES);
    for (size_t i = 0; i < TW_COUNT(delays); i++) {
        float *output = response_noise(FRAMES);
        delay_all(output, delays[i], delays[i]);
        ck_assert_mem_eq(output + delays[i], input, (FRAMES - delays[i]) * sizeof *input);
    }
}

TEST_LOOP(a_fraction_delays_without_colouring, index, 12)
{
    double frames = TW_DELAY_HALF_WIDTH + 0.004 + 13.0831 * index;
    float *impulse = response_impulse(FRAMES);
    delay_all(impulse, frames, frames);
    for (int i = 0; i <= 45; i++) {
        double complex response = response_at(impulse, FRAMES, i / 100.0);
        assert_near(20 * log10(cabs(response)), 0, 0.01);
        assert_near(carg(response * cexp(2 * TW_PI * I * frames * i / 100)), 0, 1e-3);
    }
}

TEST(short_delays_are_rounded_and_long_ones_held)
{
    tw_delay *delay = tw_delay_create(LONGEST, BLOCK);
    assert_near(tw_delay_nearest(delay, -3), 0, 0);
    assert_near(tw_delay_nearest(delay, 3.4), 3, 0);
    assert_near(tw_delay_nearest(delay, 23.6), 24, 0);
    assert_near(tw_delay_nearest(delay, 24.4), 24.4, 0);
    assert_near(tw_delay_nearest(delay, 100 + 1e-9), 100, 0);
    assert_near(tw_delay_nearest(delay, 1e9), LONGEST, 0);
    tw_delay_destroy(delay);
}

TEST(a_moving_delay_gives_the_doppler_shift)
{
    const double radians_per_frame = 0.05, speed = (double)LONGEST / FRAMES;
    float samples[FRAMES];
    for (int n = 0; n < FRAMES; n++)
        samples[n] = (float)sin(radians_per_frame * n);
    delay_all(samples, 0, LONGEST);
    for (int n = 1; n < FRAMES; n++)
        assert_near(samples[n], sin(radians_per_frame * (n - speed * (n + 1))), 5e-4);
}

TEST_LOOP(long_blocks_go_round_the_ring, index, 3)
{
    enum { LONG_BLOCK = 700, BLOCKS = 12 };
    const double radians_per_frame = 0.05, start = 40.3, speed = (double[]){0, 0.01, -0.001}[index];
    tw_delay *delay = tw_delay_create(LONGEST, LONG_BLOCK);
    for (int first = 0; first < BLOCKS * LONG_BLOCK; first += LONG_BLOCK) {
        float samples[LONG_BLOCK];
        for (int n = 0; n < LONG_BLOCK; n++)
            samples[n] = (float)sin(radians_per_frame * (first + n));
        tw_delay_process(delay, start + speed * first, start + speed * (first + LONG_BLOCK),
                         samples);
        for (int n = first; first > 0 && n < first + LONG_BLOCK; n++)
            assert_near(samples[n - first], sin(radians_per_frame * (n - start - speed * (n + 1))),
                        5e-4);
    }
    tw_delay_destroy(delay);
}
