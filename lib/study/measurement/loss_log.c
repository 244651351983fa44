#include "study/measurement/loss_log.h"

#include "base/text.h"
#include "base/units.h"
#include "io/table/cases.h"
#include "measure/windows.h"

#include <stdlib.h>
#include <string.h>

/* A render's last row comes a block before its end. So the log may fall short of each end of a
 * window by this share, under which lies less than a thousandth of the taper's weight. */
#define END_SLACK_SHARE 0.08

/* The mean is integrated by the midpoint rule, in steps of this or less: well under a block. */
#define LONGEST_STEP_S 0.002
enum { MIN_STEPS = 128 };

/* ---- Reading ---- */

typedef struct entry {
    double time_s, band_hz, loss_db;
    size_t line;
} entry;

typedef struct reading {
    tw_cases cases;
    TW_ARRAY(entry) entries;
} reading;

static const char *source_in(const tw_cases *cases, size_t row, int column)
{
    return column < 0 ? "" : tw_row_cell(&cases->rows[row], column);
}

static tw_status check_source(const tw_cases *cases, const char *source, tw_error *error)
{
    int column = tw_cases_column(cases, "source");
    if (source && column < 0)
        return tw_fail(error, "%s: it has no column 'source'; leave out --source", cases->path);
    const char *first = source_in(cases, 0, column);
    for (size_t row = 0; row < cases->count; row++) {
        const char *name = source_in(cases, row, column);
        if (source && strcmp(name, source) == 0)
            return TW_OK;
        if (!source && strcmp(name, first) != 0)
            return tw_fail(error,
                           "%s: it has several sources, among them '%s' and '%s'; name the one "
                           "that was recorded with --source",
                           cases->path, first, name);
    }
    if (!source)
        return TW_OK;

    /* Each source comes once or more before the first comes round again. */
    tw_hint hint = {.typed = source};
    tw_hint_offer(&hint, first);
    for (size_t row = 1; row < cases->count; row++) {
        const char *name = source_in(cases, row, column);
        if (strcmp(name, source_in(cases, row - 1, column)) == 0)
            continue;
        if (strcmp(name, first) == 0)
            break;
        tw_hint_offer(&hint, name);
    }
    return tw_fail(error, "%s: it has no source '%s'%s", cases->path, source, tw_hint_text(&hint));
}

static tw_status read_number(const tw_cases *cases, size_t row, const char *key, double largest,
                             double *number, tw_error *error)
{
    TW_TRY(tw_cases_number(cases, row, tw_cases_column(cases, key), number, error));
    if (fabs(*number) > largest)
        return tw_fail(error, "%s:%zu: %s should lie between %g and %g", cases->path,
                       cases->rows[row].line, key, -largest, largest);
    return TW_OK;
}

static tw_status read_entries(reading *work, const char *source, tw_error *error)
{
    static const double largest = 1e9;
    const tw_cases *cases = &work->cases;
    int column = tw_cases_column(cases, "source");
    for (size_t row = 0; row < cases->count; row++) {
        if (source && strcmp(source_in(cases, row, column), source) != 0)
            continue;
        entry next = {.line = cases->rows[row].line};
        TW_TRY(read_number(cases, row, "time_s", largest, &next.time_s, error));
        TW_TRY(read_number(cases, row, "band_hz", largest, &next.band_hz, error));
        TW_TRY(read_number(cases, row, "loss_db", TW_MAX_LOSS_DB, &next.loss_db, error));
        if (!TW_ARRAY_PUSH(&work->entries, next))
            return tw_fail_memory(error);
    }
    return TW_OK;
}

static int compare_entries(const void *a, const void *b)
{
    const entry *left = a, *right = b;
    if (left->time_s != right->time_s)
        return left->time_s < right->time_s ? -1 : 1;
    return (left->band_hz > right->band_hz) - (left->band_hz < right->band_hz);
}

/* How many entries from `first` on have its time. */
static size_t count_at_time(const reading *work, size_t first)
{
    const entry *entries = work->entries.items;
    size_t end = first;
    while (end < work->entries.count && entries[end].time_s == entries[first].time_s)
        end++;
    return end - first;
}

static bool are_labels_of(tw_bands bands, const entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tw_band_labelled(bands, entries[i].band_hz) != (int)i)
            return false;
    return count == (size_t)bands.count;
}

static tw_status find_bands(const reading *work, tw_loss_log *log, tw_error *error)
{
    static const tw_band_kind kinds[] = {TW_BANDS_OCTAVE, TW_BANDS_THIRD, TW_BANDS_THREE};
    const entry *first = work->entries.items;
    size_t count = count_at_time(work, 0);
    for (size_t i = 0; count > 0 && i < TW_COUNT(kinds); i++) {
        tw_bands all = tw_bands_all(kinds[i]);
        int lowest = tw_band_labelled(all, first->band_hz);
        if (lowest < 0 || lowest + count > (size_t)all.count)
            continue;
        log->bands = (tw_bands){kinds[i], tw_band_first_third(all, lowest), (int)count};
        if (are_labels_of(log->bands, first, count) &&
            (kinds[i] != TW_BANDS_THREE || log->bands.count == all.count))
            return TW_OK;
    }
    return tw_fail(error,
                   "%s: the rows of its first time should hold a run of octaves or of thirds, or "
                   "177, 705 and 2800 Hz, each once",
                   log->path);
}

static tw_status read_log(reading *work, const char *source, tw_run *run, tw_loss_log *log,
                          tw_error *error)
{
    static const char *const required[] = {"time_s", "band_hz", "loss_db", NULL};
    TW_TRY(tw_cases_read(log->path, required, run, &work->cases, error));
    TW_TRY(check_source(&work->cases, source, error));
    TW_TRY(read_entries(work, source, error));
    if (work->entries.count > 1)
        qsort(work->entries.items, work->entries.count, sizeof(entry), compare_entries);
    TW_TRY(find_bands(work, log, error));

    for (size_t i = 0; i < work->entries.count; i++) {
        const entry *next = &work->entries.items[i];
        bool is_new_time = i % (size_t)log->bands.count == 0;
        if (is_new_time && !are_labels_of(log->bands, next, count_at_time(work, i)))
            return tw_fail(error,
                           "%s:%zu: the rows at %g s should hold the same %d bands as those of the "
                           "first time, each once",
                           log->path, next->line, next->time_s, log->bands.count);
        if ((is_new_time && !TW_ARRAY_PUSH(&log->times_s, next->time_s)) ||
            !TW_ARRAY_PUSH(&log->losses_db, next->loss_db))
            return tw_fail_memory(error);
    }
    return TW_OK;
}

tw_status tw_loss_log_read(const char *path, const char *source, tw_run *run, tw_loss_log *log,
                           tw_error *error)
{
    reading work = {0};
    log->path = path;
    tw_status status = read_log(&work, source, run, log, error);
    tw_cases_free(&work.cases);
    free(work.entries.items);
    return status;
}

void tw_loss_log_free(tw_loss_log *log)
{
    free(log->times_s.items);
    free(log->losses_db.items);
}

/* ---- Queries ---- */

static int end_third(tw_bands bands)
{
    return bands.first_third + bands.count * tw_bands_width(bands);
}

tw_status tw_loss_log_fits(const tw_loss_log *log, tw_bands bands, tw_error *error)
{
    tw_bands held = log->bands;
    if (tw_bands_width(bands) >= tw_bands_width(held) && bands.first_third >= held.first_third &&
        end_third(bands) <= end_third(held))
        return TW_OK;
    return tw_fail(error,
                   "%s: its %s bands from %g to %g Hz do not tell the loss in %s bands from %g to "
                   "%g Hz; render it with the same --bands and --range",
                   log->path, tw_bands_name(held), tw_band_nominal_hz(held, 0),
                   tw_band_nominal_hz(held, held.count - 1), tw_bands_name(bands),
                   tw_band_nominal_hz(bands, 0), tw_band_nominal_hz(bands, bands.count - 1));
}

/* Binary search for the first of the two rows round a time, or of the two at the nearer end. */
static size_t row_before(const tw_loss_log *log, double time_s)
{
    size_t low = 0, high = log->times_s.count - 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (log->times_s.items[middle] <= time_s)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void add_interpolated(const tw_loss_log *log, double time_s, double weight, tw_spectrum *sum)
{
    size_t row = row_before(log, time_s);
    const double *times_s = log->times_s.items + row;
    const double *before = log->losses_db.items + row * (size_t)log->bands.count;
    const double *after = before + log->bands.count;
    double share = tw_clamp((time_s - times_s[0]) / (times_s[1] - times_s[0]), 0, 1);
    for (int band = 0; band < log->bands.count; band++)
        sum->tau[band] += weight * tw_tau(before[band] + share * (after[band] - before[band]));
}

bool tw_loss_log_mean(const tw_loss_log *log, double centre_s, double window_s, tw_spectrum *mean)
{
    assert(log->times_s.count > 0);
    double half_width_s = window_s * (0.5 - END_SLACK_SHARE);
    if (centre_s - half_width_s < log->times_s.items[0] ||
        centre_s + half_width_s > log->times_s.items[log->times_s.count - 1])
        return false;

    *mean = tw_spectrum_flat(log->bands, 0);
    int steps = (int)fmax(window_s / LONGEST_STEP_S, MIN_STEPS);
    double weights = 0;
    for (int step = 0; step < steps; step++) {
        double share = (step + 0.5) / steps, weight = tw_window_taper(share);
        add_interpolated(log, centre_s + (share - 0.5) * window_s, weight, mean);
        weights += weight;
    }
    for (int band = 0; band < log->bands.count; band++)
        mean->tau[band] /= weights;
    return true;
}
