/* One case of a scan: its trace, its rows, and what it says of the varied keys. */
#include "study/scan/scan.h"

#include "base/random.h"

/* Results nearer than this are the same, in dB or degrees. */
#define SAME 1e-5

static void note_insides(void *status, const tw_layer *layers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (layers[i].starts_inside)
            *(const char **)status = "listener_inside";
        else if (layers[i].ends_inside && !*(const char **)status)
            *(const char **)status = "source_inside";
    }
}

static tw_pose pose_of(const tw_scan *scan, const tw_scene *scene, uint64_t index)
{
    uint64_t place = index % scan->places, source = index / scan->places % scan->sources;
    const tw_selection *base = &scan->base;
    size_t listener = (size_t)(base->listeners - base->scene->listeners.items);
    source += (uint64_t)(base->sources - base->scene->sources.items);
    listener += scan->request.grid || scan->pairs ? 0 : place;
    double time_s = scan->request.time_s;
    for (size_t i = 0; i < scan->request.varied.count; i++)
        if (!scan->varied[i].path)
            time_s = tw_varied_value(&scan->varied[i], index / scan->places / scan->sources).number;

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

tw_status tw_scan_case(const tw_scan *scan, const tw_scene *scene, tw_workspace *workspace,
                       uint64_t index, tw_scan_result *result, tw_error *error)
{
    result->pose = pose_of(scan, scene, index);
    result->status = NULL;
    tw_recorder recorder = {&result->status, .straight_layers = note_insides};
    tw_answer answer;
    tw_query query = {.pose = result->pose, .workspace = workspace, .recorder = &recorder};
    TW_TRY(tw_propagate(&query, &answer, error));
    result->heard = tw_answer_heard(&result->pose, &answer, scan->request.bands);
    result->path_share = answer.path_share;
    if (answer.is_off_map)
        result->status = "off_map";
    result->occlusion = answer.occlusion;
    for (int i = 0; !result->status && i < scan->request.bands.count; i++)
        if (result->heard.spectrum.flags[i] & TW_BAND_CAPPED)
            result->status = "capped";
    if (!result->status)
        result->status = "ok";
    return TW_OK;
}

size_t tw_scan_rows_a_case(const tw_scan *scan)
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
    for (int row = 0; row < (int)tw_scan_rows_a_case(scan); row++) {
        *cells++ = tw_number((double)index + 1);
        *cells++ = tw_text(scan->base.sources[index / scan->places % scan->sources].name);
        if (scan->pairs)
            cells = put_point(cells, result->pose.source_at);
        else if (!scan->request.grid)
            *cells++ = tw_text(scan->base.listeners[index % scan->places].name);
        cells = put_point(cells, result->pose.listener_at);
        for (size_t i = 0; i < scan->request.varied.count; i++)
            *cells++ = tw_varied_value(&scan->varied[i], index / scan->places / scan->sources);
        if (scan->request.is_long)
            *cells++ = tw_number(tw_band_nominal_hz(spectrum->bands, row));
        for (int band = row; band < (scan->request.is_long ? row + 1 : spectrum->bands.count);
             band++)
            *cells++ = tw_number(tw_spectrum_loss_db(spectrum, band));
        *cells++ = tw_number(result->heard.azimuth_deg);
        *cells++ = tw_number(result->path_share);
        if (scan->has_occlusion)
            *cells++ = tw_number(result->occlusion);
        *cells++ = tw_text(result->status);
    }
}

static uint64_t scramble(uint64_t value)
{
    return tw_random_bits(&(tw_random){value});
}

/* Each case adds a hash of its result and of its place among the other keys, times a weight for its
 * value of this key. The weights of a key's values sum to 0. */
void tw_scan_effects_note(const tw_scan *scan, uint64_t index, const tw_scan_result *result,
                          tw_scan_effects *effects)
{
    if (scan->request.varied.count == 0)
        return;
    double azimuth_deg = isnan(result->heard.azimuth_deg) ? 0 : result->heard.azimuth_deg;
    uint64_t hash = scramble((uint64_t)llround(azimuth_deg / SAME));
    for (int band = 0; band < scan->request.bands.count; band++)
        hash = scramble(
            hash + (uint64_t)llround(tw_spectrum_loss_db(&result->heard.spectrum, band) / SAME));
    for (size_t i = 0; i < scan->request.varied.count; i++) {
        uint64_t count = scan->varied[i].steps.count,
                 stride = scan->varied[i].stride * scan->places * scan->sources;
        uint64_t value = index / stride % count,
                 weight = scramble(value) - scramble((value + 1) % count);
        effects->sums[i] += count == 1 ? 1 : weight * scramble(hash + index - value * stride);
    }
}

void tw_scan_effects_add(tw_scan_effects *sum, const tw_scan_effects *part)
{
    for (size_t i = 0; i < TW_MAX_VARIED; i++)
        sum->sums[i] += part->sums[i];
}

void tw_warn_of_idle_key(tw_run *run, const char *key)
{
    tw_warn(
        run,
        "varying %s changes nothing in any case; the model may not use it, or no sound may pass it",
        key);
}
