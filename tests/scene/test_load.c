#include "support/scenes.h"

#include "base/file.h"
#include "scene/scene.h"

#include <ctype.h>

#define BOX "box: {min: [1, -1, 0], max: [1.1, 1, 2]}"

static tw_status load(const char *path, const char *override)
{
    tw_scene *scene = NULL;
    tw_scene_request request = {path, &override, override != NULL, .folder = NULL};
    tw_status status = tw_scene_load(&request, NULL, &scene, &test_error);
    tw_scene_close(scene);
    return status;
}

static const char *const bad_sections[][2] = {
    {"solids: [{name: w, material: concret, " BOX "}]",
     "scene.yaml:4:30: unknown material 'concret' (did you mean 'concrete_150mm'?)"},
    {"solid: []", "scene.yaml:4:1: unknown key 'solid' in a scene (did you mean 'solids'?)"},
    {"solids: {name: w}", "solids should be a list"},
    {"solids: [{name: w, " BOX "}]", "needs the key 'material'"},
    {"solids: [{name: w, material: curtain, box: {min: [1, 0, 0], max: [1, 1, 1]}}]", "in x"},
    {"solids: [{name: w, material: curtain, thickness: 15cm, " BOX "}]", "not '15cm'"},
    {"solids: [{name: w, material: curtain, " BOX "}, {name: w}]", "two solids are named 'w'"},
    {"solids: [{name: w, material: curtain, mesh: none.obj}]", "scene.yaml:4:45: none.obj"},
    {"materials: [none.csv]", "scene.yaml:4:13: none.csv"},
    {"materials: [{name: m, loss_db: {125: 20,5, 250: 30}}]", "decimal point"},
    {"materials: [{name: m, loss_db: {130: 20}}]", "130"},
    {"materials: [{name: m, loss_db: [20, 30]}]", "name its bands"},
    {"materials: [{name: m, loss_db: nan}]", "should be a number"},
    {"materials: [{name: m, loss_db: 20, leak: 2}]", "leak"},
    {"settings: {rays: 0}", "rays should be from 1 to 256"},
    {"settings: {rays: 2.5}", "whole number"},
    {"settings: {model: gmae}", "did you mean 'game'"},
    {"settings: {compensate: maybe}", "true or false"},
};

TEST_LOOP(a_bad_section_is_refused_with_its_place_and_cause, i, TW_COUNT(bad_sections))
{
    write_scene("[0, 0, 1]", "[2, 0, 1]", bad_sections[i][0]);
    assert_bad_input(load("scene.yaml", NULL), bad_sections[i][1]);
    assert_contains(test_error.message, "scene.yaml:4:");
}

static const char *const bad_ends[][2] = {
    {"sources.s.position=[1,5, 0, 1]", "with decimal points"},
    {"sources.s.position={2: [0, 0, 0], 1: [1, 1, 1]}", "must rise"},
    {"sources.s.signal=pnik", "did you mean 'pink'"},
    {"sources.s.signal=gone.wav", "no audio file gone.wav"},
    {"sources.s.ignore=[sofa]", "unknown solid 'sofa'"},
    {"listeners.l.placard=glas_6mm", "did you mean 'glass_6mm'"},
    {"listeners=[]", "a scene needs one"},
};

TEST_LOOP(a_bad_source_or_listener_is_refused, i, TW_COUNT(bad_ends))
{
    write_scene("[0, 0, 1]", "[2, 0, 1]", "");
    assert_bad_input(load("scene.yaml", bad_ends[i][0]), bad_ends[i][1]);
}

TEST(a_file_that_is_no_scene_of_ours_says_why)
{
    write_file("empty.yaml", "");
    assert_bad_input(load("empty.yaml", NULL), "the file is empty");
    write_file("new.yaml", "thruwall: 2\nportals: []\n");
    assert_bad_input(load("new.yaml", NULL), "install a newer thruwall");
    assert_bad_input(load("both", NULL), "did you mean 'booth'");
    assert_bad_input(load("./booth", NULL), "cannot open");
}

TEST(paths_are_relative_to_the_scene_file)
{
    assert_ok(tw_make_folder("level/lab", &test_error));
    write_file("level/lab/doors.csv", "name,125,250,500\noak,21,22,23\npine,11,12,13\n");
    write_file("level/a.json", "{\"thruwall\": 1, \"materials\": [\"lab/doors.csv\"],"
                               "\"sources\": [{\"name\": \"s\", \"position\": [0, 0, 0]}],"
                               "\"listeners\": [{\"name\": \"l\", \"position\": [1, 0, 0]}]}");
    assert_ok(load("level/a.json", "listeners.l.placard=oak"));
    assert_ok(load("level/a.json", "listeners.l.placard=lab/doors.csv:pine"));
}

static const char *default_text(const tw_setting *setting, double value)
{
    if (setting->type == TW_SETTING_CHOICE)
        return setting->choices[(int)value];
    if (setting->type == TW_SETTING_NAME)
        return "none";
    if (setting->type == TW_SETTING_FLAG)
        return value != 0 ? "true" : "false";
    return isinf(value) ? "none" : test_format("%g", value);
}

TEST(the_manual_gives_every_setting_as_the_table_does)
{
    const char *manual = read_file(source_path("docs/models.md"), NULL);
    for (const tw_setting *setting = tw_setting_table; setting->key; setting++) {
        const char *defaults = default_text(setting, setting->usual);
        if (setting->in_games != setting->usual)
            defaults = test_format("%s, %s", defaults, default_text(setting, setting->in_games));
        assert_contains(manual, test_format("| `%s` | %s | %c%s |", setting->key, defaults,
                                            toupper(setting->help[0]), setting->help + 1));
    }
}
