#include "study/common/placard_figure.h"

#include "study/common/loss_axis.h"

static tw_range loss_range(const tw_judged_bands *judged)
{
    tw_range range = tw_least_loss_range();
    for (int i = 0; i < judged->bands.count; i++) {
        range.low = fmin(range.low, fmin(judged->placard_db[i], judged->measured_db[i]));
        range.high = fmax(range.high, fmax(judged->placard_db[i], judged->measured_db[i]));
    }
    return tw_with_margins(range);
}

static void add_measured(tw_figure *figure, const tw_judged_bands *judged, tw_verdict verdict,
                         tw_colour colour, const char *name)
{
    tw_figure_series(figure, TW_SERIES_POINTS, colour, name);
    for (int i = 0; i < judged->bands.count; i++)
        if (judged->verdicts[i] == verdict)
            tw_figure_point(figure, tw_band_nominal_hz(judged->bands, i), judged->measured_db[i]);
}

void tw_placard_panel(tw_figure *figure, const char *title, const tw_judged_bands *judged,
                      const tw_tolerance *tolerance)
{
    assert(judged->bands.count <= TW_MAX_BANDS);
    tw_range range = loss_range(judged);
    tw_figure_panel(figure, &(tw_axes){.title = title,
                                       .x_label = "Band (Hz)",
                                       .y_label = "Loss (dB)",
                                       .y = range,
                                       .bands = true});

    tw_figure_series(figure, TW_SERIES_BAND, TW_GREY, "tolerance");
    for (int i = 0; i < judged->bands.count; i++) {
        double hz = tw_band_nominal_hz(judged->bands, i), db = tw_tolerance_db(tolerance, hz);
        tw_figure_point_with(figure, hz, judged->placard_db[i] - db,
                             tolerance->at_least ? range.high : judged->placard_db[i] + db);
    }
    tw_figure_series(figure, TW_SERIES_LINE, TW_BLACK, "placard");
    for (int i = 0; i < judged->bands.count; i++)
        tw_figure_point(figure, tw_band_nominal_hz(judged->bands, i), judged->placard_db[i]);

    add_measured(figure, judged, TW_PASS, TW_BLUE, "measured: pass");
    add_measured(figure, judged, TW_FAIL, TW_VERMILION, "measured: fail");
    add_measured(figure, judged, TW_INCONCLUSIVE, TW_ORANGE, "measured: inconclusive");
}
