#include "support/scenes.h"
#include "support/sound.h"

#include "base/units.h"
#include "propagation/room/reflections.h"

#include <complex.h>
#include <sndfile.h>

enum { RATE_HZ = 48000, REACH = 24 };

#define WALL(name, min, max) "- {name: " name ", material: m, box: {min: " min ", max: " max "}}\n"
#define MATERIAL "materials: [{name: m, loss_db: 60, absorption: 0.2}]\nsolids:\n"
#define GROUND MATERIAL WALL("ground", "[-99, -99, -1]", "[99, 99, 0]")
#define FAR_WALL MATERIAL WALL("wall", "[20, -50, -9]", "[21, 50, 9]")

// clang-format off
static const char room[] = MATERIAL
    WALL("floor",   "[-1, -1, -1]",  "[6, 5, 0]")
    WALL("ceiling", "[-1, -1, 2.5]", "[6, 5, 3]")
    WALL("west",    "[-1, 0, 0]",    "[0, 4, 2.5]")
    WALL("east",    "[5, 0, 0]",     "[6, 4, 2.5]")
    WALL("south",   "[-1, -1, 0]",   "[6, 0, 2.5]")
    WALL("north",   "[-1, 4, 0]",    "[6, 5, 2.5]");
// clang-format on

static const char *const models[] = {"physical", "game", "stock"};

static void write_worked_room(const char *more)
{
    write_scene("[1, 1, 1.5]", "[4, 3, 1.2]", test_format("%s%s", room, more));
}

static sound render(const char *options)
{
    thruwall_ok("render scene.yaml --set sources.s.signal=impulse --duration 0.2 --reflections "
                "-o out.wav %s",
                options);
    return load_sound("out.wav");
}

static csv reflections(const char *options)
{
    return trace_scene(test_format("--table reflections --range 1000:1000 %s", options));
}

/* The spectrum at one frequency of the first channel's frames within `reach` of a time. Its phase
 * is counted from that time. */
static double complex pulse_at(sound audio, double time_s, int reach, double frequency_hz)
{
    double complex sum = 0;
    long middle = lround(time_s * RATE_HZ);
    for (long i = middle - reach; i <= middle + reach; i++)
        sum += audio.samples[i * audio.channels] *
               cexp(-2 * I * TW_PI * frequency_hz * ((double)i / RATE_HZ - time_s));
    return sum;
}

static double amplitude_at(sound audio, double time_s)
{
    return creal(pulse_at(audio, time_s, REACH, 0));
}

static double energy_between(sound audio, int channel, double from_s, double to_s)
{
    double energy = 0;
    for (long i = lround(from_s * RATE_HZ); i < lround(to_s * RATE_HZ); i++)
        energy += pow(audio.samples[i * audio.channels + channel], 2);
    return energy;
}

/* A file with one pulse in it. */
static void write_pulse(const char *path, double at_s, float height, double duration_s)
{
    sound pulse = silent_sound((size_t)lround(duration_s * RATE_HZ), 1, RATE_HZ);
    pulse.samples[lround(at_s * RATE_HZ)] = height;
    save_sound(path, pulse, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

/* Worked out from the images of the source. Opposite walls arrive together. */
static const struct {
    double delay_ms, level_db;
    int count;
} worked[] = {{12.468, -2.42, 1}, {13.132, -2.87, 1}, {14.603, -3.79, 2}, {15.725, -4.44, 2}};

TEST_LOOP(the_impulse_response_has_the_worked_reflections, i, TW_COUNT(models))
{
    write_worked_room("");
    sound out = render(test_format("--model %s", models[i]));
    double direct = cabs(pulse_at(out, 10.548e-3, REACH, 1000));
    assert_near(direct, 1 / sqrt(13.09), 1e-3);
    for (size_t n = 0; n < TW_COUNT(worked); n++) {
        /* The nearest two are 32 frames apart. */
        double complex pulse = pulse_at(out, worked[n].delay_ms / 1000, 16, 1000);
        assert_near(carg(pulse) / (2 * TW_PI * 1000) * RATE_HZ, 0, 1);
        assert_near(20 * log10(cabs(pulse) / worked[n].count / direct), worked[n].level_db, 0.1);
    }
    assert_near(energy_between(out, 0, 0.0165, 0.2), 0, 1e-12);
}

TEST(trace_lists_the_worked_reflections)
{
    write_worked_room("");
    csv table = reflections("");
    ck_assert_uint_eq(table.rows, 6);
    for (size_t n = 0, row = 0; n < TW_COUNT(worked); n++)
        for (int copy = 0; copy < worked[n].count; copy++, row++) {
            assert_near(csv_number(table, row, "delay_ms"), worked[n].delay_ms, 0.001);
            assert_near(csv_number(table, row, "loss_db"), -worked[n].level_db, 0.005);
            ck_assert_str_eq(csv_text(table, row, "kind"), "early");
        }
    assert_near(csv_number(table, csv_find(table, "solid", "east"), "azimuth_deg"),
                tw_degrees(atan2(-2, 5)), 0.01);
    assert_near(csv_number(table, csv_find(table, "solid", "floor"), "elevation_deg"),
                tw_degrees(atan2(-2.7, sqrt(13))), 0.01);
    table = reflections("--set settings.max_reflections=1");
    ck_assert_uint_eq(table.rows, 1);
    ck_assert_str_eq(csv_text(table, 0, "solid"), "ceiling");
}

/* The echo of the far wall runs by (20, 0): a post stands on one leg, on the other, or on neither.
 */
static const char *const posts[] = {WALL("post", "[10, -1.2, -1]", "[10.2, -0.8, 1]"),
                                    WALL("post", "[10, 0.8, -1]", "[10.2, 1.2, 1]"),
                                    WALL("post", "[10, 4, -1]", "[10.2, 5, 1]")};

TEST_LOOP(a_hidden_surface_gives_none, i, TW_COUNT(posts))
{
    write_scene("[0, -2, 0]", "[0, 2, 0]", test_format("%s%s", FAR_WALL, posts[i]));
    sound out = render("--set 'solids.post.yaw_deg=45'");
    double length_m = hypot(40, 4);
    assert_near(energy_between(out, 0, 0.013, 0.11), 0, 0);
    assert_near(amplitude_at(out, length_m / 343), i == 2 ? sqrt(0.8) / length_m : 0, 1e-5);
}

TEST(a_wall_reflects_only_where_it_is_and_once_across_a_seam)
{
    write_scene("[0, -2, 0]", "[0, 2, 0]",
                MATERIAL WALL("a", "[20, -9, -9]", "[21, -1, 9]")
                    WALL("b", "[20, -1, -9]", "[21, 9, 9]"));
    csv table = reflections("");
    ck_assert_uint_eq(table.rows, 1);
    ck_assert_str_eq(csv_text(table, 0, "solid"), "b");
    ck_assert_str_eq(csv_text(table, 0, "kind"), "slapback");
    ck_assert_uint_eq(reflections("--set solids.b=null").rows, 0);
}

static const char door[] =
    "rooms: [{name: r, box: {min: [0, 0, 0], max: [5.5, 4, 2.5]}}]\n"
    "doorways: [{name: d, between: [r, outside], centre: [5.5, 2, 1], width_m: 1, height_m: 2,\n"
    "            door: {material: m, angle_deg: {0: 0, 1: 90}}}]\n";

TEST(a_door_reflects_until_it_opens)
{
    write_scene("[1, 1.8, 1]", "[1, 2.2, 1]", test_format("%s%s", room, door));
    csv shut = reflections("");
    ck_assert_uint_eq(shut.rows, 6);
    assert_near(csv_number(shut, 5, "length_m"), hypot(9, 0.4), 1e-3);
    ck_assert_uint_eq(reflections("--time 1").rows, 5);
}

static const char *const on_surfaces[] = {"[1, 1, 0]", "[0, 1, 1]", "[2, 4, 0.7]"};

TEST_LOOP(an_end_on_a_surface_coincides_with_its_own_image, i, 2 * TW_COUNT(on_surfaces))
{
    const char *ends[] = {on_surfaces[i / 2], "[4, 3, 1.2]"};
    write_scene(ends[i % 2], ends[1 - i % 2], room);
    csv table = reflections("");
    ck_assert_uint_eq(table.rows, 6);
    assert_near(csv_number(table, 0, "loss_db"), -10 * log10(0.8), 0.001);
}

TEST(a_lifted_source_reflects_from_where_it_is_lifted_to)
{
    write_scene("[0, 0, 0]", "[0, 0, 2]", GROUND);
    assert_column(reflections("--set sources.s.lift_m=0.1"), "length_m", 2.1, 1e-4);
}

TEST(the_air_takes_its_share_of_a_detour)
{
    write_scene("[0, 0, 0]", "[1, 0, 0]", FAR_WALL);
    /* ISO 9613-1 gives 4.66 dB/km at 1 kHz, 20 degrees and 50%. */
    double still_db = 20 * log10(39) - 10 * log10(0.8);
    assert_column(reflections("--bands third --set settings.air_absorption=true"), "loss_db",
                  still_db + 38 * 4.66e-3, 0.002);
}

static size_t count_off_leaf(const tw_scene *scene, const tw_reflections *found)
{
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++)
        count += found->items[i].tag.solid == scene->doorways.items->leaf.solid;
    return count;
}

/* The second image-source cache shares the rays of the first. Each step turns the leaf by 18
 * degrees, so that only new rays can find its plane. */
TEST(cached_or_shared_rays_find_what_new_ones_do)
{
    write_scene("[1, 1.8, 1]", "[1, 2.2, 1]", test_format("%s%s", room, door));
    tw_scene *scene;
    tw_workspace *workspace;
    tw_image_cache *caches[2];
    assert_ok(tw_scene_load(&(tw_scene_request){.path = "scene.yaml"}, NULL, &scene, &test_error));
    assert_ok(tw_workspace_create(&workspace, &test_error));
    for (int i = 0; i < 2; i++)
        assert_ok(tw_image_cache_create(&caches[i], &test_error));
    tw_image_cache_share(caches[1], caches[0]);
    tw_reflections *found = test_alloc(2, sizeof *found), *fresh = found + 1;
    for (int step = 5; step >= 0; step--) {
        tw_query query = {
            .pose = tw_scene_pose(scene, scene->sources.items, scene->listeners.items, 0.2 * step),
            .workspace = workspace};
        assert_ok(tw_find_reflections(&query, fresh, &test_error));
        for (int i = 0; i < 2; i++) {
            assert_ok(tw_image_cache_find(caches[i], &query, found, &test_error));
            ck_assert_uint_eq(found->count, fresh->count);
            for (size_t n = 0; n < fresh->count; n++)
                assert_near(found->items[n].length_m, fresh->items[n].length_m, 1e-9);
        }
    }
    ck_assert_uint_eq(count_off_leaf(scene, found), 1);
    for (int i = 0; i < 2; i++)
        tw_image_cache_destroy(caches[i]);
    tw_workspace_destroy(workspace);
    tw_scene_close(scene);
}

TEST(a_reflection_keeps_its_id_while_its_door_turns)
{
    write_scene("[1, 1.8, 1]", "[1, 2.2, 1]", test_format("%s%s", room, door));
    tw_scene *scene;
    tw_workspace *workspace;
    tw_image_cache *cache;
    assert_ok(tw_scene_load(&(tw_scene_request){.path = "scene.yaml"}, NULL, &scene, &test_error));
    assert_ok(tw_workspace_create(&workspace, &test_error));
    assert_ok(tw_image_cache_create(&cache, &test_error));
    tw_reflections *found = test_alloc(2, sizeof *found);
    for (int i = 0; i < 2; i++) {
        tw_pose pose = tw_scene_pose(scene, scene->sources.items, scene->listeners.items, 0.02 * i);
        assert_ok(tw_image_cache_find(cache, &(tw_query){.pose = pose, .workspace = workspace},
                                      &found[i], &test_error));
        ck_assert_uint_eq(found[i].count, 6);
    }
    assert_near(tw_dot(found[0].items[5].normal, found[1].items[5].normal), cos(tw_radians(1.8)),
                1e-9);
    for (int i = 0; i < 6; i++)
        ck_assert_uint_eq(found[1].items[i].arrival.id, found[0].items[i].arrival.id);
    tw_image_cache_destroy(cache);
    tw_workspace_destroy(workspace);
    tw_scene_close(scene);
}

TEST(a_reflection_has_its_material_s_colour)
{
    write_scene("[0, 0, 0]", "[1, 0, 0]", FAR_WALL);
    sound out = render("--set 'materials.m.absorption={125: 0.1, 250: 0.1, 500: 0.1, 1000: 0.4, "
                       "2000: 0.75, 4000: 0.75, 8000: 0.75}'");
    assert_near(20 * log10(39 * cabs(pulse_at(out, 0.12, 3800, 250))), 10 * log10(0.9), 0.1);
    assert_near(20 * log10(39 * cabs(pulse_at(out, 0.12, 3800, 4000))), 10 * log10(0.25), 0.1);
    assert_near(energy_between(render("--set materials.m.absorption=1"), 0, 0.01, 0.2), 0, 0);
    assert_near(amplitude_at(render("--set materials.m.absorption=0"), 39.0 / 343), 1.0 / 39, 1e-5);
}

TEST(without_distance_a_reflection_keeps_its_detour)
{
    write_scene("[0, 0, 0]", "[4, 0, 0]", FAR_WALL);
    sound out = render("--no-distance --open open.wav");
    assert_near(out.samples[0], 1, 1e-7);
    assert_near(amplitude_at(out, 32.0 / 343), sqrt(0.8) * 4 / 36, 1e-4);
    assert_near(energy_between(load_sound("open.wav"), 0, 0.001, 0.2), 0, 0);
}

TEST(an_echo_comes_from_its_wall_s_side)
{
    write_scene("[0, 1, 0]", "[0, 0, 0]", FAR_WALL);
    sound out = render("--binaural --set listeners.l.yaw_deg=90");
    ck_assert(energy_between(out, 1, 0.1, 0.2) > 4 * energy_between(out, 0, 0.1, 0.2));
}

/* Walking at 2 m/s towards the wall's image raises the echo of 1 kHz by 2 / 343. A reflection that
 * lost its id would be faded and begun anew, and would not hold that pitch. */
TEST(a_moving_reflection_glides)
{
    sound tone = silent_sound(RATE_HZ, 1, RATE_HZ);
    for (size_t i = 0; i < tone.frames; i++)
        tone.samples[i] = (float)sin(2 * TW_PI * 1000 * (double)i / RATE_HZ);
    save_sound("tone.wav", tone, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    write_scene("[0, 0, 0]", "{0: [2, 0, 0], 1: [4, 0, 0]}", FAR_WALL);
    thruwall_ok("render scene.yaml --signal tone.wav --reflections -o echo.wav --open open.wav");
    sound echo = load_sound("echo.wav"), open = load_sound("open.wav");
    for (size_t i = 0; i < echo.frames; i++)
        echo.samples[i] -= open.samples[i];
    int reach = RATE_HZ / 4;
    assert_near(cabs(pulse_at(echo, 0.7, reach, 1000 * (1 + 2.0 / 343))) / reach, sqrt(0.8) / 36.7,
                2e-4);
}

TEST(a_surface_plays_its_sample_each_time_that_the_sound_reaches_it)
{
    write_pulse("shot.wav", 0, 1, 0.1);
    write_pulse("ring.wav", 0.15, 0.5F, 0.2);
    write_scene("[0, 0, 0]", "[1, 0, 0]", FAR_WALL);
    const char *command = "render scene.yaml --signal shot.wav --reflections -o out.wav "
                          "--set materials.m.sample=ring.wav --set materials.m.sample_gain_db=-20";
    thruwall_ok("%s --duration 0.5", command);
    double first_s = 39.0 / 343 + 0.15;
    assert_near(amplitude_at(load_sound("out.wav"), first_s), 0.05 / 39, 1e-6);
    assert_near(amplitude_at(load_sound("out.wav"), first_s + 0.1), 0.05 / 39, 1e-6);
    thruwall_ok("%s --duration 0.5 --set sources.s.loop=false", command);
    assert_near(amplitude_at(load_sound("out.wav"), first_s), 0.05 / 39, 1e-6);
    assert_near(amplitude_at(load_sound("out.wav"), first_s + 0.1), 0, 0);
    assert_exit(thruwall("%s", command), 0, "give --duration");
}

TEST(a_built_in_material_may_be_given_a_sample)
{
    write_pulse("ring.wav", 0, 1, 0.01);
    write_scene("[0, 0, 1]", "[1, 0, 1]", GROUND);
    csv table = reflections("--set 'materials=[{name: glass_6mm, sample: ring.wav}]' "
                            "--set solids.ground.material=glass_6mm");
    ck_assert_str_eq(csv_text(table, 0, "sample"), "ring.wav");
}

/* The worked room holds 50 m3. Each tail is told by its height. */
static const struct {
    const char *solids, *tails;
    double height;
} choices[] = {
    {room, "{sample: a.wav, up_to_m3: 900}, {sample: b.wav, up_to_m3: 55}", 0.25},
    {room, "{sample: a.wav, gain_db: -20}, {sample: b.wav, up_to_m3: 45}", 0.05},
    {room, "{sample: a.wav, open: true}, {sample: b.wav, up_to_m3: 45}", 0},
    {GROUND, "{sample: a.wav, open: true}, {sample: b.wav}", 0.5},
    {GROUND, "{sample: a.wav, up_to_m3: 1e9}, {sample: b.wav}", 0.25},
};

TEST_LOOP(the_probed_size_chooses_the_tail, i, TW_COUNT(choices))
{
    write_pulse("a.wav", 0.1, 0.5F, 0.15);
    write_pulse("b.wav", 0.1, 0.25F, 0.15);
    write_scene("[1, 1, 1]", "[3, 1, 1]", choices[i].solids);
    const char *tails = test_format("--set 'sources.s.tails=[%s]'", choices[i].tails);
    sound out = render(tails);
    assert_near(amplitude_at(out, 0.1 + 2.0 / 343), choices[i].height / 2, 1e-4);
    assert_near(energy_between(out, 0, 0.107, 0.2), 0, 1e-12);
    csv table = trace_scene(test_format("--table tails %s", tails));
    ck_assert_str_eq(csv_text(table, 0, "space"), choices[i].solids == room ? "closed" : "open");
}

TEST(a_loop_keeps_its_tail_until_the_source_moves)
{
    write_pulse("a.wav", 0.1, 0.5F, 0.15);
    write_pulse("b.wav", 0.1, 0.25F, 0.15);
    write_pulse("loop.wav", 0, 1, 0.5);
    write_scene("{0.7: [1, 1, 1], 0.8: [1, 1, 9]}", "{0.7: [3, 1, 1], 0.8: [3, 1, 9]}", room);
    thruwall_ok("render scene.yaml --signal loop.wav --duration 2 --reflections -o out.wav --set "
                "'sources.s.tails=[{sample: a.wav}, {sample: b.wav, open: true}]'");
    sound out = load_sound("out.wav");
    assert_near(amplitude_at(out, 0.6 + 2.0 / 343), 0.5 / 2, 1e-3);
    assert_near(amplitude_at(out, 1.6 + 2.0 / 343), 0.25 / 2, 1e-3);
}

TEST(a_tail_is_resampled_and_may_not_be_too_long)
{
    sound steady = silent_sound(800, 1, 8000);
    for (size_t i = 0; i < steady.frames; i++)
        steady.samples[i] = 0.5F;
    save_sound("tail.wav", steady, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    write_scene("[0, 0, 0]", "[1, 0, 0]", "");
    const char *tails = "--no-distance --set 'sources.s.tails=[{sample: tail.wav}]'";
    sound out = render(tails);
    assert_near(out.samples[RATE_HZ * 8 / 100], 0.5, 1e-3);
    assert_near(energy_between(out, 0, 0.101, 0.2), 0, 0);

    save_sound("tail.wav", silent_sound((size_t)61 * 8000, 1, 8000),
               SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    assert_exit(thruwall("render scene.yaml --reflections -o out.wav %s", tails), 2,
                "at most 60 s");
}

static const struct {
    const char *options, *words;
} faults[] = {
    {"--set materials.m.sample=none.wav", "there is no audio file"},
    {"--set materials.m.sample=scene.yaml", "scene.yaml"},
    {"--set materials.m.sample_gain_db=3", "needs a 'sample'"},
    {"--set materials.m.sample=a.wav --open a.wav", "a.wav"},
    {"--set 'sources.s.tails=[{sample: a.wav}]' --open a.wav", "a.wav"},
    {"--set 'sources.s.tails=[{up_to_m3: 9}]'", "sample"},
    {"--set 'sources.s.tails=[{sample: a.wav}, {sample: a.wav}]'", "the same spaces"},
    {"--set 'sources.s.tails=[{sample: a.wav, open: true, up_to_m3: 9}]'", "not both"},
};

TEST_LOOP(bad_samples_and_tails_are_refused, i, TW_COUNT(faults))
{
    write_pulse("a.wav", 0, 1, 0.01);
    write_scene("[0, 0, 1]", "[1, 0, 1]", GROUND);
    assert_exit(thruwall("render scene.yaml --reflections -o out.wav %s", faults[i].options), 2,
                faults[i].words);
    ck_assert_uint_eq(load_sound("a.wav").frames, 480);
}
