#include "measure/levels.h"

#include "base/units.h"
#include "measure/background.h"
#include "measure/filter_bank.h"
#include "measure/recording.h"

/* The energy that this fade removes is restored only as a whole, and not band by band. So it is
 * only as long as it takes to avoid a click. */
#define FADE_S 0.005

/* Quantisation noise must lie this far under a band's level, where it adds 0.14 dB. */
#define ROUNDING_MARGIN_DB TW_LABORATORY_MARGIN_DB

/* The noise of 32-bit floats and of our FFT of them, under the whole signal. */
#define FLOAT_NOISE_DB (-140.0)

/* Ours: a band is faint this far under the whole signal, or under the half octaves beside it. */
#define FAINT_UNDER_ALL_DB 70.0
#define FAINT_UNDER_NEIGHBOURS_DB 40.0

static double mean_square(const tw_excerpt_reader *reader)
{
    const tw_excerpt *excerpt = reader->excerpt;
    return reader->energy / ((double)excerpt->frames * excerpt->recording->stream->channels);
}

unsigned tw_level_flags(const tw_recording *recording, double all, double duration_s, double power,
                        double low_hz, double high_hz)
{
    if (high_hz >= recording->top_hz)
        return TW_MEASURED_ABOVE_NYQUIST;
    if (power == 0)
        return TW_MEASURED_SILENT;

    double float_per_hz = all * tw_tau(-FLOAT_NOISE_DB) / recording->top_hz;
    double rounding = (recording->rounding_per_hz + float_per_hz) * (high_hz - low_hz);
    unsigned flags = power * tw_tau(ROUNDING_MARGIN_DB) < rounding ? TW_MEASURED_QUANTISED : 0;
    if ((high_hz - low_hz) * duration_s < TW_MIN_BT_PRODUCT)
        flags |= TW_MEASURED_TOO_SHORT;
    return flags;
}

bool tw_band_is_faint(double power, double around, double all)
{
    return power <= all * tw_tau(FAINT_UNDER_ALL_DB) ||
           power <= around * tw_tau(FAINT_UNDER_NEIGHBOURS_DB);
}

tw_status tw_band_powers_of(const tw_excerpt_reader *reader, const tw_spectra *spectra,
                            const double *power, tw_bands bands, tw_method method,
                            tw_band_powers *powers, tw_error *error)
{
    assert(power == spectra->dry || power == spectra->wet);
    powers->unfaded_share = tw_excerpt_unfaded_share(reader->excerpt);
    powers->clipped = reader->clipped;
    for (int band = 0; band < bands.count; band++) {
        double low_hz = tw_band_low_hz(bands, band), high_hz = tw_band_high_hz(bands, band);
        double inside = tw_power_between(spectra, power, low_hz, high_hz);
        double around = tw_power_between(spectra, power, low_hz / sqrt(2), high_hz * sqrt(2));
        powers->power[band] = inside;
        powers->flags[band] =
            tw_level_flags(reader->excerpt->recording, mean_square(reader),
                           tw_excerpt_duration_s(reader->excerpt), inside, low_hz, high_hz);
        powers->faint[band] = tw_band_is_faint(inside, around, mean_square(reader));
    }
    if (method != TW_METHOD_FILTERS)
        return TW_OK;
    return tw_filter_bank_powers(&(tw_excerpt_reader){.excerpt = reader->excerpt}, bands,
                                 powers->power, error);
}

/* ---- An excerpt on its own ---- */

/* Ours: less silence than this, which is worth 0.09 dB, is left out without a flag. */
#define UNFLAGGED_SILENCE 0.02

/* Ours: a sound that lasts less than this is a single event. */
#define MIN_STEADY_S 0.1

static void leave_out_dead_channels(const tw_level_history *history, tw_bands bands,
                                    tw_band_powers *powers)
{
    double live = 0, sounding = 0;
    for (int i = 0; i < history->channel_count; i++) {
        const tw_channel_history *channel = &history->channels[i];
        if (!channel->is_dead && channel->energy > 0) {
            live += channel->energy;
            sounding += channel->energy / tw_sounding_share(history, i);
        }
    }
    powers->sounding_gain = live > 0 ? sounding / live : 1;
    int dead = powers->silence.dead_channels;
    for (int band = 0; dead > 0 && band < bands.count; band++) {
        powers->power[band] *= (double)history->channel_count / (history->channel_count - dead);
        powers->flags[band] |= TW_MEASURED_DEAD_CHANNEL;
    }
}

static tw_status analyse_alone(tw_excerpt_reader *reader, tw_spectra *spectra, tw_bands bands,
                               tw_method method, tw_band_powers *powers, tw_error *error)
{
    const tw_excerpt *excerpt = reader->excerpt;
    const tw_stream *stream = excerpt->recording->stream;
    TW_TRY(tw_level_history_create(reader->history, stream, excerpt->frames, error));
    TW_TRY(tw_welch(reader, NULL, spectra, error));
    TW_TRY(tw_band_powers_of(reader, spectra, spectra->dry, bands, method, powers, error));

    /* Give back what the fades took, so that the bands sum to the true mean square. */
    powers->unfaded_share = 1;
    if (reader->energy > reader->faded_away)
        for (int band = 0; band < bands.count; band++)
            powers->power[band] *= reader->energy / (reader->energy - reader->faded_away);

    powers->duration_s = tw_excerpt_duration_s(excerpt);
    powers->silence = tw_silence_of(reader->history, (double)excerpt->first / stream->rate_hz);
    leave_out_dead_channels(reader->history, bands, powers);
    return TW_OK;
}

tw_status tw_band_powers_alone(tw_excerpt excerpt, tw_bands bands, tw_method method,
                               tw_band_powers *powers, tw_error *error)
{
    TW_TRY(tw_excerpt_fade(&excerpt, FADE_S, error));
    tw_level_history history = {0};
    tw_excerpt_reader reader = {.excerpt = &excerpt, .history = &history};
    tw_spectra spectra = {0};
    tw_status status = analyse_alone(&reader, &spectra, bands, method, powers, error);
    tw_spectra_free(&spectra);
    tw_level_history_free(&history);
    return status;
}

void tw_leave_out_silence(tw_band_powers *powers, tw_bands bands)
{
    tw_silence *silence = &powers->silence;
    for (int band = 0; silence->quiet_s > 0 && band < bands.count; band++)
        powers->flags[band] |= TW_MEASURED_GAPS;
    double padding_s = silence->before_s + silence->after_s;
    if (padding_s + silence->within_s == 0)
        return;
    double sounding_s = powers->duration_s - padding_s - silence->within_s;
    silence->is_left_out = sounding_s >= MIN_STEADY_S;

    double limit_s = UNFLAGGED_SILENCE * powers->duration_s;
    unsigned flags = padding_s > limit_s ? TW_MEASURED_PADDED : 0;
    if (silence->within_s > limit_s)
        flags |= TW_MEASURED_GAPS;
    for (int band = 0; band < bands.count; band++) {
        powers->flags[band] |= silence->is_left_out ? flags : TW_MEASURED_GAPS;
        if (!silence->is_left_out)
            continue;
        powers->power[band] *= powers->sounding_gain;
        double width_hz = tw_band_high_hz(bands, band) - tw_band_low_hz(bands, band);
        if (width_hz * sounding_s < TW_MIN_BT_PRODUCT)
            powers->flags[band] |= TW_MEASURED_TOO_SHORT;
    }
    if (silence->is_left_out)
        powers->duration_s = sounding_s;
}

/* ---- Background correction ---- */

static tw_status measure_background(const tw_measure_options *options, tw_method method,
                                    tw_recording *recording, tw_band_powers *noise, tw_error *error)
{
    tw_stream *stream = options->background;
    tw_measure_options whole = {.channel = stream->channels > 1 ? options->channel : 0};
    tw_excerpt selection;
    TW_TRY(tw_excerpt_open(stream, &whole, recording, &selection, error));
    TW_TRY(tw_band_powers_alone(selection, options->bands, method, noise, error));
    tw_leave_out_silence(noise, options->bands);
    return TW_OK;
}

static void subtract_noise(double noise, double *power, unsigned *flags)
{
    tw_margin_class margin = tw_classify_margin(10 * log10(*power / noise), TW_FIELD_MARGIN_DB);
    if (margin != TW_MARGIN_CLEAR)
        *flags |=
            margin == TW_MARGIN_AT_LIMIT ? TW_MEASURED_IN_BACKGROUND : TW_MEASURED_NEAR_BACKGROUND;
    double max_correction = *power * tw_tau(TW_LIMIT_MARGIN_DB);
    *power -= fmin(noise, max_correction);
}

tw_status tw_subtract_background(const tw_measure_options *options, tw_method method,
                                 tw_band_powers *powers, tw_error *error)
{
    if (!options->background)
        return TW_OK;
    tw_recording recording = {0};
    tw_band_powers noise;
    tw_status status = measure_background(options, method, &recording, &noise, error);
    tw_recording_close(&recording);
    TW_TRY(status);

    for (int band = 0; band < options->bands.count; band++) {
        if (powers->flags[band] & TW_MEASURED_NO_VALUE)
            continue;
        if (noise.flags[band] & TW_MEASURED_ABOVE_NYQUIST)
            return tw_fail(error,
                           "%s: at %d Hz it does not reach the band at %g Hz; record the "
                           "background as the rest was recorded",
                           options->background->name, options->background->rate_hz,
                           tw_band_nominal_hz(options->bands, band));
        powers->flags[band] |= noise.flags[band] & TW_MEASURED_TOO_SHORT;
        subtract_noise(noise.power[band] * powers->unfaded_share, &powers->power[band],
                       &powers->flags[band]);
    }
    return TW_OK;
}
