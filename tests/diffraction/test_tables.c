#include "support/command.h"
#include "support/csv.h"

#include "base/units.h"
#include "diffraction/btm.h"

#include <stdlib.h>
#include <string.h>

static csv reference(const char *name)
{
    return csv_of(read_file(source_path(test_format("reference/diffraction/%s.csv", name)), NULL));
}

static csv compare(const char *obstacle, const char *name, const char *options)
{
    return csv_of(thruwall_ok("compare %s --cases %s/%s.csv --format csv %s", obstacle,
                              source_path("reference/diffraction"), name, options));
}

static const char *const columns[][4] = {
    {"wedge", "wedge", "btm_db", "il_db"},    {"wedge", "wedge", "utd_db", "utd_inf_il_db"},
    {"wedge", "wedge", "ka_db", "ka_db"},     {"door", "door", "btm_db", "il_db"},
    {"door", "door", "utd_db", "utd_il_db"},  {"door", "door_bands", "btm_db", "il_db"},
    {"door", "door_bands", "ka_db", "ka_db"}, {"door", "door_bands", "utd_db", "utd_il_db"},
};

TEST_LOOP(a_model_matches_every_row_of_its_table, i, TW_COUNT(columns))
{
    csv theirs = reference(columns[i][1]), ours = compare(columns[i][0], columns[i][1], "");
    ck_assert_uint_eq(ours.rows, theirs.rows);
    for (size_t row = 0; row < ours.rows; row++) {
        /* In D05 an apex sits on an edge's very end, where UTD is not defined. */
        if (strcmp(columns[i][2], "utd_db") == 0 && strcmp(csv_text(ours, row, "id"), "D05") == 0)
            continue;
        double expected_db = csv_number(theirs, row, columns[i][3]);
        if (isinf(expected_db))
            ck_assert_str_eq(csv_text(ours, row, columns[i][2]), "");
        else
            assert_near(csv_number(ours, row, columns[i][2]), expected_db, 0.01);
    }
}

TEST(steam_matches_steam_audio)
{
    csv table = reference("steam_deviation");
    for (size_t row = 0; row < table.rows; row++) {
        double turn = tw_radians(csv_number(table, row, "angle_deg")), tau;
        tw_wedge wedge = {{1, 0, 0}, {2, TW_PI + turn, 0}, -INFINITY, INFINITY, 2 * TW_PI};
        tw_frequencies at = tw_frequencies_round(csv_number(table, row, "f_hz"), 0, 343);
        tw_diffraction_steam.wedge(&wedge, &at, &tau);
        assert_near(tw_loss_db(tau), csv_number(table, row, "loss_db"), 0.001);
    }
    ck_assert_uint_gt(table.rows, 200);
}

/* The path turns at the right jamb, and nowhere else is it shorter. */
TEST(steam_matches_steam_audio_through_a_doorway)
{
    csv table = reference("steam_deviation");
    size_t checked = 0;
    for (size_t row = 0; row < table.rows; row++) {
        double half_turn = tw_radians(csv_number(table, row, "angle_deg")) / 2, tau;
        if (cos(half_turn) < 0.01)
            continue;
        tw_rectangle door = {{0.5 + sin(half_turn), -cos(half_turn), 1},
                             {0.5 + 2 * sin(half_turn), 2 * cos(half_turn), 1},
                             .width_m = 1,
                             .height_m = 2};
        tw_frequencies at = tw_frequencies_round(csv_number(table, row, "f_hz"), 0, 343);
        tw_diffraction_steam.aperture(&door, &at, &tau);
        assert_near(tw_loss_db(tau), csv_number(table, row, "loss_db"), 0.001);
        checked++;
    }
    ck_assert_uint_gt(checked, 200);
}

TEST(the_summary_of_the_forty_door_pairs_gives_the_known_errors)
{
    csv summary = compare("door", "door_bands", "--table summary");
    size_t ka = csv_find(summary, "model", "ka") + 3, utd = csv_find(summary, "model", "utd") + 3;
    ck_assert_str_eq(csv_text(summary, ka, "band_hz"), "");
    assert_near(csv_number(summary, ka, "rms_db"), 1.26, 0.005);
    assert_near(csv_number(summary, utd, "rms_db"), 1.08, 0.005);
    assert_near(csv_number(summary, utd, "cap_db"), 25, 0);
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void components_of_row(csv table, size_t row, bool is_door, tw_components *components)
{
    double v[9] = {0};
    for (size_t i = 0; i < (is_door ? 6 : 9); i++)
        v[i] = csv_number(table, row, table.cells[2 + i]);
    if (is_door)
        tw_components_of_aperture(
            &(tw_rectangle){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, 0.9, 2.1, .on_floor = false},
            components);
    else
        tw_components_of_wedge(&(tw_wedge){{v[0], tw_radians(v[1]), v[2]},
                                           {v[3], tw_radians(v[4]), v[5]},
                                           v[6],
                                           v[7],
                                           tw_radians(v[8])},
                               components);
}

/* The tables hold every kind of boundary, and the response is read at each row's frequency. */
TEST_LOOP(the_impulse_response_has_the_spectrum_of_the_tables, is_door, 2)
{
    enum { RATE_HZ = 48000, FRAMES = RATE_HZ / 2 };
    csv table = reference(is_door ? "door" : "wedge");
    double *errors_db = test_alloc(table.rows, sizeof *errors_db), *response = NULL;
    size_t count = 0;
    tw_components components = {0};
    for (size_t row = 0; row < table.rows; row++) {
        if (!response || strcmp(csv_text(table, row, "id"), csv_text(table, row - 1, "id")) != 0) {
            response = test_alloc(FRAMES, sizeof *response);
            components_of_row(table, row, is_door, &components);
            tw_btm_impulse(&components, RATE_HZ / 343.0, response, FRAMES);
        }
        double hz = csv_number(table, row, "f_hz");
        double complex sum = 0, step = cexp(-2 * I * TW_PI * hz / RATE_HZ);
        for (size_t i = FRAMES; i-- > 0;)
            sum = sum * step + response[i];
        ck_assert(isfinite(cabs(sum)));
        if (hz <= 4000)
            errors_db[count++] = fabs(-20 * log10(cabs(sum) * components.direct_m) -
                                      csv_number(table, row, "il_db"));
    }
    qsort(errors_db, count, sizeof *errors_db, by_size);
    assert_near(errors_db[count / 2], 0, 0.001);
    assert_near(errors_db[count - 1], 0, 0.01);
}
