#include "dsp/fft.h"

#include "base/units.h"
#include "dsp/fft_kernels.h"

#include <assert.h>
#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* FFTW may execute on many threads, but plan on only one, and the whole process shares its planner.
 * FFTW's own lock covers the host's plans too. It is installed at loading, since a plan that was
 * already under way would release it without having taken it. */
__attribute__((constructor)) static void share_planner_with_host(void)
{
    fftw_make_planner_thread_safe();
    fftwf_make_planner_thread_safe();
}

/* Those calls do nothing in a host that links FFTW's OpenMP build, so our plans have a lock too. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

size_t tw_power_of_two(size_t size)
{
    size_t power = 1;
    while (power < size)
        power *= 2;
    return power;
}

static void *aligned_zeros(size_t count, size_t size)
{
    void *memory = fftw_malloc(count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

/* FFTW aborts if it cannot allocate its tables. So before a large plan, as much memory as they
 * take is allocated and freed, and a shortage becomes an error. */
static bool has_room_to_plan(size_t array_bytes)
{
    enum { SMALL_BYTES = 1 << 20, ARRAYS_OF_TABLES = 4 };
    if (array_bytes < SMALL_BYTES)
        return true;
    void *room = fftw_malloc(ARRAYS_OF_TABLES * array_bytes);
    bool has_room = room != NULL;
    fftw_free(room);
    return has_room;
}

/* ---- Real transforms ---- */

/* The two precisions differ only in their names. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and prefixes
#define DEFINE_FFT(type, fftw)                                                                     \
    static type *type##_plan(size_t size, bool both_ways)                                          \
    {                                                                                              \
        type *fft = calloc(1, sizeof *fft);                                                        \
        if (!fft)                                                                                  \
            return NULL;                                                                           \
        fft->size = size;                                                                          \
        fft->samples = aligned_zeros(size, sizeof *fft->samples);                                  \
        fft->bins = aligned_zeros(size / 2 + 1, sizeof *fft->bins);                                \
        if (fft->samples && fft->bins && has_room_to_plan(size * sizeof *fft->samples)) {          \
            int n = (int)size;                                                                     \
            pthread_mutex_lock(&planner);                                                          \
            fft->forward = fftw##_plan_dft_r2c_1d(n, fft->samples, fft->bins, FFTW_ESTIMATE);      \
            if (both_ways)                                                                         \
                fft->inverse = fftw##_plan_dft_c2r_1d(n, fft->bins, fft->samples, FFTW_ESTIMATE);  \
            pthread_mutex_unlock(&planner);                                                        \
        }                                                                                          \
        if (fft->forward && (fft->inverse || !both_ways))                                          \
            return fft;                                                                            \
        type##_destroy(fft);                                                                       \
        return NULL;                                                                               \
    }                                                                                              \
                                                                                                   \
    type *type##_create(size_t size)                                                               \
    {                                                                                              \
        return type##_plan(size, true);                                                            \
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

tw_fft *tw_fft_create_forward(size_t size)
{
    return tw_fft_plan(size, false);
}

void tw_fft_forward_padded(tw_fft *fft, const float *samples, size_t count)
{
    for (size_t n = 0; n < fft->size; n++)
        fft->samples[n] = n < count ? samples[n] : 0;
    tw_fft_forward(fft);
}

/* ---- Long real transforms ---- */

/* Written out, since C's own product is slowed by its care for infinities. */
static float complex product(float complex a, float complex b)
{
    return tw_complexf(crealf(a) * crealf(b) - cimagf(a) * cimagf(b),
                       cimagf(a) * crealf(b) + crealf(a) * cimagf(b));
}

void tw_fft_twiddle(float complex *bins, const float complex *twiddles, size_t count)
{
    assert(count % 4 == 0);
    for (size_t k = 0; k < count; k++)
        bins[k] = product(bins[k], twiddles[k]);
}

void tw_fft_unpack_real(float complex *bins, const float complex *twiddles, size_t half)
{
    assert(half % 8 == 0);
    bins[half] = bins[0];
    for (size_t k = 0; k < half / 2; k++) {
        float complex low = bins[k], high = conjf(bins[half - k]);
        float complex even = 0.5F * (low + high), odd = product(low - high, twiddles[k]);
        bins[k] = even + odd;
        bins[half - k] = conjf(even - odd);
    }
    bins[half / 2] = conjf(bins[half / 2]);
}

/* The four-step algorithm: transform the rows, multiply by twiddle factors, and transform the
 * columns. Pairs of real samples are packed as complex numbers, which halves the size. Each row
 * is padded by a cache line, so that a column does not fall into one set of the cache. */
enum { ROWS = 12, ROW_PADDING = 8 };

/* first * exp(-i step k). Rotation in double precision drifts by far less than a float's last bit.
 */
static void fill_twiddles(float complex *twiddles, size_t count, double complex first, double step)
{
    double complex twiddle = first, rotation = cexp(-I * step);
    for (size_t k = 0; k < count; k++, twiddle *= rotation)
        twiddles[k] = (float complex)twiddle;
}

static void plan_long(tw_long_fft *fft)
{
    int rows = ROWS, columns = (int)(fft->size / 2 / ROWS), pitch = columns + ROW_PADDING;
    for (size_t row = 1; row < ROWS; row++)
        fill_twiddles(fft->row_twiddles + (row - 1) * columns, columns, 1,
                      4 * TW_PI * (double)row / (double)fft->size);
    fill_twiddles(fft->bin_twiddles, fft->size / 4, -0.5 * I, 2 * TW_PI / (double)fft->size);
    pthread_mutex_lock(&planner);
    fft->along_rows =
        fftwf_plan_many_dft(1, &columns, rows, (float complex *)fft->samples, NULL, rows, 1,
                            fft->rows, NULL, 1, pitch, FFTW_FORWARD, FFTW_ESTIMATE);
    fft->down_columns = fftwf_plan_many_dft(1, &rows, columns, fft->rows, NULL, pitch, 1, fft->bins,
                                            NULL, columns, 1, FFTW_FORWARD, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner);
}

tw_long_fft *tw_long_fft_create(size_t size)
{
    assert(size % ((size_t)8 * ROWS) == 0);
    tw_long_fft *fft = calloc(1, sizeof *fft);
    if (!fft)
        return NULL;
    fft->size = size;
    fft->samples = aligned_zeros(size, sizeof *fft->samples);
    fft->bins = aligned_zeros(size / 2 + 1, sizeof *fft->bins);
    fft->rows = aligned_zeros(size / 2 + (size_t)ROWS * ROW_PADDING, sizeof *fft->rows);
    fft->row_twiddles = aligned_zeros(size / 2, sizeof *fft->row_twiddles);
    fft->bin_twiddles = aligned_zeros(size / 4, sizeof *fft->bin_twiddles);
    if (fft->samples && fft->bins && fft->rows && fft->row_twiddles && fft->bin_twiddles)
        plan_long(fft);
    if (fft->along_rows && fft->down_columns)
        return fft;
    tw_long_fft_destroy(fft);
    return NULL;
}

void tw_long_fft_forward(tw_long_fft *fft)
{
    size_t columns = fft->size / 2 / ROWS;
    fftwf_execute(fft->along_rows);
    for (size_t row = 1; row < ROWS; row++) {
        float complex *bins = fft->rows + row * (columns + ROW_PADDING);
        TW_KERNEL(tw_fft_twiddle)(bins, fft->row_twiddles + (row - 1) * columns, columns);
    }
    fftwf_execute(fft->down_columns);
    TW_KERNEL(tw_fft_unpack_real)(fft->bins, fft->bin_twiddles, fft->size / 2);
}

void tw_long_fft_destroy(tw_long_fft *fft)
{
    if (!fft)
        return;
    pthread_mutex_lock(&planner);
    fftwf_destroy_plan(fft->along_rows);
    fftwf_destroy_plan(fft->down_columns);
    pthread_mutex_unlock(&planner);
    fftw_free(fft->samples);
    fftw_free(fft->bins);
    fftw_free(fft->rows);
    fftw_free(fft->row_twiddles);
    fftw_free(fft->bin_twiddles);
    free(fft);
}

/* ---- Complex transforms ---- */

tw_complex_fft *tw_complex_fft_create(size_t size)
{
    tw_complex_fft *fft = calloc(1, sizeof *fft);
    float complex *from = fftwf_alloc_complex(size), *to = fftwf_alloc_complex(size);
    if (fft && from && to) {
        pthread_mutex_lock(&planner);
        fft->forward = fftwf_plan_dft_1d((int)size, from, to, FFTW_FORWARD, FFTW_ESTIMATE);
        fft->inverse = fftwf_plan_dft_1d((int)size, from, to, FFTW_BACKWARD, FFTW_ESTIMATE);
        pthread_mutex_unlock(&planner);
    }
    fftwf_free(from);
    fftwf_free(to);
    if (fft && fft->forward && fft->inverse)
        return fft;
    tw_complex_fft_destroy(fft);
    return NULL;
}

void tw_complex_fft_forward(const tw_complex_fft *fft, float complex *samples, float complex *bins)
{
    fftwf_execute_dft(fft->forward, samples, bins);
}

void tw_complex_fft_inverse(const tw_complex_fft *fft, float complex *bins, float complex *samples)
{
    fftwf_execute_dft(fft->inverse, bins, samples);
}

void tw_complex_fft_destroy(tw_complex_fft *fft)
{
    if (!fft)
        return;
    pthread_mutex_lock(&planner);
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->inverse);
    pthread_mutex_unlock(&planner);
    free(fft);
}
