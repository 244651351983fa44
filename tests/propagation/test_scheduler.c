#include "propagation/models/model.h"
#include "propagation/realtime/scheduler.h"
#include "support/partition.h"
#include "support/test.h"

enum { ALL_RAYS = 13, BUDGET = 32, OWNER = 7 };

static const tw_vec3 listener_at = {2, 2.5, 1}, in_the_open = {1, 9, 1}, behind_wall = {6, 9, 1};

typedef struct rig {
    tw_scene *scene;
    tw_scheduler *scheduler;
    int frames, results;
    tw_result newest;
} rig;

static void keep_result(void *user, tw_voice_handle handle, const tw_result *result)
{
    (void)handle;
    rig *game = user;
    game->results++;
    game->newest = *result;
}

static rig *set_up(size_t slots, const char *source_keys, const char *door_deg)
{
    rig *game = test_alloc(1, sizeof *game);
    game->scene = open_partition((partition){
        "[2, 2.5, 1]", test_format("{name: s, position: [6, 9, 1], %s}", source_keys), door_deg});
    tw_scheduler_options options = {slots, .publish = keep_result, .user = game};
    assert_ok(tw_scheduler_create(game->scene, &options, &game->scheduler, &test_error));
    tw_scheduler_set_listener(game->scheduler, listener_at);
    return game;
}

static void tear_down(const rig *game)
{
    tw_scheduler_destroy(game->scheduler);
    tw_scene_close(game->scene);
}

static tw_voice_handle start(const rig *game, tw_vec3 at, uint64_t owner)
{
    tw_voice_handle handle;
    assert_ok(tw_scheduler_start(game->scheduler, game->scene->sources.items, at, owner, &handle,
                                 &test_error));
    return handle;
}

static void run_frames(rig *game, int count)
{
    for (int i = 0; i < count; i++)
        assert_ok(tw_scheduler_update(game->scheduler, ++game->frames / 60.0, &test_error));
}

static double newest_db(const rig *game)
{
    return tw_spectrum_loss_db(&game->newest.arrival.spectrum, 1);
}

static void assert_rays(const rig *game, tw_voice_handle handle, uint64_t expected)
{
    ck_assert_uint_eq(tw_scheduler_take_rays(game->scheduler, handle), expected);
}

static void assert_as_traced(const rig *game, tw_voice_handle handle)
{
    tw_query query = {0};
    tw_answer answer;
    ck_assert(tw_scheduler_pose(game->scheduler, handle, &query.pose));
    assert_ok(tw_workspace_create(&query.workspace, &test_error));
    assert_ok(tw_propagate(&query, &answer, &test_error));
    tw_workspace_destroy(query.workspace);
    const tw_arrival *traced = answer.arrivals.items, *published = &game->newest.arrival;
    for (int band = 0; band < 3; band++)
        assert_near(published->spectrum.tau[band], traced->spectrum.tau[band], 0);
    assert_near(tw_distance(published->direction, traced->direction), 0, 0);
}

TEST(a_still_scene_gives_exactly_the_settled_answer)
{
    rig *game = set_up(1, "lift_m: 0.1", "70");
    tw_voice_handle handle = start(game, (tw_vec3){6, 3.3, 1}, 0);
    for (int frame = 0; frame < 21; frame++, run_frames(game, 1))
        assert_as_traced(game, handle);
    ck_assert_int_eq(game->results, 6);
    tear_down(game);
}

TEST(a_jump_is_recast_at_once_and_published_a_frame_later)
{
    rig *game = set_up(1, "settings: {recast_db: none}", NULL);
    tw_voice_handle handle = start(game, in_the_open, 0);
    assert_rays(game, handle, ALL_RAYS);
    tw_scheduler_move(game->scheduler, handle, behind_wall);
    run_frames(game, 1);
    assert_rays(game, handle, ALL_RAYS);
    assert_near(newest_db(game), 0, 0);
    run_frames(game, 1);
    assert_near(newest_db(game), PARTITION_GAME_DB, 1e-9);
    ck_assert(!game->newest.is_first);
    tear_down(game);
}

TEST(a_recast_larger_than_the_budget_is_published_only_when_whole)
{
    rig *game = set_up(1, "settings: {rays: 70}", NULL);
    tw_voice_handle handle = start(game, in_the_open, 0);
    assert_rays(game, handle, 70);
    tw_scheduler_move(game->scheduler, handle, behind_wall);
    for (int frame = 0; frame < 3; frame++) {
        run_frames(game, 1);
        assert_rays(game, handle, frame < 2 ? BUDGET : 70 - 2 * BUDGET);
        ck_assert_int_eq(game->results, 1);
    }
    run_frames(game, 1);
    assert_near(newest_db(game), PARTITION_GAME_DB, 1e-9);
    tear_down(game);
}

TEST(a_result_for_a_voice_that_has_stopped_never_reaches_its_slot)
{
    rig *game = set_up(1, "", NULL);
    tw_voice_handle old = start(game, behind_wall, 0);
    tw_scheduler_move(game->scheduler, old, in_the_open);
    run_frames(game, 1);
    tw_scheduler_stop(game->scheduler, old);
    tw_voice_handle reused = start(game, behind_wall, 0);
    ck_assert_uint_eq(reused.slot, old.slot);

    tw_scheduler_move(game->scheduler, old, in_the_open);
    tw_scheduler_stop(game->scheduler, old);
    run_frames(game, 3);
    ck_assert_int_eq(game->results, 2);
    run_frames(game, 2);
    ck_assert_int_eq(game->results, 3);
    assert_near(newest_db(game), PARTITION_GAME_DB, 1e-9);
    tear_down(game);
}

/* No wall ray comes near this door, so only the path can tell of it. */
TEST(a_door_that_moves_after_the_rays_were_cast_is_evaluated_where_it_stands)
{
    rig *game = set_up(1, "", "90");
    tw_voice_handle handle = start(game, behind_wall, 0);
    double open_db = newest_db(game);
    run_frames(game, 4);
    tw_scheduler_set_door(game->scheduler, 0, 0);
    run_frames(game, 1);
    ck_assert_double_gt(newest_db(game), open_db + 3);
    assert_as_traced(game, handle);
    tear_down(game);
}

TEST_LOOP(a_voice_that_cannot_be_heard_costs_nothing_and_returns_right, is_silent, 2)
{
    rig *game = set_up(1, "attenuation: {1: 1, 20: 0}", NULL);
    tw_voice_handle handle = start(game, in_the_open, 0);
    assert_rays(game, handle, ALL_RAYS);
    assert_ok(tw_scheduler_set_silent(game->scheduler, handle, is_silent, &test_error));
    tw_scheduler_move(game->scheduler, handle, is_silent ? behind_wall : (tw_vec3){30, 9, 1});
    run_frames(game, 30);
    assert_rays(game, handle, 0);
    ck_assert_int_eq(game->results, 1);

    tw_scheduler_move(game->scheduler, handle, behind_wall);
    assert_ok(tw_scheduler_set_silent(game->scheduler, handle, false, &test_error));
    ck_assert(game->newest.is_first);
    assert_near(newest_db(game), PARTITION_GAME_DB, 1e-9);
    tear_down(game);
}

static const struct {
    uint64_t first_owner, second_owner;
    tw_vec3 at;
    uint64_t rays;
    double loss_db;
} donations[] = {
    {OWNER, OWNER, {4.4, 9.5, 1}, 1, PARTITION_GAME_DB},
    {OWNER, OWNER + 1, {4.4, 9.5, 1}, ALL_RAYS, PARTITION_GAME_DB},
    {0, 0, {4.4, 9, 1}, ALL_RAYS, PARTITION_GAME_DB},
    {OWNER, OWNER, {4.4, 10.5, 1}, ALL_RAYS, PARTITION_GAME_DB},
    {OWNER, OWNER, {3.6, 9, 1}, ALL_RAYS, 0}, /* near, but through the wall */
};

TEST_LOOP(only_an_owner_borrows_and_only_nearby, i, 2 * TW_COUNT(donations))
{
    rig *game = set_up(1 + i % 2, "", NULL);
    tw_scheduler_stop(game->scheduler,
                      start(game, (tw_vec3){4.4, 9, 1}, donations[i / 2].first_owner));
    tw_voice_handle handle = start(game, donations[i / 2].at, donations[i / 2].second_owner);
    assert_rays(game, handle, donations[i / 2].rays);
    assert_near(newest_db(game), donations[i / 2].loss_db, 1e-9);
    run_frames(game, 1);
    assert_rays(game, handle, donations[i / 2].rays == 1 ? ALL_RAYS : 0);
    tear_down(game);
}
