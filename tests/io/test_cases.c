#include "io/table/cases.h"
#include "support/test.h"

static const char *const keys[] = {"x", "y", NULL};

/* The first cell of the last row, as a number. */
static tw_status read_last(const char *text, size_t rows, double *number)
{
    tw_cases cases = {0};
    write_file("a.csv", text);
    tw_status status = tw_cases_read("a.csv", keys, NULL, &cases, &test_error);
    for (size_t row = 0; status == TW_OK && row < cases.count; row++)
        status = tw_cases_number(&cases, row, 0, number, &test_error);
    ck_assert(status != TW_OK || cases.count == rows);
    tw_cases_free(&cases);
    return status;
}

static const char *const two_rows[] = {"Lab, May, 2024\nx;y\n1;2\n3,5;4\n",
                                       "x,y\nm,-\n1,2\n3.5,4\n", "```csv\nx,y\n1,2\n3.5,4\n```\n",
                                       "x y\n1\t2\n3.5 4\n"};

TEST_LOOP(titles_units_and_fences_are_passed_over, i, TW_COUNT(two_rows))
{
    double number = 0;
    assert_ok(read_last(two_rows[i], 2, &number));
    assert_near(number, 3.5, 0);
}

static const char *const refused[][2] = {
    {"x,y\n1,2\n3;4\n", "a.csv:3: x should be a number, not '3;4'"},
    {"x,y\nmm,mm\n1,2\n", "a.csv:2: x should be a number, not 'mm'"},
    {"x,y\nn/a,n/a\n1,2\n", "a.csv:2"},
    {"x y z\n1 2 3\n4 5\n", "a.csv:3: spaces split"}};

TEST_LOOP(an_odd_row_is_refused_by_its_line, i, TW_COUNT(refused))
{
    double number;
    assert_bad_input(read_last(refused[i][0], 0, &number), refused[i][1]);
}
