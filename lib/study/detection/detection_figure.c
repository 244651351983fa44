#include "study/detection/detection_figure.h"

#include "base/units.h"
#include "dsp/fft.h"

#include <stdlib.h>
#include <string.h>

/* A window of 10 ms or more has bins 50 to 100 Hz apart, and so at most MAX_BINS are shown. */
#define SHORTEST_WINDOW_S 0.01
#define HIGHEST_HZ 8000.0
#define SHOWN_RANGE_DB 50.0
#define QUIETEST_PEAK 1e-6

/* As multiples of the highest sample. */
#define MARK_HEIGHT 1.15
#define PANEL_HEIGHT 1.3

enum { EARS = 2, SIDES = TW_FROM_RIGHT + 1, MAX_COLUMNS = 600, MAX_BINS = 161 };

/* All zeros is a column of silence. */
typedef struct column {
    float low[EARS], high[EARS];
    float power[EARS][MAX_BINS]; /* 1 for a sine at full scale */
    double marked_s[SIDES];      /* the latest event from each side, or 0 */
} column;

struct tw_overview {
    int rate_hz;
    size_t bins, frames, frames_per_column;
    tw_fft *fft;
    float *recent; /* a ring of one window's frames */
    double *window;
    column columns[MAX_COLUMNS];
};

tw_status tw_overview_create(int rate_hz, tw_overview **overview, tw_error *error)
{
    size_t size = tw_power_of_two((size_t)ceil(SHORTEST_WINDOW_S * rate_hz));
    tw_overview *view = calloc(1, sizeof *view);
    if (!view)
        return tw_fail_memory(error);
    view->fft = tw_fft_create(size);
    view->recent = calloc(size, EARS * sizeof *view->recent);
    view->window = calloc(size, sizeof *view->window);
    if (!view->fft || !view->recent || !view->window) {
        tw_overview_destroy(view);
        return tw_fail_memory(error);
    }
    view->rate_hz = rate_hz;
    view->bins = (size_t)(fmin(HIGHEST_HZ / rate_hz, 0.5) * (double)size) + 1;
    assert(view->bins <= MAX_BINS);
    view->frames_per_column = size / 2;
    /* A Hann window, scaled so that a sine's bin holds its amplitude. */
    for (size_t i = 0; i < size; i++)
        view->window[i] = 2 * (1 - cos(2 * TW_PI * (double)i / (double)size)) / (double)size;
    *overview = view;
    return TW_OK;
}

void tw_overview_destroy(tw_overview *overview)
{
    if (!overview)
        return;
    tw_fft_destroy(overview->fft);
    free(overview->recent);
    free(overview->window);
    free(overview);
}

static column merged(const column *first, const column *second)
{
    column both = *first;
    for (int ear = 0; ear < EARS; ear++) {
        both.low[ear] = fminf(both.low[ear], second->low[ear]);
        both.high[ear] = fmaxf(both.high[ear], second->high[ear]);
        for (size_t bin = 0; bin < MAX_BINS; bin++)
            both.power[ear][bin] = fmaxf(both.power[ear][bin], second->power[ear][bin]);
    }
    for (int side = 0; side < SIDES; side++)
        both.marked_s[side] = fmax(both.marked_s[side], second->marked_s[side]);
    return both;
}

/* When the columns run out, neighbours are merged in pairs, which halves the resolution. */
static column *column_at(tw_overview *view, size_t frame)
{
    while (frame / view->frames_per_column >= MAX_COLUMNS) {
        for (size_t i = 0; i < MAX_COLUMNS / 2; i++)
            view->columns[i] = merged(&view->columns[2 * i], &view->columns[2 * i + 1]);
        memset(view->columns + MAX_COLUMNS / 2, 0, sizeof view->columns / 2);
        view->frames_per_column *= 2;
    }
    return &view->columns[frame / view->frames_per_column];
}

static void add_spectra(tw_overview *view)
{
    tw_fft *fft = view->fft;
    column *middle = column_at(view, view->frames - fft->size / 2);
    for (int ear = 0; ear < EARS; ear++) {
        for (size_t i = 0; i < fft->size; i++)
            fft->samples[i] =
                view->window[i] * view->recent[(view->frames + i) % fft->size * EARS + ear];
        tw_fft_forward(fft);
        for (size_t bin = 0; bin < view->bins; bin++)
            middle->power[ear][bin] =
                fmaxf(middle->power[ear][bin], (float)tw_power(fft->bins[bin]));
    }
}

void tw_overview_add(tw_overview *overview, const float *samples, size_t frames)
{
    size_t size = overview->fft->size;
    for (size_t i = 0; i < frames; i++) {
        column *latest = column_at(overview, overview->frames);
        for (int ear = 0; ear < EARS; ear++) {
            float sample = samples[i * EARS + ear];
            latest->low[ear] = fminf(latest->low[ear], sample);
            latest->high[ear] = fmaxf(latest->high[ear], sample);
            overview->recent[overview->frames % size * EARS + ear] = sample;
        }
        if (++overview->frames % (size / 2) == 0)
            add_spectra(overview);
    }
}

void tw_overview_mark(tw_overview *overview, const tw_event *event)
{
    size_t frame = (size_t)(event->time_s * overview->rate_hz);
    column_at(overview, frame)->marked_s[event->side] = event->time_s;
}

/* What the panels share, so that the ears can be compared by eye. */
typedef struct scales {
    size_t columns;
    double column_s, peak, peak_db;
    tw_range time_s;
} scales;

static scales scales_of(const tw_overview *view)
{
    size_t columns = (view->frames + view->frames_per_column - 1) / view->frames_per_column;
    double peak = QUIETEST_PEAK, peak_power = QUIETEST_PEAK * QUIETEST_PEAK;
    for (const column *at = view->columns; at < view->columns + columns; at++) {
        for (int ear = 0; ear < EARS; ear++) {
            peak = fmax(peak, fmaxf(at->high[ear], -at->low[ear]));
            for (size_t bin = 0; bin < view->bins; bin++)
                peak_power = fmax(peak_power, at->power[ear][bin]);
        }
    }
    return (scales){.columns = columns,
                    .column_s = (double)view->frames_per_column / view->rate_hz,
                    .peak = peak,
                    .peak_db = 10 * log10(peak_power),
                    .time_s = {0, (double)view->frames / view->rate_hz}};
}

static void draw_marks(const tw_overview *view, double y, tw_figure *figure)
{
    static const tw_colour colours[] = {
        [TW_FROM_UNKNOWN] = TW_BLACK, [TW_FROM_LEFT] = TW_BLUE, [TW_FROM_RIGHT] = TW_VERMILION};
    static const char *const names[] = {[TW_FROM_UNKNOWN] = "side unknown",
                                        [TW_FROM_LEFT] = "from the left",
                                        [TW_FROM_RIGHT] = "from the right"};
    for (int side = 0; side < SIDES; side++) {
        tw_figure_series(figure, TW_SERIES_POINTS, colours[side], names[side]);
        for (const column *at = view->columns; at < view->columns + MAX_COLUMNS; at++)
            if (at->marked_s[side] > 0)
                tw_figure_point(figure, at->marked_s[side], y);
    }
}

static void draw_waveform(const tw_overview *view, const scales *scale, int ear, double calibrate_s,
                          tw_figure *figure)
{
    double top = PANEL_HEIGHT * scale->peak;
    tw_figure_panel(figure, &(tw_axes){.title = ear == 0 ? "Left ear" : "Right ear",
                                       .x = scale->time_s,
                                       .y = {-top, top}});
    if (calibrate_s > 0) {
        tw_figure_series(figure, TW_SERIES_BAND, TW_GREEN, "calibration");
        tw_figure_point_with(figure, 0, -top, top);
        tw_figure_point_with(figure, calibrate_s, -top, top);
    }
    tw_figure_series(figure, TW_SERIES_POLYGONS, TW_GREY, NULL);
    for (size_t i = 0; i < scale->columns; i++)
        tw_figure_point(figure, ((double)i + 0.5) * scale->column_s, view->columns[i].high[ear]);
    for (size_t i = scale->columns; i-- > 0;)
        tw_figure_point(figure, ((double)i + 0.5) * scale->column_s, view->columns[i].low[ear]);
    draw_marks(view, MARK_HEIGHT * scale->peak, figure);
}

static void draw_spectrogram(const tw_overview *view, const scales *scale, int ear,
                             tw_figure *figure)
{
    float *levels_db = calloc(MAX_COLUMNS * view->bins, sizeof *levels_db);
    if (!levels_db) {
        figure->out_of_memory = true;
        return;
    }
    for (size_t bin = 0; bin < view->bins; bin++)
        for (size_t i = 0; i < scale->columns; i++)
            levels_db[bin * scale->columns + i] = 10 * log10f(view->columns[i].power[ear][bin]);

    double bin_khz = view->rate_hz / 1000.0 / (double)view->fft->size;
    tw_heat_map map = {.x = {0, (double)scale->columns * scale->column_s},
                       .y = {-bin_khz / 2, ((double)view->bins - 0.5) * bin_khz},
                       .columns = scale->columns,
                       .rows = view->bins,
                       .values = levels_db};
    /* The marks get a strip above the map, whose colours would hide theirs. */
    double strip_khz = map.y.high * (PANEL_HEIGHT - 1) / 4;
    tw_figure_panel(figure, &(tw_axes){.x_label = "Time (s)",
                                       .y_label = "Frequency (kHz)",
                                       .value_label = "Peak level (dB re full scale)",
                                       .x = scale->time_s,
                                       .y = {map.y.low, map.y.high + strip_khz},
                                       .value = {scale->peak_db - SHOWN_RANGE_DB, scale->peak_db}});
    tw_figure_heat_map(figure, &map);
    draw_marks(view, map.y.high + strip_khz / 2, figure);
    free(levels_db);
}

void tw_overview_draw(const tw_overview *overview, double calibrate_s, tw_figure *figure)
{
    scales scale = scales_of(overview);
    for (int ear = 0; ear < EARS; ear++)
        draw_waveform(overview, &scale, ear, calibrate_s, figure);
    for (int ear = 0; ear < EARS; ear++)
        draw_spectrogram(overview, &scale, ear, figure);
}
