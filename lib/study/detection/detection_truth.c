#include "study/detection/detection_truth.h"

#include "base/text.h"
#include "io/table/cases.h"
#include "io/table/cell_text.h"
#include "study/common/verdict.h"

#define LATEST_MATCH_S 0.1
#define STEADY_WINDOW_S 0.1

/* Times that are equal in decimals match, however their last bits were rounded. */
#define ROUNDING_S 1e-9

static const tw_column verdict_columns[] = {
    TW_TIME_COLUMN(3),
    TW_TEXT_COLUMN("expected", TW_VALUE),
    TW_TEXT_COLUMN("heard", TW_VALUE),
    TW_VALUE_COLUMN("latency_ms", "ms", 0),
    TW_TEXT_COLUMN("verdict", TW_VALUE),
    TW_TEXT_COLUMN("note", TW_VALUE),
};
static const tw_schema verdict_table = {"verdicts", verdict_columns, TW_COUNT(verdict_columns),
                                        false};

static tw_status read_row(tw_cases *file, size_t row, tw_sided_times *truth, tw_error *error)
{
    size_t line = file->rows[row].line;
    double time_s = 0;
    TW_TRY(tw_cases_number(file, row, tw_cases_column(file, "time_s"), &time_s, error));
    if (!isfinite(time_s) || time_s < 0)
        return tw_fail(error, "%s:%zu: time_s must be finite, and 0 or more", file->path, line);
    if (row > 0 && time_s <= truth->items[row - 1].time_s)
        return tw_fail(error, "%s:%zu: %g s is not after the row above; sort the rows by time",
                       file->path, line, time_s);

    const char *typed = tw_row_cell(&file->rows[row], tw_cases_column(file, "side"));
    const char *name = tw_cell_key(&file->sheet.arena, typed);
    if (!name)
        return tw_fail_memory(error);
    int side = tw_index_of(name, tw_heard_side_names);
    if (side < 0)
        return tw_fail(error, "%s:%zu: side should be left, right or unknown, not '%s'", file->path,
                       line, typed);
    return TW_ARRAY_PUSH(truth, (tw_sided_time){time_s, (tw_heard_side)side})
               ? TW_OK
               : tw_fail_memory(error);
}

tw_status tw_truth_read(const char *path, tw_run *run, tw_sided_times *truth, tw_error *error)
{
    static const char *const required[] = {"time_s", "side", NULL};
    tw_cases file = {0};
    tw_status status = tw_cases_read(path, required, run, &file, error);
    for (size_t row = 0; status == TW_OK && row < file.count; row++)
        status = read_row(&file, row, truth, error);
    tw_cases_free(&file);
    return status;
}

enum { RIGHT_SIDE, WRONG_SIDE, MISSED, FALSE_ALARM, OUTCOMES };

typedef struct scoring {
    tw_sink *sink;
    size_t counts[OUTCOMES];
} scoring;

static tw_cell side_cell(const tw_sided_time *entry)
{
    return tw_text(entry ? tw_heard_side_names[entry->side] : NULL);
}

/* Either `expected` or `heard` may be NULL. */
static void judge(scoring *score, double time_s, const tw_sided_time *expected,
                  const tw_sided_time *heard, double latency_s)
{
    static const char *const notes[] = {
        [WRONG_SIDE] = "wrong side", [MISSED] = "missed", [FALSE_ALARM] = "false alarm"};
    int outcome = !expected                       ? FALSE_ALARM
                  : !heard                        ? MISSED
                  : heard->side == expected->side ? RIGHT_SIDE
                                                  : WRONG_SIDE;
    score->counts[outcome]++;
    TW_ROW(score->sink, tw_number(time_s), side_cell(expected), side_cell(heard),
           tw_number(1000 * latency_s), tw_verdict_cell(outcome == RIGHT_SIDE ? TW_PASS : TW_FAIL),
           tw_text(notes[outcome]));
}

static tw_remark overall(const scoring *score)
{
    size_t failures =
        score->counts[WRONG_SIDE] + score->counts[MISSED] + score->counts[FALSE_ALARM];
    return failures == 0 ? TW_REMARK_PASSED : TW_REMARK_FAILED;
}

/* Whether the next entry of a list exists, and comes before `time_s`. */
static bool is_before(const tw_sided_times *list, size_t next, double time_s)
{
    return next < list->count && list->items[next].time_s < time_s;
}

/* Returns the first event that is left. */
static size_t judge_false_alarms(scoring *score, const tw_sided_times *events, size_t next,
                                 double until_s)
{
    for (; is_before(events, next, until_s); next++)
        judge(score, events->items[next].time_s, NULL, &events->items[next], NAN);
    return next;
}

void tw_judge_onsets(const tw_sided_times *truth, const tw_sided_times *events, tw_sink *sink)
{
    scoring score = {.sink = sink};
    tw_sink_table(sink, &verdict_table);
    size_t next = 0;
    for (size_t i = 0; i < truth->count; i++) {
        const tw_sided_time *onset = &truth->items[i], *match = NULL;
        next = judge_false_alarms(&score, events, next, onset->time_s - ROUNDING_S);
        if (is_before(events, next, onset->time_s + LATEST_MATCH_S + ROUNDING_S))
            match = &events->items[next++];
        judge(&score, onset->time_s, onset, match, match ? match->time_s - onset->time_s : NAN);
    }
    judge_false_alarms(&score, events, next, INFINITY);
    tw_sink_remark(sink, overall(&score),
                   "%zu of %zu onsets were heard on their side (wrong side: %zu, missed: %zu, "
                   "false alarms: %zu)",
                   score.counts[RIGHT_SIDE], truth->count, score.counts[WRONG_SIDE],
                   score.counts[MISSED], score.counts[FALSE_ALARM]);
}

void tw_judge_windows(const tw_sided_times *truth, const tw_sided_times *windows, tw_sink *sink)
{
    assert(truth->count > 0);
    const double lead_s = STEADY_WINDOW_S - ROUNDING_S; /* a window's time is its end */
    scoring score = {.sink = sink};
    tw_sink_table(sink, &verdict_table);
    size_t next = 0;
    while (is_before(windows, next, truth->items[0].time_s + lead_s))
        next++;
    for (size_t i = 0; i < truth->count; i++) {
        const tw_sided_time *row = &truth->items[i];
        double until_s = i + 1 < truth->count ? row[1].time_s : INFINITY;
        size_t first = next;
        for (; is_before(windows, next, until_s + lead_s); next++)
            judge(&score, windows->items[next].time_s, row, &windows->items[next], NAN);
        if (next == first && until_s - row->time_s >= 2 * STEADY_WINDOW_S)
            judge(&score, row->time_s, row, NULL, NAN);
    }
    tw_sink_remark(sink, overall(&score),
                   "%zu of %zu windows were heard on their side (rows of the truth with no sound: "
                   "%zu)",
                   score.counts[RIGHT_SIDE], score.counts[RIGHT_SIDE] + score.counts[WRONG_SIDE],
                   score.counts[MISSED]);
}
