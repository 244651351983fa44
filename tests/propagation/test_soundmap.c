#include "support/images.h"
#include "support/scenes.h"
#include "support/sound.h"

#include "io/digest.h"

#include <math.h>
#include <string.h>

#define DOOR "doorways.front.door.angle_deg"
#define GRID "--grid x=1:2:1,y=2:3:1"
#define BAKE "scan two_rooms " GRID " --vary " DOOR "=0,30,90 --bake a.soundmap"
#define TRACE "trace two_rooms --soundmap a.soundmap"

static const char *const losses[] = {"loss_125_db",  "loss_250_db",  "loss_500_db",
                                     "loss_1000_db", "loss_2000_db", "loss_4000_db"};

static void assert_same_column(csv a, csv b, const char *column, double tolerance)
{
    ck_assert(a.rows > 0 && a.rows == b.rows);
    for (size_t row = 0; row < a.rows; row++)
        assert_near(csv_number(a, row, column), csv_number(b, row, column), tolerance);
}

TEST_LOOP(a_map_returns_what_was_baked_at_its_nodes, i, 4)
{
    static const char *const models[] = {"--diffraction btm", "--model game", "--model hemisphere",
                                         "--model shadow"};
    const char *cases = "scan two_rooms --grid x=5:1:2,y=1:3:2,z=1:2:1 --vary " DOOR
                        "=90,0,30 --bands third --format csv";
    thruwall_ok("%s %s --bake a.soundmap", cases, models[i]);
    csv traced = csv_of(thruwall_ok("%s %s --long", cases, models[i]));
    csv mapped = csv_of(thruwall_ok("%s --soundmap a.soundmap --long", cases));
    assert_same_column(mapped, traced, "loss_db", 1.1e-4);
    assert_same_column(mapped, traced, "azimuth_deg", 1.1e-4);
    assert_same_column(mapped, traced, "path_share", 1.1e-4);
}

TEST(losses_are_linear_in_db_between_nodes_and_door_states)
{
    thruwall_ok(BAKE " --diffraction btm");
    const char *thirds = "--bands third --format csv";
    csv corners = csv_of(
        thruwall_ok("scan two_rooms " GRID " --vary " DOOR "=30,90 --diffraction btm %s", thirds));
    const char *between =
        "scan two_rooms --grid x=1.25,y=2.6 --set " DOOR "=42 --soundmap a.soundmap";
    csv linear = csv_of(thruwall_ok("%s %s", between, thirds));
    csv nearest =
        csv_of(thruwall_ok("%s %s --set settings.soundmap_lookup=nearest", between, thirds));
    for (size_t band = 0; band < TW_COUNT(losses); band++) {
        double expected_db = 0;
        for (size_t row = 0; row < 8; row++)
            expected_db += csv_number(corners, row, losses[band]) * (row & 1 ? 0.25 : 0.75) *
                           (row & 2 ? 0.6 : 0.4) * (row & 4 ? 0.2 : 0.8);
        assert_near(csv_number(linear, 0, losses[band]), expected_db, 2e-4);
        assert_near(csv_number(nearest, 0, losses[band]), csv_number(corners, 2, losses[band]),
                    2e-4);
    }
}

TEST(each_door_has_its_own_states)
{
    write_scene(
        "[6, 2, 1]", "[2, 2, 1]",
        "solids: [{name: w, material: glass_6mm, box: {min: [3.9, 0, 0], max: [4.1, 5, 3]}}]\n"
        "rooms: [{name: a, box: {min: [0, 0, 0], max: [4, 5, 3]}},\n"
        "        {name: b, box: {min: [4, 0, 0], max: [8, 5, 3]}}]\n"
        "doorways:\n"
        "- {name: p, between: [a, b], centre: [4, 1, 1], width_m: 1, height_m: 2,\n"
        "   door: {material: door_solid_sealed}}\n"
        "- {name: q, between: [a, b], centre: [4, 4, 1], width_m: 1, height_m: 2,\n"
        "   door: {material: door_solid_sealed}}\n");
    const char *cases = "scan scene.yaml --grid x=1:2:1 --vary doorways.q.door.angle_deg=0,20,90 "
                        "--vary doorways.p.door.angle_deg=0,60 --format csv";
    thruwall_ok("%s --bake a.soundmap", cases);
    assert_same_column(csv_of(thruwall_ok("%s --soundmap a.soundmap", cases)),
                       csv_of(thruwall_ok("%s", cases)), "loss_500_db", 1.1e-4);
}

TEST(a_listener_off_the_map_is_held_cleared_or_refused)
{
    thruwall_ok(BAKE);
    const char *line = "scan two_rooms --soundmap a.soundmap --grid x=2:3:1,y=3,z=0.5 --format csv";
    csv held = csv_of(thruwall_ok("%s", line));
    ck_assert_str_eq(csv_text(held, 0, "status"), "ok");
    ck_assert_str_eq(csv_text(held, 1, "status"), "off_map");
    ck_assert(csv_number(held, 0, "loss_500_db") > 10);
    assert_near(csv_number(held, 1, "loss_500_db"), csv_number(held, 0, "loss_500_db"), 0);
    csv cleared = csv_of(thruwall_ok("%s --set settings.soundmap_outside=clear", line));
    assert_near(csv_number(cleared, 1, "loss_500_db"), 0, 0);
    assert_exit(thruwall("%s --set settings.soundmap_outside=error", line), 2,
                "[3, 3, 0.5], which is off a.soundmap");
    assert_exit(thruwall("render two_rooms --soundmap a.soundmap --duration 0.1 -o a.wav --set "
                         "'listeners.desk.position=[3, 3, 1]'"),
                0, "'desk' goes off the soundmap of 'radio'");
}

static const struct {
    const char *change, *words;
} misfits[] = {
    {"'sources.radio.position=[6, 4.5, 1.2]'", "source 'radio' is 0.5 m from [6, 4, 1.2]"},
    {"sources.radio.name=tv", "baked for a source 'radio', which two_rooms lacks"},
    {"doorways.front.door=null", "baked with a door 'front', which two_rooms lacks"},
    {DOOR "=120",
     "door 'front' stands at 120 degrees at 0 s, but a.soundmap has it only from 0 to 90"},
    {"doorways.front.door.hinge=left", "other doorways"},
    {"doorways.front.width_m=0.8", "other doorways"},
    {"'solids.wall.box.max=[4.07, 5, 2.5]'", "other solids"},
    {"sources.radio.ignore=wall", "other solids"},
    {"'rooms.hall.box.min=[-1, 0, 0]'", "other rooms"},
    {"solids.wall.material=glass_6mm", "other materials"},
    {"doorways.front.door.material=glass_6mm", "other materials"},
};

TEST_LOOP(a_map_that_does_not_fit_is_refused, i, TW_COUNT(misfits))
{
    thruwall_ok(BAKE);
    assert_exit(thruwall(TRACE " --set %s", misfits[i].change), 2, misfits[i].words);
}

TEST(a_map_survives_changes_that_alter_no_loss)
{
    thruwall_ok(BAKE);
    ck_assert_str_eq(
        thruwall_ok(TRACE " --set solids.wall.name=partition --set sources.radio.gain_db=6"),
        thruwall_ok(TRACE));
    thruwall_ok(TRACE " --set 'sources.radio.position=[6, 4.5, 1.2]' --set "
                      "settings.soundmap_tolerance_m=0.5");
}

TEST(a_changed_mesh_is_noticed)
{
    write_file("wall.obj", "v 1 -9 -9\nv 1 9 -9\nv 1 0 9\nf 1 2 3\n");
    write_scene("[0, 0, 0]", "[2, 0, 0]",
                "solids: [{name: w, mesh: wall.obj, material: glass_6mm}]");
    thruwall_ok("scan scene.yaml --grid x=2:3:1 --bake a.soundmap");
    thruwall_ok("trace scene.yaml --soundmap a.soundmap");
    write_file("wall.obj", "v 1 -9 -9\nv 1 9 -9\nv 1 0 8\nf 1 2 3\n");
    assert_exit(thruwall("trace scene.yaml --soundmap a.soundmap"), 2, "other solids");
}

TEST(a_damaged_or_newer_file_is_refused)
{
    thruwall_ok(BAKE);
    size_t length;
    const char *whole = read_file("a.soundmap", &length);
    char *bytes = memcpy(test_alloc(length, 1), whole, length);
    const size_t places[] = {30, length / 2, length - 1};
    for (size_t i = 0; i < TW_COUNT(places); i++) {
        write_bytes("a.soundmap", bytes, places[i]);
        assert_exit(thruwall(TRACE), 2, "a.soundmap: the soundmap is damaged or cut short");
        bytes[places[i]] ^= 1;
        write_bytes("a.soundmap", bytes, length);
        assert_exit(thruwall(TRACE), 2, "a.soundmap: the soundmap is damaged or cut short");
        bytes[places[i]] ^= 1;
    }
    write_file("a.soundmap", "thruwall-soundmap 2\nanything");
    assert_exit(thruwall(TRACE), 2, "format 2, but thruwall");
    write_file("a.soundmap", "");
    assert_exit(thruwall(TRACE), 2, "this is not a soundmap");
}

/* As the manual lays out format 1: two nodes, with 8 and 16 dB in each third, and heard from 90
 * degrees left of the source. The fingerprints are what version 0.1.0 made of OLD_SCENE. Users'
 * files hold such numbers, so never change these. */
#define OLD_SCENE                                                                                  \
    "materials: [{name: m, loss_db: {125: 20, 250: 30}, thickness_m: 0.1, slope_db: 5}]\n"         \
    "solids: [{name: w, material: m, box: {min: [3.9, 0, 0], max: [4.1, 5, 3]}},\n"                \
    "         {name: t, material: m, mesh: t.obj, thickness: 0.2}]\n"                              \
    "screens: [{name: c, material: m, centre: [7, 2, 1], width_m: 1, height_m: 1}]\n"              \
    "rooms: [{name: a, box: {min: [0, 0, 0], max: [4, 5, 3]}},\n"                                  \
    "        {name: b, box: {min: [4, 0, 0], max: [8, 5, 3]}}]\n"                                  \
    "doorways: [{name: d, between: [a, b], centre: [4, 1, 1], width_m: 1, height_m: 2,\n"          \
    "            door: {material: m, angle_deg: 0}}]\n"

static void write_format_1(int promised_nodes)
{
    write_file("t.obj", "v 1 4 0\nv 1 5 0\nv 1 4 1\nf 1 2 3\n");
    write_scene("[6, 2, 1]", "[1.25, 2, 1]", OLD_SCENE);
    const char *header = test_format(
        "thruwall-soundmap 1\n"
        "{\"source\": \"s\", \"position\": [6, 2, 1], \"model\": \"physical\", \"diffraction\": "
        "\"btm\", \"grid\": {\"x\": {\"first\": 1, \"step\": 1, \"count\": %d}, "
        "\"y\": {\"first\": 2, \"step\": 0, \"count\": 1}, \"z\": {\"first\": 1, \"step\": 0, "
        "\"count\": 1}}, \"doors\": [{\"name\": \"d\", \"angles_deg\": [0]}], \"fingerprints\": {"
        "\"solids\": \"8ac6d886351b4cbc\", "
        "\"rooms\": \"495160db9e355679\", "
        "\"doorways\": \"cda087d2eb554efb\", "
        "\"screens\": \"43bcd3793295cfbe\", "
        "\"materials\": \"31027d3a0c364561\"}}\n",
        promised_nodes);
    char *bytes = test_alloc(2000, 1), *next = stpcpy(bytes, header);
    for (int node = 0; node < 2; node++) {
        for (int third = 0; third < 31; third++)
            next = mempcpy(next, node ? "\0\0\x80\x41" : "\0\0\0\x41", 4);
        next = mempcpy(next, "\0\0\xb4\x42\0\0\0\x3f\0\0\x80\x3f", 12); /* 90, 0.5 and 1 */
    }
    tw_digest digest = tw_digest_start();
    tw_digest_add(&digest, bytes, (size_t)(next - bytes));
    next = stpcpy(next, tw_digest_read(digest).text);
    write_bytes("old.soundmap", bytes, (size_t)(next - bytes));
}

TEST(format_1_is_read_for_ever)
{
    write_format_1(2);
    csv heard = trace_scene("--soundmap old.soundmap");
    assert_column(heard, "loss_db", 10, 1e-4);
    assert_column(heard, "azimuth_deg", 90, 1e-4);
    ck_assert_str_eq(csv_text(heard, 0, "condition"), "occluded");
    write_format_1(3);
    assert_exit(thruwall("trace scene.yaml --soundmap old.soundmap"), 2, "promises 3 nodes");
}

TEST(a_scene_names_its_map_before_it_is_baked)
{
    write_file("scene.yaml", read_file(source_path("scenes/two_rooms.yaml"), NULL));
    const char *scene = "scene.yaml --set settings.model=soundmap";
    assert_exit(thruwall("trace %s", scene), 2, "source 'radio' has no soundmap");
    scene = test_format("%s --set sources.radio.soundmap=a.soundmap", scene);
    assert_exit(thruwall("trace %s", scene), 2, "there is no soundmap a.soundmap");
    assert_exit(thruwall("scan %s --model physical " GRID " --bake a.soundmap", scene), 0,
                "door 'front' moves, but is baked only at 90 degrees");
    assert_same_column(csv_of(thruwall_ok("trace %s --format csv", scene)),
                       csv_of(thruwall_ok("trace scene.yaml --format csv")), "loss_db", 1.1e-4);
}

TEST(a_bake_that_fails_leaves_the_older_map)
{
    write_file("a.soundmap", "older");
    assert_exit(thruwall(BAKE " --model soundmap"), 2, "has no soundmap");
    assert_exit(thruwall(BAKE " --vary rays=1,2"), 2, "varies only the angles of doors");
    assert_exit(thruwall("scan two_rooms --bake a.soundmap"), 2, "needs a grid");
    assert_exit(thruwall("scan house " GRID " --bake a.soundmap"), 2, "pick one with --source");
    assert_exit(thruwall("scan two_rooms --grid x=0:3000:1,y=0:3000:1 --bake a.soundmap"), 2,
                "holds up to 4000000");
    thruwall_ok(BAKE " --dry-run");
    ck_assert_str_eq(read_file("a.soundmap", NULL), "older");
}

TEST(any_number_of_threads_bakes_the_same_bytes)
{
    size_t lengths[2];
    const char *bytes[2];
    for (int i = 0; i < 2; i++) {
        thruwall_ok("scan two_rooms --grid x=0:8:0.2,y=0:5:0.2 --jobs %d --bake a.soundmap",
                    1 + 2 * i);
        bytes[i] = read_file("a.soundmap", &lengths[i]);
    }
    ck_assert(lengths[0] == lengths[1] && memcmp(bytes[0], bytes[1], lengths[0]) == 0);
}

#define IMAGE_BOX "box: {min: [0, 0, 0], max: [4, 2, 3]}"

TEST(an_image_lies_on_the_plan_with_black_occluded)
{
    write_grey_png("a.png", 2, 2, (const unsigned char[]){0, 51, 204, 255});
    write_scene("[9, 9, 1]", "[1, 1.5, 1]", "settings: {model: soundmap, occlusion_gain: 0.1}");
    const char *map = "--set 'sources.s.soundmap={image: a.png, " IMAGE_BOX "}'";
    csv cases =
        csv_of(thruwall_ok("scan scene.yaml %s --grid x=1:4:1,y=0.5:1.5:1 --format csv", map));
    const double expected[] = {0.2, 0.1, 0, 0, 1, 0.9, 0.8, 0.8};
    for (size_t row = 0; row < TW_COUNT(expected); row++) {
        assert_near(csv_number(cases, row, "occlusion"), expected[row], 1e-4);
        ck_assert_str_eq(csv_text(cases, row, "status"), "ok");
    }
    /* The gain's 20 dB, and two poles at 1 kHz: 10 log10(1 + (f / 1000)^4). */
    csv thirds = trace_scene(test_format("%s --bands third", map));
    assert_near(csv_number(thirds, 0, "loss_db"), 20, 0.01);
    assert_near(csv_number(thirds, 16, "loss_db"), 20 + 10 * log10(1 + pow(3.981, 4)), 0.2);
}

TEST(images_follow_their_door)
{
    write_grey_png("shut.png", 1, 1, (const unsigned char[]){0});
    write_grey_png("open.png", 1, 1, (const unsigned char[]){255});
    write_grey_png("wide.png", 2, 1, (const unsigned char[]){255, 255});
    write_file("scene.yaml", read_file(source_path("scenes/two_rooms.yaml"), NULL));
    const char *line = "trace scene.yaml --model soundmap --format csv --time 2 --set "
                       "'sources.radio.soundmap={" IMAGE_BOX ", door: front, image: {0: shut.png, ";
    assert_column(csv_of(thruwall_ok("%s90: open.png}}'", line)), "occlusion", 1 - 18 / 90.0, 1e-4);
    assert_exit(thruwall("%s90: wide.png}}'", line), 2, "2 by 1 pixels, and the first 1 by 1");
}

#define WALL_BY_HALVES                                                                             \
    "materials: [{name: m, loss_db: 30}]\n"                                                        \
    "solids: [{name: w, material: m, box: {min: [1, 0, -9], max: [1.1, 99, 9]}}]\n"

TEST(check_holds_a_baked_wall_to_its_placard)
{
    write_scene("[0, 0, 0]", "[2, 8, 0]", WALL_BY_HALVES);
    thruwall_ok("scan scene.yaml --grid x=2:3:1,y=7:9:2 --bake a.soundmap");
    thruwall_ok("check scene.yaml --soundmap a.soundmap --set listeners.l.placard=m");
    assert_exit(thruwall("check scene.yaml --soundmap a.soundmap --set listeners.l.placard=40"), 1,
                "");
}

TEST(a_render_follows_the_listener_across_the_map)
{
    write_scene("[0, 0, 0]", "{0.4: [2, -8, 0], 0.5: [2, 8, 0]}", WALL_BY_HALVES);
    thruwall_ok("scan scene.yaml --grid y=-8:8:16 --bake a.soundmap");
    thruwall_ok("render scene.yaml --soundmap a.soundmap --duration 1.2 --rate 16000 --set "
                "settings.quieter_s=0.01 -o heard.wav");
    sound heard = load_sound("heard.wav"), before = heard, after = heard;
    before.frames = after.frames = 4800;
    before.samples += (size_t)800 * heard.channels;
    after.samples += (size_t)12800 * heard.channels;
    assert_near(sound_level_db(before) - sound_level_db(after), 30, 1);
}

TEST(phantoms_share_a_baked_loss_and_add_nothing_to_it)
{
    const char *cases = "scan screen --diffraction btm --format csv --grid y=0.8:2.8:1";
    csv traced = csv_of(thruwall_ok("%s", cases));
    thruwall_ok("%s --bake a.soundmap", cases);
    const char *map = "--soundmap a.soundmap --set settings.phantoms";
    for (int on = 0; on < 2; on++) {
        csv mapped = csv_of(thruwall_ok("%s %s=%s", cases, map, on ? "true" : "false"));
        for (size_t band = 0; band < TW_COUNT(losses); band++)
            assert_same_column(mapped, traced, losses[band], 1e-3);
        assert_same_column(mapped, traced, "azimuth_deg", 0.1);
    }
    const char *paths = "trace screen --listener shadowed --table paths --format csv";
    ck_assert_uint_eq(csv_of(thruwall_ok("%s %s=true", paths, map)).rows,
                      csv_of(thruwall_ok("%s", paths)).rows);
    assert_exit(thruwall("%s %s=true --set screens.baffle.width_m=3", cases, map), 2,
                "other screens");
}

TEST(phantoms_bring_the_sound_round_a_screen_to_a_black_image)
{
    write_grey_png("a.png", 1, 1, (const unsigned char[]){0});
    write_file("scene.yaml", read_file(source_path("scenes/screen.yaml"), NULL));
    const char *map =
        "--listener shadowed --diffraction btm --model soundmap --set "
        "settings.occlusion_gain=0 --set settings.phantoms=true --set "
        "'sources.talker.soundmap={image: a.png, box: {min: [2, -9, 0], max: [9, 9, 3]}}'";
    assert_same_column(trace_scene(map), trace_scene("--listener shadowed --diffraction btm"),
                       "loss_db", 0.5);
}
