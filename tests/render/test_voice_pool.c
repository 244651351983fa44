#include "support/test.h"

#include "render/voice_pool.h"

enum { RATE_HZ = 8000, FRAMES = 128 };

static tw_voice_pool *create(void)
{
    tw_voice_pool_options options = {tw_voice_defaults(RATE_HZ, TW_FILTER_LOWPASS),
                                     .has_direct = true};
    tw_voice_pool *pool;
    assert_ok(tw_voice_pool_create(&options, &pool, &test_error));
    return pool;
}

static tw_arrival arrival_of(uint32_t id, int delay_frames, double gain)
{
    return (tw_arrival){.id = id,
                        .lowpass = {1, INFINITY},
                        .delay_s = (double)delay_frames / RATE_HZ,
                        .distance_gain = fabs(gain),
                        .polarity = gain < 0 ? -1 : 1};
}

/* Plays a steady level on from `*last`, and gives the largest step between two samples. */
static double play(tw_voice_pool *pool, float level, int blocks, float *last)
{
    float dry[FRAMES], wet[FRAMES];
    double step = 0;
    for (int i = 0; i < FRAMES; i++)
        dry[i] = level;
    while (blocks-- > 0) {
        tw_voice_pool_mix(pool, dry, &(tw_mix){wet, false});
        for (int i = 0; i < FRAMES; i++) {
            step = fmax(step, fabsf(wet[i] - *last));
            *last = wet[i];
        }
    }
    return step;
}

TEST(each_arrival_has_its_own_delay_gain_and_polarity)
{
    tw_voice_pool *pool = create();
    tw_arrival arrivals[] = {arrival_of(0, 0, 1), arrival_of(7, 30, -0.5), arrival_of(3, 99, 0.25)};
    assert_ok(tw_voice_pool_set_targets(pool, arrivals, 3, 0, &test_error));
    float dry[FRAMES] = {1}, wet[FRAMES], expected[FRAMES] = {1, [30] = -0.5f, [99] = 0.25f};
    tw_voice_pool_mix(pool, dry, &(tw_mix){wet, false});
    for (int i = 0; i < FRAMES; i++)
        assert_near(wet[i], expected[i], 1e-7);
    tw_voice_pool_destroy(pool);
}

TEST(arrivals_come_and_go_without_a_click_and_share_a_voice)
{
    tw_voice_pool *pool = create();
    tw_arrival arrivals[2] = {arrival_of(0, 0, 1)};
    float last = 1;
    assert_ok(tw_voice_pool_set_targets(pool, arrivals, 1, 0, &test_error));
    for (int id = 1; id <= 3; id++) {
        arrivals[1] = arrival_of((uint32_t)id, 400 * id, 0.5);
        assert_ok(tw_voice_pool_set_targets(pool, arrivals, 2, 0, &test_error));
        ck_assert(play(pool, 1, 20, &last) < 0.003); /* 0.5 in 240 frames */
        assert_near(last, 1.5, 1e-6);
        assert_ok(tw_voice_pool_set_targets(pool, arrivals, 1, 0, &test_error));
        ck_assert(play(pool, 1, 60, &last) < 0.003);
        assert_near(last, 1, 1e-6);
    }
    ck_assert_uint_eq(tw_voice_pool_size(pool), 2);
    tw_voice_pool_destroy(pool);
}

TEST(a_delay_may_outgrow_its_voice)
{
    tw_voice_pool *pool = create();
    tw_arrival arrivals[] = {arrival_of(0, 0, 0), arrival_of(1, 0, 1)};
    float last = 0;
    for (int frames = 0; frames <= 20 * FRAMES; frames += 8) {
        arrivals[1] = arrival_of(1, frames, 1);
        assert_ok(tw_voice_pool_set_targets(pool, arrivals, 2, 0, &test_error));
        play(pool, 1, 1, &last);
    }
    play(pool, 1, 100, &last);
    play(pool, 0, 20, &last);
    assert_near(last, 1, 1e-6);
    play(pool, 0, 1, &last);
    assert_near(last, 0, 1e-6);
    tw_voice_pool_destroy(pool);
}
