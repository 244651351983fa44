#include "measure/measure.h"

#include "base/units.h"
#include "measure/levels.h"
#include "measure/noise_floor.h"
#include "measure/overlap.h"
#include "measure/span.h"
#include "measure/transfer.h"

/* Losses are rounded to this many steps a dB, so that the order of a sum cannot spoil a 0. */
#define STEPS_PER_DB 1e9

/* Ours: a path that reaches this in an octave from 125 to 4000 Hz neither changes nor reverberates.
 */
#define STEADY_COHERENCE 0.99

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
        {TW_MEASURED_CLIPPED, "clipped"},
        {TW_MEASURED_TOO_SHORT, "too short for this band"},
        {TW_MEASURED_IN_BACKGROUND, "limited by background"},
        {TW_MEASURED_NEAR_BACKGROUND, "near the background"},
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
    loss->dry_clipped = dry->clipped;
    loss->wet_clipped = wet->clipped;
    for (int band = 0; band < loss->bands.count; band++) {
        unsigned flags =
            dry->flags[band] | wet->flags[band] | (wet->clipped ? TW_MEASURED_CLIPPED : 0);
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
    for (int band = 0; band < octaves.count; band++)
        if (tw_telling_coherence(spectra, octaves, band) >= min_coherence)
            return true;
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
        if (!(transfer.coherence >= TW_MIN_COHERENCE))
            loss->flags[band] |= doubt;
        if (loss->method == TW_METHOD_TRANSFER)
            loss->db[band] = rounded_loss_db(transfer.tau);
    }
}

/* Recordings that share no sound are each taken whole, as far as the span allows. */
static tw_status compare_unrelated(tw_recording *dry, const tw_excerpt *span,
                                   const tw_measure_options *options, tw_measured *loss,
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
    TW_TRY(tw_take_out_background(options, loss->method, &wet_powers, error));
    compare_powers(&dry_powers, &wet_powers, loss);
    loss->duration_s = tw_excerpt_duration_s(span);
    return TW_OK;
}

/* What one measurement holds. */
typedef struct comparison {
    tw_recording dry, wet;
    tw_overlap overlap;
} comparison;

static void describe_timing(const comparison *work, tw_measured *loss)
{
    double rate_hz = work->dry.stream->rate_hz;
    int64_t lag = work->overlap.lag, period = work->dry.stream->frames;
    loss->loops = work->overlap.loops;
    if (loss->loops) {
        loss->loop_start_s = (double)((period - lag % period) % period) / rate_hz;
        return;
    }
    loss->latency_s = (double)lag / rate_hz;
    loss->late_s = fmax(-loss->latency_s, 0);
    loss->early_s = fmax((double)(period + lag - work->wet.stream->frames) / rate_hz, 0);
}

static tw_status compare_overlap(const tw_overlap *overlap, const tw_measure_options *options,
                                 tw_measured *loss, tw_error *error)
{
    const tw_spectra *spectra = &overlap->spectra;
    tw_band_powers dry_powers, wet_powers;
    TW_TRY(tw_band_powers_of(&overlap->dry_reader, spectra, spectra->dry, loss->bands, loss->method,
                             &dry_powers, error));
    TW_TRY(tw_band_powers_of(&overlap->wet_reader, spectra, spectra->wet, loss->bands, loss->method,
                             &wet_powers, error));
    TW_TRY(tw_take_out_background(options, loss->method, &wet_powers, error));
    compare_powers(&dry_powers, &wet_powers, loss);
    loss->duration_s = spectra->duration_s;
    return TW_OK;
}

static tw_status compare(comparison *work, const tw_excerpt *span,
                         const tw_measure_options *options, tw_measured *loss, tw_error *error)
{
    tw_method asked = options->method;
    if (asked == TW_METHOD_AUTO)
        loss->method = TW_METHOD_ENERGY;
    const tw_overlap *overlap = &work->overlap;
    TW_TRY(tw_overlap_find(&work->dry, span, asked == TW_METHOD_TRANSFER, &work->overlap, error));
    bool coherent =
        overlap->exists &&
        are_coherent(&overlap->spectra, tw_bands_all(TW_BANDS_OCTAVE), TW_MIN_COHERENCE);
    if (!overlap->is_aligned && !coherent && asked != TW_METHOD_TRANSFER)
        return compare_unrelated(&work->dry, span, options, loss, error);
    if (asked == TW_METHOD_AUTO && coherent)
        loss->method = TW_METHOD_TRANSFER;

    TW_TRY(compare_overlap(overlap, options, loss, error));
    apply_transfer(&overlap->spectra, choose_doubt(&overlap->spectra, asked, coherent), loss);
    if (overlap->is_aligned)
        describe_timing(work, loss);
    return TW_OK;
}

static tw_status measure_loss(comparison *work, tw_stream *dry, tw_stream *wet,
                              const tw_measure_options *options, tw_measured *loss, tw_error *error)
{
    tw_excerpt span;
    TW_TRY(tw_span_of_pair(dry, wet, options, &work->dry, &work->wet, &span, error));
    return compare(work, &span, options, loss, error);
}

tw_status tw_measure_loss(tw_stream *dry, tw_stream *wet, const tw_measure_options *options,
                          tw_measured *loss, tw_error *error)
{
    *loss = tw_nothing_measured(options);
    comparison work = {0};
    tw_status status = measure_loss(&work, dry, wet, options, loss, error);
    tw_overlap_free(&work.overlap);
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
    TW_TRY(tw_take_out_background(options, levels->method, &powers, error));
    levels->wet_clipped = powers.clipped;
    for (int band = 0; band < levels->bands.count; band++) {
        unsigned flags = powers.flags[band] | (powers.faint[band] ? TW_MEASURED_FAINT : 0) |
                         (powers.clipped ? TW_MEASURED_CLIPPED : 0);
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
