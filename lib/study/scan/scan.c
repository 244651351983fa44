/* Plans a scan's cases and columns from what was typed, and evaluates one case. */
#include "study/scan/scan.h"

#include "base/random.h"
#include "base/text.h"
#include "io/table/cases.h"
#include "propagation/models/model.h"
#include "propagation/paths/detour.h"
#include "propagation/paths/partial.h"
#include "scene/ground.h"
#include "study/common/missed_paths.h"
#include "study/common/note.h"

#include <inttypes.h>
#include <string.h>

#define TIME_KEY "time_s"

/* Splits at the commas that are outside brackets and quotes. */
static tw_status split_list(tw_arena *arena, const char *text, tw_words *items, tw_error *error)
{
    char *copy = tw_arena_strdup(arena, text), quote = '\0';
    *items = (tw_words){tw_arena_alloc(arena, strlen(text) + 1, sizeof *items->items), 0};
    if (!copy || !items->items)
        return tw_fail_memory(error);
    int depth = 0;
    items->items[items->count++] = copy + strspn(copy, " ");
    for (char *c = copy; *c; c++) {
        if (quote || *c == '"' || *c == '\'') {
            quote = (char)(!quote ? *c : quote == *c ? '\0' : quote);
        } else if (strchr("[{]}", *c)) {
            depth += *c == '[' || *c == '{' ? 1 : -1;
        } else if (*c == ',' && depth == 0) {
            *c = '\0';
            items->items[items->count++] = c + 1 + strspn(c + 1, " ");
        }
    }
    return TW_OK;
}

tw_status tw_scan_read_grid(const char *text, tw_arena *arena, tw_steps grid[3], tw_error *error)
{
    tw_words axes;
    TW_TRY(split_list(arena, text, &axes, error));
    for (size_t i = 0; i < axes.count; i++) {
        const char *axis = axes.items[i];
        if (axis[0] < 'x' || axis[0] > 'z' || axis[1] != '=' || grid[axis[0] - 'x'].count > 0)
            return tw_fail(error,
                           "the grid '%s' should give each axis once, as x=0:4:0.1,y=0:5:0.1,z=1.6",
                           text);
        tw_steps *steps = &grid[axis[0] - 'x'];
        TW_TRY(tw_steps_parse(axis + 2, steps, error));
        if (fmax(fabs(steps->first), fabs(tw_step(steps, steps->count - 1))) > TW_FARTHEST_M)
            return tw_fail(error, "the grid's %s goes beyond %g m", axis, TW_FARTHEST_M);
    }
    return TW_OK;
}

static tw_status read_grid(tw_scan *scan, tw_error *error)
{
    TW_TRY(tw_scan_read_grid(scan->request.grid, &scan->arena, scan->grid, error));
    double places = 1;
    for (size_t i = 0; i < TW_COUNT(scan->grid); i++) {
        places *= fmax((double)scan->grid[i].count, 1);
        scan->grid_scales[i] = tw_steps_scale(&scan->grid[i]);
    }
    scan->places = (uint64_t)fmin(places, 1e18);
    return TW_OK;
}

static tw_status read_pairs(tw_scan *scan, tw_cases *file, tw_error *error)
{
    static const char *const keys[] = {"sx", "sy", "sz", "rx", "ry", "rz", NULL};
    TW_TRY(tw_cases_read(scan->request.pairs, keys, scan->run, file, error));
    tw_vec3(*pairs)[2] = tw_arena_alloc(&scan->arena, file->count, sizeof *pairs);
    if (!pairs)
        return tw_fail_memory(error);
    for (size_t row = 0; row < file->count; row++) {
        double v[6] = {0};
        for (int i = 0; keys[i]; i++) {
            TW_TRY(tw_cases_number(file, row, tw_cases_column(file, keys[i]), &v[i], error));
            if (fabs(v[i]) > TW_FARTHEST_M)
                return tw_fail(error, "%s:%zu: %s is beyond %g m", file->path, file->rows[row].line,
                               keys[i], TW_FARTHEST_M);
        }
        pairs[row][0] = (tw_vec3){v[0], v[1], v[2]};
        pairs[row][1] = (tw_vec3){v[3], v[4], v[5]};
    }
    scan->pairs = (const tw_vec3(*)[2])pairs;
    scan->places = file->count;
    scan->sources = 1;
    return TW_OK;
}

static tw_status read_list(tw_arena *arena, const char *text, tw_varied *varied, tw_error *error)
{
    tw_words list;
    TW_TRY(split_list(arena, text, &list, error));
    tw_cell *cells = tw_arena_alloc(arena, list.count, sizeof *cells);
    if (!cells)
        return tw_fail_memory(error);
    for (size_t i = 0; i < list.count; i++) {
        double number;
        bool is_number = tw_parse_number(list.items[i], &number);
        if (!is_number && !varied->path)
            return tw_fail(error, TIME_KEY " should be numbers, not '%s'", list.items[i]);
        cells[i] = is_number ? tw_number(number) : tw_text(list.items[i]);
    }
    varied->values = list.items;
    varied->cells = cells;
    varied->steps.count = list.count;
    return TW_OK;
}

static tw_status read_varied(tw_scan *scan, const char *text, tw_varied *varied, tw_error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return tw_fail(error, "'%s' should be KEY=A:B:STEP or KEY=V1,V2", text);
    const char *values = equals + 1;
    varied->key = varied->path = tw_arena_strndup(&scan->arena, text, (size_t)(equals - text));
    if (!varied->key)
        return tw_fail_memory(error);
    if (tw_is_setting(varied->key))
        varied->path = tw_arena_printf(&scan->arena, "settings.%s", varied->key);
    if (!varied->path)
        return tw_fail_memory(error);
    for (const tw_varied *other = scan->varied; other < varied; other++)
        if (strcmp(other->path ? other->path : other->key, varied->path) == 0)
            return tw_fail(error, "'%s' is varied twice", varied->key);
    if (strcmp(varied->key, TIME_KEY) == 0)
        varied->path = NULL;

    /* It is a range only if it has a colon and otherwise only numbers: glass:6mm is a list of
     * one. */
    if (!strchr(values, ':') || values[strspn(values, "0123456789+-.eE:")])
        return read_list(&scan->arena, values, varied, error);
    TW_TRY(tw_steps_parse(values, &varied->steps, error));
    varied->scale = tw_steps_scale(&varied->steps);
    return TW_OK;
}

tw_cell tw_varied_value(const tw_varied *varied, uint64_t variant)
{
    assert(varied->stride > 0 && varied->steps.count > 0);
    uint64_t index = variant / varied->stride % varied->steps.count;
    return varied->cells ? varied->cells[index]
                         : tw_number(tw_step_scaled(&varied->steps, varied->scale, index));
}

static tw_status load_variant(const tw_scan *scan, uint64_t variant, tw_arena *arena,
                              tw_scene **scene, tw_error *error)
{
    tw_scene_request request = scan->request.scene;
    const char **overrides =
        tw_arena_alloc(arena, request.override_count + TW_MAX_VARIED, sizeof *overrides);
    if (!overrides)
        return tw_fail_memory(error);
    memcpy(overrides, request.overrides, request.override_count * sizeof *overrides);
    request.overrides = overrides;
    for (const tw_varied *varied = scan->varied; varied < scan->varied + scan->request.varied.count;
         varied++) {
        if (!varied->path)
            continue;
        tw_cell value = tw_varied_value(varied, variant);
        tw_digits digits =
            tw_digits_rounded(value.type == TW_CELL_NUMBER ? value.number : 0, TW_AS_NEEDED);
        const char *text = varied->values
                               ? varied->values[variant / varied->stride % varied->steps.count]
                               : digits.text;
        overrides[request.override_count] = tw_arena_printf(arena, "%s=%s", varied->path, text);
        if (!overrides[request.override_count++])
            return tw_fail_memory(error);
    }
    TW_TRY(tw_scene_load(&request, scan->run, scene, error));
    const tw_scene *base = scan->base.scene;
    if ((*scene)->sources.count == base->sources.count &&
        (*scene)->listeners.count == base->listeners.count)
        return TW_OK;
    tw_scene_close(*scene);
    *scene = NULL;
    return tw_fail(error, "a varied key may not add or remove sources or listeners");
}

bool tw_scan_varies_scene(const tw_scan *scan)
{
    for (size_t i = 0; i < scan->request.varied.count; i++)
        if (scan->varied[i].path)
            return true;
    return false;
}

bool tw_scan_varies_paths(const tw_scan *scan)
{
    for (size_t i = 0; i < scan->request.varied.count; i++) {
        const char *last_key = scan->varied[i].path ? strrchr(scan->varied[i].path, '.') : NULL;
        if (last_key && strcmp(last_key, ".paths") == 0)
            return true;
    }
    return false;
}

tw_status tw_scan_load(const tw_scan *scan, uint64_t variant, tw_scene **scene, tw_error *error)
{
    assert(variant < scan->variants);
    tw_arena arena = {0};
    tw_status status = load_variant(scan, variant, &arena, scene, error);
    tw_arena_free(&arena);
    return status;
}

/* Whether any of the scan's sources, as this variant has them, gives an occlusion value. */
static bool has_occlusion(const tw_scan *scan, const tw_scene *variant)
{
    tw_selection selection = scan->base;
    selection.sources =
        variant->sources.items + (selection.sources - selection.scene->sources.items);
    return tw_selection_has_occlusion(&selection);
}

/* Loads the scene with each value of a list, or with the first two and the last of a range. */
static tw_status try_values(tw_scan *scan, const tw_varied *varied, tw_error *error)
{
    uint64_t count = varied->steps.count;
    for (uint64_t i = 0; varied->path && i < count;
         i = varied->values || i == 0 || i + 1 == count ? i + 1 : count - 1) {
        tw_scene *scene = NULL;
        TW_TRY(tw_scan_load(scan, i * varied->stride, &scene, error));
        scan->has_occlusion = scan->has_occlusion || has_occlusion(scan, scene);
        tw_scene_close(scene);
    }
    return TW_OK;
}

static tw_column varied_column(const tw_varied *varied)
{
    tw_column column = TW_COUNT_COLUMN(varied->key, TW_VALUE);
    for (uint64_t i = 0; varied->values && i < varied->steps.count; i++)
        if (tw_varied_value(varied, i * varied->stride).type == TW_CELL_TEXT)
            column.type = TW_CELL_TEXT;
    return column;
}

/* tw_scan_rows fills the cells in this order. */
static tw_status build_schema(tw_scan *scan, tw_error *error)
{
    enum { MAX_COLUMNS = 16 + TW_MAX_VARIED + TW_MAX_BANDS };
    tw_column *columns = tw_arena_alloc(&scan->arena, MAX_COLUMNS, sizeof *columns),
              *next = columns;
    if (!columns)
        return tw_fail_memory(error);
    *next++ = (tw_column)TW_COUNT_COLUMN("case", TW_KEY);
    *next++ = (tw_column)TW_TEXT_COLUMN("source", TW_VALUE);
    if (!scan->request.grid && !scan->pairs)
        *next++ = (tw_column)TW_TEXT_COLUMN("listener", TW_VALUE);
    static const char *const axes[] = {"sx", "sy", "sz", "x", "y", "z", NULL};
    for (const char *const *axis = axes + (scan->pairs ? 0 : 3); *axis; axis++)
        *next++ = (tw_column)TW_VALUE_COLUMN(*axis, "m", 3);
    for (size_t i = 0; i < scan->request.varied.count; i++)
        *next++ = varied_column(&scan->varied[i]);
    if (scan->request.is_long) {
        *next++ = (tw_column)TW_BAND_COLUMN;
        *next++ = (tw_column)TW_DB_COLUMN("loss_db");
    }
    for (int i = 0; !scan->request.is_long && i < scan->request.bands.count; i++) {
        *next = (tw_column)TW_DB_COLUMN(tw_arena_printf(
            &scan->arena, "loss_%g_db", tw_band_nominal_hz(scan->request.bands, i)));
        if (!next++->name)
            return tw_fail_memory(error);
    }
    if (!scan->request.has_losses_only) {
        *next++ = (tw_column)TW_VALUE_COLUMN("azimuth_deg", "deg", 1);
        *next++ = (tw_column)TW_VALUE_COLUMN("path_share", NULL, 2);
    }
    if (scan->has_occlusion)
        *next++ = (tw_column)TW_VALUE_COLUMN("occlusion", NULL, 2);
    *next++ = (tw_column)TW_TEXT_COLUMN("status", TW_VALUE);
    assert(next - columns <= MAX_COLUMNS);
    scan->schema = (tw_schema){"cases", columns, (size_t)(next - columns), false};
    return TW_OK;
}

/* Sets each key's stride. The count is a double until it has passed the limit, so that it cannot
 * overflow. */
static tw_status count_cases(tw_scan *scan, tw_error *error)
{
    double cases = (double)scan->places * (double)scan->sources;
    scan->variants = 1;
    for (size_t i = scan->request.varied.count; i-- > 0;) {
        scan->varied[i].stride = scan->variants;
        scan->variants *= scan->varied[i].steps.count;
        cases *= (double)scan->varied[i].steps.count;
    }
    if (cases > TW_MAX_SCAN_CASES)
        return tw_fail(
            error, "that makes %.12g cases, and the limit is a billion; take larger steps", cases);
    scan->cases = scan->cases_per_scene = (uint64_t)cases;
    for (size_t i = 0; i < scan->request.varied.count; i++)
        if (scan->varied[i].path)
            scan->cases_per_scene = scan->varied[i].stride * scan->places * scan->sources;
    return TW_OK;
}

tw_status tw_scan_plan(tw_scan *scan, tw_error *error)
{
    const tw_scan_request *request = &scan->request;
    scan->places = scan->base.listener_count;
    scan->sources = scan->base.source_count;
    scan->has_occlusion = !request->has_losses_only && has_occlusion(scan, scan->base.scene);
    if (request->grid)
        TW_TRY(read_grid(scan, error));
    if (request->pairs) {
        tw_cases file = {0};
        tw_status status = read_pairs(scan, &file, error);
        tw_cases_free(&file);
        TW_TRY(status);
    }
    if (request->varied.count > TW_MAX_VARIED)
        return tw_fail(error, "more than the limit of %d keys are varied", TW_MAX_VARIED);
    for (size_t i = 0; i < request->varied.count; i++)
        TW_TRY(read_varied(scan, request->varied.items[i], &scan->varied[i], error));
    TW_TRY(count_cases(scan, error));
    for (size_t i = 0; i < request->varied.count; i++)
        TW_TRY(try_values(scan, &scan->varied[i], error));
    return build_schema(scan, error);
}

/* One case: its result, its rows, and what it shows of the varied keys. */

/* Results are rounded to this, in dB or degrees, before they are hashed. */
#define EFFECT_RESOLUTION 1e-5

static void note_ends_in_solids(void *status, const tw_layer *layers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (layers[i].starts_inside)
            *(const char **)status = "listener_inside";
        else if (layers[i].ends_inside && !*(const char **)status)
            *(const char **)status = "source_inside";
    }
}

/* Decodes a case's index. The selection points into the base scene, so its offsets are carried over
 * to the variant's. */
tw_pose tw_scan_pose(const tw_scan *scan, const tw_scene *scene, uint64_t index)
{
    uint64_t place = index % scan->places, source = index / scan->places % scan->sources;
    const tw_selection *base = &scan->base;
    size_t listener = (size_t)(base->listeners - base->scene->listeners.items);
    source += (uint64_t)(base->sources - base->scene->sources.items);
    listener += scan->request.grid || scan->pairs ? 0 : place;
    double time_s = scan->request.time_s;
    for (size_t i = 0; i < scan->request.varied.count; i++)
        if (!scan->varied[i].path)
            time_s = tw_varied_value(&scan->varied[i], tw_scan_variant(scan, index)).number;

    tw_pose pose = tw_scene_pose(scene, &scene->sources.items[source],
                                 &scene->listeners.items[listener], time_s);
    if (scan->pairs) {
        pose.source_at = scan->pairs[place][0];
        pose.listener_at = scan->pairs[place][1];
    }
    double *axes[] = {&pose.listener_at.x, &pose.listener_at.y, &pose.listener_at.z};
    for (size_t i = 0; i < TW_COUNT(axes); i++) {
        if (scan->grid[i].count == 0)
            continue;
        *axes[i] =
            tw_step_scaled(&scan->grid[i], scan->grid_scales[i], place % scan->grid[i].count);
        place /= scan->grid[i].count;
    }
    return pose;
}

/* Sets the status of a case that has none, if it meets a limit of `paths: auto`. */
static tw_status note_limits_of_edges(const tw_query *query, tw_scan_result *result,
                                      tw_error *error)
{
    tw_query lifted = *query;
    const tw_scene *scene = query->pose.scene;
    if (scene->has_ground)
        TW_TRY(tw_lift_source(&lifted, error));
    tw_vec3 ends[] = {lifted.pose.source_at, lifted.pose.listener_at};
    for (size_t i = 0; scene->has_ground && !result->status && i < TW_COUNT(ends); i++) {
        tw_ground_place place;
        TW_TRY(tw_ground_place_of(scene, query->workspace->caster, ends[i], &place, error));
        result->status = place == TW_OVER_GROUND ? NULL : "off_ground";
    }
    for (int i = 0; !result->status && i < result->heard.spectrum.bands.count; i++)
        if (result->heard.spectrum.flags[i] & TW_BAND_PARTIAL)
            result->status = "partial";
    return TW_OK;
}

tw_status tw_scan_case(const tw_scan *scan, const tw_scene *scene, tw_workspace *workspace,
                       uint64_t index, tw_scan_result *result, tw_error *error)
{
    assert(index < scan->cases);
    result->pose = tw_scan_pose(scan, scene, index);
    result->is_blank = false;
    result->status = NULL;
    tw_recorder recorder = {&result->status, .straight_layers = note_ends_in_solids};
    tw_answer answer;
    tw_query query = {.pose = result->pose, .workspace = workspace, .recorder = &recorder};
    TW_TRY(tw_propagate(&query, &answer, error));
    result->heard = tw_answer_heard(&result->pose, &answer, scan->request.bands);
    result->path_share = answer.path_share;
    if (answer.is_off_map)
        result->status = "off_map";
    result->occlusion = answer.occlusion;
    if (tw_settings_find_edges(&result->pose.source->settings)) {
        TW_TRY(note_limits_of_edges(&query, result, error));
        tw_warn_if_partial(scan->run, result->pose.source, &result->heard.spectrum);
    }
    for (int i = 0; !result->status && i < scan->request.bands.count; i++)
        if (result->heard.spectrum.flags[i] & TW_BAND_CAPPED)
            result->status = "capped";
    if (!result->status)
        result->status = "ok";
    return TW_OK;
}

size_t tw_scan_rows_per_case(const tw_scan *scan)
{
    return scan->request.is_long ? scan->request.bands.count : 1;
}

static tw_cell *put_point(tw_cell *cell, tw_vec3 point)
{
    *cell++ = tw_number(point.x);
    *cell++ = tw_number(point.y);
    *cell++ = tw_number(point.z);
    return cell;
}

/* Names come from the base scene, which outlives the rows. */
void tw_scan_rows(const tw_scan *scan, uint64_t index, const tw_scan_result *result, tw_cell *cells)
{
    const tw_spectrum *spectrum = &result->heard.spectrum;
    for (int row = 0; row < (int)tw_scan_rows_per_case(scan); row++) {
        *cells++ = tw_number((double)index + 1);
        *cells++ = tw_text(scan->base.sources[index / scan->places % scan->sources].name);
        if (scan->pairs)
            cells = put_point(cells, result->pose.source_at);
        else if (!scan->request.grid)
            *cells++ = tw_text(scan->base.listeners[index % scan->places].name);
        cells = put_point(cells, result->pose.listener_at);
        for (size_t i = 0; i < scan->request.varied.count; i++)
            *cells++ = tw_varied_value(&scan->varied[i], tw_scan_variant(scan, index));
        if (scan->request.is_long)
            *cells++ = tw_number(tw_band_nominal_hz(spectrum->bands, row));
        for (int band = row; band < (scan->request.is_long ? row + 1 : spectrum->bands.count);
             band++)
            *cells++ =
                result->is_blank ? tw_empty() : tw_number(tw_spectrum_loss_db(spectrum, band));
        if (!scan->request.has_losses_only) {
            *cells++ = tw_number(result->heard.azimuth_deg);
            *cells++ = tw_number(result->path_share);
        }
        if (scan->has_occlusion)
            *cells++ = tw_number(result->occlusion);
        *cells++ = tw_text(result->status);
    }
}

static uint64_t mix_bits(uint64_t value)
{
    return tw_random_bits(&(tw_random){value});
}

/* A search for a detour costs as much as some fifty cases, so only a sample of them has one. */
enum { FEWEST_TRIES = 24, CASES_PER_TRY = 10000 };

tw_status tw_scan_find_detour(const tw_scan *scan, uint64_t index, const tw_pose *pose,
                              tw_workspace *workspace, bool *is_found, tw_error *error)
{
    uint64_t one_in = scan->cases / FEWEST_TRIES + 1;
    *is_found = false;
    if (mix_bits(index) % (one_in < CASES_PER_TRY ? one_in : CASES_PER_TRY) != 0 ||
        !tw_may_miss_paths(pose->source))
        return TW_OK;
    if (!scan->request.grid && !scan->pairs &&
        tw_listens_to_wall(&scan->base.listeners[index % scan->places]))
        return TW_OK;
    tw_query query = {.pose = *pose, .workspace = workspace};
    tw_answer answer;
    TW_TRY(tw_propagate(&query, &answer, error));
    return tw_find_detour(&query, &answer, is_found, error);
}

void tw_scan_warn_of_detour(const tw_scan *scan, uint64_t index)
{
    tw_note where = {0};
    tw_note_add(&where, "", "in case %" PRIu64 ", for one", index + 1);
    tw_warn_of_detour(scan->run, scan->base.sources[index / scan->places % scan->sources].name,
                      where.text);
}

/* A telescoping sum. For each key, a case adds w(v) h. The weight w(v) = mix(v) - mix(v + 1)
 * depends on the key's value v, cyclically, so the weights of all its values sum to 0. The hash h
 * covers the result and the case's other digits. If the key changes nothing, h is the same for
 * every v, and the terms cancel. A key with one value adds 1, so that it is never reported.
 *
 * Scan records store these sums, so the arithmetic is part of their format. */
void tw_scan_effects_add_case(const tw_scan *scan, uint64_t index, const tw_scan_result *result,
                              tw_scan_effects *effects)
{
    if (scan->request.varied.count == 0)
        return;
    double azimuth_deg = isnan(result->heard.azimuth_deg) ? 0 : result->heard.azimuth_deg;
    uint64_t hash = mix_bits((uint64_t)llround(azimuth_deg / EFFECT_RESOLUTION));
    for (int band = 0; band < scan->request.bands.count; band++)
        hash =
            mix_bits(hash + (uint64_t)llround(tw_spectrum_loss_db(&result->heard.spectrum, band) /
                                              EFFECT_RESOLUTION));
    for (size_t i = 0; i < scan->request.varied.count; i++) {
        uint64_t count = scan->varied[i].steps.count,
                 stride = scan->varied[i].stride * scan->places * scan->sources;
        uint64_t value = index / stride % count,
                 weight = mix_bits(value) - mix_bits((value + 1) % count);
        effects->sums[i] += count == 1 ? 1 : weight * mix_bits(hash + index - value * stride);
    }
}

void tw_scan_effects_add(tw_scan_effects *sum, const tw_scan_effects *part)
{
    for (size_t i = 0; i < TW_MAX_VARIED; i++)
        sum->sums[i] += part->sums[i];
}

void tw_warn_of_no_effect(tw_run *run, const char *key)
{
    tw_warn(
        run,
        "varying %s changes nothing in any case; the model may not use it, or no sound may pass it",
        key);
}
