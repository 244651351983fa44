#include "dsp/fdn.h"

#include "base/units.h"
#include "dsp/fdn_kernels.h"
#include "support/allocations.h"
#include "support/response.h"
#include "support/tail.h"
#include "support/test.h"

#include <string.h>

enum { RATE_HZ = 16000, SEEDS = 16 };

/* `ratio` times as long for each octave above 1 kHz. */
static void slope_times(double middle_s, double ratio, double *t60_s)
{
    for (int i = 0; i < TW_THIRDS; i++)
        t60_s[i] = middle_s * pow(ratio, (i - 17) / 3.0);
}

/* The outputs lie end to end, and the sound is the first. */
static sound ring(const double *t60_s, tw_fdn_options options, double duration_s, size_t outputs)
{
    size_t frames = (size_t)(duration_s * options.rate_hz);
    sound response = silent_sound(outputs * frames, 1, (int)options.rate_hz);
    response.frames = frames;
    tw_fdn *fdn = tw_fdn_create(&options);
    tw_fdn_set_decay(fdn, t60_s);
    tw_fdn_process(fdn, response_impulse(frames), frames, response.samples, outputs);
    tw_fdn_destroy(fdn);
    return response;
}

static sound ring_evenly(double time_s, double rate_hz, double duration_s, size_t outputs)
{
    double t60_s[TW_THIRDS];
    slope_times(time_s, 1, t60_s);
    return ring(t60_s, (tw_fdn_options){rate_hz, time_s, 1}, duration_s, outputs);
}

static double energy_of(const float *samples, size_t from, size_t to)
{
    double sum = 0;
    for (size_t n = from; n < to; n++)
        sum += (double)samples[n] * samples[n];
    return sum;
}

TEST_LOOP(each_octave_decays_in_its_own_time, index, 2)
{
    double ratio = index ? 0.8 : 1.2, t60_s[TW_THIRDS], mean_s[6] = {0};
    slope_times(0.5, ratio, t60_s);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sound response = ring(t60_s, (tw_fdn_options){RATE_HZ, 0.5, seed}, 0.75, 1);
        for (int i = 0; i < 6; i++)
            mean_s[i] += tail_t30_s(response, 125 << i) / SEEDS;
    }
    for (int i = 0; i < 6; i++)
        assert_near(mean_s[i] / (0.5 * pow(ratio, i - 3)), 1, 0.05);
}

TEST(selecting_a_seed_narrows_the_scatter_at_125_hz)
{
    double t60_s[TW_THIRDS], squares[2] = {0};
    slope_times(0.4, 1, t60_s);
    for (uint64_t seed = 0; seed < 2 * (uint64_t)SEEDS; seed++) {
        tw_fdn_options options = {8000, 0.4, seed};
        squares[0] += pow(tail_t30_s(ring(t60_s, options, 0.5, 1), 125) - 0.4, 2);
        ck_assert(tw_fdn_select(&options, t60_s));
        squares[1] += pow(tail_t30_s(ring(t60_s, options, 0.5, 1), 125) - 0.4, 2);
    }
    ck_assert_double_lt(squares[1], squares[0] / 2);
}

/* Of Gaussian noise, a fraction of erfc(1 / sqrt 2) lies beyond one standard deviation. Sparse
 * echoes have far less. */
TEST(the_tail_is_as_dense_as_noise_after_50_ms)
{
    enum { WINDOW = 960 };
    sound response = ring_evenly(0.5, 48000, 0.4, 1);
    for (size_t start = 2400; start + WINDOW <= response.frames; start += WINDOW) {
        double deviation = sqrt(energy_of(response.samples, start, start + WINDOW) / WINDOW);
        double beyond = 0;
        for (size_t n = start; n < start + WINDOW; n++)
            beyond += fabsf(response.samples[n]) > deviation;
        assert_near(beyond / WINDOW / erfc(sqrt(0.5)), 1, 0.15);
    }
}

/* Where many modes overlap, power is spread exponentially over frequency, which is 5.57 dB. */
TEST(its_spectrum_scatters_no_more_than_a_rooms)
{
    enum { POINTS = 600 };
    sound response = ring_evenly(0.5, RATE_HZ, 0.5, 1);
    double sum = 0, squares = 0;
    for (int i = 0; i < POINTS; i++) {
        double level_db =
            20 *
            log10(cabs(response_at(response.samples, response.frames, (200 + 11.3 * i) / RATE_HZ)));
        sum += level_db / POINTS;
        squares += level_db * level_db / POINTS;
    }
    assert_near(sqrt(squares - sum * sum), 5.57, 0.6);
}

TEST(outputs_are_uncorrelated_and_equally_loud)
{
    sound left = ring_evenly(1, 48000, 1, 2);
    const float *right = left.samples + left.frames;
    double product = 0;
    for (size_t n = 0; n < left.frames; n++)
        product += (double)left.samples[n] * right[n];
    double energy = energy_of(left.samples, 0, left.frames);
    assert_near(product / energy, 0, 0.1);
    assert_near(tw_loss_db(energy_of(right, 0, left.frames) / energy), 0, 0.5);
}

/* Each bit of the pattern makes an octave's time 0, and the others are endless. */
TEST_LOOP(no_times_make_it_grow, index, 6)
{
    static const unsigned patterns[] = {0, 0x3ff, 0x155, 0x0cc, 0x3ef, 0x010};
    double t60_s[TW_THIRDS];
    for (int i = 0; i < TW_THIRDS; i++)
        t60_s[i] = patterns[index] >> (i > 0 ? (i - 1) / 3 : 0) & 1 ? 0 : INFINITY;
    sound response = ring(t60_s, (tw_fdn_options){8000, index % 2 ? 0 : 2, 1}, 12, 1);
    size_t third = response.frames / 3;
    double middle = energy_of(response.samples, third, 2 * third);
    ck_assert(isfinite(middle));
    ck_assert_double_le(energy_of(response.samples, 2 * third, 3 * third), middle / 2);
}

TEST(it_falls_to_exact_silence_without_a_denormal)
{
    double t60_s[TW_THIRDS];
    slope_times(0.1, 0.9, t60_s);
    sound response = ring(t60_s, (tw_fdn_options){RATE_HZ, 0.1, 1}, 4, 1);
    size_t denormals = 0;
    for (size_t n = 0; n < response.frames; n++)
        denormals += fpclassify(response.samples[n]) == FP_SUBNORMAL;
    ck_assert_uint_eq(denormals, 0);
    ck_assert_double_eq(energy_of(response.samples, (size_t)3 * RATE_HZ, response.frames), 0);
}

TEST(it_glides_to_a_new_decay_without_allocating)
{
    double t60_s[TW_THIRDS];
    sound response = silent_sound(RATE_HZ, 1, RATE_HZ);
    const float *impulse = response_impulse(RATE_HZ);
    tw_fdn *fdn = tw_fdn_create(&(tw_fdn_options){RATE_HZ, 0.5, 1});
    size_t before = allocations_so_far();
    slope_times(1, 1, t60_s);
    tw_fdn_set_decay(fdn, t60_s);
    tw_fdn_process(fdn, response.samples, RATE_HZ, response.samples, 1);
    slope_times(0.4, 1, t60_s);
    tw_fdn_set_decay(fdn, t60_s);
    tw_fdn_process(fdn, response.samples, RATE_HZ / 2, response.samples, 1);
    tw_fdn_process(fdn, impulse, RATE_HZ, response.samples, 1);
    size_t after = allocations_so_far();
    tw_fdn_destroy(fdn);
    ck_assert_uint_eq(after, before);
    assert_near(tail_t30_s(response, 4000), 0.4, 0.02);
}

/* In the smallest room, the loop's shortest line is shorter than a chunk. */
TEST_LOOP(chunks_give_what_single_frames_give, index, 2)
{
    enum { FRAMES = 4000 };
    tw_fdn_options options = {RATE_HZ, index ? 0.04 : 0.5, 1};
    double t60_s[TW_THIRDS];
    slope_times(options.nominal_t60_s, 0.9, t60_s);
    const float *noise = response_noise(FRAMES);
    tw_fdn *whole = tw_fdn_create(&options), *stepped = tw_fdn_create(&options);
    tw_fdn_set_decay(whole, t60_s);
    tw_fdn_set_decay(stepped, t60_s);
    float immediate[FRAMES], by_frames[FRAMES];
    tw_fdn_process(whole, noise, FRAMES, immediate, 1);
    for (size_t n = 0; n < FRAMES; n++)
        tw_fdn_process(stepped, noise + n, 1, by_frames + n, 1);
    ck_assert(energy_of(immediate, 0, FRAMES) > 0);
    ck_assert_mem_eq(immediate, by_frames, sizeof immediate);
    tw_fdn_destroy(whole);
    tw_fdn_destroy(stepped);
}

TEST(the_best_kernel_filters_as_the_scalar_reference_does)
{
    enum { CHUNK = TW_FDN_CHUNK_FRAMES, SAMPLES = TW_FDN_LINES * CHUNK };
    tw_fdn_shelves scalar = {.count = TW_FDN_MAX_SHELVES};
    for (int line = 0; line < TW_FDN_LINES; line++) {
        scalar.gain[line] = 1 - 0.02 * line;
        for (int i = 0; i < scalar.count; i++) {
            tw_fdn_shelf *s = &scalar.items[i];
            double radius = 0.2 + 0.03 * line, angle = 0.3 * (i + 1);
            s->a1[line] = -2 * radius * cos(angle);
            s->a2[line] = radius * radius;
            s->b0[line] = 1 - 0.01 * line;
            s->b1[line] = 0.9 * s->a1[line];
            s->b2[line] = 0.8 * s->a2[line];
        }
    }
    tw_fdn_shelves best = scalar;
    const float *noise = response_noise((size_t)CHUNK * SAMPLES);
    for (size_t frames = 1; frames <= CHUNK; frames++, noise += SAMPLES) {
        tw_fdn_chunk expected, found;
        memcpy(expected.lines, noise, sizeof expected.lines);
        found = expected;
        tw_fdn_absorb(&scalar, &expected, frames);
        TW_KERNEL(tw_fdn_absorb)(&best, &found, frames);
        for (int line = 0; line < TW_FDN_LINES; line++)
            for (size_t n = 0; n < frames; n++)
                assert_near(found.lines[line][n], expected.lines[line][n], 1e-6);
    }
}
