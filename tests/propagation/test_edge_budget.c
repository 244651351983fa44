/* Real-time voices with `paths: auto`, whose searches are on the frame's budget. */
#include "propagation/models/model.h"
#include "propagation/realtime/scheduler.h"
#include "support/allocations.h"
#include "support/scenes.h"

enum { VOICES = 200, OWNER = 7, MIDDLE_BAND = 1, ONE_SECOND = 60 };

/* Half of the wall's 40 dB, as `game` scales it. */
#define THROUGH_WALL_DB 20.0

typedef struct rig {
    tw_scene *scene;
    tw_query query;
    tw_scheduler *scheduler;
    tw_voice_handle handles[VOICES];
    size_t started;
    int frames, results, glides;
} rig;

static void count_result(void *user, tw_voice_handle handle, const tw_result *result)
{
    (void)handle;
    rig *game = user;
    game->results++;
    game->glides += !result->is_first;
}

/* A wall with an open door, well to one side of every straight line. */
static rig *set_up(const char *override)
{
    write_scene("[6, 2, 1]", "[2, 2, 1]",
                "settings: {model: game, paths: auto}\n"
                "materials: [{name: flat, loss_db: 40, thickness_m: 0.1}]\n"
                "solids: [{name: wall, material: flat,\n"
                "          box: {min: [3.95, -90, -90], max: [4.05, 90, 90]}}]\n"
                "rooms: [{name: near, box: {min: [0, -9, -9], max: [4, 9, 9]}},\n"
                "        {name: far, box: {min: [4, -9, -9], max: [9, 9, 9]}}]\n"
                "doorways: [{name: door, between: [near, far], centre: [4, 0.5, 1], width_m: 0.9,\n"
                "            height_m: 2, door: {material: flat, hinge: right, angle_deg: 90}}]\n");
    rig *game = test_alloc(1, sizeof *game);
    game->scene = open_query("scene.yaml", override, &game->query);
    tw_scheduler_options options = {VOICES, .publish = count_result, .user = game};
    assert_ok(tw_scheduler_create(game->scene, &options, &game->scheduler, &test_error));
    tw_scheduler_set_listener(game->scheduler, game->query.pose.listener_at);
    return game;
}

static void tear_down(rig *game)
{
    tw_scheduler_destroy(game->scheduler);
    close_query(game->scene, &game->query);
}

/* These two assert nothing, so that allocations can be counted round them. */
static bool start_voices(rig *game, size_t count, uint64_t owner)
{
    bool is_ok = true;
    for (size_t i = 0; i < count; i++, game->started++)
        is_ok &= tw_scheduler_start(game->scheduler, game->scene->sources.items,
                                    (tw_vec3){6 + 0.002 * (double)game->started, 2, 1}, owner,
                                    &game->handles[game->started], &test_error) == TW_OK;
    return is_ok;
}

static bool run_frames(rig *game, int count)
{
    bool is_ok = true;
    for (int i = 0; i < count; i++)
        is_ok &= tw_scheduler_update(game->scheduler, ++game->frames / 60.0, &test_error) == TW_OK;
    return is_ok;
}

static double heard_db(const rig *game, size_t voice)
{
    tw_arrival arrival;
    ck_assert(tw_scheduler_occlude(game->scheduler, game->handles[voice], &arrival));
    return tw_spectrum_loss_db(&arrival.spectrum, MIDDLE_BAND);
}

/* How many voices have the loss that a whole query gives. */
static size_t settled_voices(rig *game)
{
    size_t settled = 0;
    for (size_t i = 0; i < game->started; i++) {
        tw_answer answer;
        ck_assert(tw_scheduler_pose(game->scheduler, game->handles[i], &game->query.pose));
        assert_ok(tw_propagate(&game->query, &answer, &test_error));
        settled +=
            heard_db(game, i) == tw_spectrum_loss_db(&answer.arrivals.items->spectrum, MIDDLE_BAND);
    }
    return settled;
}

TEST(a_lone_voice_has_its_paths_in_its_first_buffer)
{
    rig *game = set_up(NULL);
    ck_assert(start_voices(game, 1, 0));
    ck_assert_uint_eq(settled_voices(game), 1);
    ck_assert_double_lt(heard_db(game, 0), THROUGH_WALL_DB - 5);
    tear_down(game);
}

TEST(a_crowd_starts_with_its_rays_and_glides_to_its_paths)
{
    rig *game = set_up(NULL);
    ck_assert(start_voices(game, VOICES, 0));
    ck_assert_uint_lt(settled_voices(game), VOICES / 2);
    assert_near(heard_db(game, VOICES - 1), THROUGH_WALL_DB, 1e-9);
    ck_assert(run_frames(game, ONE_SECOND));
    ck_assert_uint_eq(settled_voices(game), VOICES);
    ck_assert_int_eq(game->glides, game->results - VOICES);
    tear_down(game);
}

TEST(a_voice_that_must_wait_borrows_its_owners_paths)
{
    rig *game = set_up("settings.rays_per_frame=1");
    ck_assert(start_voices(game, 2, OWNER) && start_voices(game, 1, 0));
    assert_near(heard_db(game, 1), heard_db(game, 0), 0);
    assert_near(heard_db(game, 2), THROUGH_WALL_DB, 1e-9);
    tear_down(game);
}

/* Without a charge for the searches, as many voices would be served in either case. */
TEST(searches_after_a_door_has_moved_come_out_of_the_budget)
{
    rig *game = set_up("settings.updates_per_s=60");
    ck_assert(start_voices(game, VOICES, 0) && run_frames(game, ONE_SECOND));
    game->results = 0;
    ck_assert(run_frames(game, 1));
    ck_assert_int_eq(game->results, VOICES);

    tw_scheduler_set_door(game->scheduler, 0, 60);
    ck_assert(run_frames(game, 2));
    size_t settled = settled_voices(game);
    ck_assert(settled > 0 && settled < VOICES / 2);
    ck_assert(run_frames(game, ONE_SECOND));
    ck_assert_uint_eq(settled_voices(game), VOICES);
    tear_down(game);
}

TEST(voices_allocate_nothing)
{
    rig *game = set_up(NULL);
    size_t before = allocations_so_far();
    bool is_ok = start_voices(game, VOICES / 4, 0);
    for (int frame = 0; frame < 10; frame++) {
        tw_scheduler_set_door(game->scheduler, 0, 9 * frame);
        tw_scheduler_set_listener(game->scheduler, (tw_vec3){2, 2 - 0.7 * frame, 1});
        is_ok &= run_frames(game, 1);
    }
    size_t after = allocations_so_far();
    ck_assert(is_ok);
    ck_assert_uint_eq(after, before);
    tear_down(game);
}
