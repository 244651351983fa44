#include "study/diffraction/edge_cases.h"

#include "base/steps.h"
#include "base/text.h"
#include "base/units.h"
#include "diffraction/btm.h"
#include "io/audio.h"
#include "io/table/cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOWEST_HZ 0.01
#define HIGHEST_HZ 1e6
enum { MAX_CASES = 1000000, STEPS_PER_OCTAVE = 12, DEFAULT_SWEEP_STEPS = 40 };

const char *const *tw_geometry_keys(tw_obstacle obstacle)
{
    static const char *const of_wedge[] = {
        "r_s", "theta_s_deg",    "z_s", "r_r", "theta_r_deg", "z_r", "z1",
        "z2",  "open_angle_deg", NULL};
    static const char *const of_rectangle[] = {"sx", "sy",      "sz",       "rx", "ry",
                                               "rz", "width_m", "height_m", NULL};
    static_assert(TW_COUNT(of_wedge) == TW_GEOMETRY_VALUES + 1, "a key for each value");
    static_assert(TW_COUNT(of_rectangle) == TW_HEIGHT_AT + 2, "a key for each value");
    return obstacle == TW_WEDGE ? of_wedge : of_rectangle;
}

tw_edge_request tw_edge_request_default(tw_obstacle obstacle)
{
    static const tw_edge_request defaults[] = {
        [TW_WEDGE] = {.geometry = {2, 50, 0, 1.5, 300, 0, -INFINITY, INFINITY, 360}},
        [TW_DOOR] = {.geometry = {0, -2, 1.5, 2, 2, 1.5, 0.9, 2.1}},
        [TW_SCREEN] = {.geometry = {0, -2, 1.2, 0, 2, 1.2, 2, 2}}};
    assert((size_t)obstacle < TW_COUNT(defaults));
    return defaults[obstacle];
}

void tw_edge_default_sweep(tw_obstacle obstacle, const double *geometry, char *sweep)
{
    if (obstacle == TW_WEDGE) {
        double open_deg = geometry[TW_OPEN_ANGLE_AT];
        snprintf(sweep, TW_SWEEP_TEXT_SIZE, "theta_r_deg=%.9g:%.9g:%.9g", open_deg / 2, open_deg,
                 open_deg / 2 / DEFAULT_SWEEP_STEPS);
        return;
    }
    double length_m = fmax(4, ceil(2 * geometry[TW_WIDTH_AT]));
    snprintf(sweep, TW_SWEEP_TEXT_SIZE, "rx=0:%.9g:%.9g", length_m, length_m / DEFAULT_SWEEP_STEPS);
}

static tw_wedge wedge_of(const double *g)
{
    return (tw_wedge){{g[0], tw_radians(g[1]), g[2]},
                      {g[3], tw_radians(g[4]), g[5]},
                      g[TW_EDGE_ENDS_AT],
                      g[TW_EDGE_ENDS_AT + 1],
                      tw_radians(g[TW_OPEN_ANGLE_AT])};
}

static tw_rectangle rectangle_of(const tw_edge_cases *cases, const double *g)
{
    return (tw_rectangle){{g[0], g[1], g[2]},
                          {g[3], g[4], g[5]},
                          g[TW_WIDTH_AT],
                          g[TW_HEIGHT_AT],
                          .on_floor = cases->on_floor};
}

double tw_edge_case_loss_db(const tw_edge_cases *cases, const tw_edge_case *one,
                            const tw_diffraction *model)
{
    tw_frequencies at = {1, {one->low_hz}, {one->centre_hz}, {one->high_hz}, cases->speed_m_s};
    tw_wedge wedge = wedge_of(one->geometry);
    tw_rectangle rectangle = rectangle_of(cases, one->geometry);
    double tau = 0;
    if (cases->obstacle == TW_WEDGE)
        model->wedge(&wedge, &at, &tau);
    else
        (cases->obstacle == TW_DOOR ? model->aperture : model->screen)(&rectangle, &at, &tau);
    return tau > 0 ? tw_loss_db(tau) : INFINITY;
}

static void find_components(const tw_edge_cases *cases, const tw_edge_case *one,
                            tw_components *components)
{
    tw_wedge wedge = wedge_of(one->geometry);
    tw_rectangle rectangle = rectangle_of(cases, one->geometry);
    if (cases->obstacle == TW_WEDGE)
        tw_components_of_wedge(&wedge, components);
    else
        (cases->obstacle == TW_DOOR ? tw_components_of_aperture
                                    : tw_components_of_screen)(&rectangle, components);
}

/* Centres a band of this many octaves on `hz`. With 0 octaves it is a pure tone. */
static void set_frequency(tw_edge_case *one, double hz, double octaves)
{
    tw_frequencies at = tw_frequencies_round(hz, octaves, 0);
    one->hz = one->centre_hz = hz;
    one->low_hz = at.low_hz[0];
    one->high_hz = at.high_hz[0];
}

/* Checks a case and appends it. One without an id is named by the number of its geometry. */
static tw_status add_case(tw_edge_cases *cases, tw_edge_case one, tw_error *error)
{
    tw_wedge wedge = wedge_of(one.geometry);
    tw_rectangle rectangle = rectangle_of(cases, one.geometry);
    TW_TRY(cases->obstacle == TW_WEDGE ? tw_wedge_check(&wedge, error)
                                       : tw_rectangle_check(&rectangle, error));
    if (!(one.hz >= LOWEST_HZ && one.hz <= HIGHEST_HZ))
        return tw_fail(error, "the frequency should be from %g Hz to %g MHz, not %g", LOWEST_HZ,
                       HIGHEST_HZ / 1e6, one.hz);
    if (cases->list.count == MAX_CASES)
        return tw_fail(error, "there are more than the limit of %d cases", MAX_CASES);

    const tw_edge_case *last = cases->list.count ? &cases->list.items[cases->list.count - 1] : NULL;
    bool has_moved = false;
    for (int i = 0; last && i < TW_GEOMETRY_VALUES; i++)
        has_moved |= last->geometry[i] != one.geometry[i];
    one.geometry_index = last ? last->geometry_index + has_moved : 0;
    one.id = one.id && *one.id ? tw_arena_strdup(&cases->arena, one.id)
                               : tw_arena_printf(&cases->arena, "%zu", one.geometry_index + 1);
    return one.id && TW_ARRAY_PUSH(&cases->list, one) ? TW_OK : tw_fail_memory(error);
}

/* Adds one geometry, at the request's frequency or in each of its bands. */
static tw_status add_geometry(const tw_edge_request *request, tw_edge_cases *cases,
                              tw_edge_case one, tw_error *error)
{
    if (!cases->in_bands) {
        set_frequency(&one, request->hz, 0);
        return add_case(cases, one, error);
    }
    for (int i = 0; i < request->bands.count; i++) {
        one.hz = tw_band_nominal_hz(request->bands, i);
        one.low_hz = tw_band_low_hz(request->bands, i);
        one.centre_hz = tw_band_centre_hz(request->bands, i);
        one.high_hz = tw_band_high_hz(request->bands, i);
        TW_TRY(add_case(cases, one, error));
    }
    return TW_OK;
}

static tw_status read_row(const tw_edge_request *request, const tw_cases *file, size_t row,
                          int frequency_column, tw_edge_cases *cases, tw_edge_case one,
                          tw_error *error)
{
    const char *const *keys = tw_geometry_keys(cases->obstacle);
    for (int i = 0; keys[i]; i++)
        if (tw_cases_column(file, keys[i]) >= 0)
            TW_TRY(tw_cases_number(file, row, tw_cases_column(file, keys[i]), &one.geometry[i],
                                   error));
    int id_column = tw_cases_column(file, "id");
    one.id = id_column >= 0 ? tw_row_cell(&file->rows[row], id_column) : NULL;

    double hz = 0, octaves = request->bands.kind == TW_BANDS_THIRD ? 1.0 / 3 : 1;
    if (frequency_column >= 0)
        TW_TRY(tw_cases_number(file, row, frequency_column, &hz, error));
    set_frequency(&one, hz, cases->in_bands ? octaves : 0);
    tw_status status = frequency_column >= 0 ? add_case(cases, one, error)
                                             : add_geometry(request, cases, one, error);
    if (status != TW_OK)
        tw_error_prefix(error, "%s:%zu: ", file->path, file->rows[row].line);
    return status;
}

static tw_status read_file(const tw_edge_request *request, tw_run *run, tw_cases *file,
                           tw_edge_cases *cases, tw_edge_case one, tw_error *error)
{
    /* A wedge needs all its columns, and a rectangle its two points. */
    const char *required[TW_GEOMETRY_VALUES + 1] = {0};
    size_t count = cases->obstacle == TW_WEDGE ? TW_GEOMETRY_VALUES : TW_WIDTH_AT;
    memcpy(required, tw_geometry_keys(cases->obstacle), count * sizeof *required);
    TW_TRY(tw_cases_read(request->path, required, run, file, error));

    int single = tw_cases_column(file, "f_hz"), band = tw_cases_column(file, "band_hz");
    if (single >= 0 && band >= 0)
        return tw_fail(error, "%s: it has both f_hz and band_hz; keep one", file->path);
    if (single >= 0 || band >= 0)
        cases->in_bands = band >= 0;
    else if (cases->in_bands)
        tw_warn(run, "%s has no column f_hz or band_hz, so each row is taken in every band",
                file->path);
    if ((single >= 0 || band >= 0) && request->hz > 0)
        return tw_fail(error, "%s: it gives its own frequencies; leave out --frequency",
                       file->path);
    for (size_t row = 0; row < file->count; row++)
        TW_TRY(read_row(request, file, row, single >= 0 ? single : band, cases, one, error));
    return TW_OK;
}

/* A:B steps in semitones, and A:B:STEP in equal steps of Hz. */
static tw_status sweep_frequency(const char *range, tw_edge_cases *cases, tw_edge_case one,
                                 tw_error *error)
{
    double ends[2];
    tw_steps steps = {0};
    bool by_ratio = tw_parse_numbers(range, ':', ends, 2) == 2 && ends[0] > 0 &&
                    ends[0] <= ends[1] && isfinite(ends[1]);
    if (by_ratio)
        steps.count = (uint64_t)((log2(ends[1]) - log2(ends[0])) * STEPS_PER_OCTAVE + 1e-9) + 1;
    else
        TW_TRY(tw_steps_parse(range, &steps, error));
    cases->in_bands = false;
    for (uint64_t i = 0; i < steps.count; i++) {
        double hz = by_ratio ? ends[0] * exp2((double)i / STEPS_PER_OCTAVE) : tw_step(&steps, i);
        set_frequency(&one, by_ratio ? round(hz * 1000) / 1000 : hz, 0);
        TW_TRY(add_case(cases, one, error));
    }
    return TW_OK;
}

static tw_status sweep(const tw_edge_request *request, tw_edge_cases *cases, tw_edge_case one,
                       tw_error *error)
{
    const char *const *keys = tw_geometry_keys(cases->obstacle);
    size_t length = strcspn(request->sweep, "=");
    const char *range = request->sweep + length + (request->sweep[length] != '\0');
    tw_hint hint = {.typed = tw_arena_strndup(&cases->arena, request->sweep, length)};
    if (!hint.typed)
        return tw_fail_memory(error);
    if (strcmp(hint.typed, "f_hz") == 0)
        return sweep_frequency(range, cases, one, error);
    cases->swept = tw_index_of(hint.typed, keys);
    tw_hint_offer(&hint, "f_hz");
    tw_hint_offer_all(&hint, keys);
    if (cases->swept < 0)
        return tw_fail(error, "a sweep cannot move '%s'%s", hint.typed, tw_hint_text(&hint));

    tw_steps steps;
    TW_TRY(tw_steps_parse(range, &steps, error));
    for (uint64_t i = 0; i < steps.count; i++) {
        one.geometry[cases->swept] = tw_step(&steps, i);
        tw_status status = add_geometry(request, cases, one, error);
        if (status != TW_OK) {
            tw_error_prefix(error, "at %s = %g: ", hint.typed, one.geometry[cases->swept]);
            return status;
        }
    }
    return TW_OK;
}

tw_status tw_edge_cases_make(const tw_edge_request *request, tw_run *run, tw_edge_cases *cases,
                             tw_error *error)
{
    tw_edge_case one = {0};
    memcpy(one.geometry, request->geometry, sizeof one.geometry);
    cases->swept = -1;
    cases->in_bands = request->hz == 0;
    if (!request->path)
        return request->sweep ? sweep(request, cases, one, error)
                              : add_geometry(request, cases, one, error);
    tw_cases file = {0};
    tw_status status = read_file(request, run, &file, cases, one, error);
    tw_cases_free(&file);
    return status;
}

void tw_edge_cases_free(tw_edge_cases *cases)
{
    free(cases->list.items);
    tw_arena_free(&cases->arena);
}

/* The impulse response. */

#define DEFAULT_TAIL_S 0.25
#define MAX_IMPULSE_S 10.0

static tw_status save_impulse(const tw_edge_cases *cases, int rate_hz, double duration_s,
                              const char *path, tw_run *run, tw_arena *arena, tw_error *error)
{
    assert(cases->list.count > 0);
    size_t geometries = cases->list.items[cases->list.count - 1].geometry_index + 1;
    if (geometries > 1)
        return tw_fail(error, "an impulse response is of one geometry, and there are %zu",
                       geometries);
    tw_components components;
    find_components(cases, cases->list.items, &components);
    if (duration_s == 0)
        duration_s = components.direct_m / cases->speed_m_s + DEFAULT_TAIL_S;
    if (duration_s > MAX_IMPULSE_S || duration_s <= components.direct_m / cases->speed_m_s)
        return tw_fail(error,
                       "the sound arrives after %.3g s, and the response would last %.3g s of "
                       "at most %g",
                       components.direct_m / cases->speed_m_s, duration_s, MAX_IMPULSE_S);

    size_t frames = (size_t)llround(duration_s * rate_hz);
    double *pressure = tw_arena_alloc(arena, frames, sizeof *pressure);
    float *samples = tw_arena_alloc(arena, frames, sizeof *samples);
    if (!pressure || !samples)
        return tw_fail_memory(error);
    tw_btm_impulse(&components, rate_hz / cases->speed_m_s, pressure, frames);
    for (size_t i = 0; i < frames; i++)
        samples[i] = (float)pressure[i];
    return tw_audio_save(path, samples, frames, 1, rate_hz, run, error);
}

tw_status tw_edge_impulse_save(const tw_edge_cases *cases, int rate_hz, double duration_s,
                               const char *path, tw_run *run, tw_error *error)
{
    tw_arena arena = {0};
    tw_status status = save_impulse(cases, rate_hz, duration_s, path, run, &arena, error);
    tw_arena_free(&arena);
    return status;
}
