#include "measure/measure.h"

#include "base/units.h"
#include "measure/align.h"
#include "measure/guards.h"
#include "measure/levels.h"
#include "measure/recording.h"
#include "measure/welch.h"

/* Losses are rounded to this many steps a dB, so that the order of a sum cannot spoil a 0. */
#define STEPS_PER_DB 1e9

/* ---- Loss ---- */

static double rounded_loss_db(double tau)
{
    double steps = round(tw_loss_db(tau) * STEPS_PER_DB);
    return steps == 0 ? 0 : steps / STEPS_PER_DB;
}

/* The loss as a ratio of band powers. The flags that are set here hold for every method. */
static void compare_powers(const tw_band_powers *dry, const tw_band_powers *wet, tw_measured *loss)
{
    loss->dry_clipped = dry->clipped;
    loss->wet_clipped = wet->clipped;
    for (int band = 0; band < loss->bands.count; band++) {
        unsigned flags =
            dry->flags[band] | wet->flags[band] | (wet->clipped ? TW_MEASURED_CLIPPED : 0);
        if (dry->faint[band] || dry->flags[band] & TW_MEASURED_QUANTISED)
            flags |= TW_MEASURED_NO_SIGNAL;
        loss->flags[band] |= flags;
        loss->db[band] = flags & TW_MEASURED_NO_VALUE
                             ? NAN
                             : rounded_loss_db(wet->power[band] / dry->power[band]);
    }
}

/* Adds each band's coherence. For the transfer method, the H1 estimate replaces the power ratio. */
static void apply_transfer(const tw_spectra *spectra, unsigned flag_if_incoherent, double live_gain,
                           tw_measured *loss)
{
    for (int band = 0; band < loss->bands.count; band++) {
        if (loss->flags[band] & TW_MEASURED_NO_VALUE)
            continue;
        tw_transfer transfer = tw_h1_transfer(spectra, tw_band_low_hz(loss->bands, band),
                                              tw_band_high_hz(loss->bands, band));
        loss->coherence[band] = transfer.coherence;
        if (!(transfer.coherence >= TW_MIN_COHERENCE))
            loss->flags[band] |= flag_if_incoherent;
        if (loss->method == TW_METHOD_TRANSFER)
            loss->db[band] = rounded_loss_db(live_gain * transfer.tau);
    }
}

static double silent_s(const tw_band_powers *powers)
{
    const tw_silence *silence = &powers->silence;
    return silence->before_s + silence->within_s + silence->after_s + silence->quiet_s;
}

static tw_silence only_dead_channels(tw_silence all)
{
    return (tw_silence){.dead_channels = all.dead_channels,
                        .first_dead = all.first_dead,
                        .first_live = all.first_live};
}

/* Two recordings of one length, of which the dry one has at least as much silence, may hold an
 * impulse or speech with its reverberation. Their energies compare as they are. Otherwise each
 * level is that of its own sound, and padding of the wet one leaves no doubt. */
static void leave_out_silence(tw_band_powers *dry, tw_band_powers *wet, tw_bands bands)
{
    double slack_s = TW_SLIGHT_SILENCE * dry->duration_s;
    if (fabs(dry->duration_s - wet->duration_s) <= slack_s &&
        silent_s(wet) <= silent_s(dry) + slack_s) {
        dry->silence = only_dead_channels(dry->silence);
        wet->silence = only_dead_channels(wet->silence);
    }
    tw_leave_out_silence(dry, bands);
    tw_leave_out_silence(wet, bands);
    for (int band = 0; band < bands.count; band++)
        wet->flags[band] &= ~(unsigned)TW_MEASURED_PADDED;
}

/* Recordings that share no sound cannot be aligned, so their band levels are measured apart and
 * compared. The dry one is used whole unless the selected interval also lies within it. The wet one
 * may be nothing but noise. Only the user can say otherwise, by choosing a method or by giving the
 * background. */
static tw_status compare_unrelated(tw_recording *dry, const tw_excerpt *selection,
                                   const tw_measure_options *options, tw_measured *loss,
                                   tw_error *error)
{
    tw_excerpt dry_selection = {dry, 0, dry->stream->frames, 0, 0};
    if (selection->frames < selection->recording->stream->frames &&
        selection->first + selection->frames <= dry_selection.frames)
        dry_selection = (tw_excerpt){dry, selection->first, selection->frames, 0, 0};
    TW_TRY(tw_excerpt_check_length(&dry_selection, error));

    tw_band_powers dry_powers, wet_powers;
    TW_TRY(tw_band_powers_alone(dry_selection, loss->bands, loss->method, &dry_powers, error));
    TW_TRY(tw_band_powers_alone(*selection, loss->bands, loss->method, &wet_powers, error));
    leave_out_silence(&dry_powers, &wet_powers, loss->bands);
    TW_TRY(tw_subtract_background(options, loss->method, &wet_powers, error));
    compare_powers(&dry_powers, &wet_powers, loss);
    loss->duration_s = wet_powers.duration_s;
    loss->dry_silence = dry_powers.silence;
    loss->wet_silence = wet_powers.silence;
    for (int band = 0; !options->background && band < loss->bands.count; band++)
        if (!isnan(loss->db[band]))
            loss->flags[band] |= tw_low_coherence_flag(NULL, options->method);
    return TW_OK;
}

/* The resources of one measurement, gathered so that they are freed in one place. */
typedef struct comparison {
    tw_recording dry, wet;
    tw_overlap overlap;
} comparison;

static tw_status compare_overlap(const tw_overlap *overlap, const tw_measure_options *options,
                                 double live_gain, tw_measured *loss, tw_error *error)
{
    const tw_spectra *spectra = &overlap->spectra;
    tw_band_powers dry_powers, wet_powers;
    TW_TRY(tw_band_powers_of(&overlap->dry_reader, spectra, spectra->dry, loss->bands, loss->method,
                             &dry_powers, error));
    TW_TRY(tw_band_powers_of(&overlap->wet_reader, spectra, spectra->wet, loss->bands, loss->method,
                             &wet_powers, error));
    for (int band = 0; band < loss->bands.count; band++)
        wet_powers.power[band] *= live_gain;
    TW_TRY(tw_subtract_background(options, loss->method, &wet_powers, error));
    compare_powers(&dry_powers, &wet_powers, loss);
    loss->duration_s = spectra->duration_s;
    return TW_OK;
}

static tw_status compare(comparison *work, const tw_excerpt *selection,
                         const tw_measure_options *options, tw_measured *loss, tw_error *error)
{
    tw_method asked = options->method;
    if (asked == TW_METHOD_AUTO)
        loss->method = TW_METHOD_ENERGY;
    tw_overlap *overlap = &work->overlap;
    tw_overlap_search search = {.must_exist = asked == TW_METHOD_TRANSFER};
    TW_TRY(tw_overlap_find(&work->dry, selection, search, overlap, error));
    bool coherent =
        overlap->exists &&
        tw_are_coherent(&overlap->spectra, tw_bands_all(TW_BANDS_OCTAVE), TW_MIN_COHERENCE);
    if (!overlap->is_aligned && !coherent && asked != TW_METHOD_TRANSFER)
        return compare_unrelated(&work->dry, selection, options, loss, error);
    if (asked == TW_METHOD_AUTO && coherent)
        loss->method = TW_METHOD_TRANSFER;

    double live_gain;
    TW_TRY(tw_guard_overlap(overlap, selection, options, loss, &live_gain, error));
    tw_measured_flag_all(loss, tw_dropout_flag(overlap, &overlap->wet));
    TW_TRY(compare_overlap(overlap, options, live_gain, loss, error));
    apply_transfer(&overlap->spectra, tw_low_coherence_flag(overlap, asked), live_gain, loss);
    return TW_OK;
}

static tw_status measure_loss(comparison *work, tw_stream *dry, tw_stream *wet,
                              const tw_measure_options *options, tw_measured *loss, tw_error *error)
{
    tw_excerpt selection;
    TW_TRY(tw_excerpt_open_pair(dry, wet, options, &work->dry, &work->wet, &selection, error));
    return compare(work, &selection, options, loss, error);
}

tw_status tw_measure_loss(tw_stream *dry, tw_stream *wet, const tw_measure_options *options,
                          tw_measured *loss, tw_error *error)
{
    *loss = tw_measured_empty(options);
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
    tw_excerpt selection;
    tw_band_powers powers;
    TW_TRY(tw_excerpt_open(stream, options, recording, &selection, error));
    TW_TRY(tw_band_powers_alone(selection, levels->bands, levels->method, &powers, error));
    tw_leave_out_silence(&powers, levels->bands);
    TW_TRY(tw_subtract_background(options, levels->method, &powers, error));
    levels->wet_clipped = powers.clipped;
    for (int band = 0; band < levels->bands.count; band++) {
        unsigned flags = powers.flags[band] | (powers.faint[band] ? TW_MEASURED_FAINT : 0) |
                         (powers.clipped ? TW_MEASURED_CLIPPED : 0);
        levels->flags[band] = flags & TW_MEASURED_SILENT ? TW_MEASURED_NO_SIGNAL : flags;
        levels->db[band] = flags & TW_MEASURED_NO_VALUE ? NAN : -tw_loss_db(powers.power[band]);
    }
    levels->duration_s = powers.duration_s;
    levels->wet_silence = powers.silence;
    return TW_OK;
}

tw_status tw_measure_levels(tw_stream *stream, const tw_measure_options *options,
                            tw_measured *levels, tw_error *error)
{
    if (options->method == TW_METHOD_TRANSFER)
        return tw_fail(error, "the method 'transfer' needs a dry and a wet recording; for the "
                              "levels of one, choose energy or filters");
    *levels = tw_measured_empty(options);
    if (levels->method == TW_METHOD_AUTO)
        levels->method = TW_METHOD_ENERGY;

    tw_recording recording = {0};
    tw_status status = measure_levels(stream, &recording, options, levels, error);
    tw_recording_close(&recording);
    return status;
}
