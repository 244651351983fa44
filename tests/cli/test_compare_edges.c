#include "support/scenes.h"
#include "support/sound.h"

#include "base/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const mistakes[][2] = {
    {"wedge --receiver 0,90,0", "the receiver is on the edge"},
    {"wedge --open-angle 270 --source 1,300,0", "the source is inside the wedge"},
    {"wedge --receiver 2,50,0", "the receiver is at the source"},
    {"wedge --edge 2:1", "from z1 up to z2"},
    {"wedge --sweep r_r=1:0:0.5", "at r_r = 0: the receiver is on the edge"},
    {"wedge --frequency 0", "--frequency needs a number"},
    {"wedge --sweep f_hz=0:100:50", "the frequency should be from"},
    {"door --sweep f_hz=1e-160:1e155", "the frequency should be from"},
    {"wedge --source 1,2", "needs 3 numbers"},
    {"door --receiver 0.45,0,1", "in the plane of the edges"},
    {"door --receiver 0,-1,1", "on one side"},
    {"door --receiver inf,1,1", "must be within"},
    {"door --sweep x=0:1:0.1", "choose from f_hz, sx"},
    {"door --sweep rx=0:1:0", "never get"},
    {"door --sweep rx=0:1:0.5 --impulse a.wav", "of one geometry"},
    {"door --tolerance 1,500=2", "no band of the summary"},
    {"door --rms", "--rms needs --tolerance"},
    {"screen --floor --receiver 0,1,-1", "under the floor"},
};

TEST_LOOP(a_bad_geometry_gets_a_clear_error, i, TW_COUNT(mistakes))
{
    assert_exit(thruwall("compare %s", mistakes[i][0]), 2, mistakes[i][1]);
}

static const char *const bad_files[][2] = {
    {"sx,sy,sz,rx,ry,rz,f_hz\n0,-1,1,0,1,1,0\n", "c.csv:2: the frequency"},
    {"sx,sy,sz,rx,ry,rz,f_hz\n0,-1,1,0,1,nan,100\n", "c.csv:2: rz should be a number"},
    {"sx,sy,sz,rx,ry,rz,f_hz\n0,-1,1,5,0,1,1,100\n", "c.csv:2: this row has 8 cells"},
    {"sx,sy,sz,rx,ry,f_hz\n0,-1,1,0,1,100\n", "no column 'rz'"},
    {"sx,sy,sz,rx,ry,rz,f_hz,band_hz\n0,-1,1,0,1,1,100,100\n", "both f_hz and band_hz"},
    {"sx;sy;sz;rx;ry;rz;f_hz\n0;-1;1,5;0;1;1;2.800\n", "may be thousands"},
    {"sx,sy,sz,rx,ry,rz\n", "no rows"},
};

TEST_LOOP(a_bad_cases_file_gets_a_clear_error, i, TW_COUNT(bad_files))
{
    write_file("c.csv", bad_files[i][0]);
    assert_exit(thruwall("compare door --cases c.csv"), 2, bad_files[i][1]);
}

TEST(a_file_from_a_spreadsheet_gives_what_options_do)
{
    write_file("c.csv", "Doors, second floor\r\n\r\nID;SX;SY;SZ;RX;RY;RZ;Width (m);f_hz;remark\r\n"
                        "1;0;-2;1,5;2,5;2;1,5;1,2;500;wide\r\n");
    ck_assert_str_eq(
        thruwall_ok("compare door --cases c.csv --format csv"),
        thruwall_ok("compare door --receiver 2.5,2,1.5 --width 1.2 --frequency 500 --format csv"));
}

TEST(a_tolerance_makes_a_verdict_of_the_summary)
{
    thruwall_ok("compare wedge --diffraction utd --tolerance 0.1 --junit j.xml");
    assert_contains(read_file("j.xml", NULL), "name=\"utd, 705 Hz\"");
    assert_exit(thruwall("compare wedge --diffraction ka --tolerance 1.5"), 1, "");
    thruwall_ok("compare wedge --diffraction ka --tolerance 1.5 --rms");
    assert_exit(thruwall("compare wedge --tolerance 1.5 --rms"), 1, "");
}

TEST(extremes_print_no_nan)
{
    static const char *const extremes[] = {"wedge --open-angle 1",
                                           "wedge --open-angle 180",
                                           "wedge --source 1e-8,0,0 --frequency 1e6",
                                           "door --receiver 9,1,9 --source 9,-1,9 --cap 1000",
                                           "door --width 1e-6 --frequency 0.01",
                                           "screen --floor --source 0,-1e-8,0 --width 1e5"};
    for (size_t i = 0; i < TW_COUNT(extremes); i++) {
        /* JSON has every table and remark. A number that is not finite would be null. */
        const char *all = thruwall_ok("compare %s --format json", extremes[i]),
                   *key = "\"btm_db\":";
        assert_contains(all, key);
        for (const char *at = all; (at = strstr(at, key)); at++) {
            char *end;
            assert_near(strtod(at + strlen(key), &end), 0, 999);
            ck_assert_ptr_ne(end, at + strlen(key));
        }
        ck_assert(!strcasestr(all, "nan") && !strcasestr(all, "inf"));
    }
}

TEST(the_impulse_response_of_a_flat_wall_is_the_sound_and_its_image)
{
    thruwall_ok(
        "compare wedge --open-angle 180 --source 3.43,90,0 --receiver 6.86,90,0 --impulse h.wav "
        "--rate 8000 --plot h.svg");
    sound response = load_sound("h.wav");
    assert_near(response.samples[80], 1 / 3.43, 1e-6);
    assert_near(response.samples[240], 1 / 10.29, 1e-6);
    ck_assert(tw_file_exists("h.svg"));
}
