#include "support/scenes.h"
#include "support/sound.h"

#include <math.h>
#include <sndfile.h>

static const char *const models[] = {"physical", "game", "stock"};

TEST_LOOP(an_unobstructed_source_without_distance_is_bit_exact, i, TW_COUNT(models))
{
    sound dry = sound_of_signal("white", 0.3, 44100);
    dry.samples[5] = -0.0F;
    save_sound("dry.wav", dry, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    thruwall_ok("render booth --listener open --signal dry.wav --no-distance --model %s -o wet.wav",
                models[i]);
    sound wet = load_sound("wet.wav");
    ck_assert_int_eq(wet.rate_hz, 44100);
    ck_assert_uint_eq(wet.frames, dry.frames);
    ck_assert_mem_eq(wet.samples, dry.samples, dry.frames * sizeof(float));
}

TEST(each_source_arrives_after_its_start_and_its_flight_at_one_over_r)
{
    write_file("scene.yaml", "thruwall: 1\nlisteners: [{name: l, position: [0, 0, 0]}]\nsources:\n"
                             "- {name: a, position: [3.43, 0, 0], signal: impulse}\n"
                             "- {name: b, position: [0, 6.86, 0], signal: impulse, start_s: 0.5, "
                             "gain_db: -20}\n"
                             "- {name: c, position: [0, 0, 0], signal: impulse, start_s: 0.25, "
                             "min_distance_m: 2}\n"
                             "- {name: d, position: [0, 0, 3.43], signal: impulse, start_s: 0.1, "
                             "attenuation: {0: 1, 6.86: 0}}\n");
    thruwall_ok("render scene.yaml -o out.wav");
    sound out = load_sound("out.wav");
    ck_assert_uint_eq(out.frames, 72000);
    assert_near(out.samples[480], 1 / 3.43, 1e-5);
    assert_near(out.samples[24000 + 960], 0.1 / 6.86, 1e-5);
    assert_near(out.samples[12000], 0.5, 1e-5);
    assert_near(out.samples[4800 + 480], 0.5, 1e-5);
}

TEST(a_file_loops_for_the_duration_unless_told_not_to)
{
    sound stereo = silent_sound(800, 2, 8000);
    stereo.samples[0] = 0.5F;
    save_sound("tick.wav", stereo, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    write_scene("[0, 0, 0]", "[1, 0, 0]", "");
    const char *render =
        "render scene.yaml --set sources.s.signal=tick.wav --no-distance -o out.wav";
    assert_exit(thruwall("%s --duration 1", render), 0, "has 2 channels");
    assert_near(load_sound("out.wav").samples[7200], 0.25, 0);
    thruwall_ok("%s --duration 1 --set sources.s.loop=false", render);
    sound once = load_sound("out.wav");
    ck_assert_uint_eq(once.frames, 8000);
    assert_near(once.samples[7200], 0, 0);
}

TEST(two_sources_of_pink_noise_add_as_energy)
{
    write_scene("[1, 0, 0]", "[0, 0, 0]", "");
    thruwall_ok("render scene.yaml -o one.wav");
    thruwall_ok("render scene.yaml -o two.wav --set "
                "'sources=[{name: a, position: [1, 0, 0]}, {name: b, position: [0, 1, 0]}]'");
    assert_near(sound_level_db(load_sound("two.wav")) - sound_level_db(load_sound("one.wav")),
                10 * log10(2), 0.15);
}

TEST(a_failed_render_leaves_earlier_outputs_whole)
{
    sound bad = silent_sound(48000, 1, 48000);
    bad.samples[40000] = NAN;
    save_sound("nan.wav", bad, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    write_file("text.wav", "not audio");
    write_file("out.wav", "earlier");
    assert_exit(thruwall("render drawer --signal nan.wav -o out.wav"), 2, "nan.wav");
    assert_exit(thruwall("render drawer --signal text.wav -o out.wav"), 2, "text.wav");
    assert_exit(thruwall("render drawer --listener armchiar -o out.wav"), 2, "mean 'armchair'");
    assert_exit(thruwall("render drawer -o out.wav --open out.wav"), 2, "two outputs");
    assert_exit(thruwall("render drawer -o out.wav --open no/open.wav"), 2, "folder");
    ck_assert_str_eq(read_file("out.wav", NULL), "earlier");

    thruwall_ok("signal tone --duration 0.1 -o tone.wav");
    assert_exit(thruwall("render drawer --signal tone.wav -o ./tone.wav"), 2,
                "overwrite this input");
}

TEST(memory_does_not_grow_with_the_length_of_a_render)
{
    const char *render = "render booth --listener glass --model stock --rate 8000 -o out.wav";
    long short_kib = thruwall("%s --duration 10", render).peak_kib;
    cli_outcome long_run = thruwall("%s --duration 1000", render); /* 32 MB of samples */
    ck_assert_int_eq(long_run.status, 0);
    ck_assert_int_lt(long_run.peak_kib, short_kib + 8192);
}
