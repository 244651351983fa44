#include "support/response.h"
#include "support/test.h"

#include "base/units.h"
#include "dsp/binaural.h"
#include "dsp/fft.h"

enum { RATE_HZ = 48000, SETTLING = 4096, ANALYSED = 65536, FRAMES = SETTLING + ANALYSED };

typedef struct motion {
    size_t block_frames;
    double from_deg, deg_per_s, jump_deg; /* the jump comes half way */
    double tone_hz, guard_hz;             /* splatter is all that lies outside the guard */
} motion;

static tw_vec3 towards(double azimuth_deg)
{
    return tw_turn((tw_vec3){1, 0, 0}, tw_radians(azimuth_deg));
}

/* The left ear, and FRAMES on from it the right. */
static float *play(const tw_hrtf *hrtf, const motion *move, const float *mono)
{
    tw_binaural *binaural = NULL;
    assert_ok(tw_binaural_create(hrtf, move->block_frames, &binaural, &test_error));
    float *ears = test_alloc(FRAMES, TW_EARS * sizeof *ears);
    for (size_t at = 0; at + move->block_frames <= FRAMES; at += move->block_frames) {
        double turned_deg =
            move->deg_per_s * (double)at / RATE_HZ + (at >= FRAMES / 2 ? move->jump_deg : 0);
        tw_binaural_set_direction(binaural, towards(move->from_deg + turned_deg));
        tw_binaural_process(binaural, mono + at, ears + at, ears + FRAMES + at);
    }
    tw_binaural_destroy(binaural);
    return ears;
}

static const size_t blocks[] = {32, 100, 512, 2048};

TEST_LOOP(a_resting_direction_is_a_plain_convolution_from_the_first_frame, i, TW_COUNT(blocks))
{
    tw_hrtf *hrtf = NULL;
    assert_ok(tw_hrtf_open(NULL, RATE_HZ, NULL, &hrtf, &test_error));
    const float *mono = response_noise(FRAMES);
    const float *ears = play(hrtf, &(motion){blocks[i], 52, .jump_deg = -130}, mono);
    size_t taps = tw_hrtf_taps(hrtf);
    float *pair = test_alloc(taps, TW_EARS * sizeof *pair);
    for (size_t half = 0; half < 2; half++) {
        tw_hrtf_pair(hrtf, towards(half ? -78 : 52), pair, pair + taps);
        size_t first = half * (FRAMES / 2 + 3 * 2048);
        for (size_t ear = 0; ear < TW_EARS; ear++)
            for (size_t n = first; n < first + 3000; n += 7) {
                double sum = 0;
                for (size_t k = 0; k < taps && k <= n; k++)
                    sum += (double)pair[ear * taps + k] * mono[n - k];
                assert_near(ears[ear * FRAMES + n], sum, 1e-5);
            }
    }
    tw_hrtf_close(hrtf);
}

/* In dB re a full-scale sine, under a Hann window. */
static double splatter_db(const float *samples, const motion *move)
{
    tw_fft *fft = tw_fft_create(ANALYSED);
    ck_assert_ptr_nonnull(fft);
    for (size_t n = 0; n < ANALYSED; n++)
        fft->samples[n] = samples[n] * pow(sin(TW_PI * (double)n / ANALYSED), 2);
    tw_fft_forward(fft);
    double power = 0, full_scale = 3.0 / 32 * ANALYSED * ANALYSED;
    for (size_t bin = 0; bin <= ANALYSED / 2; bin++)
        if (fabs((double)bin * RATE_HZ / ANALYSED - move->tone_hz) > move->guard_hz)
            power += tw_power(fft->bins[bin]);
    tw_fft_destroy(fft);
    return 10 * log10(power / full_scale);
}

static const motion motions[] = {
    {512, -60, 90, 0, 1000, 200}, {32, -60, 90, 0, 1000, 200},  {512, 0, 360, 0, 1000, 200},
    {512, 0, 180, 0, 4000, 400},  {512, 90, 0, 180, 1000, 400},
};

TEST_LOOP(a_full_scale_tone_under_a_turning_head_does_not_splatter, i, TW_COUNT(motions))
{
    tw_hrtf *hrtf = NULL;
    assert_ok(tw_hrtf_open(NULL, RATE_HZ, NULL, &hrtf, &test_error));
    float *tone = test_alloc(FRAMES, sizeof *tone);
    for (size_t n = 0; n < FRAMES; n++)
        tone[n] = (float)sin(2 * TW_PI * motions[i].tone_hz * (double)n / RATE_HZ);
    const float *ears = play(hrtf, &motions[i], tone);
    for (size_t ear = 0; ear < TW_EARS; ear++)
        ck_assert_double_lt(splatter_db(ears + ear * FRAMES + SETTLING, &motions[i]), -80);
    tw_hrtf_close(hrtf);
}

TEST(a_block_heard_in_parts_may_be_overwritten_by_an_ear)
{
    enum { BLOCK = 1024, BLOCKS = 4 };
    tw_hrtf *hrtf = NULL;
    assert_ok(tw_hrtf_open(NULL, RATE_HZ, NULL, &hrtf, &test_error));
    float *mono = response_noise(FRAMES), right[BLOCK];
    const float *ears = play(hrtf, &(motion){BLOCK, .deg_per_s = 90}, mono);
    tw_binaural *binaural = NULL;
    assert_ok(tw_binaural_create(hrtf, BLOCK, &binaural, &test_error));
    for (size_t at = 0; at < (size_t)BLOCKS * BLOCK; at += BLOCK) {
        tw_binaural_set_direction(binaural, towards(90 * (double)at / RATE_HZ));
        tw_binaural_process(binaural, mono + at, mono + at, right);
        for (size_t n = 0; n < BLOCK; n++) {
            assert_near(mono[at + n], ears[at + n], 0);
            assert_near(right[n], ears[FRAMES + at + n], 0);
        }
    }
    tw_binaural_destroy(binaural);
    tw_hrtf_close(hrtf);
}
