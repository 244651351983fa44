#include "dsp/fft.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* FFTW may execute on many threads, but plan on only one. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static void *aligned_zeros(size_t count, size_t size)
{
    void *memory = fftw_malloc(count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

/* The two precisions differ only in their names. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and prefixes
#define DEFINE_FFT(type, fftw)                                                                     \
    type *type##_create(size_t size)                                                               \
    {                                                                                              \
        type *fft = calloc(1, sizeof *fft);                                                        \
        if (!fft)                                                                                  \
            return NULL;                                                                           \
        fft->size = size;                                                                          \
        fft->samples = aligned_zeros(size, sizeof *fft->samples);                                  \
        fft->bins = aligned_zeros(size / 2 + 1, sizeof *fft->bins);                                \
        if (fft->samples && fft->bins) {                                                           \
            int n = (int)size;                                                                     \
            pthread_mutex_lock(&planner);                                                          \
            fft->forward = fftw##_plan_dft_r2c_1d(n, fft->samples, fft->bins, FFTW_ESTIMATE);      \
            fft->inverse = fftw##_plan_dft_c2r_1d(n, fft->bins, fft->samples, FFTW_ESTIMATE);      \
            pthread_mutex_unlock(&planner);                                                        \
        }                                                                                          \
        if (fft->forward && fft->inverse)                                                          \
            return fft;                                                                            \
        type##_destroy(fft);                                                                       \
        return NULL;                                                                               \
    }                                                                                              \
                                                                                                   \
    void type##_forward(type *fft)                                                                 \
    {                                                                                              \
        fftw##_execute(fft->forward);                                                              \
    }                                                                                              \
                                                                                                   \
    void type##_inverse(type *fft)                                                                 \
    {                                                                                              \
        fftw##_execute(fft->inverse);                                                              \
    }                                                                                              \
                                                                                                   \
    void type##_destroy(type *fft)                                                                 \
    {                                                                                              \
        if (!fft)                                                                                  \
            return;                                                                                \
        pthread_mutex_lock(&planner);                                                              \
        fftw##_destroy_plan(fft->forward);                                                         \
        fftw##_destroy_plan(fft->inverse);                                                         \
        pthread_mutex_unlock(&planner);                                                            \
        fftw_free(fft->samples);                                                                   \
        fftw_free(fft->bins);                                                                      \
        free(fft);                                                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_FFT(tw_fft, fftw)
DEFINE_FFT(tw_fftf, fftwf)

size_t tw_power_of_two(size_t size)
{
    size_t power = 1;
    while (power < size)
        power *= 2;
    return power;
}
