/* `whitened`, ours. Both ears are whitened by each bin's noise covariance, which also quietens
 * noise that comes from one direction. A sound from the side is mostly in one ear, so each is also
 * whitened alone. The energy is summed over bands, runs of bands and up to three frames. Each sum
 * is near to chi-squared, so its cube root is near to normal (Wilson and Hilferty, 1931), and one
 * threshold in standard deviations serves them all. Proved by `thruwall trial`, and in
 * tests/detect. */
#include "detect/method.h"

#include "base/error.h"
#include "base/units.h"
#include "detect/kernels.h"
#include "detect/side.h"

#include <stdlib.h>
#include <string.h>

static const double edges_hz[] = {90,   280,  520,  800,  1150, 1550,  2000,
                                  2550, 3200, 4100, 5400, 7500, 11000, 16000};
static const int run_lengths[] = {1, 2, 3, 5, 8, 13};
enum { BOTH_EARS, LEFT_EAR, RIGHT_EAR, VIEWS };
enum {
    BANDS = TW_COUNT(edges_hz) - 1,
    SPANS = 3,
    MAX_RUNS = TW_COUNT(run_lengths) * BANDS * VIEWS
};

/* In frames: the longest memory of the noise's shape, and of how widely each sum scatters. */
#define SHAPE_MEMORY 500.0
#define SCATTER_MEMORY 3000.0

/* Each band's level is followed much faster, with a trend so that a swell leaves no lag. A fall
 * needs no trend, since lagging behind it fires nothing. */
#define LEVEL_RATE 0.04
#define TREND_RATE (LEVEL_RATE * LEVEL_RATE / 4)

/* In frames. A covariance from fewer than SETTLING cannot whiten. After a sound the detector holds:
 * for SHORTEST_HOLD, and then until the sums that fired are quiet. What lasts for LONGEST_HOLD has
 * become the noise, and is learnt. */
enum { SETTLING = 25, RELEARNING = 50, SHORTEST_HOLD = 15, LONGEST_HOLD = 200, HISTORY = 12 };
#define QUIET_Z 0.7

/* During a hold, a sound is new if it is this many times as strong as the one before was of late.
 */
#define NEW_SOUND_RATIO 6.0

typedef struct band_sum {
    double heard, usual;
} band_sum;

typedef struct run {
    int view;
    int first, end; /* bands */
} run;

typedef struct whitened {
    int first_bin[BANDS + 1], bands, run_count;
    run runs[MAX_RUNS];
    /* Of each run's z over each span: 1 for steady noise, and more for a restless ambience. */
    double variances[MAX_RUNS * SPANS];
    tw_covariance noise[TW_MAX_BINS];
    double trend[BANDS];
    /* The newest first, and summed over the bands below each. */
    band_sum history[HISTORY][VIEWS][BANDS + 1];
    double learnt, scatter_learnt; /* frames in the noise, and in the variances */
    size_t deaf;                   /* frames until it may fire */
    size_t held;                   /* frames since it fired, or 0 once that is over */
    const run *fired;
} whitened;

static void *create(const tw_frame_layout *layout, size_t calibration)
{
    whitened *state = calloc(1, sizeof *state);
    if (!state)
        return NULL;
    state->deaf = calibration;
    for (int band = 0; band <= BANDS; band++) {
        state->first_bin[band] = tw_bin_at(layout, edges_hz[band]);
        if (band > 0 && state->first_bin[band] > state->first_bin[band - 1])
            state->bands = band;
    }
    for (size_t i = 0; i < TW_COUNT(run_lengths); i++) {
        int length = run_lengths[i] < state->bands ? run_lengths[i] : state->bands;
        for (int first = 0; first + length <= state->bands; first++)
            for (int view = 0; view < VIEWS; view++)
                state->runs[state->run_count++] = (run){view, first, first + length};
    }
    for (size_t i = 0; i < TW_COUNT(state->variances); i++)
        state->variances[i] = 1;
    return state;
}

static void whiten(whitened *state, const tw_frame *frame)
{
    memmove(state->history[1], state->history[0], (HISTORY - 1) * sizeof *state->history);
    /* A covariance from n frames makes new ones look n / (n - 2) times as strong. */
    bool is_settled = state->learnt >= SETTLING;
    double unbias = is_settled ? 1 - 2 / state->learnt : 1;
    tw_whitened_bin bins[TW_MAX_BINS], sum = {0};
    TW_KERNEL(tw_whiten_bins)
    (state->noise, is_settled ? frame->bins : state->noise,
     tw_in_whole_groups(state->first_bin[state->bands]), bins);
    for (int band = 0; band < state->bands; band++) {
        for (int k = state->first_bin[band]; k < state->first_bin[band + 1]; k++)
            sum = (tw_whitened_bin){sum.both + bins[k].both, sum.usual + bins[k].usual,
                                    sum.left + bins[k].left, sum.right + bins[k].right};
        double count = state->first_bin[band + 1] - state->first_bin[0];
        state->history[0][BOTH_EARS][band + 1] = (band_sum){sum.both * unbias, sum.usual};
        state->history[0][LEFT_EAR][band + 1] = (band_sum){sum.left * unbias, count};
        state->history[0][RIGHT_EAR][band + 1] = (band_sum){sum.right * unbias, count};
    }
}

/* Over `frames` frames, of which the newest is `age` frames old. */
static band_sum sum_of(const whitened *state, const run *bands, int age, int frames)
{
    band_sum sum = {0};
    for (int t = age; t < age + frames; t++) {
        const band_sum *below = state->history[t][bands->view];
        sum.heard += below[bands->end].heard - below[bands->first].heard;
        sum.usual += below[bands->end].usual - below[bands->first].usual;
    }
    return sum;
}

static double z_of(band_sum sum)
{
    double squared = tw_z_squared(sum.heard, sum.usual);
    return copysign(sqrt(fabs(squared)), squared);
}

/* Of the newest one, two and three frames below each band: by band, then view, then span. */
static void sum_spans(const whitened *state, double *heard, double *usual)
{
    for (int band = 0; band <= state->bands; band++) {
        for (int view = 0; view < VIEWS; view++) {
            band_sum sum = {0};
            for (int age = 0; age < SPANS; age++) {
                *heard++ = sum.heard += state->history[age][view][band].heard;
                *usual++ = sum.usual += state->history[age][view][band].usual;
            }
        }
    }
}

/* The run that stands out most, if any does by enough. */
static const run *find_onset(whitened *state, bool learns)
{
    /* The variances start as if from a second of steady noise. */
    state->scatter_learnt = fmin(state->scatter_learnt + learns, SCATTER_MEMORY);
    double heard[(BANDS + 1) * VIEWS * SPANS], usual[TW_COUNT(heard)];
    sum_spans(state, heard, usual);
    tw_onset_search search = {.heard = heard,
                              .usual = usual,
                              .rate = learns ? 1 / (state->scatter_learnt + 1 / TW_HOP_S) : 0,
                              .highest = TW_FIRING_Z};
    /* The runs of one length lie in the order of those sums. */
    for (size_t first = 0, count; first < (size_t)state->run_count; first += count) {
        size_t length = (size_t)state->runs[first].end;
        count = ((size_t)state->bands - length + 1) * VIEWS;
        search.length = length * VIEWS * SPANS;
        search.variances = state->variances + first * SPANS;
        TW_KERNEL(tw_search_sums)(&search, 0, count * SPANS);
    }
    return search.found ? &state->runs[(search.found - state->variances) / SPANS] : NULL;
}

static void learn(whitened *state, const tw_frame *frame)
{
    state->learnt = fmin(state->learnt + 1, SHAPE_MEMORY);
    for (int band = 0; band < state->bands; band++) {
        band_sum sum = sum_of(state, &(run){.first = band, .end = band + 1}, 0, 1);
        double error = fmin(sum.heard / sum.usual - 1, 3), rate = 1 / state->learnt;
        state->trend[band] = fmax(state->trend[band] + TREND_RATE * error, 0);
        double gain = exp(LEVEL_RATE * error + state->trend[band]);
        int first = state->first_bin[band];
        TW_KERNEL(tw_learn_bins)
        (state->noise + first, gain * (1 - rate), frame->bins + first, rate,
         (size_t)(state->first_bin[band + 1] - first));
    }
}

static bool is_new_sound(const whitened *state, const run *bands)
{
    double before = 0;
    for (int age = SPANS; age + 2 <= HISTORY; age++)
        before = fmax(before, sum_of(state, bands, age, 2).heard);
    return sum_of(state, bands, 0, 2).heard > NEW_SOUND_RATIO * before;
}

static bool has_died_away(const whitened *state)
{
    const run everything = {.end = state->bands};
    double limit =
        QUIET_Z * sqrt(HISTORY * fmax(state->variances[(state->fired - state->runs) * SPANS], 1));
    return z_of(sum_of(state, state->fired, 0, HISTORY)) < limit &&
           z_of(sum_of(state, &everything, 0, HISTORY)) < 2 * limit;
}

static bool hear(void *opaque, const tw_frame *frame)
{
    whitened *state = opaque;
    whiten(state, frame);
    const run *onset = find_onset(state, state->held == 0 && state->learnt > SETTLING + SPANS);
    if (state->deaf > 0) {
        state->deaf--;
        learn(state, frame);
        return false;
    }
    if (onset &&
        (state->held == 0 || (state->held >= SHORTEST_HOLD && is_new_sound(state, onset)))) {
        state->held = 1;
        state->fired = onset;
        return true;
    }
    if (state->held == 0) {
        learn(state, frame);
    } else if (++state->held > SHORTEST_HOLD && !onset && has_died_away(state)) {
        state->held = 0;
    } else if (state->held == LONGEST_HOLD) {
        state->held = 0;
        state->learnt = 0;
        state->deaf = RELEARNING;
        memset(state->trend, 0, sizeof state->trend);
    }
    return false;
}

static bool judge(void *opaque, tw_cues *cues, const tw_frame *const *frames, size_t count,
                  tw_event *event)
{
    const whitened *state = opaque;
    tw_gather_above_noise(cues, frames, count, state->noise);
    return tw_judge_side(cues, event);
}

static void mask(const void *opaque, const tw_event *event, tw_extractor *extractor)
{
    (void)event;
    tw_wiener_mask(extractor, ((const whitened *)opaque)->noise);
}

const tw_detection_method tw_whitened_method = {create, hear, 4, judge, mask};
