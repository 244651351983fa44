#include "support/csv.h"

#include "support/test.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

csv csv_of(const char *text)
{
    while (*text == '#')
        text += strcspn(text, "\n") + 1;
    size_t length = strlen(text), count = 0;
    csv table = {.cells = test_alloc(length + 1, sizeof *table.cells)};
    char *copy = test_alloc(length + 1, 1);
    const char *start = copy;
    bool quoted = false;
    for (const char *c = text; *c; c++) {
        if (*c == '"' && !(quoted && c[1] == '"')) {
            quoted = !quoted;
        } else if (quoted || (*c != ',' && *c != '\n')) {
            *copy++ = *c;
            c += *c == '"';
        } else {
            table.cells[count++] = start;
            start = ++copy;
            if (*c == '\n' && table.columns == 0)
                table.columns = count;
        }
    }
    ck_assert_msg(table.columns > 0 && count % table.columns == 0, "not a table: %.500s", text);
    table.rows = count / table.columns - 1;
    return table;
}

const char *csv_text(csv table, size_t row, const char *column)
{
    for (size_t i = 0; row < table.rows && i < table.columns; i++)
        if (strcmp(table.cells[i], column) == 0)
            return table.cells[(row + 1) * table.columns + i];
    ck_abort_msg("no row %zu in a column '%s'", row, column);
}

double csv_number(csv table, size_t row, const char *column)
{
    const char *text = csv_text(table, row, column);
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end)
        ck_abort_msg("'%s' in row %zu of %s is not a number", text, row, column);
    return number;
}

size_t csv_find(csv table, const char *column, const char *text)
{
    for (size_t row = 0; row < table.rows; row++)
        if (strcmp(csv_text(table, row, column), text) == 0)
            return row;
    ck_abort_msg("no row has %s = %s", column, text);
}
