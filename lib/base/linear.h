/* Small dense systems of linear equations. */
#ifndef TW_BASE_LINEAR_H
#define TW_BASE_LINEAR_H

#include <stdbool.h>
#include <stddef.h>

/* Solves matrix * x = vector by elimination with partial pivoting. The matrix is n by n, row by
 * row, and is destroyed; x replaces the vector. False if the matrix is singular. */
bool tw_solve_linear(double *matrix, double *vector, size_t n);

#endif
