#include "support/command.h"
#include "support/sound.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool same_bytes(const char *path, const char *other_path)
{
    size_t length, other_length;
    const char *bytes = read_file(path, &length), *other = read_file(other_path, &other_length);
    return length == other_length && memcmp(bytes, other, length) == 0;
}

TEST(a_tone_has_what_its_options_ask)
{
    thruwall_ok("signal tone -o a.wav --duration 0.5 --rate 44100 --level -12 --frequency 11025");
    sound tone = load_sound("a.wav");
    ck_assert_int_eq(tone.rate_hz, 44100);
    ck_assert_int_eq(tone.channels, 1);
    ck_assert_uint_eq(tone.frames, 22050);
    assert_near(tone.samples[1], sqrt(2) * pow(10, -12.0 / 20), 1e-7); /* a quarter of a cycle */
}

TEST(only_another_seed_changes_the_bytes)
{
    thruwall_ok("signal pink -o a.wav --duration 1");
    thruwall_ok("signal pink -o b.wav --duration 1");
    thruwall_ok("signal pink -o c.wav --duration 1 --seed 2");
    ck_assert(same_bytes("a.wav", "b.wav"));
    ck_assert(!same_bytes("a.wav", "c.wav"));
}

TEST(a_failure_leaves_the_old_file_whole)
{
    write_file("a.wav", "old");
    assert_exit(thruwall("signal pinc -o a.wav"), 2, "did you mean 'pink'");
    assert_exit(thruwall("signal pink -o a.wav --level -3"), 2, "would clip");
    assert_exit(thruwall("signal pink -o a.wav --frequency 100"), 2, "only for a tone");
    ck_assert_str_eq(read_file("a.wav", NULL), "old");
}

TEST(outputs_that_cannot_hold_it_are_refused)
{
    assert_exit(thruwall("signal burst -o a.mp3"), 2, "end the name in .wav");
    assert_exit(thruwall("signal burst -o -"), 2, "name a file");
    setenv("GCOV_PREFIX", "/dev/null", 1); /* or the limit would cut `make coverage`'s counts too */
    assert_exit(run_shell("ulimit -f 1; tw signal burst -o a.wav"), 3, "File too large");
}
