/* A render keeps its length, so it must say when that cuts the reverb short. */
#include "support/scenes.h"

#define HALL "render hall --reverb --rate 12000 -o out.wav "

/* The hall takes about 2 s to fall by 60 dB. */
static const struct {
    const char *options, *words;
} cut[] = {
    {"", "its tail is cut; give a --duration beyond that"},
    {"--duration 0.8 --binaural", "give a longer --duration"},
    {"--duration 0.8 --set sources.shot.loop=true", "give a longer --duration"},
    {"--signal shot.wav", "--set sources.NAME.loop=false"},
    {"--signal shot.wav --duration 0.8", "give a longer --duration"},
};

TEST_LOOP(a_tail_that_is_cut_gets_a_warning, i, TW_COUNT(cut))
{
    thruwall_ok("signal white --duration 0.1 --rate 12000 -o shot.wav");
    assert_exit(thruwall(HALL "%s", cut[i].options), 0, cut[i].words);
}

TEST(reflections_that_are_cut_get_a_warning)
{
    thruwall_ok("signal white --duration 0.1 --rate 12000 -o shot.wav");
    const char *command = "render yard --reflections --signal shot.wav -o out.wav";
    assert_exit(thruwall("%s", command), 0, "its tail is cut");
    ck_assert_str_eq(thruwall("%s --duration 0.5", command).err, "");
}

TEST(steady_sound_of_a_chosen_length_gets_no_warning)
{
    ck_assert_str_eq(thruwall(HALL "--signal white --duration 0.5").err, "");
    ck_assert_str_eq(thruwall(HALL "--signal pink --duration 0.5 --set sources.shot.loop=true").err,
                     "");
}

TEST(an_impulse_sounds_once_and_rings_out_even_from_a_source_that_loops)
{
    ck_assert_str_eq(
        thruwall(HALL "--signal impulse --duration 3 --set sources.shot.loop=true").err, "");
    csv times = csv_of(thruwall_ok("decay out.wav --range 1000:1000 --format csv"));
    csv theory = csv_of(thruwall_ok("probe hall --range 1000:1000 --format csv"));
    double t60_s = csv_number(theory, 0, "t60_s");
    assert_near(csv_number(times, 0, "t30_s"), t60_s, 0.05 * t60_s);
}
