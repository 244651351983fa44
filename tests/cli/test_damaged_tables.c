/* A property: whatever slip damages one cell, row or separator of a table, a failing verdict never
 * turns into a pass. Each table fails only through one specimen or position, and only just, so
 * that to lose it, or its worst band, would pass. */
#include "support/command.h"

#include "base/random.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BANDS = 16, SPECIMENS = 3, CULPRIT = 1, WORST_BAND = 7, MAX_CELLS = BANDS + 1 };

static const char *const labels[BANDS] = {"100",  "125",  "160",  "200", "250",  "315",
                                          "400",  "500",  "630",  "800", "1000", "1250",
                                          "1600", "2000", "2500", "3150"};

typedef enum subject { PLACARDS, LEVELS, DECAY_TIMES, SUBJECTS } subject;

typedef struct table {
    size_t rows, columns;
    const char *cells[MAX_CELLS][MAX_CELLS];
    const char *after[MAX_CELLS][MAX_CELLS]; /* the separator, or the end of the line */
} table;

/* The reference curve of ISO 717-1, which rates 54 and allows no shortfall in any one band beyond
 * the 2 dB that all of them then have. */
static const double contour_db[BANDS] = {33, 36, 39, 42, 45, 48, 51, 52,
                                         53, 54, 55, 56, 56, 56, 56, 56};

static double value_of(subject kind, size_t specimen, size_t band, bool is_sound)
{
    bool is_worst = !is_sound && specimen == CULPRIT && band == WORST_BAND;
    if (kind == PLACARDS)
        return contour_db[band] - (is_worst ? 6 : 0);
    if (kind == LEVELS)
        return 95 - contour_db[band] + (is_worst ? 12 : 0);
    return is_worst ? 0.1 : 0.5;
}

static table make_table(subject kind, bool is_long, const char *separator, bool is_sound)
{
    static const char *const names[SPECIMENS] = {"north", "east", "west"};
    table made = {.rows = (is_long ? BANDS : SPECIMENS) + 1,
                  .columns = (is_long ? SPECIMENS : BANDS) + 1};
    for (size_t row = 0; row < made.rows; row++) {
        for (size_t column = 0; column < made.columns; column++) {
            size_t band = is_long ? row : column, specimen = is_long ? column : row;
            made.cells[row][column] =
                band == 0 ? (specimen > 0 ? names[specimen - 1]
                             : is_long    ? "Hz"
                                          : "name")
                : specimen == 0
                    ? labels[band - 1]
                    : test_format("%g", value_of(kind, specimen - 1, band - 1, is_sound));
            made.after[row][column] = column + 1 < made.columns ? separator : "\n";
        }
    }
    return made;
}

static void save(const char *path, const table *cells)
{
    const char *text = "";
    for (size_t row = 0; row < cells->rows; row++)
        for (size_t column = 0; column < cells->columns; column++)
            text =
                test_format("%s%s%s", text, cells->cells[row][column], cells->after[row][column]);
    write_file(path, text);
}

static size_t pick(tw_random *random, size_t count)
{
    return (size_t)(tw_random_bits(random) >> 33) % count;
}

static const char *slip(size_t kind, const char *text)
{
    static const char *const instead[] = {"", "n/a", "-", "0", "#DIV/0!", "#N/A", "tbd", "NaN"};
    static const char *const round[][2] = {
        {"~", ""}, {"", "?"}, {"(", ")"}, {"ca. ", ""},   {"", "O"},   {"#", ""}, {"\"", ""},
        {"'", ""}, {"<", ""}, {">", ""},  {"", " dB(A)"}, {"", " ms"}, {"", "%"}, {"", ",0"}};
    kind %= TW_COUNT(instead) + TW_COUNT(round);
    if (kind < TW_COUNT(instead))
        return instead[kind];
    kind -= TW_COUNT(instead);
    return test_format("%s%s%s", round[kind][0], text, round[kind][1]);
}

/* Half of the damage is aimed at the one cell that fails. */
static void damage(table *cells, bool is_long, tw_random *random)
{
    static const char *const marks[] = {"", ",", ";", "\t", " ", "|", "\n", ",,", ";;", "\t\t"};
    size_t row = is_long ? WORST_BAND + 1 : CULPRIT + 1,
           column = is_long ? CULPRIT + 1 : WORST_BAND + 1;
    if (pick(random, 2))
        *(pick(random, 2) ? &row : &column) = 0;
    else if (pick(random, 2))
        row = pick(random, cells->rows), column = pick(random, cells->columns);
    size_t kind = pick(random, 1000), what = pick(random, 6);
    const char *mark = marks[pick(random, TW_COUNT(marks))];
    for (size_t i = 0; i < MAX_CELLS; i++) {
        bool is_in_row = i < cells->columns, is_in_column = i < cells->rows;
        if ((what == 0 && i == column) || (what == 1 && i > 0 && is_in_row))
            cells->cells[row][i] = slip(kind, cells->cells[row][i]);
        if (what == 2 && i > 0 && is_in_column)
            cells->cells[i][column] = slip(kind, cells->cells[i][column]);
        if ((what == 3 && i == column) || (what == 4 && i + 1 < cells->columns))
            cells->after[row][i] = mark;
        if (what == 5 && i >= column && i > 0 && is_in_row) /* the line is cut short */
            cells->cells[row][i] = cells->after[row][i - 1] = "";
    }
}

static cli_outcome judge(subject kind, const table *cells)
{
    save("judged.csv", cells);
    if (kind == PLACARDS)
        return thruwall("rate judged.csv --require rw>=54");
    return thruwall("insulation --source-room source.csv --receiving-room %s --t60 %s --volume 40 "
                    "--area 10 --require dnt_w>=54",
                    kind == LEVELS ? "judged.csv" : "quiet.csv",
                    kind == LEVELS ? "0.5" : "judged.csv");
}

/* DAMAGE_ROUNDS in the environment makes a longer search. */
TEST_LOOP(no_damage_turns_a_failure_into_a_pass, seed, 2 * SUBJECTS)
{
    static const char *const separators[] = {",", ";", "\t", " "};
    subject kind = seed / 2;
    bool is_long = seed % 2;
    table quiet = make_table(LEVELS, false, ",", true), source = quiet;
    for (size_t band = 1; band <= BANDS; band++)
        source.cells[1][band] = source.cells[2][band] = source.cells[3][band] = "95";
    save("quiet.csv", &quiet);
    save("source.csv", &source);

    table sound = make_table(kind, is_long, ",", true),
          failing = make_table(kind, is_long, ",", false);
    assert_exit(judge(kind, &sound), 0, "");
    assert_exit(judge(kind, &failing), 1, "");

    const char *asked = getenv("DAMAGE_ROUNDS");
    tw_random random = {(uint64_t)seed};
    for (long round = asked ? strtol(asked, NULL, 10) : 60; round > 0; round--) {
        table damaged =
            make_table(kind, is_long, separators[pick(&random, TW_COUNT(separators))], false);
        damage(&damaged, is_long, &random);
        cli_outcome outcome = judge(kind, &damaged);
        ck_assert_msg(outcome.status == 1 || outcome.status == 2, "exit %d for\n%s\n%s",
                      outcome.status, read_file("judged.csv", NULL), outcome.err);
    }
}
