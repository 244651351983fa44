#include "measure/overlap.h"

#include "measure/align.h"
#include "measure/span.h"
#include "measure/transfer.h"

#include <math.h>

/* The wet sound lags under a fade, by a filter's group delay. A long fade spreads that error thin.
 */
#define FADE_S 0.5

/* Matches that are nearer than this are one match, or its echo. */
#define SAME_MATCH_S 0.1

/* A loop must add this share to the sound, so that silence or a fade cannot pass for one. */
#define MIN_LOOP_GROWTH 0.1

/* A loop may leave this much more of an octave unexplained: a factor for chance in noise, and a
 * share that is worth 0.02 dB. */
#define LOOP_NOISE_FACTOR 1.2
#define LOOP_SLACK 0.002

/* Measures the wet frames from `first` to `end`, at the overlap's lag. */
static tw_status analyse(tw_recording *dry_recording, const tw_excerpt *span, int64_t first,
                         int64_t end, tw_overlap *overlap, tw_error *error)
{
    int64_t lag = overlap->lag;
    tw_excerpt *dry = &overlap->dry, *wet = &overlap->wet;
    dry_recording->loops = overlap->loops;
    *dry = (tw_excerpt){dry_recording, first - lag, end - first, 0, 0};
    TW_TRY(tw_span_check(dry, error));
    TW_TRY(tw_excerpt_fade(dry, FADE_S, error));

    /* The lag is that of the response's peak. After an unfaded start, its rise counts too. */
    if (dry->fade_in == 0) {
        int64_t rise = first - span->first < dry->fade_out ? first - span->first : dry->fade_out;
        dry->first -= rise;
        dry->frames += rise;
    }
    *wet = *dry;
    wet->recording = span->recording;
    wet->first += lag;

    overlap->exists = true;
    overlap->dry_reader = (tw_excerpt_reader){.excerpt = dry};
    overlap->wet_reader = (tw_excerpt_reader){.excerpt = wet};
    return tw_welch(&overlap->dry_reader, &overlap->wet_reader, &overlap->spectra, error);
}

static tw_status analyse_match(tw_recording *dry, const tw_excerpt *span, tw_alignment match,
                               tw_overlap *overlap, tw_error *error)
{
    int64_t lag = match.lag;
    if (lag < 0 && (double)-lag < TW_PEAK_SLACK_S * dry->stream->rate_hz)
        lag = 0;
    overlap->is_aligned = match.found;
    overlap->lag = lag;
    int64_t end = span->first + span->frames, dry_end = dry->stream->frames + lag;
    TW_TRY(analyse(dry, span, span->first > lag ? span->first : lag, end < dry_end ? end : dry_end,
                   overlap, error));
    overlap->lag = match.lag;
    return TW_OK;
}

static void replace(tw_overlap *overlap, tw_overlap *better)
{
    tw_overlap_free(overlap);
    *overlap = *better;
    overlap->dry_reader.excerpt = &overlap->dry;
    overlap->wet_reader.excerpt = &overlap->wet;
    *better = (tw_overlap){0};
}

static double mean_coherence(const tw_overlap *overlap)
{
    tw_bands octaves = tw_bands_usual(TW_BANDS_OCTAVE);
    double sum = 0, count = 0;
    for (int band = 0; overlap->exists && band < octaves.count; band++) {
        double coherence = tw_telling_coherence(&overlap->spectra, octaves, band);
        if (!isnan(coherence)) {
            sum += coherence;
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

static tw_status try_anywhere(tw_recording *dry, const tw_excerpt *span, tw_overlap *overlap,
                              tw_overlap *rival, tw_error *error)
{
    tw_alignment match;
    TW_TRY(tw_align_anywhere(dry, span, &match, error));
    double apart_s = fabs((double)(match.lag - overlap->lag)) / dry->stream->rate_hz;
    if (!match.found || (overlap->is_aligned && apart_s < SAME_MATCH_S))
        return TW_OK;
    TW_TRY(analyse_match(dry, span, match, rival, error));
    if (mean_coherence(rival) > mean_coherence(overlap))
        replace(overlap, rival);
    return TW_OK;
}

/* A loop that stops, skips or drifts explains less of the wet recording than one lap does. */
static bool loop_holds(const tw_overlap *lap, const tw_overlap *loop)
{
    tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
    bool is_shown = false;
    for (int band = 0; band < octaves.count; band++) {
        double in_lap = tw_telling_coherence(&lap->spectra, octaves, band);
        if (!(in_lap >= TW_MIN_COHERENCE))
            continue;
        double in_loop = tw_telling_coherence(&loop->spectra, octaves, band);
        if (1 - in_loop > LOOP_NOISE_FACTOR * (1 - in_lap) + LOOP_SLACK)
            return false;
        is_shown |= !isnan(in_loop);
    }
    return is_shown && loop->dry_reader.energy > (1 + MIN_LOOP_GROWTH) * lap->dry_reader.energy;
}

/* Tries the wet frames from `first` on as a loop. */
static tw_status try_loop(tw_recording *dry, const tw_excerpt *span, int64_t first,
                          tw_overlap *overlap, tw_overlap *rival, tw_error *error)
{
    int64_t end = span->first + span->frames;
    if ((double)(end - first) <= (1 + MIN_LOOP_GROWTH) * (double)overlap->wet.frames)
        return TW_OK;
    tw_overlap_free(rival);
    *rival = (tw_overlap){.is_aligned = true, .loops = true, .lag = overlap->lag};
    TW_TRY(analyse(dry, span, first, end, rival, error));
    if (loop_holds(overlap, rival))
        replace(overlap, rival);
    dry->loops = overlap->loops;
    return TW_OK;
}

static tw_status find(tw_recording *dry, const tw_excerpt *span, bool must_exist,
                      tw_overlap *overlap, tw_overlap *rival, tw_error *error)
{
    tw_alignment match;
    TW_TRY(tw_align(dry, span, &match, error));
    if (match.found || span->first < dry->stream->frames)
        TW_TRY(analyse_match(dry, span, match, overlap, error));
    if (mean_coherence(overlap) < TW_MIN_COHERENCE)
        TW_TRY(try_anywhere(dry, span, overlap, rival, error));
    if (!overlap->exists && must_exist)
        return analyse_match(dry, span, match, overlap, error);
    if (!overlap->is_aligned)
        return TW_OK;

    /* The loop may have played all along, or have begun after a silence. */
    TW_TRY(try_loop(dry, span, span->first, overlap, rival, error));
    if (!overlap->loops && overlap->wet.first > span->first)
        TW_TRY(try_loop(dry, span, overlap->wet.first, overlap, rival, error));
    return TW_OK;
}

tw_status tw_overlap_find(tw_recording *dry, const tw_excerpt *span, bool must_exist,
                          tw_overlap *overlap, tw_error *error)
{
    tw_overlap rival = {0};
    tw_status status = find(dry, span, must_exist, overlap, &rival, error);
    tw_overlap_free(&rival);
    return status;
}

void tw_overlap_free(tw_overlap *overlap)
{
    tw_spectra_free(&overlap->spectra);
    *overlap = (tw_overlap){0};
}
