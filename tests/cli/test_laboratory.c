/* The laboratory of reports/rooms.md: from a scene through audio, back to the wall's placard. */
#include "support/response.h"
#include "support/scenes.h"

#include "base/units.h"

enum { MICROPHONES = 3, THIRD_100_HZ = 7 };

/* The lowest usual rate that holds the octave at 4 kHz, to be quick. */
#define RATE "--rate 16000"

/* Records at one microphone in each room, and returns the options that name the files. */
static const char *record(int i)
{
    thruwall_ok("render suite --reverb --listener sending_%d --duration 10 " RATE " -o s%d.wav", i,
                i);
    thruwall_ok("render suite --reverb --listener receiving_%d --duration 10 " RATE " -o r%d.wav",
                i, i);
    thruwall_ok("render suite --reverb --listener receiving_%d --signal impulse --duration 3 " RATE
                " -o impulse.wav "
                "--set sources.speaker.position=[10.1,0.5,0.9]",
                i);
    write_file(test_format("t%d.csv", i),
               thruwall_ok("decay impulse.wav --bands third --format csv"));
    return test_format("--source-room s%d.wav --receiving-room r%d.wav --t60 t%d.csv", i, i, i);
}

TEST(the_virtual_laboratory_gives_the_placard_back)
{
    const char *inputs = "";
    for (int i = 1; i <= MICROPHONES; i++)
        inputs = test_format("%s %s", inputs, record(i));
    csv octaves = csv_of(
        thruwall_ok("insulation%s --volume 55 --area 10 --bands octave --format csv", inputs));

    double placard_db[TW_THIRDS];
    nrc_wall_losses(NRC_INSULATED, placard_db);
    ck_assert_uint_eq(octaves.rows, 6);
    for (size_t row = 0; row < octaves.rows; row++) {
        const double *thirds = placard_db + THIRD_100_HZ + 3 * row;
        double tau = (tw_tau(thirds[0]) + tw_tau(thirds[1]) + tw_tau(thirds[2])) / 3;
        assert_near(csv_number(octaves, row, "r_db"), tw_loss_db(tau), 1);
    }
}

TEST(the_suite_has_hard_rooms_and_distant_microphones)
{
    csv rooms = csv_of(thruwall_ok("trace suite --table rooms --bands third --format csv"));
    ck_assert_uint_eq(rooms.rows, 36);
    for (size_t row = 0; row < rooms.rows; row++)
        ck_assert_double_le(csv_number(rooms, row, "absorption_m2"),
                            0.1 * csv_number(rooms, row, "surface_m2"));
    csv losses = csv_of(thruwall_ok("trace suite --format csv"));
    ck_assert_uint_eq(losses.rows, 36);
    for (size_t row = 0; row < losses.rows; row++)
        ck_assert_double_ge(csv_number(losses, row, "distance_m"), 2);
}

TEST(a_scene_without_rooms_says_why_their_tables_are_empty)
{
    assert_exit(thruwall("trace hall --table rooms"), 0, "declares no `rooms`");
    assert_exit(thruwall("trace hall --table couplings"), 0, "thruwall probe");
    ck_assert_str_eq(thruwall("trace hall").err, "");
    ck_assert_str_eq(thruwall("trace suite --table rooms").err, "");
}

TEST(an_octave_decays_at_the_mean_rate_of_its_thirds)
{
    const char *rooms = "trace suite --table rooms --format csv";
    csv thirds = csv_of(thruwall_ok("%s --bands third --range 200:315", rooms)),
        octave = csv_of(thruwall_ok("%s --bands octave --range 250:250", rooms));
    double rate = 0;
    for (size_t row = 0; row < 3; row++)
        rate += 1 / csv_number(thirds, row, "t60_s") / 3;
    assert_near(csv_number(octave, 0, "t60_s"), 1 / rate, 1e-4);
}
