#include "study/measurement/measurement.h"

#include "io/audio.h"

#include <string.h>

typedef struct open_files {
    tw_stream *dry, *wet, *background;
} open_files;

static tw_status measure_files(const tw_measurement_request *request, tw_run *run,
                               open_files *files, tw_measured *measured, tw_error *error)
{
    const char *background = request->background_path;
    if (background && strcmp(background, "-") == 0)
        return tw_fail(error, "the background cannot be standard input; save it as a file");
    TW_TRY(tw_audio_open_pair(request->dry_path, request->wet_path, run, &files->dry, &files->wet,
                              error));
    if (background)
        TW_TRY(tw_audio_open(background, run, &files->background, error));
    tw_measure_options options = request->options;
    options.background = files->background;
    return request->wet_path ? tw_measure_loss(files->dry, files->wet, &options, measured, error)
                             : tw_measure_levels(files->dry, &options, measured, error);
}

/* A wet recording that shares no sound with the dry one may be nothing but noise. Only the user
 * can say otherwise, by choosing a method or by giving the background. */
static void doubt_unrelated(const tw_measurement_request *request, tw_measured *measured)
{
    if (!request->wet_path || request->background_path || request->options.method != TW_METHOD_AUTO)
        return;
    for (int band = 0; band < measured->bands.count; band++)
        if (!isnan(measured->db[band]) && isnan(measured->coherence[band]))
            measured->flags[band] |= TW_MEASURED_INCOHERENT;
}

tw_spectrum tw_measurement_placard(const tw_measurement_request *request)
{
    tw_spectrum placard = tw_material_spectrum(request->placard, request->options.bands);
    tw_spectrum_scale_loss(&placard, request->scale);
    tw_spectrum_cap(&placard, request->cap_db);
    return placard;
}

static void judge(tw_measurement *measurement)
{
    const tw_measurement_request *request = measurement->request;
    const tw_measured *measured = &measurement->measured;
    measurement->placard = tw_measurement_placard(request);

    tw_judged_bands *judged = &measurement->judged;
    judged->bands = measured->bands;
    for (int band = 0; band < measured->bands.count; band++) {
        judged->measured_db[band] = measured->db[band];
        judged->placard_db[band] = tw_spectrum_loss_db(&measurement->placard, band);
        judged->verdicts[band] =
            tw_judge(&request->tolerance, tw_band_nominal_hz(measured->bands, band),
                     measured->db[band] - judged->placard_db[band], measured->flags[band] == 0);
    }
}

tw_status tw_measurement_run(const tw_measurement_request *request, tw_run *run,
                             tw_measurement *measurement, tw_error *error)
{
    *measurement = (tw_measurement){.request = request};
    tw_measured *measured = &measurement->measured;
    if (request->placard)
        TW_TRY(tw_tolerance_fits(&request->tolerance, request->options.bands, error));

    open_files files = {0};
    tw_status status = measure_files(request, run, &files, measured, error);
    tw_stream_close(files.dry);
    tw_stream_close(files.wet);
    tw_stream_close(files.background);
    TW_TRY(status);

    doubt_unrelated(request, measured);
    for (int band = 0; band < measured->bands.count; band++)
        measured->db[band] += request->wet_path ? request->gain_db : -request->gain_db;
    if (request->placard)
        judge(measurement);
    return TW_OK;
}
