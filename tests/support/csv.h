/* Reading a command's CSV, or a table in reference/, with none of the product's code. */
#ifndef TESTS_SUPPORT_CSV_H
#define TESTS_SUPPORT_CSV_H

#include <stddef.h>

typedef struct csv {
    size_t rows, columns; /* rows after the header */
    const char **cells;
} csv;

/* Lines that start with # before the header are passed over. */
csv csv_of(const char *text);

/* These fail the test if there is no such row or column, or no number in the cell. */
const char *csv_text(csv table, size_t row, const char *column);
double csv_number(csv table, size_t row, const char *column);

/* The first row with this text in the column. */
size_t csv_find(csv table, const char *column, const char *text);

#endif
