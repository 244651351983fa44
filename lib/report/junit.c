#include "report/junit.h"

#include "base/outfile.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

typedef struct test_case {
    const char *name;
    const char *failure; /* the verdict, or NULL for a pass */
    const char *details;
} test_case;

typedef struct suite {
    TW_ARRAY(test_case) cases;
    size_t failures;
    tw_arena arena;
} suite;

/* A row's keys as "glass, 125 Hz", or its values as "error_db = 0.54, ...". */
static const char *describe(tw_arena *arena, const tw_schema *schema, const tw_cell *row,
                            tw_column_role role)
{
    const char *text = "";
    for (size_t i = 0; text && i < schema->column_count; i++) {
        const tw_column *column = &schema->columns[i];
        if (column->role != role || row[i].type == TW_CELL_EMPTY)
            continue;
        bool is_text = row[i].type == TW_CELL_TEXT, has_unit = role == TW_KEY && column->unit;
        tw_digits digits = tw_digits_fine(is_text ? 0 : row[i].number, column->decimals);
        text = tw_arena_printf(arena, "%s%s%s%s%s%s%s", text, *text ? ", " : "",
                               role == TW_KEY ? "" : column->name, role == TW_KEY ? "" : " = ",
                               is_text ? row[i].text : digits.text, has_unit ? " " : "",
                               has_unit ? column->unit : "");
    }
    return text;
}

static bool add_case(suite *tests, const char *name, const char *failure, const char *details)
{
    /* XML has no way to hold control characters or broken UTF-8. */
    test_case added = {name ? tw_utf8_printable(&tests->arena, name) : NULL, failure,
                       details ? tw_utf8_printable(&tests->arena, details) : NULL};
    tests->failures += failure != NULL;
    return added.name && added.details && TW_ARRAY_PUSH(&tests->cases, added);
}

static bool add_table(suite *tests, const tw_stored_table *table)
{
    int column = tw_schema_find(&table->schema, "verdict");
    for (size_t i = 0; column >= 0 && i < table->rows.count; i++) {
        const tw_cell *row = table->rows.items[i];
        if (row[column].type != TW_CELL_TEXT)
            continue;
        if (!add_case(tests, describe(&tests->arena, &table->schema, row, TW_KEY),
                      strcmp(row[column].text, "pass") == 0 ? NULL : row[column].text,
                      describe(&tests->arena, &table->schema, row, TW_VALUE)))
            return false;
    }
    return true;
}

static int compare_cases(const void *a, const void *b)
{
    const test_case *left = *(test_case *const *)a, *right = *(test_case *const *)b;
    int order = strcmp(left->name, right->name);
    return order != 0 ? order : left < right ? -1 : 1;
}

/* A name with a number added may itself be taken, so this goes on until nothing repeats. */
static bool make_names_unique(suite *tests)
{
    size_t count = tests->cases.count;
    test_case **sorted = tw_arena_alloc(&tests->arena, count, sizeof(test_case *));
    for (bool repeats = true; sorted && repeats;) {
        repeats = false;
        for (size_t i = 0; i < count; i++)
            sorted[i] = &tests->cases.items[i];
        qsort(sorted, count, sizeof(test_case *), compare_cases);
        for (size_t i = 1, first = 0; i < count; i++) {
            if (strcmp(sorted[i]->name, sorted[first]->name) != 0) {
                first = i;
                continue;
            }
            repeats = true;
            sorted[i]->name =
                tw_arena_printf(&tests->arena, "%s (%zu)", sorted[i]->name, i - first + 1);
            if (!sorted[i]->name)
                return false;
        }
    }
    return sorted != NULL;
}

static bool collect_cases(suite *tests, const tw_store *result)
{
    for (size_t i = 0; i < result->tables.count && tests->cases.count == 0; i++)
        if (!add_table(tests, &result->tables.items[i]))
            return false;
    /* A verdict that no row carries must still show. */
    for (size_t i = 0; i < result->remarks.count; i++) {
        const tw_stored_remark *remark = &result->remarks.items[i];
        bool failed = remark->kind == TW_REMARK_FAILED;
        bool is_missing = failed ? tests->failures == 0
                                 : remark->kind == TW_REMARK_PASSED && tests->cases.count == 0;
        if (is_missing && !add_case(tests, "verdict", failed ? "fail" : NULL, remark->text))
            return false;
    }
    return make_names_unique(tests);
}

static void write_attribute(FILE *stream, const char *name, const char *text)
{
    fprintf(stream, " %s=\"", name);
    tw_write_xml_text(stream, text);
    fputc('"', stream);
}

/* The details stand twice, since some viewers show the attribute, and GitLab only the text. */
static void write_failure(FILE *stream, const test_case *test)
{
    fputs(">\n      <failure", stream);
    write_attribute(stream, "type", test->failure);
    write_attribute(stream, "message", test->details);
    fputc('>', stream);
    tw_write_xml_text(stream, test->details);
    fputs("</failure>\n    </testcase>\n", stream);
}

static void write_suite(FILE *stream, const suite *tests, const char *command)
{
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"thruwall %s\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
            command, tests->cases.count, tests->failures);
    for (size_t i = 0; i < tests->cases.count; i++) {
        const test_case *test = &tests->cases.items[i];
        fprintf(stream, "    <testcase classname=\"thruwall %s\"", command);
        write_attribute(stream, "name", test->name);
        if (test->failure)
            write_failure(stream, test);
        else
            fputs("/>\n", stream);
    }
    fputs("  </testsuite>\n</testsuites>\n", stream);
}

tw_status tw_save_junit(const tw_store *result, const char *command, const char *path, tw_run *run,
                        tw_error *error)
{
    suite tests = {0};
    tw_outfile *out = NULL;
    tw_status status = collect_cases(&tests, result) ? tw_outfile_open(path, run, &out, error)
                                                     : tw_fail_memory(error);
    if (status == TW_OK) {
        write_suite(tw_outfile_stream(out), &tests, command);
        status = tw_outfile_commit(out, error);
    }
    tw_outfile_close(out);
    free(tests.cases.items);
    tw_arena_free(&tests.arena);
    return status;
}
