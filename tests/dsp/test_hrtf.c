#include "support/response.h"
#include "support/test.h"

#include "base/units.h"
#include "dsp/hrtf.h"

#include <string.h>

enum { RATE_HZ = 48000, TAPS = 128, MIDDLE = 40, WIDEST_LAG = 20, MAX_DIRECTIONS = 13 };

/* A head whose ears hear one impulse each, every 30 degrees round the horizon from -90. */
typedef struct toy {
    tw_sofa sofa;
    tw_vec3 positions[MAX_DIRECTIONS];
    float responses[MAX_DIRECTIONS][TW_EARS][TAPS];
    double delays[MAX_DIRECTIONS][TW_EARS];
} toy;

enum { FRONT_ONLY = 7, ALL_ROUND = 12 };

static tw_vec3 towards(double azimuth_deg)
{
    return tw_turn((tw_vec3){1, 0, 0}, tw_radians(azimuth_deg));
}

static toy *toy_head(size_t count)
{
    toy *head = test_alloc(1, sizeof *head);
    for (size_t i = 0; i < count; i++) {
        head->positions[i] = towards(30 * (double)i - 90);
        double y = head->positions[i].y;
        head->responses[i][TW_LEFT_EAR][MIDDLE - lround(WIDEST_LAG * y)] = (float)(3 + y);
        head->responses[i][TW_RIGHT_EAR][MIDDLE + lround(WIDEST_LAG * y)] = (float)(3 - y);
    }
    head->sofa = (tw_sofa){
        "toy", RATE_HZ, count, TAPS, head->positions, head->responses[0][0], head->delays[0], NULL};
    return head;
}

static const char *warning = "";

static void keep_warning(void *user, const char *message)
{
    (void)user;
    warning = test_format("%s", message);
}

/* Without a head, KEMAR. */
static tw_hrtf *open_head(const toy *head, int rate_hz)
{
    tw_run *run = tw_run_create(keep_warning, NULL);
    tw_hrtf *hrtf = NULL;
    assert_ok(head ? tw_hrtf_create(&head->sofa, rate_hz, run, &hrtf, &test_error)
                   : tw_hrtf_open(NULL, rate_hz, run, &hrtf, &test_error));
    tw_run_destroy(run);
    return hrtf;
}

typedef struct pair {
    float *left, *right;
    size_t taps;
} pair;

static pair pair_at(const tw_hrtf *hrtf, tw_vec3 direction)
{
    size_t taps = tw_hrtf_taps(hrtf);
    pair ears = {test_alloc(taps, sizeof(float)), test_alloc(taps, sizeof(float)), taps};
    tw_hrtf_pair(hrtf, direction, ears.left, ears.right);
    return ears;
}

static double difference(pair a, pair b)
{
    double sum = 0;
    for (size_t n = 0; n < a.taps; n++)
        sum += pow(a.left[n] - b.left[n], 2) + pow(a.right[n] - b.right[n], 2);
    return sqrt(sum);
}

static double gain_db(const float *response, size_t taps, double cycles_per_frame)
{
    return 20 * log10(cabs(response_at(response, taps, cycles_per_frame)));
}

/* By how many frames the right ear is later, from the phase at a low frequency. */
static double lag_frames(pair ears)
{
    const double cycles = 0.005;
    return carg(response_at(ears.left, ears.taps, cycles) /
                response_at(ears.right, ears.taps, cycles)) /
           (2 * TW_PI * cycles);
}

static const int rates_hz[] = {8000, 11025, 44100, 48000, 96000, 384000};

TEST_LOOP(the_front_has_unit_gain_at_every_rate, i, TW_COUNT(rates_hz))
{
    enum { POINTS = 300 };
    tw_hrtf *hrtf = open_head(NULL, rates_hz[i]);
    pair ears = pair_at(hrtf, (tw_vec3){0});
    double power = 0;
    for (int point = 0; point < POINTS; point++) {
        double cycles = 500 * pow(8, (point + 0.5) / POINTS) / rates_hz[i];
        power += pow(cabs(response_at(ears.left, ears.taps, cycles)), 2) +
                 pow(cabs(response_at(ears.right, ears.taps, cycles)), 2);
    }
    assert_near(10 * log10(power / (2 * POINTS)), 0, 0.02);
    ck_assert_str_eq(warning, "");
    tw_hrtf_close(hrtf);
}

TEST_LOOP(resampling_keeps_a_flat_response_flat, i, TW_COUNT(rates_hz))
{
    toy *head = toy_head(ALL_ROUND);
    for (size_t m = 0; m < ALL_ROUND; m++)
        head->delays[m][TW_LEFT_EAR] = head->delays[m][TW_RIGHT_EAR] = 150.3;
    tw_hrtf *hrtf = open_head(head, rates_hz[i]);
    pair ears = pair_at(hrtf, towards(90));
    double step = 0.01 * fmin(1, (double)RATE_HZ / rates_hz[i]);
    for (int k = 0; k <= 42; k++)
        assert_near(gain_db(ears.left, ears.taps, k * step), gain_db(ears.left, ears.taps, 0),
                    0.01);
    tw_hrtf_close(hrtf);
}

TEST(every_measured_direction_gives_the_files_own_taps)
{
    tw_arena arena = {0};
    tw_sofa sofa;
    assert_ok(tw_sofa_read(NULL, NULL, &arena, &sofa, &test_error));
    tw_hrtf *hrtf = open_head(NULL, (int)sofa.rate_hz);
    double gain = 0, worst = 0;
    for (size_t m = 0; m < sofa.count; m++) {
        pair ears = pair_at(hrtf, sofa.positions[m]);
        const float *left = sofa.responses + m * TW_EARS * sofa.taps, *right = left + sofa.taps;
        if (m == 0)
            gain = cabs(response_at(ears.left, ears.taps, 0.1) / response_at(left, sofa.taps, 0.1));
        for (size_t n = 0; n < sofa.taps; n++)
            worst = fmax(worst, fabs(ears.left[n] - gain * left[n]) +
                                    fabs(ears.right[n] - gain * right[n]));
    }
    ck_assert_double_gt(gain, 0.1);
    assert_near(worst, 0, 1e-6);
    tw_hrtf_close(hrtf);
    tw_sofa_close(&sofa);
    tw_arena_free(&arena);
}

/* A plain mean of impulses 10 frames apart would have a null every 4.8 kHz. */
TEST(between_measurements_the_delay_is_between_and_there_is_no_comb)
{
    tw_hrtf *hrtf = open_head(toy_head(ALL_ROUND), RATE_HZ);
    for (int azimuth_deg = 3; azimuth_deg < 30; azimuth_deg += 3) {
        pair ears = pair_at(hrtf, towards(azimuth_deg));
        assert_near(lag_frames(ears), 2 * WIDEST_LAG * towards(azimuth_deg).y, 3);
        for (int k = 1; k <= 42; k++)
            assert_near(gain_db(ears.left, ears.taps, k * 0.01), gain_db(ears.left, ears.taps, 0),
                        0.01);
    }
    tw_hrtf_close(hrtf);
}

static pair pair_on_circle(const tw_hrtf *hrtf, double tilt_deg, double angle_deg)
{
    tw_vec3 flat = towards(angle_deg), tilt = towards(tilt_deg);
    return pair_at(hrtf, (tw_vec3){flat.x, flat.y * tilt.x, flat.y * tilt.y});
}

/* Halves a degree again and again towards the greater change, which would close in on a jump. */
static double sharpest_change(const tw_hrtf *hrtf, double tilt_deg, double from_deg)
{
    pair from = pair_on_circle(hrtf, tilt_deg, from_deg);
    pair to = pair_on_circle(hrtf, tilt_deg, from_deg + 1);
    for (int halvings = 1; halvings <= 12; halvings++) {
        double middle_deg = from_deg + ldexp(1, -halvings);
        pair middle = pair_on_circle(hrtf, tilt_deg, middle_deg);
        if (difference(from, middle) > difference(middle, to)) {
            to = middle;
        } else {
            from = middle;
            from_deg = middle_deg;
        }
    }
    return difference(from, to);
}

/* Great circles: the horizon, a slanted one, and one through the gap under KEMAR. The responses
 * are about 1 in size, so a jump of 0.003 would be 50 dB down. */
TEST_LOOP(no_direction_has_a_jump, i, 3)
{
    tw_hrtf *hrtf = open_head(NULL, 16000);
    for (int angle_deg = 0; angle_deg < 360; angle_deg++)
        assert_near(sharpest_change(hrtf, 45.0 * i, angle_deg), 0, 0.003);
    tw_hrtf_close(hrtf);
}

TEST(a_files_delays_are_applied_in_its_own_samples)
{
    toy *head = toy_head(ALL_ROUND);
    for (size_t m = 0; m < ALL_ROUND; m++)
        head->delays[m][TW_RIGHT_EAR] = 6.25;
    tw_hrtf *hrtf = open_head(head, 2 * RATE_HZ);
    assert_near(lag_frames(pair_at(hrtf, towards(0))), 12.5, 0.01);
    tw_hrtf_close(hrtf);
}

TEST(a_mirrored_set_is_corrected_with_a_warning)
{
    toy *head = toy_head(FRONT_ONLY);
    tw_hrtf *sound = open_head(head, RATE_HZ);
    ck_assert_str_eq(warning, "");
    for (size_t m = 0; m < FRONT_ONLY; m++)
        head->positions[m].y *= -1;
    tw_hrtf *mirrored = open_head(head, RATE_HZ);
    assert_contains(warning, "toy is mirrored");
    assert_near(lag_frames(pair_at(mirrored, towards(90))), 2 * WIDEST_LAG, 1e-3);
    assert_near(difference(pair_at(sound, towards(40)), pair_at(mirrored, towards(40))), 0, 1e-6);
    tw_hrtf_close(sound);
    tw_hrtf_close(mirrored);
}

TEST(a_frontal_set_answers_for_the_same_angle_off_the_median_plane)
{
    tw_hrtf *hrtf = open_head(toy_head(FRONT_ONLY), RATE_HZ);
    pair front = pair_at(hrtf, towards(30));
    assert_near(lag_frames(front), WIDEST_LAG, 1e-3);
    assert_near(difference(front, pair_at(hrtf, towards(150))), 0, 1e-6);
    assert_near(difference(front, pair_at(hrtf, (tw_vec3){0, 1, sqrt(3)})), 0, 1e-6);
    tw_hrtf_close(hrtf);
}

TEST(the_farthest_of_several_distances_is_used)
{
    toy *head = toy_head(ALL_ROUND + 1);
    head->positions[ALL_ROUND] = tw_scale(head->positions[0], 2);
    head->delays[ALL_ROUND][TW_LEFT_EAR] = 1;
    tw_hrtf *hrtf = open_head(head, RATE_HZ);
    assert_near(lag_frames(pair_at(hrtf, towards(-90))), -2 * WIDEST_LAG - 1, 1e-3);
    tw_hrtf_close(hrtf);
}

TEST(an_unusable_set_is_refused)
{
    toy *head = toy_head(FRONT_ONLY);
    tw_hrtf *hrtf = NULL;
    assert_bad_input(tw_hrtf_create(&head->sofa, 4000, NULL, &hrtf, &test_error), "4000 Hz");
    memset(head->responses, 0, sizeof head->responses);
    assert_bad_input(tw_hrtf_create(&head->sofa, RATE_HZ, NULL, &hrtf, &test_error), "silent");
    head->responses[2][1][5] = NAN;
    assert_bad_input(tw_hrtf_create(&head->sofa, RATE_HZ, NULL, &hrtf, &test_error), "3 holds");
    head->delays[1][0] = 1e9;
    assert_bad_input(tw_hrtf_create(&head->sofa, RATE_HZ, NULL, &hrtf, &test_error), "delay");
    head->positions[0] = (tw_vec3){0};
    assert_bad_input(tw_hrtf_create(&head->sofa, RATE_HZ, NULL, &hrtf, &test_error), "direction");
}

TEST(a_head_opened_for_some_directions_gives_exactly_the_whole_heads_pairs_there)
{
    /* Measured, between two, between rings, and in the gap below. */
    const tw_vec3 wanted[] = {towards(90), towards(-132), {1, 2, 0.6}, {0.1, 0.2, -1}};
    tw_hrtf *whole = open_head(NULL, RATE_HZ), *part;
    assert_ok(tw_hrtf_open_towards(NULL, RATE_HZ, &(tw_directions){wanted, TW_COUNT(wanted)}, NULL,
                                   &part, &test_error));
    size_t taps = tw_hrtf_taps(whole), bytes = TW_EARS * taps * sizeof(float);
    ck_assert_uint_eq(tw_hrtf_taps(part), taps);
    float *expected = test_alloc(1, bytes), *got = test_alloc(1, bytes);
    for (size_t i = 0; i < TW_COUNT(wanted); i++) {
        tw_hrtf_pair(whole, wanted[i], expected, expected + taps);
        tw_hrtf_pair(part, wanted[i], got, got + taps);
        ck_assert_mem_eq(got, expected, bytes);
    }
    /* What was not asked for has been left out. */
    tw_hrtf_pair(whole, towards(-60), expected, expected + taps);
    tw_hrtf_pair(part, towards(-60), got, got + taps);
    ck_assert_mem_ne(got, expected, bytes);
    tw_hrtf_close(part);
    tw_hrtf_close(whole);
}
