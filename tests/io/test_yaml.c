#include "support/test.h"

#include "io/yaml.h"

#include <string.h>

static tw_arena arena;

static tw_status parse(const char *text, tw_node *root)
{
    return tw_yaml_parse(&arena, "a.yaml", text, strlen(text), root, &test_error);
}

static const char *const refused[][2] = {
    {"a: 1\nb: 2\na: 3\n", "a.yaml:3:1: the key 'a' is repeated from line 1"},
    {"a: [1, 2\nb: 3\n", "a.yaml:2:2: this is not valid YAML"},
    {"a:\n\tb: 1\n", "indent with spaces"},
    {"x: 1\na:\xc2\xa0[1]\ny: 2\n", "no-break spaces"},
    {"a: 1\n---\nb: 2\n", "a.yaml:2:1: a second document"},
    {"a: 1\nb: caf\xe9\n", "a.yaml:2: this is not UTF-8"},
    {"a: &x [*x]\n", "no finished anchor"},
    {"[1]: 2\n", "a key must be plain text"},
    {"a: \"x\\0y\"\n", "NUL"},
    {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]", "limit of 32"},
    {"a: &a [1]\nb: {<<: *a}\n", "a.yaml:2:5: the merge key << takes a map"},
    {"a: &a {x: 1}\nb: {<<: *a, <<: *a}\n", "the key '<<' is repeated"},
    {"a: &a {x: 1}\nb: {<<: *a, x: 2, x: 3}\n", "the key 'x' is repeated"},
    {"{\"a\": \"\\ud83d\\udeaa\",\n \"b\": \"\\ud83d!\"}", "a.yaml:2:10: this is not valid"},
    {"{\"a\": \"\\ud83d\\udeaa\", \"a\": 1}", "a.yaml:1:23: the key 'a' is repeated"},
};

TEST_LOOP(bad_yaml_is_refused_with_its_place, i, TW_COUNT(refused))
{
    tw_node root;
    assert_bad_input(parse(refused[i][0], &root), refused[i][1]);
}

TEST(an_alias_bomb_is_refused)
{
    const char *text = "a0: &a0 [x, x]\n";
    for (int i = 1; i < 40; i++)
        text = test_format("%sa%d: &a%d [*a%d, *a%d]\n", text, i, i, i - 1, i - 1);
    tw_node root;
    assert_bad_input(parse(text, &root), "aliases expand");
}

TEST(an_override_changes_one_place_and_not_its_alias_or_the_old_tree)
{
    tw_node old, root;
    assert_ok(parse("list: [{name: a.b, box: &box {size: 1}}, {name: a, box: *box}]", &old));
    root = old;
    assert_ok(tw_yaml_override(&arena, "list.a.b.box.size=2", &root, &test_error));
    assert_ok(tw_yaml_override(&arena, "new.key=[1, 2]", &root, &test_error));

    const tw_node *items = tw_node_get(&root, "list")->items;
    ck_assert_str_eq(tw_node_get(tw_node_get(&items[0], "box"), "size")->text, "2");
    ck_assert_str_eq(tw_node_get(tw_node_get(&items[1], "box"), "size")->text, "1");
    ck_assert_uint_eq(tw_node_get(tw_node_get(&root, "new"), "key")->count, 2);
    const tw_node *old_box = tw_node_get(tw_node_get(&old, "list")->items, "box");
    ck_assert_str_eq(tw_node_get(old_box, "size")->text, "1");

    assert_ok(tw_yaml_override(&arena, "list.a.b=null", &root, &test_error));
    ck_assert_uint_eq(tw_node_get(&root, "list")->count, 1);
}

static const char *const bad_overrides[][2] = {
    {"list.wal.x=1", "named 'wal' (did you mean 'wall'?)"},
    {"list.wall.name.x=1", "is a single value"},
    {"list", "should be KEY=VALUE"},
    {"a..b=1", "joined by dots"},
    {"a=[1", "not valid YAML"},
};

TEST_LOOP(a_bad_override_is_refused, i, TW_COUNT(bad_overrides))
{
    tw_node root;
    assert_ok(parse("list: [{name: wall}]", &root));
    assert_bad_input(tw_yaml_override(&arena, bad_overrides[i][0], &root, &test_error),
                     bad_overrides[i][1]);
}

static const char *pairs_of(const tw_node *map)
{
    const char *text = "";
    for (size_t i = 0; i < map->count; i++)
        text =
            test_format("%s%s=%s ", text, tw_node_key(map, i)->text, tw_node_value(map, i)->text);
    return text;
}

static const char *const merges[][2] = {
    {"{<<: *a, y: 9, w: 0}", "x=1 y=9 w=0 "},
    {"{y: 9, <<: *a}", "y=9 x=1 "},
    {"{<<: [*a, *b]}", "x=1 y=2 z=4 "},
    {"{<<: [*b, *a]}", "y=3 z=4 x=1 "},
    {"{<<: {<<: *b, z: 5}}", "y=3 z=5 "},
    {"{!!merge <<: *a}", "x=1 y=2 "},
    {"{<<: []}", ""},
    {"{'<<': 1, v: <<}", "<<=1 v=<< "},
};

TEST_LOOP(own_keys_win_over_merged_ones_and_earlier_maps_over_later, i, TW_COUNT(merges))
{
    tw_node root;
    assert_ok(
        parse(test_format("a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: %s", merges[i][0]), &root));
    ck_assert_str_eq(pairs_of(tw_node_get(&root, "c")), merges[i][1]);
    ck_assert_str_eq(pairs_of(tw_node_get(&root, "a")), "x=1 y=2 ");
}

TEST(a_bomb_of_merge_keys_is_refused)
{
    const char *text = "a0: &a0 {x: 1}\n";
    for (int i = 1; i < 40; i++)
        text = test_format("%sa%d: &a%d {<<: [*a%d, *a%d]}\n", text, i, i, i - 1, i - 1);
    tw_node root;
    assert_bad_input(parse(text, &root), "expand to more than the limit");
}

TEST(a_surrogate_pair_is_one_character_and_moves_nothing_after_it)
{
    tw_node root;
    assert_ok(
        parse("{\"\\uD83D\\uDEAA\": \"\\\"\\udbff\\udfff\\u00e9\", \"b\": \"\\\\ud83d\\\\udeaa\"}",
              &root));
    ck_assert_str_eq(pairs_of(&root), "\U0001F6AA=\"\U0010FFFF\u00e9 b=\\ud83d\\udeaa ");
    ck_assert_uint_eq(tw_node_key(&root, 1)->column, 42);

    assert_ok(parse("a: '\"\\ud83d\\udeaa\"'", &root));
    ck_assert_str_eq(pairs_of(&root), "a=\"\\ud83d\\udeaa\" ");
}
