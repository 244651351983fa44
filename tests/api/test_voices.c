#include <thruwall/voices.h>

#include "support/allocations.h"
#include "support/command.h"
#include "support/csv.h"
#include "support/partition.h"
#include "support/response.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 9600, BUFFER = 64 };

static const double in_the_open[] = {1, 9, 1}, behind_wall[] = {6, 9, 1};

typedef struct rig {
    tw_scene *scene;
    tw_voices *voices;
    int frames;
} rig;

static rig set_up(size_t slots, const char *door_deg)
{
    rig game = {.scene = open_partition(
                    (partition){"[2, 2.5, 1]",
                                "{name: s, position: [6, 9, 1]}, "
                                "{name: p, position: [6, 9, 1], settings: {model: physical}}",
                                door_deg})};
    tw_voices_options options = tw_voices_defaults();
    options.most_voices = slots;
    assert_ok(tw_voices_create(game.scene, &options, &game.voices, &test_error));
    return game;
}

static void tear_down(const rig *game)
{
    tw_voices_destroy(game->voices);
    tw_scene_close(game->scene);
}

static tw_voice_id start(const rig *game, const double *at)
{
    tw_voices_start_options options = tw_voices_start_defaults();
    options.at = at;
    tw_voice_id id;
    assert_ok(tw_voices_start(game->voices, &options, &id, &test_error));
    return id;
}

static void run_ticks(rig *game, int count)
{
    for (int i = 0; i < count; i++)
        assert_ok(tw_voices_update(game->voices, ++game->frames / 60.0, &test_error));
}

static void move(rig *game, tw_voice_id id, const double *at)
{
    assert_ok(tw_voices_move(game->voices, id, at, &test_error));
    run_ticks(game, 2);
}

/* Equal gains make an all-pass, so the energy of its impulse response tells the loss. */
static double impulse_loss_db(const rig *game, tw_voice_id id)
{
    float *samples = response_impulse(FRAMES);
    ck_assert(tw_voices_process(game->voices, id, samples, FRAMES));
    double energy = 0;
    for (size_t i = 0; i < FRAMES; i++)
        energy += samples[i] * samples[i];
    return -10 * log10(energy);
}

TEST(a_voice_that_starts_behind_a_wall_is_quiet_from_its_first_sample)
{
    rig game = set_up(1, NULL);
    tw_voice_id loud = start(&game, in_the_open);
    assert_near(impulse_loss_db(&game, loud), 0, 0);
    tw_voices_stop(game.voices, loud);
    tw_voice_id id = start(&game, behind_wall);
    run_ticks(&game, 9); /* later results overtake the first */
    assert_near(impulse_loss_db(&game, id), PARTITION_GAME_DB, 1e-4);
    tear_down(&game);
}

TEST(a_voice_that_was_never_occluded_keeps_every_bit)
{
    rig game = set_up(1, NULL);
    tw_voice_id id = start(&game, in_the_open);
    run_ticks(&game, 9);
    float *samples = response_noise(FRAMES);
    ck_assert(tw_voices_process(game.voices, id, samples, FRAMES));
    ck_assert_mem_eq(samples, response_noise(FRAMES), FRAMES * sizeof *samples);
    tear_down(&game);
}

/* A steady input passes an all-pass unchanged, and so shows the gain. */
TEST_LOOP(losses_glide_alike_however_the_buffers_are_cut, i, 3)
{
    static const size_t lengths[] = {1, 480, FRAMES};
    rig game = set_up(1, NULL);
    tw_voice_id id = start(&game, in_the_open);
    float *samples = test_alloc(FRAMES, sizeof *samples);
    tw_voices_process(game.voices, id, samples, 512); /* only what has been heard glides */
    double loss_db[2];
    for (int direction = 0; direction < 2; direction++) {
        move(&game, id, direction == 0 ? behind_wall : in_the_open);
        for (size_t n = 0; n < FRAMES; n++)
            samples[n] = 1;
        for (size_t n = 0; n < FRAMES; n += lengths[i])
            tw_voices_process(game.voices, id, samples + n, lengths[i]);
        /* At the ends of the 18th and the 23rd blocks of 512 frames. */
        loss_db[direction] =
            -20 * log10f(samples[direction == 0 ? 18 * 512 - 1 : 23 * 512 - 1 - FRAMES]);
    }
    double block_s = 512 / 48000.0, turn_db = PARTITION_GAME_DB * (1 - exp(-19 * block_s / 0.15));
    assert_near(loss_db[0], PARTITION_GAME_DB * (1 - exp(-18 * block_s / 0.15)), 1e-4);
    assert_near(loss_db[1], turn_db * exp(-4 * block_s / 0.06), 1e-4);
    tear_down(&game);
}

TEST(a_stopped_voice_may_fade_out_and_a_stale_id_gives_silence)
{
    rig game = set_up(1, NULL);
    tw_voice_id old = start(&game, behind_wall);
    tw_voices_stop(game.voices, old);
    assert_near(impulse_loss_db(&game, old), PARTITION_GAME_DB, 1e-4);
    tw_voice_id id = start(&game, in_the_open);

    const tw_voice_id stale[] = {old, 0, UINT64_MAX};
    for (size_t i = 0; i < TW_COUNT(stale); i++) {
        float sample = 1;
        move(&game, stale[i], behind_wall);
        tw_voices_stop(game.voices, stale[i]);
        ck_assert(!tw_voices_heard(game.voices, stale[i], NULL, 0, NULL));
        ck_assert(!tw_voices_process(game.voices, stale[i], &sample, 1));
        assert_near(sample, 0, 0);
    }
    ck_assert(tw_voices_heard(game.voices, id, NULL, 0, NULL));
    assert_near(impulse_loss_db(&game, id), 0, 0);
    tear_down(&game);
}

TEST(a_sample_that_is_no_number_does_not_stay)
{
    rig game = set_up(1, NULL);
    tw_voice_id id = start(&game, behind_wall);
    tw_voices_process(game.voices, id, &(float){NAN}, 1);
    assert_near(impulse_loss_db(&game, id), PARTITION_GAME_DB, 1e-4);
    tear_down(&game);
}

TEST(the_direction_is_relative_to_the_head)
{
    rig game = set_up(1, NULL);
    tw_voice_id id = start(&game, behind_wall);
    assert_ok(tw_voices_set_listener(game.voices, (double[]){2, 5, 1}, 90, &test_error));
    double loss_db[3], azimuth_deg;
    ck_assert(tw_voices_heard(game.voices, id, loss_db, 3, &azimuth_deg));
    assert_near(azimuth_deg, -45, 1e-9);
    assert_near(loss_db[2], PARTITION_GAME_DB, 1e-9);
    tear_down(&game);
}

typedef struct session {
    tw_voices *voices;
    _Atomic tw_voice_id walled;
    atomic_int buffers;
    atomic_bool is_over;
    float loudest;
    size_t allocations;
} session;

static void *play_as_a_callback(void *user)
{
    session *shared = user;
    size_t before = allocations_so_far();
    while (!atomic_load(&shared->is_over)) {
        float samples[BUFFER];
        for (size_t i = 0; i < BUFFER; i++)
            samples[i] = 1;
        tw_voices_process(shared->voices, atomic_load(&shared->walled), samples, BUFFER);
        for (size_t i = 0; i < BUFFER; i++)
            shared->loudest = fmaxf(shared->loudest, fabsf(samples[i]));
        /* Relaxed, so that the count orders nothing and can hide no race. */
        atomic_fetch_add_explicit(&shared->buffers, 1, memory_order_relaxed);
        sched_yield();
    }
    shared->allocations = allocations_so_far() - before;
    return NULL;
}

/* One slot holds clear and walled voices in turn, and the callback knows only the walled. */
TEST(a_callback_never_allocates_nor_hears_another_voices_result)
{
    rig game = set_up(1, NULL);
    session shared = {.voices = game.voices};
    pthread_t callback;
    ck_assert_int_eq(pthread_create(&callback, NULL, play_as_a_callback, &shared), 0);
    for (int round = 0; round < 200; round++) {
        tw_voice_id clear = start(&game, in_the_open);
        run_ticks(&game, 4 + round % 5);
        tw_voices_stop(game.voices, clear);
        tw_voice_id walled = start(&game, behind_wall);
        atomic_store(&shared.walled, walled);
        int until = atomic_load_explicit(&shared.buffers, memory_order_relaxed) + 3;
        do
            run_ticks(&game, 4);
        while (round % 20 == 0 &&
               atomic_load_explicit(&shared.buffers, memory_order_relaxed) < until);
        tw_voices_stop(game.voices, walled);
    }
    atomic_store(&shared.is_over, true);
    pthread_join(callback, NULL);
    ck_assert_uint_eq(shared.allocations, 0);
    /* A step through the wall's gain of 0.1 and an all-pass, which overshoots. */
    ck_assert_float_gt(shared.loudest, 0.05F);
    ck_assert_float_lt(shared.loudest, 0.2F);
    tear_down(&game);
}

TEST(only_creating_allocates)
{
    rig game = set_up(2, "90");
    float *samples = response_noise(FRAMES);
    tw_voice_id id;
    size_t before = allocations_so_far();
    int failures = tw_voices_start(game.voices, NULL, &id, NULL) != TW_OK;
    for (int frame = 0; frame < 30; frame++) {
        failures += tw_voices_set_door(game.voices, "door", 90 - 3 * frame, NULL) != TW_OK;
        failures += tw_voices_update(game.voices, frame / 60.0, NULL) != TW_OK;
        failures += !tw_voices_process(game.voices, id, samples, FRAMES);
    }
    size_t allocations = allocations_so_far() - before;
    ck_assert_uint_eq(allocations, 0);
    ck_assert_int_eq(failures, 0);
    tear_down(&game);
}

static const char *const diffractions[] = {"ka", "btm"};

/* The screen of `compare screen`, 2 m square in the plane y = 0, with the source 2 m before it. */
static rig set_up_screen(const char *diffraction)
{
    write_file("scene.yaml",
               test_format("thruwall: 1\n"
                           "settings: {model: game, diffraction: %s}\n"
                           "materials: [{name: opaque, loss_db: 200}]\n"
                           "screens: [{name: baffle, material: opaque, centre: [0, 0, 1],\n"
                           "           width_m: 2, height_m: 2, yaw_deg: 90}]\n"
                           "sources: [{name: s, position: [0, -2, 1.2]}]\n"
                           "listeners: [{name: l, position: [0.7, 2, 1.2]}]\n",
                           diffraction));
    rig game = {0};
    assert_ok(tw_scene_open("scene.yaml", NULL, &game.scene, &test_error));
    assert_ok(tw_voices_create(game.scene, NULL, &game.voices, &test_error));
    return game;
}

/* `ka` is taken at a band's centre, and `btm` over both of its octaves. */
static double compared_loss_db(const char *diffraction, size_t band)
{
    bool is_ka = strcmp(diffraction, "ka") == 0;
    csv rows = csv_of(thruwall_ok("compare screen --receiver 0.7,2,1.2 --bands %s --format csv",
                                  is_ka ? "three" : "octave"));
    if (is_ka)
        return csv_number(rows, band, "ka_db");
    return -10 * log10((pow(10, -csv_number(rows, 2 * band, "btm_db") / 10) +
                        pow(10, -csv_number(rows, 2 * band + 1, "btm_db") / 10)) /
                       2);
}

TEST_LOOP(behind_a_screen_a_voice_loses_half_of_what_diffraction_gives, i, TW_COUNT(diffractions))
{
    double expected_db[3];
    for (size_t band = 0; band < TW_COUNT(expected_db); band++)
        expected_db[band] = compared_loss_db(diffractions[i], band) / 2;
    rig game = set_up_screen(diffractions[i]);
    tw_voice_id id = start(&game, NULL);
    for (int round = 0; round < 2; round++) { /* at once, and after the rays have taken turns */
        double loss_db[3];
        ck_assert(tw_voices_heard(game.voices, id, loss_db, 3, NULL));
        for (size_t band = 0; band < TW_COUNT(loss_db); band++)
            assert_near(loss_db[band], expected_db[band], 0.02);
        run_ticks(&game, 20);
    }
    tear_down(&game);
}

/* The listener faces along -y, so +x is to the left. The source is to the other side. */
TEST_LOOP(a_voice_is_panned_to_a_screens_nearer_edge, is_left, 2)
{
    rig game = set_up_screen("ka");
    const double at[] = {is_left ? 0.8 : -0.8, 0.3, 1};
    assert_ok(tw_voices_set_listener(game.voices, at, -90, &test_error));
    double azimuth_deg;
    ck_assert(tw_voices_heard(game.voices, start(&game, NULL), NULL, 0, &azimuth_deg));
    ck_assert_double_gt(is_left ? azimuth_deg : -azimuth_deg, 0);
    tear_down(&game);
}

TEST_LOOP(a_voice_leaves_a_screen_without_allocating_and_is_then_clear, i, TW_COUNT(diffractions))
{
    rig game = set_up_screen(diffractions[i]);
    tw_voice_id id = start(&game, NULL);
    size_t before = allocations_so_far();
    int failures = 0;
    for (; game.frames < 20; game.frames++) {
        const double at[] = {game.frames, -2, 1.2};
        failures += tw_voices_move(game.voices, id, at, NULL) != TW_OK;
        failures += tw_voices_update(game.voices, game.frames / 60.0, NULL) != TW_OK;
    }
    size_t allocations = allocations_so_far() - before;
    ck_assert_uint_eq(allocations, 0);
    ck_assert_int_eq(failures, 0);
    move(&game, id, (const double[]){20, 1, 1.2});
    run_ticks(&game, 9);
    assert_near(impulse_loss_db(&game, id), 0, 0);
    tear_down(&game);
}

TEST(mistakes_are_named)
{
    rig game = set_up(1, "90");
    tw_voices *voices = game.voices, *other = NULL;
    tw_voices_options options = tw_voices_defaults();
    options.most_voices = 0;
    assert_bad_input(tw_voices_create(game.scene, &options, &other, &test_error), "most_voices");
    options.rate_hz = 48;
    assert_bad_input(tw_voices_create(game.scene, &options, &other, &test_error), "rate_hz");

    tw_voice_id id;
    tw_voices_start_options sound = tw_voices_start_defaults();
    sound.source = 1;
    assert_bad_input(tw_voices_start(voices, &sound, &id, &test_error), "settings.model=game");
    sound.source = 2;
    assert_bad_input(tw_voices_start(voices, &sound, &id, &test_error), "has 2 sources");
    tw_voice_id playing = start(&game, NULL);
    assert_bad_input(tw_voices_start(voices, NULL, &id, &test_error), "all 1 voices");
    assert_bad_input(tw_voices_move(voices, playing, (double[]){0, NAN, 0}, &test_error),
                     "coordinate");
    assert_bad_input(tw_voices_set_listener(voices, in_the_open, NAN, &test_error), "yaw");
    assert_bad_input(tw_voices_set_door(voices, "dor", 0, &test_error), "'door'");
    assert_bad_input(tw_voices_set_door(voices, "door", -1, &test_error), "from 0 to 180");
    run_ticks(&game, 1);
    assert_bad_input(tw_voices_update(voices, 0, &test_error), "runs forwards");
    tear_down(&game);
}

/* The second of the three after these words. */
static double printed_loss_db(const char *out, const char *line)
{
    assert_contains(out, line);
    char *second = NULL;
    ck_assert_double_ge(strtod(strstr(out, line) + strlen(line), &second), 0);
    return strtod(second, NULL);
}

TEST(the_example_shuts_a_door_on_a_radio)
{
    const char *out =
        assert_exit(run_program((const char *const[]){build_path("engine"), NULL}), 0, "");
    ck_assert_double_gt(printed_loss_db(out, "1.25 s: door at  0 degrees, loss"),
                        printed_loss_db(out, "0.00 s: door at 90 degrees, loss") + 3);
    assert_contains(out, "the hum went from");
}
