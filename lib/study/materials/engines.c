#include "study/materials/engines.h"

#include "base/units.h"
#include "dsp/one_pole.h"
#include "dsp/pink.h"

#define LOWEST_CUTOFF_HZ 20.0
#define HIGHEST_CUTOFF_HZ 20000.0

/* The cut-off is found by a coarse-to-fine search, in equal ratios. Each round narrows the interval
 * tenfold, and the last one steps by 0.03%. */
enum { ROUNDS = 4, STEPS = 20 };

typedef struct lowpass_fit {
    double gain_db;
    double cutoff_hz; /* or INFINITY */
    double loss_db[TW_MAX_BANDS];
    double rms_db, worst_db;
    int worst_band;
} lowpass_fit;

/* For a given cut-off, the least-squares gain has a closed form: it is the one that leaves no mean
 * error in dB. It is limited to 0 dB, since a wall cannot amplify. */
static lowpass_fit fit_at(const tw_spectrum *placard, double cutoff_hz)
{
    int count = placard->bands.count;
    tw_spectrum pole = tw_one_pole_spectrum(1, cutoff_hz, placard->bands);
    double mean_db = 0, squares = 0;
    for (int band = 0; band < count; band++)
        mean_db += (tw_spectrum_loss_db(&pole, band) - tw_spectrum_loss_db(placard, band)) / count;

    lowpass_fit fit = {.gain_db = fmin(mean_db, 0), .cutoff_hz = cutoff_hz};
    for (int band = 0; band < count; band++) {
        fit.loss_db[band] = tw_spectrum_loss_db(&pole, band) - fit.gain_db;
        double error_db = fit.loss_db[band] - tw_spectrum_loss_db(placard, band);
        squares += error_db * error_db;
        if (fabs(error_db) > fabs(fit.worst_db)) {
            fit.worst_db = error_db;
            fit.worst_band = band;
        }
    }
    fit.rms_db = sqrt(squares / count);
    return fit;
}

static lowpass_fit best_fit(const tw_spectrum *placard)
{
    double low_hz = LOWEST_CUTOFF_HZ, high_hz = HIGHEST_CUTOFF_HZ;
    lowpass_fit best = fit_at(placard, high_hz);
    for (int round = 0; round < ROUNDS; round++) {
        double ratio = pow(high_hz / low_hz, 1.0 / STEPS);
        for (int step = 0; step < STEPS; step++) {
            lowpass_fit fit = fit_at(placard, low_hz * pow(ratio, step));
            if (fit.rms_db < best.rms_db)
                best = fit;
        }
        low_hz = fmax(best.cutoff_hz / ratio, LOWEST_CUTOFF_HZ);
        high_hz = fmin(best.cutoff_hz * ratio, HIGHEST_CUTOFF_HZ);
    }
    lowpass_fit gain_alone = fit_at(placard, INFINITY);
    return gain_alone.rms_db <= best.rms_db ? gain_alone : best;
}

static const char *fit_note(const tw_spectrum *placard, const lowpass_fit *fit)
{
    for (int band = 0; band < placard->bands.count; band++)
        if (placard->flags[band] & TW_BAND_EXTRAPOLATED)
            return "fitted to extrapolated bands";
    if (isinf(fit->cutoff_hz))
        return "no low-pass";
    return fit->cutoff_hz == LOWEST_CUTOFF_HZ ? "as steep as one pole, or steeper" : NULL;
}

static void report_fits(tw_material_list list, tw_bands bands, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY),
                                        TW_VALUE_COLUMN("gain", NULL, 5),
                                        TW_DB_COLUMN("gain_db"),
                                        TW_VALUE_COLUMN("cutoff_hz", "Hz", 0),
                                        TW_DB_COLUMN("rms_db"),
                                        TW_DB_COLUMN("worst_error_db"),
                                        TW_VALUE_COLUMN("worst_band_hz", "Hz", TW_AS_NEEDED),
                                        TW_TEXT_COLUMN("note", TW_VALUE)};
    static const tw_schema schema = {"fit", columns, TW_COUNT(columns), false};
    tw_sink_table(sink, &schema);
    for (size_t i = 0; i < list.count; i++) {
        tw_spectrum placard = tw_material_spectrum(list.items[i], bands);
        lowpass_fit fit = best_fit(&placard);
        TW_ROW(sink, tw_text(list.items[i]->spec.name), tw_number(tw_amplitude(fit.gain_db)),
               tw_number(fit.gain_db), tw_number(fit.cutoff_hz), tw_number(fit.rms_db),
               tw_number(fit.worst_db), tw_number(tw_band_nominal_hz(bands, fit.worst_band)),
               tw_text(fit_note(&placard, &fit)));
    }
}

static void report_fit_bands(tw_material_list list, tw_bands bands, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY), TW_BAND_COLUMN,
                                        TW_DB_COLUMN("placard_db"), TW_DB_COLUMN("fit_db"),
                                        TW_DB_COLUMN("error_db")};
    static const tw_schema schema = {"fit_bands", columns, TW_COUNT(columns), true};
    if (!tw_sink_table(sink, &schema))
        return;
    for (size_t i = 0; i < list.count; i++) {
        tw_spectrum placard = tw_material_spectrum(list.items[i], bands);
        lowpass_fit fit = best_fit(&placard);
        for (int band = 0; band < bands.count; band++) {
            double placard_db = tw_spectrum_loss_db(&placard, band);
            TW_ROW(sink, tw_text(list.items[i]->spec.name),
                   tw_number(tw_band_nominal_hz(bands, band)), tw_number(placard_db),
                   tw_number(fit.loss_db[band]), tw_number(fit.loss_db[band] - placard_db));
        }
    }
}

void tw_lowpass_fit_tables(tw_material_list list, tw_bands bands, tw_sink *sink)
{
    tw_sink_setting(sink, "bands", tw_text(tw_bands_name(bands)));
    report_fits(list, bands, sink);
    report_fit_bands(list, bands, sink);
}

void tw_lowpass_fit_figure(tw_material_list list, tw_bands bands, tw_figure *figure)
{
    tw_figure_init(figure, "The best gain and low-pass");
    for (size_t i = 0; i < list.count; i++) {
        tw_spectrum placard = tw_material_spectrum(list.items[i], bands);
        lowpass_fit fit = best_fit(&placard);
        tw_figure_panel(figure, &(tw_axes){.title = list.items[i]->spec.name,
                                           .x_label = "Band (Hz)",
                                           .y_label = "Loss (dB)",
                                           .bands = true});
        tw_figure_series(figure, TW_SERIES_LINE_POINTS, TW_BLUE, "placard");
        for (int band = 0; band < bands.count; band++)
            tw_figure_point(figure, tw_band_nominal_hz(bands, band),
                            tw_spectrum_loss_db(&placard, band));
        tw_figure_series(figure, TW_SERIES_DASHED, TW_VERMILION, "fit");
        for (int band = 0; band < bands.count; band++)
            tw_figure_point(figure, tw_band_nominal_hz(bands, band), fit.loss_db[band]);
    }
}

/* Three band gains. */

enum { BANDS = 3 };

const char *const tw_export_names[] = {"steam", "three", NULL};
static_assert(TW_COUNT(tw_export_names) == TW_EXPORT_THREE + 2, "a name for each tw_export");

/* Steam Audio splits at 800 Hz and 8 kHz. Its low band starts, as ours does, with the 125 Hz
 * octave: from lower down, bass that no lab measured would rule the mean. */
static const double steam_edges_hz[BANDS + 1] = {89.2, 800, 8000, 20000};

/* The mean transmission coefficient of each band under pink noise: each third is weighted by its
 * overlap with the band, in log frequency. */
static tw_spectrum steam_spectrum(const tw_material *material)
{
    const tw_spectrum *thirds = &material->thirds;
    tw_spectrum steam = {.bands = material->three.bands};
    for (int band = 0; band < BANDS; band++) {
        double low_hz = steam_edges_hz[band], high_hz = steam_edges_hz[band + 1];
        for (int third = 0; third < TW_THIRDS; third++) {
            double overlap = log(fmin(high_hz, tw_band_high_hz(thirds->bands, third)) /
                                 fmax(low_hz, tw_band_low_hz(thirds->bands, third)));
            if (overlap <= 0)
                continue;
            steam.tau[band] += thirds->tau[third] * overlap / log(high_hz / low_hz);
            steam.flags[band] |= thirds->flags[third];
        }
    }
    return steam;
}

/* What Steam Audio 4.8 makes of those gains, as its direct_simulator.cpp, eq_effect.cpp and iir.cpp
 * have it. */

#define STEAM_RATE_HZ 48000.0
#define STEAM_SHELF_Q 0.707

/* Its equaliser holds each band's gain within 24 dB of the loudest. */
#define STEAM_EQ_FLOOR 0.0625

/* Its rays start from either end in turn, and it takes the square root of the product over their
 * hits, as if faces came in pairs. But the third ray hits the far face of a box once more before
 * the rays are found to have crossed. */
#define STEAM_BOX_EXPONENT 1.5

typedef struct steam_eq {
    double overall, gains[BANDS]; /* on amplitude */
} steam_eq;

/* The frequency at which an analogue prototype, centred on 1, has the response of its biquad. */
static double prewarped(double hz, double centre_hz)
{
    return tan(TW_PI * hz / STEAM_RATE_HZ) / tan(TW_PI * centre_hz / STEAM_RATE_HZ);
}

/* |constant + damping s + square s^2|^2 at s = jw. */
static double quadratic_power(double constant, double damping, double square, double w)
{
    return pow(constant - square * w * w, 2) + pow(damping * w, 2);
}

/* The filters are those of Bristow-Johnson's Audio EQ Cookbook. A high shelf is a low one in 1/w.
 */
static double shelf_power(double gain, double w)
{
    double a = sqrt(gain), damping = sqrt(a) / STEAM_SHELF_Q;
    return gain * quadratic_power(a, damping, 1, w) / quadratic_power(1, damping, a, w);
}

static double peak_power(double gain, double q, double w)
{
    double a = sqrt(gain);
    return quadratic_power(1, a / q, 1, w) / quadratic_power(1, 1 / (a * q), 1, w);
}

/* A low shelf, a peak and a high shelf in series. */
static double steam_power(double hz, const void *equaliser)
{
    const steam_eq *eq = equaliser;
    double low_hz = steam_edges_hz[1], high_hz = steam_edges_hz[2];
    double centre_hz = sqrt(low_hz * high_hz);
    return eq->overall * eq->overall * shelf_power(eq->gains[0], prewarped(hz, low_hz)) *
           peak_power(eq->gains[1], centre_hz / (high_hz - low_hz), prewarped(hz, centre_hz)) *
           shelf_power(eq->gains[2], 1 / prewarped(hz, high_hz));
}

typedef struct steam_playback {
    double loss_db[TW_MAX_BANDS], error_db[TW_MAX_BANDS];
    int worst_band;
} steam_playback;

/* The loss of pink noise through a wall whose exported gains are raised to `exponent`. */
static steam_playback play_in_steam(const tw_material *material, double exponent, tw_bands bands)
{
    tw_spectrum exported = steam_spectrum(material),
                placard = tw_material_spectrum(material, bands);
    steam_eq eq = {0};
    for (int band = 0; band < BANDS; band++) {
        eq.gains[band] = pow(sqrt(exported.tau[band]), exponent);
        eq.overall = fmax(eq.overall, eq.gains[band]);
    }
    for (int band = 0; band < BANDS; band++)
        eq.gains[band] = fmax(eq.gains[band] / eq.overall, STEAM_EQ_FLOOR);

    steam_playback played = {0};
    for (int band = 0; band < bands.count; band++) {
        played.loss_db[band] = tw_loss_db(tw_pink_mean_of(
            steam_power, &eq, tw_band_low_hz(bands, band), tw_band_high_hz(bands, band)));
        played.error_db[band] = played.loss_db[band] - tw_spectrum_loss_db(&placard, band);
        if (fabs(played.error_db[band]) > fabs(played.error_db[played.worst_band]))
            played.worst_band = band;
    }
    return played;
}

static void report_steam_bands(tw_material_list list, tw_bands bands, tw_sink *sink)
{
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY), TW_BAND_COLUMN,
                                        TW_DB_COLUMN("placard_db"),     TW_DB_COLUMN("steam_db"),
                                        TW_DB_COLUMN("error_db"),       TW_DB_COLUMN("box_db"),
                                        TW_DB_COLUMN("box_error_db")};
    static const tw_schema schema = {"export_bands", columns, TW_COUNT(columns), true};
    if (!tw_sink_table(sink, &schema))
        return;
    for (size_t i = 0; i < list.count; i++) {
        const tw_material *material = list.items[i];
        tw_spectrum placard = tw_material_spectrum(material, bands);
        steam_playback once = play_in_steam(material, 1, bands);
        steam_playback box = play_in_steam(material, STEAM_BOX_EXPONENT, bands);
        for (int band = 0; band < bands.count; band++)
            TW_ROW(sink, tw_text(material->spec.name), tw_number(tw_band_nominal_hz(bands, band)),
                   tw_number(tw_spectrum_loss_db(&placard, band)), tw_number(once.loss_db[band]),
                   tw_number(once.error_db[band]), tw_number(box.loss_db[band]),
                   tw_number(box.error_db[band]));
    }
}

/* The table of gains. */

static const char *export_note(const tw_spectrum *spectrum)
{
    static const char *const notes[1 << BANDS] = {NULL,
                                                  "low extrapolated",
                                                  "mid extrapolated",
                                                  "low and mid extrapolated",
                                                  "high extrapolated",
                                                  "low and high extrapolated",
                                                  "mid and high extrapolated",
                                                  "all extrapolated"};
    unsigned extrapolated_mask = 0;
    for (int band = 0; band < BANDS; band++)
        if (spectrum->flags[band] & TW_BAND_EXTRAPOLATED)
            extrapolated_mask |= 1U << band;
    return notes[extrapolated_mask];
}

void tw_export_table(tw_material_list list, tw_export target, tw_sink *sink)
{
    assert(target == TW_EXPORT_STEAM || target == TW_EXPORT_THREE);
    static const tw_column columns[] = {TW_TEXT_COLUMN("name", TW_KEY),
                                        TW_VALUE_COLUMN("low", NULL, 7),
                                        TW_VALUE_COLUMN("mid", NULL, 7),
                                        TW_VALUE_COLUMN("high", NULL, 7),
                                        TW_DB_COLUMN("low_db"),
                                        TW_DB_COLUMN("mid_db"),
                                        TW_DB_COLUMN("high_db"),
                                        TW_TEXT_COLUMN("kind", TW_VALUE),
                                        TW_TEXT_COLUMN("note", TW_VALUE),
                                        TW_DB_COLUMN("worst_error_db"),
                                        TW_DB_COLUMN("worst_box_error_db")};
    enum { STEAM_ONLY_COLUMNS = 2 };
    static const tw_schema schemas[] = {
        [TW_EXPORT_STEAM] = {"export", columns, TW_COUNT(columns), false},
        [TW_EXPORT_THREE] = {"export", columns, TW_COUNT(columns) - STEAM_ONLY_COLUMNS, false}};
    tw_bands octaves = tw_bands_usual(TW_BANDS_OCTAVE);
    tw_sink_setting(sink, "export", tw_text(tw_export_names[target]));
    tw_sink_table(sink, &schemas[target]);
    for (size_t i = 0; i < list.count; i++) {
        const tw_material *material = list.items[i];
        tw_spectrum three = target == TW_EXPORT_STEAM ? steam_spectrum(material) : material->three;
        const double *tau = three.tau;
        steam_playback once = play_in_steam(material, 1, octaves);
        steam_playback box = play_in_steam(material, STEAM_BOX_EXPONENT, octaves);
        TW_ROW(sink, tw_text(material->spec.name), tw_number(sqrt(tau[0])), tw_number(sqrt(tau[1])),
               tw_number(sqrt(tau[2])), tw_number(tw_loss_db(tau[0])),
               tw_number(tw_loss_db(tau[1])), tw_number(tw_loss_db(tau[2])),
               tw_text(material->spec.kind), tw_text(export_note(&three)),
               tw_number(once.error_db[once.worst_band]), tw_number(box.error_db[box.worst_band]));
    }
    if (target != TW_EXPORT_STEAM)
        return;
    report_steam_bands(list, octaves, sink);
    tw_sink_remark(sink, TW_REMARK_NOTE,
                   "Steam Audio will miss each placard by these errors in its worst octave; "
                   "negative is too loud.");
    tw_sink_remark(sink, TW_REMARK_NOTE,
                   "Its equaliser stops 24 dB under its loudest band, and 3 or more rays count a "
                   "box 1.5 times in dB.");
}
