#include "study/detection/trial.h"

#include "base/file.h"
#include "base/statistics.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define RATE_PERIOD_S 300.0

typedef enum grouping { BY_SNR, BY_SIGNAL, BY_AZIMUTH } grouping;

static const tw_column key_columns[] = {
    [BY_SNR] = {"snr_db", TW_KEY, TW_CELL_NUMBER, "dB", TW_AS_NEEDED},
    [BY_SIGNAL] = TW_TEXT_COLUMN("signal", TW_KEY),
    [BY_AZIMUTH] = {"azimuth_deg", TW_KEY, TW_CELL_NUMBER, "deg", TW_AS_NEEDED}};

static const tw_column score_columns[] = {TW_COUNT_COLUMN("events", TW_VALUE),
                                          TW_COUNT_COLUMN("detected", TW_VALUE),
                                          TW_COUNT_COLUMN("side_correct", TW_VALUE),
                                          TW_VALUE_COLUMN("latency_ms", "ms", 1),
                                          TW_DB_COLUMN("raw_si_sdr_db"),
                                          TW_DB_COLUMN("si_sdr_db"),
                                          TW_VALUE_COLUMN("recall_low", NULL, 3),
                                          TW_VALUE_COLUMN("recall_high", NULL, 3),
                                          TW_VALUE_COLUMN("side_low", NULL, 3),
                                          TW_VALUE_COLUMN("side_high", NULL, 3)};

static const tw_column alarm_columns[] = {TW_TEXT_COLUMN("method", TW_KEY),
                                          TW_COUNT_COLUMN("false_alarms", TW_VALUE),
                                          TW_VALUE_COLUMN("quiet_s", "s", TW_AS_NEEDED),
                                          TW_VALUE_COLUMN("per_5_min", NULL, 2),
                                          TW_VALUE_COLUMN("per_5_min_high", NULL, 2),
                                          TW_COUNT_COLUMN("among_events", TW_VALUE)};
static const tw_schema alarm_table = {"false_alarms", alarm_columns, TW_COUNT(alarm_columns),
                                      false};

static const tw_column event_columns[] = {TW_COUNT_COLUMN("seed", TW_KEY),
                                          TW_TIME_COLUMN(3),
                                          TW_TEXT_COLUMN("signal", TW_VALUE),
                                          TW_VALUE_COLUMN("azimuth_deg", "deg", TW_AS_NEEDED),
                                          TW_VALUE_COLUMN("snr_db", "dB", TW_AS_NEEDED),
                                          TW_TEXT_COLUMN("side", TW_VALUE),
                                          TW_VALUE_COLUMN("lag_us", "us", 0),
                                          TW_DB_COLUMN("ild_db"),
                                          TW_VALUE_COLUMN("latency_ms", "ms", 1),
                                          TW_DB_COLUMN("si_sdr_db")};
static const tw_schema event_table = {"events", event_columns, TW_COUNT(event_columns), true};

/* Straight ahead or behind, the right answer is that there is no side. */
static tw_heard_side true_side(double azimuth_deg)
{
    double leftward = sin(tw_radians(azimuth_deg));
    return fabs(leftward) < 1e-9 ? TW_FROM_UNKNOWN : leftward > 0 ? TW_FROM_LEFT : TW_FROM_RIGHT;
}

static void report_group(const tw_protocol *protocol, const tw_trial_score *score, grouping by,
                         size_t group, double *latencies_ms, tw_sink *sink)
{
    size_t events = 0, detected = 0, correct = 0;
    double raw_db = 0, extracted_db = 0;
    for (const tw_trial_outcome *one = score->outcomes; one < score->outcomes + score->count;
         one++) {
        if ((by == BY_SNR ? one->snr : by == BY_SIGNAL ? one->signal : one->azimuth) != group)
            continue;
        events++;
        if (!one->detected)
            continue;
        latencies_ms[detected++] = one->latency_ms;
        correct += one->side == true_side(protocol->azimuths_deg[one->azimuth]);
        raw_db += one->raw_si_sdr_db;
        extracted_db += one->si_sdr_db;
    }
    tw_interval recall = tw_share_interval(detected, events),
                side = tw_share_interval(correct, detected);
    tw_cell key =
        by == BY_SIGNAL
            ? tw_text(tw_filename_name(protocol->signals[group]))
            : tw_number((by == BY_SNR ? protocol->snrs_db : protocol->azimuths_deg)[group]);
    TW_ROW(sink, key, tw_number((double)events), tw_number((double)detected),
           tw_number((double)correct), tw_number(tw_median(latencies_ms, detected)),
           tw_number(raw_db / (double)detected), tw_number(extracted_db / (double)detected),
           tw_number(recall.low), tw_number(recall.high), tw_number(side.low),
           tw_number(side.high));
}

static void report_groups(const char *name, const tw_protocol *protocol,
                          const tw_trial_score *score, grouping by, double *scratch, tw_sink *sink)
{
    tw_column columns[1 + TW_COUNT(score_columns)] = {key_columns[by]};
    memcpy(columns + 1, score_columns, sizeof score_columns);
    tw_schema schema = {name, columns, TW_COUNT(columns), false};
    tw_sink_table(sink, &schema);
    size_t groups = by == BY_SNR      ? protocol->snr_count
                    : by == BY_SIGNAL ? protocol->signal_count
                                      : protocol->azimuth_count;
    for (size_t group = 0; score && group < groups; group++)
        report_group(protocol, score, by, group, scratch, sink);
}

static void report_events(const tw_trial *trial, const tw_trial_score *score, tw_sink *sink)
{
    const tw_protocol *protocol = &trial->protocol;
    tw_sink_table(sink, &event_table);
    for (size_t i = 0; i < score->count; i++) {
        const tw_trial_outcome *one = &score->outcomes[i];
        uint64_t seed = trial->seed + i / tw_protocol_events(protocol);
        TW_ROW(sink, tw_number((double)seed), tw_number(one->time_s),
               tw_text(tw_filename_name(protocol->signals[one->signal])),
               tw_number(protocol->azimuths_deg[one->azimuth]),
               tw_number(protocol->snrs_db[one->snr]),
               tw_text(one->detected ? tw_heard_side_names[one->side] : "missed"),
               tw_number(one->lag_us), tw_number(one->ild_db), tw_number(one->latency_ms),
               tw_number(one->si_sdr_db));
    }
}

tw_status tw_trial_report(const tw_trial *trial, const tw_trial_score *scores, size_t count,
                          tw_sink *sink, tw_error *error)
{
    const tw_protocol *protocol = &trial->protocol;
    double *scratch = malloc(scores->count * sizeof *scratch);
    if (!scratch)
        return tw_fail_memory(error);
    tw_sink_setting(sink, "method", tw_text(tw_detect_method_names[trial->method]));
    tw_sink_setting(sink, "rate_hz", tw_number(protocol->rate_hz));
    tw_sink_setting(sink, "calibrate_s", tw_number(protocol->calibrate_s));
    tw_sink_setting(sink, "seeds", tw_number((double)trial->seeds));
    report_groups("snr", protocol, scores, BY_SNR, scratch, sink);
    report_groups("signals", protocol, scores, BY_SIGNAL, scratch, sink);
    report_groups("azimuths", protocol, scores, BY_AZIMUTH, scratch, sink);
    report_groups("classic", protocol, count > 1 ? &scores[1] : NULL, BY_SNR, scratch, sink);
    free(scratch);

    double quiet_s = protocol->quiet_s * (double)trial->seeds, periods = quiet_s / RATE_PERIOD_S;
    tw_sink_table(sink, &alarm_table);
    for (const tw_trial_score *score = scores; score < scores + count; score++)
        TW_ROW(sink, tw_text(tw_detect_method_names[score->method]),
               tw_number((double)score->quiet_alarms), tw_number(quiet_s),
               tw_number((double)score->quiet_alarms / periods),
               tw_number(tw_count_high(score->quiet_alarms) / periods),
               tw_number((double)score->other_alarms));
    report_events(trial, scores, sink);
    tw_sink_remark(
        sink, TW_REMARK_NOTE,
        "The method is %s. Latency is the median and SI-SDR the mean, of what was detected. "
        "Low and high bound 95%% intervals.",
        tw_detect_method_names[trial->method]);
    return TW_OK;
}
