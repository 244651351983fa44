#include "base/linear.h"

#include <math.h>

static void swap(double *a, double *b)
{
    double kept = *a;
    *a = *b;
    *b = kept;
}

bool tw_solve_linear(double *matrix, double *vector, size_t n)
{
    for (size_t k = 0; k < n; k++) {
        size_t pivot = k;
        for (size_t row = k + 1; row < n; row++)
            if (fabs(matrix[row * n + k]) > fabs(matrix[pivot * n + k]))
                pivot = row;
        if (!(fabs(matrix[pivot * n + k]) > 0))
            return false;
        for (size_t column = k; column < n; column++)
            swap(&matrix[k * n + column], &matrix[pivot * n + column]);
        swap(&vector[k], &vector[pivot]);

        for (size_t row = k + 1; row < n; row++) {
            double factor = matrix[row * n + k] / matrix[k * n + k];
            if (factor == 0)
                continue;
            for (size_t column = k + 1; column < n; column++)
                matrix[row * n + column] -= factor * matrix[k * n + column];
            vector[row] -= factor * vector[k];
        }
    }
    /* Back substitution. */
    for (size_t k = n; k-- > 0;) {
        for (size_t column = k + 1; column < n; column++)
            vector[k] -= matrix[k * n + column] * vector[column];
        vector[k] /= matrix[k * n + k];
    }
    return true;
}
