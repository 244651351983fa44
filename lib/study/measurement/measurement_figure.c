#include "study/measurement/measurement.h"

#include "base/file.h"

enum { MAX_PANELS = 12 };

static void add_flagged(const tw_measured *measured, tw_figure *figure)
{
    tw_figure_series(figure, TW_SERIES_POINTS, TW_ORANGE, "flagged");
    for (int band = 0; band < measured->bands.count; band++)
        if (measured->flags[band])
            tw_figure_point(figure, tw_band_nominal_hz(measured->bands, band), measured->db[band]);
}

void tw_measurement_figure(const tw_measurement *measurement, tw_figure *figure)
{
    const tw_measurement_request *request = measurement->request;
    const tw_measured *measured = &measurement->measured;
    tw_figure_init(figure,
                   tw_filename_name(request->wet_path ? request->wet_path : request->dry_path));
    if (request->placard) {
        tw_placard_panel(figure, request->placard->spec.name, &measurement->judged,
                         &request->tolerance);
        return;
    }
    tw_figure_panel(figure, &(tw_axes){.x_label = "Band (Hz)",
                                       .y_label = request->wet_path ? "Loss (dB)" : "Level (dB)",
                                       .bands = true});
    tw_figure_series(figure, TW_SERIES_LINE_POINTS, TW_BLUE, "measured");
    for (int band = 0; band < measured->bands.count; band++)
        tw_figure_point(figure, tw_band_nominal_hz(measured->bands, band), measured->db[band]);
    add_flagged(measured, figure);
}

static bool all_pass(const tw_judged_bands *judged)
{
    for (int band = 0; band < judged->bands.count; band++)
        if (judged->verdicts[band] != TW_PASS)
            return false;
    return true;
}

static void add_panels(const tw_capture *captures, size_t count, bool passing, tw_figure *figure)
{
    for (size_t i = 0; i < count && figure->panels.count < MAX_PANELS; i++)
        if (all_pass(&captures[i].measurement.judged) == passing)
            tw_placard_panel(figure, captures[i].name, &captures[i].measurement.judged,
                             &captures[i].request.tolerance);
}

void tw_captures_figure(const tw_capture *captures, size_t count, const char *title,
                        tw_figure *figure)
{
    tw_figure_init(figure, title);
    add_panels(captures, count, false, figure);
    add_panels(captures, count, true, figure);
}
