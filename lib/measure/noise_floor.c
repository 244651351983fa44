#include "measure/noise_floor.h"

#include "base/units.h"
#include "measure/background.h"
#include "measure/span.h"

static tw_status measure_background(const tw_measure_options *options, tw_method method,
                                    tw_recording *recording, tw_band_powers *noise, tw_error *error)
{
    tw_stream *stream = options->background;
    tw_measure_options whole = {.channel = stream->channels > 1 ? options->channel : 0};
    tw_excerpt span;
    TW_TRY(tw_span_of_one(stream, &whole, recording, &span, error));
    return tw_band_powers_alone(span, options->bands, method, noise, error);
}

static void correct(double noise, double *power, unsigned *flags)
{
    tw_clearance clearance = tw_clearance_of(10 * log10(*power / noise), TW_FIELD_MARGIN_DB);
    if (clearance != TW_CLEAR)
        *flags |=
            clearance == TW_AT_LIMIT ? TW_MEASURED_IN_BACKGROUND : TW_MEASURED_NEAR_BACKGROUND;
    double most = *power * tw_tau(TW_LIMIT_MARGIN_DB);
    *power -= fmin(noise, most);
}

tw_status tw_take_out_background(const tw_measure_options *options, tw_method method,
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
        correct(noise.power[band] * powers->unfaded_share, &powers->power[band],
                &powers->flags[band]);
    }
    return TW_OK;
}
