#include "measure/calibrator.h"

#include "base/units.h"
#include "measure/measure.h"

/* Ours: the loudest third holds this much of a tone. */
#define MIN_TONE_SHARE 0.98

/* Ours: each quarter of the recording is this close to the level of the whole. */
enum { PARTS = 4 };
#define MAX_DRIFT_DB 0.2

static int loudest_band(const tw_measured *levels, double *share)
{
    int loudest = 0;
    double most = 0, all = 0;
    for (int band = 0; band < levels->bands.count; band++) {
        double power = isnan(levels->db[band]) ? 0 : tw_tau(-levels->db[band]);
        all += power;
        loudest = power > most ? band : loudest;
        most = fmax(most, power);
    }
    *share = all > 0 ? most / all : 0;
    return loudest;
}

/* Handling noise, or a calibrator that is still being fitted, shows as a drift in level. */
static tw_status check_steady(tw_stream *stream, tw_measure_options options,
                              const tw_measured *whole, int band, tw_error *error)
{
    for (int i = 0; i < PARTS; i++) {
        tw_measured part;
        options.from_s = whole->duration_s * i / PARTS;
        options.to_s = i + 1 < PARTS ? whole->duration_s * (i + 1) / PARTS : 0;
        TW_TRY(tw_stream_seek(stream, 0, error));
        TW_TRY(tw_measure_levels(stream, &options, &part, error));
        if (!(fabs(part.db[band] - whole->db[band]) <= MAX_DRIFT_DB))
            return tw_fail(error,
                           "%s: the calibrator's tone varies by more than %g dB; trim the "
                           "recording to its steady part",
                           stream->name, MAX_DRIFT_DB);
    }
    return TW_OK;
}

tw_status tw_calibrator_level(tw_stream *stream, int channel, double *level_db, tw_error *error)
{
    tw_measure_options options = {.bands = tw_bands_all(TW_BANDS_THIRD), .channel = channel};
    tw_measured whole;
    TW_TRY(tw_measure_levels(stream, &options, &whole, error));
    double share;
    int band = loudest_band(&whole, &share);
    if (share < MIN_TONE_SHARE)
        return tw_fail(error,
                       "%s: this is no calibrator's tone, since its loudest third holds only "
                       "%.0f%% of its energy; record the tone alone",
                       stream->name, floor(100 * share));
    if (whole.flags[band])
        return tw_fail(error, "%s: the calibrator's tone cannot be trusted (%s); record it again",
                       stream->name, tw_measured_flags_text(whole.flags[band]));
    *level_db = whole.db[band];
    return check_steady(stream, options, &whole, band, error);
}
