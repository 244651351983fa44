#include "measure/measure.h"

#include "base/units.h"
#include "measure/align.h"
#include "measure/levels.h"
#include "measure/span.h"
#include "measure/transfer.h"

/* The wet sound lags under a fade, by a filter's group delay. A long fade spreads that error thin.
 */
#define FADE_S 0.5

/* Losses are rounded to this many steps a dB, so that the order of a sum cannot spoil a 0. */
#define STEPS_PER_DB 1e9

/* Below this, what the dry recording explains is less than 10 dB above what it does not. */
#define MIN_COHERENCE (10.0 / 11)

/* Ours: a path that reaches this in an octave from 125 to 4000 Hz neither changes nor reverberates.
 */
#define STEADY_COHERENCE 0.99

/* An octave with less of the dry energy does not tell whether two recordings are coherent. */
#define MIN_TELLING_SHARE 1e-3

const char *const tw_method_names[] = {"auto", "transfer", "energy", "filters", NULL};

const char *tw_measured_flags_text(unsigned flags)
{
    static const struct {
        unsigned flag;
        const char *text;
    } by_weight[] = {
        {TW_MEASURED_ABOVE_NYQUIST, "unavailable: above Nyquist"},
        {TW_MEASURED_NO_SIGNAL, "no signal"},
        {TW_MEASURED_SILENT, "no signal in the wet recording"},
        {TW_MEASURED_TOO_SHORT, "too short for this band"},
        {TW_MEASURED_FAINT, "little or no signal"},
        {TW_MEASURED_QUANTISED, "limited by quantisation"},
        {TW_MEASURED_NOISY, "limited by noise"},
        {TW_MEASURED_INCOHERENT, "low coherence"},
    };
    for (size_t i = 0; i < TW_COUNT(by_weight); i++)
        if (flags & by_weight[i].flag)
            return by_weight[i].text;
    return NULL;
}

/* ---- What to measure ---- */

/* The parts of the two recordings that hold the same sound, with the same fades. */
static tw_status find_overlap(tw_recording *dry_recording, const tw_excerpt *span, int64_t lag,
                              tw_excerpt *dry, tw_excerpt *wet, tw_error *error)
{
    if (lag < 0 && (double)-lag < TW_PEAK_SLACK_S * dry_recording->stream->rate_hz)
        lag = 0;
    int64_t first = span->first > lag ? span->first : lag;
    int64_t end = span->first + span->frames, dry_end = dry_recording->stream->frames + lag;
    *dry = (tw_excerpt){dry_recording, first - lag, (end < dry_end ? end : dry_end) - first, 0, 0};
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
    return TW_OK;
}

/* ---- Loss ---- */

tw_measured tw_nothing_measured(const tw_measure_options *options)
{
    tw_measured measured = {.bands = options->bands, .method = options->method, .latency_s = NAN};
    for (int band = 0; band < TW_MAX_BANDS; band++)
        measured.db[band] = measured.coherence[band] = NAN;
    return measured;
}

static double rounded_loss_db(double tau)
{
    double steps = round(tw_loss_db(tau) * STEPS_PER_DB);
    return steps == 0 ? 0 : steps / STEPS_PER_DB;
}

static void compare_powers(const tw_band_powers *dry, const tw_band_powers *wet, tw_measured *loss)
{
    for (int band = 0; band < loss->bands.count; band++) {
        unsigned flags = dry->flags[band] | wet->flags[band];
        if (dry->faint[band] || dry->flags[band] & TW_MEASURED_QUANTISED)
            flags |= TW_MEASURED_NO_SIGNAL;
        loss->flags[band] = flags;
        loss->db[band] = flags & TW_MEASURED_NO_VALUE
                             ? NAN
                             : rounded_loss_db(wet->power[band] / dry->power[band]);
    }
}

/* One coherent octave shows that the wet recording follows the dry one. */
static bool are_coherent(const tw_spectra *spectra, tw_bands octaves, double min_coherence)
{
    double all = tw_power_between(spectra, spectra->dry, 0, INFINITY);
    for (int band = 0; band < octaves.count; band++) {
        double low_hz = tw_band_low_hz(octaves, band), high_hz = tw_band_high_hz(octaves, band);
        if (tw_power_between(spectra, spectra->dry, low_hz, high_hz) > MIN_TELLING_SHARE * all &&
            tw_transfer_between(spectra, low_hz, high_hz).coherence >= min_coherence)
            return true;
    }
    return false;
}

/* The flag for a band of low coherence, whose cause may be noise or a path that changes or
 * reverberates. Who asks for energy or filters expects such a path, unless it is plainly steady. */
static unsigned choose_doubt(const tw_spectra *spectra, tw_method asked, bool coherent)
{
    if (coherent && are_coherent(spectra, tw_bands_usual(TW_BANDS_OCTAVE), STEADY_COHERENCE))
        return TW_MEASURED_NOISY;
    return asked == TW_METHOD_ENERGY || asked == TW_METHOD_FILTERS ? 0 : TW_MEASURED_INCOHERENT;
}

static void apply_transfer(const tw_spectra *spectra, unsigned doubt, tw_measured *loss)
{
    for (int band = 0; band < loss->bands.count; band++) {
        if (loss->flags[band] & TW_MEASURED_NO_VALUE)
            continue;
        tw_transfer transfer = tw_transfer_between(spectra, tw_band_low_hz(loss->bands, band),
                                                   tw_band_high_hz(loss->bands, band));
        loss->coherence[band] = transfer.coherence;
        if (!(transfer.coherence >= MIN_COHERENCE))
            loss->flags[band] |= doubt;
        if (loss->method == TW_METHOD_TRANSFER)
            loss->db[band] = rounded_loss_db(transfer.tau);
    }
}

/* Recordings that share no sound are each taken whole, as far as the span allows. */
static tw_status compare_unrelated(tw_recording *dry, const tw_excerpt *span, tw_measured *loss,
                                   tw_error *error)
{
    tw_excerpt dry_span = {dry, 0, dry->stream->frames, 0, 0};
    if (span->frames < span->recording->stream->frames &&
        span->first + span->frames <= dry_span.frames)
        dry_span = (tw_excerpt){dry, span->first, span->frames, 0, 0};
    TW_TRY(tw_span_check(&dry_span, error));

    tw_band_powers dry_powers, wet_powers;
    TW_TRY(tw_band_powers_alone(dry_span, loss->bands, loss->method, &dry_powers, error));
    TW_TRY(tw_band_powers_alone(*span, loss->bands, loss->method, &wet_powers, error));
    compare_powers(&dry_powers, &wet_powers, loss);
    loss->duration_s = tw_excerpt_duration_s(span);
    return TW_OK;
}

/* What one measurement holds. */
typedef struct comparison {
    tw_recording dry, wet;
    tw_spectra spectra;
} comparison;

static tw_status compare(comparison *work, const tw_excerpt *span, tw_measured *loss,
                         tw_error *error)
{
    tw_method asked = loss->method;
    if (asked == TW_METHOD_AUTO)
        loss->method = TW_METHOD_ENERGY;
    tw_alignment alignment;
    TW_TRY(tw_align(&work->dry, span, &alignment, error));
    bool may_be_unrelated = !alignment.found && asked != TW_METHOD_TRANSFER;
    if (may_be_unrelated && span->first >= work->dry.stream->frames)
        return compare_unrelated(&work->dry, span, loss, error);

    tw_excerpt dry, wet;
    TW_TRY(find_overlap(&work->dry, span, alignment.lag, &dry, &wet, error));
    tw_excerpt_reader dry_reader = {.excerpt = &dry}, wet_reader = {.excerpt = &wet};
    const tw_spectra *spectra = &work->spectra;
    TW_TRY(tw_welch(&dry_reader, &wet_reader, &work->spectra, error));
    bool coherent = are_coherent(spectra, tw_bands_all(TW_BANDS_OCTAVE), MIN_COHERENCE);
    if (may_be_unrelated && !coherent)
        return compare_unrelated(&work->dry, span, loss, error);
    if (asked == TW_METHOD_AUTO && coherent)
        loss->method = TW_METHOD_TRANSFER;

    tw_band_powers dry_powers, wet_powers;
    TW_TRY(tw_band_powers_of(&dry_reader, spectra, spectra->dry, loss->bands, loss->method,
                             &dry_powers, error));
    TW_TRY(tw_band_powers_of(&wet_reader, spectra, spectra->wet, loss->bands, loss->method,
                             &wet_powers, error));
    compare_powers(&dry_powers, &wet_powers, loss);

    apply_transfer(spectra, choose_doubt(spectra, asked, coherent), loss);
    loss->duration_s = spectra->duration_s;
    if (alignment.found)
        loss->latency_s = (double)alignment.lag / work->dry.stream->rate_hz;
    return TW_OK;
}

static tw_status measure_loss(comparison *work, tw_stream *dry, tw_stream *wet,
                              const tw_measure_options *options, tw_measured *loss, tw_error *error)
{
    tw_excerpt span;
    TW_TRY(tw_span_of_pair(dry, wet, options, &work->dry, &work->wet, &span, error));
    return compare(work, &span, loss, error);
}

tw_status tw_measure_loss(tw_stream *dry, tw_stream *wet, const tw_measure_options *options,
                          tw_measured *loss, tw_error *error)
{
    *loss = tw_nothing_measured(options);
    comparison work = {0};
    tw_status status = measure_loss(&work, dry, wet, options, loss, error);
    tw_spectra_free(&work.spectra);
    tw_recording_close(&work.dry);
    tw_recording_close(&work.wet);
    return status;
}

/* ---- Levels ---- */

static tw_status measure_levels(tw_stream *stream, tw_recording *recording,
                                const tw_measure_options *options, tw_measured *levels,
                                tw_error *error)
{
    tw_excerpt span;
    tw_band_powers powers;
    TW_TRY(tw_span_of_one(stream, options, recording, &span, error));
    TW_TRY(tw_band_powers_alone(span, levels->bands, levels->method, &powers, error));
    for (int band = 0; band < levels->bands.count; band++) {
        unsigned flags = powers.flags[band] | (powers.faint[band] ? TW_MEASURED_FAINT : 0);
        levels->flags[band] = flags & TW_MEASURED_SILENT ? TW_MEASURED_NO_SIGNAL : flags;
        levels->db[band] = flags & TW_MEASURED_NO_VALUE ? NAN : -tw_loss_db(powers.power[band]);
    }
    levels->duration_s = tw_excerpt_duration_s(&span);
    return TW_OK;
}

tw_status tw_measure_levels(tw_stream *stream, const tw_measure_options *options,
                            tw_measured *levels, tw_error *error)
{
    if (options->method == TW_METHOD_TRANSFER)
        return tw_fail(error, "the method 'transfer' needs a dry and a wet recording; for the "
                              "levels of one, choose energy or filters");
    *levels = tw_nothing_measured(options);
    if (levels->method == TW_METHOD_AUTO)
        levels->method = TW_METHOD_ENERGY;

    tw_recording recording = {0};
    tw_status status = measure_levels(stream, &recording, options, levels, error);
    tw_recording_close(&recording);
    return status;
}
