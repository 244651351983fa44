/* Small dense systems of linear equations. */
#ifndef TW_BASE_LINEAR_H
#define TW_BASE_LINEAR_H

#include <stdbool.h>
#include <stddef.h>

/* Solves matrix * x = vector by Gaussian elimination with partial pivoting. The matrix is n by n,
 * in row-major order, and is destroyed; x replaces the vector. Returns false if the matrix is
 * singular. */
bool tw_solve_linear(double *matrix, double *vector, size_t n);

#endif
