#include "report/format.h"
#include "support/test.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY), TW_BAND_COLUMN,
                                    TW_DB_COLUMN("loss_db"), TW_TEXT_COLUMN("note", TW_VALUE),
                                    TW_TEXT_COLUMN("verdict", TW_VALUE)};
static const tw_schema losses = {"losses", columns, TW_COUNT(columns), false};
static const tw_schema rays = {"rays", columns, 1, true};

static tw_status print(tw_format_options options, const char *name)
{
    tw_sink *sink;
    options.command = "check";
    assert_ok(tw_format_sink_create(&options, &sink, &test_error));
    tw_sink_setting(sink, "rays", tw_number(13));
    tw_sink_table(sink, &losses);
    TW_ROW(sink, tw_text(name), tw_number(31.5), tw_number(-1e-9), tw_empty(), tw_text("pass"));
    TW_ROW(sink, tw_text("door"), tw_number(1000), tw_number(21.43756), tw_number(NAN),
           tw_text("fail"));
    tw_sink_remark(sink, TW_REMARK_FAILED, "1 of %d", 2);
    tw_sink_table(sink, &rays);
    TW_ROW(sink, tw_text("first"));
    tw_sink_remark(sink, TW_REMARK_NOTE, "Mind the gap.");
    tw_status status = tw_sink_finish(sink, &test_error);
    tw_sink_destroy(sink);
    return status;
}

static const char *printed(tw_format_options options, const char *name)
{
    options.stream = fopen("out", "w");
    options.remarks = fopen("remarks", "w");
    ck_assert(options.stream && options.remarks);
    assert_ok(print(options, name));
    fclose(options.stream);
    fclose(options.remarks);
    return read_file("out", NULL);
}

TEST(text_is_aligned_by_display_width_and_ends_with_the_verdict)
{
    ck_assert_str_eq(printed((tw_format_options){0}, "\u969c\u5b50e\u0301"),
                     "name   band_hz  loss_db  verdict\n"
                     "\u969c\u5b50e\u0301     31.5     0.00  pass\n"
                     "door      1000    21.44  fail\n"
                     "\n"
                     "Mind the gap.\n"
                     "FAIL: 1 of 2\n");
}

TEST(a_long_table_is_printed_as_it_comes_under_one_heading)
{
    enum { ROWS = 40000 };
    static const tw_column long_columns[] = {TW_COUNT_COLUMN("number", TW_KEY),
                                             TW_TEXT_COLUMN("late", TW_VALUE)};
    static const tw_schema first = {"first", long_columns, 1, false},
                           many = {"many", long_columns, 2, false};
    char *text = NULL, *expected = test_alloc(ROWS, 16), *end = expected;
    size_t length = 0;
    tw_format_options options = {.stream = open_memstream(&text, &length)};
    tw_sink *sink;
    assert_ok(tw_format_sink_create(&options, &sink, &test_error));
    tw_sink_table(sink, &first);
    TW_ROW(sink, tw_number(1));
    tw_sink_table(sink, &many);
    end = stpcpy(end, "number\n     1\n\nmany:\nnumber  late\n");
    for (int row = 1; row <= ROWS; row++) {
        TW_ROW(sink, tw_number(row), row == ROWS ? tw_text("here") : tw_empty());
        end += sprintf(end, "%6d%s\n", row, row == ROWS ? "  here" : "");
    }
    ck_assert_int_gt(ftell(options.stream), (end - expected) / 2);
    tw_sink_table(sink, &first);
    TW_ROW(sink, tw_number(2));
    stpcpy(end, "\nfirst:\nnumber\n     2\n");
    assert_ok(tw_sink_finish(sink, &test_error));
    tw_sink_destroy(sink);
    fclose(options.stream);
    ck_assert(strcmp(text, expected) == 0);
    free(text);
}

TEST(only_verdicts_can_colour_a_terminal)
{
    assert_contains(printed((tw_format_options){0}, "a\033[2J\nb\xc2\x9b"), "a\ufffd[2J b\ufffd ");
    const char *text = printed((tw_format_options){.colour = true}, "pass");
    assert_contains(text, "\npass     31.5     0.00  \033[32mpass\033[0m\n");
    assert_contains(text, "\033[1;31mFAIL\033[0m: ");
}

/* RFC 3629 forbids an overlong form, a surrogate and a code past U+10FFFF. The last is cut short.
 */
static const char *const malformed[][2] = {{"a\xc0\xafz", "a\ufffd\ufffdz "},
                                           {"a\xed\xa0\x80z", "a\ufffd\ufffd\ufffdz "},
                                           {"a\xf4\x90\x80\x80z", "a\ufffd\ufffd\ufffd\ufffdz "},
                                           {"a\xe2\x82", "a\ufffd\ufffd "}};

TEST_LOOP(each_byte_of_malformed_utf8_is_replaced, i, TW_COUNT(malformed))
{
    assert_contains(printed((tw_format_options){0}, malformed[i][0]), malformed[i][1]);
}

TEST(markdown_keeps_every_column_and_escapes_markup)
{
    ck_assert_str_eq(printed((tw_format_options){.format = TW_FORMAT_MARKDOWN}, "<a_b|_"),
                     "| name      | band_hz | loss_db | note | verdict |\n"
                     "| --------- | ------: | ------: | ---- | ------- |\n"
                     "| \\<a_b\\|\\_ |    31.5 |    0.00 |      | pass    |\n"
                     "| door      |    1000 |   21.44 |      | fail    |\n"
                     "\n"
                     "- Mind the gap.\n"
                     "\n"
                     "**FAIL**: 1 of 2\n");
}

TEST(csv_holds_the_main_table_and_no_formula)
{
    ck_assert_str_eq(printed((tw_format_options){.format = TW_FORMAT_CSV}, "=A1,\"b\""),
                     "name,band_hz,loss_db,note,verdict\n"
                     "\"'=A1,\"\"b\"\"\",31.5,0.0000,,pass\n"
                     "door,1000,21.4376,,fail\n");
    ck_assert_str_eq(read_file("remarks", NULL), "Mind the gap.\nFAIL: 1 of 2\n");
}

/* Rows pass through a buffer, whose end must be safe in any cell. */
TEST(csv_keeps_a_row_of_any_length)
{
    for (int length = 1000; length < 3000; length += 11) {
        const char *name = test_format("%0*d", length, 7);
        assert_contains(printed((tw_format_options){.format = TW_FORMAT_CSV}, name),
                        test_format("verdict\n%s,31.5,0.0000,,pass\ndoor,", name));
    }
}

TEST(json_is_valid_for_any_bytes)
{
    const char *text =
        printed((tw_format_options){.format = TW_FORMAT_JSON}, "\"\\\n\1\xff\xc3\xa9");
    json_t *actual = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    json_t *expected = json_pack(
        "{ss ss s{si} s{s[{ss sf sf sn ss} {ss si sf sn ss}] s[{ss}]} s[s] s{sb ss}}", "thruwall",
        TW_VERSION, "command", "check", "settings", "rays", 13, "tables", "losses", "name",
        "\"\\\n\1\ufffd\u00e9", "band_hz", 31.5, "loss_db", 0.0, "note", "verdict", "pass", "name",
        "door", "band_hz", 1000, "loss_db", 21.4376, "note", "verdict", "fail", "rays", "name",
        "first", "notes", "Mind the gap.", "verdict", "passed", 0, "text", "1 of 2");
    ck_assert_msg(json_equal(actual, expected), "%s", text);
    json_decref(actual);
    json_decref(expected);
}

TEST_LOOP(a_named_table_is_printed_alone, format, TW_FORMAT_MARKDOWN + 1)
{
    const char *text = printed((tw_format_options){.format = format, .table = "rays"}, "wall");
    assert_contains(text, "first");
    ck_assert_ptr_null(strstr(text, "door"));
}

static ssize_t write_to_full_disk(void *cookie, const char *bytes, size_t length)
{
    (void)cookie, (void)bytes, (void)length;
    errno = ENOSPC;
    return 0;
}

TEST_LOOP(a_mistyped_table_and_a_full_disk_are_errors, format, TW_FORMAT_MARKDOWN + 1)
{
    FILE *full = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_to_full_disk});
    tw_format_options options = {.format = format, .stream = full};
    ck_assert_ptr_nonnull(options.stream);
    ck_assert_int_eq(print(options, "wall"), TW_BAD_ENVIRONMENT);
    assert_contains(test_error.message, "No space left");
    clearerr(options.stream);
    options.table = "ray";
    assert_bad_input(print(options, "wall"), "did you mean 'rays'?");
    fclose(options.stream);
}
