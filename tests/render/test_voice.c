#include "support/test.h"

#include "base/random.h"
#include "dsp/fft.h"
#include "dsp/one_pole.h"
#include "render/voice.h"
#include "support/response.h"

enum { RATE_HZ = 48000, BLOCK = 512, FRAMES = 64 * BLOCK, KINDS = 3 };

/* The same loss at every frequency, for any kind of filter. */
static tw_arrival flat(double loss_db)
{
    return (tw_arrival){.spectrum = tw_spectrum_flat(tw_bands_all(TW_BANDS_THIRD), tw_tau(loss_db)),
                        .lowpass = {tw_amplitude(-loss_db), INFINITY},
                        .distance_gain = 1,
                        .polarity = 1};
}

/* For the low-pass, stock occlusion. */
static tw_arrival stud_walls(int count)
{
    double loss_db[TW_THIRDS];
    nrc_wall_losses(NRC_INSULATED, loss_db);
    tw_arrival arrival = flat(0);
    for (int i = 0; i < TW_THIRDS; i++)
        arrival.spectrum.tau[i] = tw_tau(count * loss_db[i]);
    arrival.lowpass = (tw_lowpass){0.2, 1000};
    return arrival;
}

static tw_voice *start_with(tw_voice_options options, tw_arrival arrival)
{
    tw_voice *voice;
    options.block_frames = BLOCK;
    options.longest_delay_s = 0.1;
    assert_ok(tw_voice_create(&options, &voice, &test_error));
    tw_voice_set_target(voice, &arrival);
    return voice;
}

static tw_voice *start(int kind, tw_arrival arrival)
{
    return start_with(tw_voice_defaults(RATE_HZ, (tw_filter_kind)kind), arrival);
}

static float *play(tw_voice *voice, float *samples, size_t frames)
{
    for (size_t at = 0; at < frames; at += BLOCK)
        tw_voice_process(voice, samples + at, samples + at);
    return samples;
}

static float *cosine(double hz, size_t frames)
{
    float *samples = test_alloc(frames, sizeof *samples);
    for (size_t n = 0; n < frames; n++)
        samples[n] = (float)cos(2 * TW_PI * hz * (double)n / RATE_HZ);
    return samples;
}

static void measure(tw_voice *voice, tw_bands bands, double *loss_db)
{
    response_losses(play(voice, response_impulse(FRAMES), FRAMES), FRAMES, RATE_HZ, bands, loss_db);
}

TEST_LOOP(an_unobstructed_sound_is_bit_exact, kind, KINDS)
{
    tw_voice_options options = tw_voice_defaults(RATE_HZ, (tw_filter_kind)kind);
    options.compensate = true;
    tw_arrival clear = flat(0);
    tw_voice *voice = start_with(options, clear);
    float *input = response_noise(FRAMES), output[BLOCK];
    input[1] = -0.0F;
    input[2] = 1e-42F;
    for (size_t at = 0; at < FRAMES; at += BLOCK) {
        tw_voice_process(voice, input + at, output);
        ck_assert_mem_eq(output, input + at, sizeof output);
        tw_voice_set_target(voice, &clear);
    }
    tw_voice_destroy(voice);
}

TEST_LOOP(delay_distance_and_polarity_apply_from_the_first_block, kind, KINDS)
{
    tw_arrival arrival = flat(0);
    arrival.delay_s = 0.003;
    arrival.distance_gain = 0.25;
    arrival.polarity = -1;
    tw_voice *voice = start(kind, arrival);
    const float *output = play(voice, response_impulse(BLOCK), BLOCK);
    for (int n = 0; n < BLOCK; n++)
        assert_near(output[n], n == 144 ? -0.25 : 0, 0);
    tw_voice_destroy(voice);
}

/* One period of noise whose every bin has a magnitude of 1. */
static float *white_period(void)
{
    tw_random random = {TW_DEFAULT_SEED};
    tw_fft *fft = tw_fft_create(FRAMES);
    for (size_t bin = 1; bin < FRAMES / 2; bin++)
        fft->bins[bin] = cexp(I * tw_random_between(&random, 0, 2 * TW_PI));
    fft->bins[0] = fft->bins[FRAMES / 2] = 1;
    tw_fft_inverse(fft);
    float *samples = test_alloc(FRAMES, sizeof *samples);
    for (size_t n = 0; n < FRAMES; n++)
        samples[n] = (float)(fft->samples[n] / FRAMES);
    tw_fft_destroy(fft);
    return samples;
}

/* One steady period of looped noise, out over in, is the impulse response. */
static const float *steady_response(tw_voice *voice)
{
    tw_fft *in = tw_fft_create(FRAMES), *out = tw_fft_create(FRAMES);
    const float *input = white_period();
    play(voice, white_period(), FRAMES);
    float *output = play(voice, white_period(), FRAMES);
    for (size_t n = 0; n < FRAMES; n++) {
        in->samples[n] = input[n];
        out->samples[n] = output[n];
    }
    tw_fft_forward(in);
    tw_fft_forward(out);
    for (size_t bin = 0; bin <= FRAMES / 2; bin++)
        out->bins[bin] /= in->bins[bin] * FRAMES;
    tw_fft_inverse(out);
    for (size_t n = 0; n < FRAMES; n++)
        output[n] = (float)out->samples[n];
    tw_fft_destroy(in);
    tw_fft_destroy(out);
    return output;
}

TEST_LOOP(steady_noise_through_stud_walls_meets_their_thirds, index, 3)
{
    /* Three walls reach 172 dB, where the rounding of single precision begins to show. */
    const double tolerance_db[] = {0.003, 0.015, 0.05};
    tw_arrival walls = stud_walls(index + 1);
    walls.delay_s = 0.01234;
    tw_voice *voice = start(TW_FILTER_FIR, walls);
    tw_spectrum expected = tw_spectrum_fold(&walls.spectrum, tw_bands_usual(TW_BANDS_THIRD));
    double loss_db[TW_THIRDS];
    response_losses(steady_response(voice), FRAMES, RATE_HZ, expected.bands, loss_db);
    for (int i = 0; i < expected.bands.count; i++)
        assert_near(loss_db[i], tw_loss_db(expected.tau[i]), tolerance_db[index]);
    assert_near(tw_voice_worst_error(voice).error_db, 0, tolerance_db[index]);
    tw_voice_destroy(voice);
}

TEST(too_many_walls_give_the_worst_error)
{
    tw_arrival walls = stud_walls(4);
    tw_voice *voice = start(TW_FILTER_FIR, walls);
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    double loss_db[TW_THIRDS];
    measure(voice, thirds, loss_db);
    tw_filter_error worst = tw_voice_worst_error(voice);
    assert_near(worst.band_hz, 1600, 0);
    int band = tw_band_labelled(thirds, 1600);
    assert_near(worst.error_db, loss_db[band] - 4 * 57.4, 1);
    tw_voice_destroy(voice);
}

static tw_arrival as_in_a_game(tw_arrival arrival)
{
    arrival.spectrum = tw_spectrum_fold(&arrival.spectrum, tw_bands_usual(TW_BANDS_THREE));
    tw_spectrum_scale_loss(&arrival.spectrum, 0.5);
    tw_spectrum_cap(&arrival.spectrum, 30);
    return arrival;
}

static tw_arrival glass(void)
{
    const double loss_db[] = {18, 23, 30, 35, 27, 32};
    tw_arrival arrival = flat(0);
    arrival.spectrum.bands = tw_bands_usual(TW_BANDS_OCTAVE);
    for (size_t i = 0; i < TW_COUNT(loss_db); i++)
        arrival.spectrum.tau[i] = tw_tau(loss_db[i]);
    return arrival;
}

/* Returns the voice's own account of its worst error. */
static tw_filter_error three_band_errors(tw_arrival arrival, bool compensate, double *error_db)
{
    tw_voice_options options = tw_voice_defaults(RATE_HZ, TW_FILTER_THREE_BAND);
    options.compensate = compensate;
    tw_voice *voice = start_with(options, arrival);
    measure(voice, tw_bands_usual(TW_BANDS_THREE_CENTRES), error_db);
    tw_spectrum wanted = tw_spectrum_fold(&arrival.spectrum, tw_bands_usual(TW_BANDS_THREE));
    for (int i = 0; i < 3; i++)
        error_db[i] -= tw_loss_db(wanted.tau[i]);
    tw_filter_error worst = tw_voice_worst_error(voice);
    tw_voice_destroy(voice);
    return worst;
}

TEST_LOOP(three_bands_overlap_unless_compensated, index, 2)
{
    const double expected_db[][3] = {{0.54, -2.94, -0.04}, {0.32, -0.76, 0.10}};
    tw_arrival arrival = as_in_a_game(index == 0 ? stud_walls(1) : glass());
    double plain_db[3], compensated_db[3];
    three_band_errors(arrival, false, plain_db);
    three_band_errors(arrival, true, compensated_db);
    for (int i = 0; i < 3; i++) {
        assert_near(plain_db[i], expected_db[index][i], 0.01);
        assert_near(compensated_db[i], 0, 0.001);
    }
}

TEST(three_bands_cannot_carry_a_stud_wall_at_full_loss_and_say_so)
{
    double error_db[3];
    tw_filter_error worst = three_band_errors(stud_walls(1), true, error_db);
    ck_assert_double_lt(error_db[1], -5);
    assert_near(worst.error_db, error_db[1], 0.001);
    assert_near(worst.band_hz, 705, 0);
}

TEST(the_low_pass_renders_its_spectrum)
{
    tw_voice *voice = start(TW_FILTER_LOWPASS, stud_walls(1));
    tw_spectrum expected = tw_one_pole_spectrum(0.2, 1000, tw_bands_usual(TW_BANDS_THIRD));
    double loss_db[TW_THIRDS];
    measure(voice, expected.bands, loss_db);
    for (int i = 0; i < expected.bands.count; i++)
        assert_near(loss_db[i], tw_loss_db(expected.tau[i]), 0.01);
    tw_voice_destroy(voice);
}

TEST_LOOP(losses_glide_in_db_and_faster_towards_louder, kind, KINDS)
{
    enum { GLIDE = 8 * BLOCK };
    const double seconds = (double)GLIDE / RATE_HZ;
    tw_arrival quiet = flat(30), loud = flat(0);
    tw_voice *voice = start(kind, loud);
    play(voice, cosine(0, BLOCK), BLOCK);

    tw_voice_set_target(voice, &quiet);
    double loss_db = -20 * log10((double)play(voice, cosine(0, GLIDE), GLIDE)[GLIDE - 1]);
    assert_near(loss_db, 30 * (1 - exp(-seconds / 0.15)), 0.01);

    tw_voice_set_target(voice, &loud);
    double later_db = -20 * log10((double)play(voice, cosine(0, GLIDE), GLIDE)[GLIDE - 1]);
    assert_near(later_db, loss_db * exp(-seconds / 0.06), 0.01);
    tw_voice_destroy(voice);
}

/* A tone of w radians a frame has second differences of w^2. A step of s adds s. */
static double sharpest_bend(const float *samples, size_t first, size_t end)
{
    double sharpest = 0;
    for (size_t n = first; n < end; n++)
        sharpest = fmax(sharpest, fabs(samples[n] - 2.0 * samples[n - 1] + samples[n - 2]));
    return sharpest;
}

TEST_LOOP(a_sudden_wall_and_a_leap_make_no_click, kind, KINDS)
{
    enum { PART = FRAMES / 4 };
    tw_arrival clear = flat(0), far = stud_walls(1);
    far.delay_s = 0.002;
    far.distance_gain = 0.5;
    tw_voice *voice = start(kind, clear);
    float *tone = play(voice, cosine(200, FRAMES), PART);
    tw_voice_set_target(voice, &far);
    play(voice, tone + PART, PART);
    tw_voice_set_target(voice, &clear);
    play(voice, tone + FRAMES / 2, FRAMES / 2);
    ck_assert_double_lt(sharpest_bend(tone, 2, FRAMES), 3 * pow(2 * TW_PI * 200 / RATE_HZ, 2));
    tw_voice_destroy(voice);
}

TEST_LOOP(a_glide_ends_exactly_where_a_still_voice_starts, kind, KINDS)
{
    tw_arrival wall = stud_walls(1);
    wall.delay_s = 0.0777;
    wall.distance_gain = 0.1;
    tw_voice *moved = start(kind, flat(0)), *still = start(kind, wall);
    play(moved, response_noise(BLOCK), BLOCK);
    tw_voice_set_target(moved, &wall);
    for (int i = 0; i < 3; i++)
        play(moved, test_alloc(FRAMES, sizeof(float)), FRAMES);
    ck_assert_mem_eq(play(moved, response_noise(FRAMES), FRAMES),
                     play(still, response_noise(FRAMES), FRAMES), FRAMES * sizeof(float));
    tw_voice_destroy(moved);
    tw_voice_destroy(still);
}

TEST_LOOP(the_tail_dies_in_time_and_is_never_denormal, kind, KINDS)
{
    tw_voice *voice = start(kind, stud_walls(1));
    const float *output = play(voice, response_impulse(FRAMES), FRAMES);
    double loudest = 0;
    for (size_t n = 0; n < FRAMES; n++) {
        if (fpclassify(output[n]) == FP_SUBNORMAL)
            ck_abort_msg("frame %zu is denormal", n);
        if (n >= tw_voice_tail_frames(voice))
            loudest = fmax(loudest, fabs((double)output[n]));
    }
    ck_assert_double_lt(loudest, 1e-9);
    assert_near(output[FRAMES - 1], 0, 0);
    tw_voice_destroy(voice);
}

TEST_LOOP(total_loss_is_silence_and_focusing_is_gain, kind, KINDS)
{
    tw_voice *blocked = start(kind, flat(INFINITY)), *focused = start(kind, flat(-6));
    const float *output = play(blocked, response_noise(BLOCK), BLOCK);
    for (int n = 0; n < BLOCK; n++)
        assert_near(output[n], 0, 0);
    double loss_db[TW_MAX_BANDS];
    measure(focused, tw_bands_usual(TW_BANDS_OCTAVE), loss_db);
    for (int i = 0; i < 6; i++)
        assert_near(loss_db[i], -6, 0.001);
    tw_voice_destroy(blocked);
    tw_voice_destroy(focused);
}

TEST_LOOP(the_size_of_a_block_does_not_change_a_still_sound, kind, KINDS)
{
    const size_t sizes[] = {32, 16384};
    tw_arrival wall = stud_walls(1);
    float *outputs[2];
    for (int i = 0; i < 2; i++) {
        tw_voice_options options = tw_voice_defaults(8000, (tw_filter_kind)kind);
        options.block_frames = sizes[i];
        tw_voice *voice;
        assert_ok(tw_voice_create(&options, &voice, &test_error));
        tw_voice_set_target(voice, &wall);
        outputs[i] = response_noise(FRAMES);
        for (size_t at = 0; at < FRAMES; at += sizes[i])
            tw_voice_process(voice, outputs[i] + at, outputs[i] + at);
        tw_voice_destroy(voice);
    }
    double furthest = 0;
    for (size_t n = 0; n < FRAMES; n++)
        furthest = fmax(furthest, fabs((double)outputs[0][n] - outputs[1][n]));
    ck_assert_double_lt(furthest, 1e-6);
}

TEST(a_voice_is_silent_until_it_has_a_target)
{
    tw_voice_options options = tw_voice_defaults(RATE_HZ, TW_FILTER_FIR);
    tw_voice *voice;
    assert_ok(tw_voice_create(&options, &voice, &test_error));
    ck_assert_uint_eq(options.block_frames, BLOCK);
    assert_near(play(voice, response_impulse(BLOCK), BLOCK)[0], 0, 0);
    tw_arrival quiet = flat(20);
    tw_voice_set_target(voice, &quiet);
    assert_near(play(voice, response_impulse(BLOCK), BLOCK)[0], 0.1, 1e-7);
    tw_voice_destroy(voice);
}

TEST(bad_options_are_refused)
{
    tw_voice *voice;
    const tw_voice_options good = tw_voice_defaults(RATE_HZ, TW_FILTER_FIR);
    tw_voice_options bad[] = {tw_voice_defaults(NAN, TW_FILTER_FIR), good, good, good, good, good};
    const char *words[] = {"rate from 8000", "at 4000 Hz", "power of two",
                           "kind of filter", "delay",      "glide"};
    bad[1].rate_hz = 4000;
    bad[2].block_frames = 480;
    bad[3].filter = (tw_filter_kind)KINDS;
    bad[4].longest_delay_s = INFINITY;
    bad[5].quieter_s = -1;
    for (size_t i = 0; i < TW_COUNT(bad); i++)
        assert_bad_input(tw_voice_create(&bad[i], &voice, &test_error), words[i]);
}
