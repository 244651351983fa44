#include "study/scene/reflection_tables.h"

#include "base/file.h"
#include "base/units.h"
#include "propagation/room/reflections.h"
#include "propagation/room/tails.h"
#include "study/common/pairs.h"

static const tw_column reflection_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("listener", TW_KEY),
    TW_COUNT_COLUMN("reflection", TW_KEY),
    TW_TEXT_COLUMN("solid", TW_VALUE),
    TW_TEXT_COLUMN("material", TW_VALUE),
    TW_TEXT_COLUMN("kind", TW_VALUE),
    TW_VALUE_COLUMN("length_m", "m", 2),
    TW_VALUE_COLUMN("delay_ms", "ms", 3),
    TW_VALUE_COLUMN("azimuth_deg", "deg", 1),
    TW_VALUE_COLUMN("elevation_deg", "deg", 1),
    TW_BAND_COLUMN,
    TW_DB_COLUMN("loss_db"),
    TW_TEXT_COLUMN("sample", TW_VALUE),
};
static const tw_schema reflection_table = {"reflections", reflection_columns,
                                           TW_COUNT(reflection_columns), true};

static const tw_column tail_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("space", TW_VALUE),
    TW_VALUE_COLUMN("volume_m3", "m3", 1),
    TW_TEXT_COLUMN("sample", TW_VALUE),
};
static const tw_schema tail_table = {"tails", tail_columns, TW_COUNT(tail_columns), true};

typedef struct listing {
    tw_bands bands;
    tw_sink *sink;
} listing;

static tw_cell file_cell(const char *path)
{
    return tw_text(path ? tw_filename_name(path) : NULL);
}

static void add_reflection(const listing *job, const tw_listener *listener, const tw_pose *pose,
                           const tw_reflection *reflection, size_t number)
{
    const tw_arrival *arrival = &reflection->arrival;
    const tw_material_spec *spec = &pose->scene->materials.items[reflection->tag.material]->spec;
    tw_spectrum kept = tw_spectrum_fold(&arrival->spectrum, job->bands);
    double spread = arrival->distance_gain / tw_free_field(pose).distance_gain;
    for (int i = 0; i < job->bands.count; i++)
        TW_ROW(job->sink, tw_text(pose->source->name), tw_text(listener->name),
               tw_number((double)number),
               tw_text(pose->scene->solids.items[reflection->tag.solid].name), tw_text(spec->name),
               tw_text(reflection->lag_s <= TW_EARLY_S ? "early" : "slapback"),
               tw_number(reflection->length_m), tw_number(1000 * arrival->delay_s),
               tw_number(tw_pose_azimuth_deg(pose, arrival->direction)),
               tw_number(tw_degrees(asin(tw_clamp(arrival->direction.z, -1, 1)))),
               tw_number(tw_band_nominal_hz(job->bands, i)),
               isfinite(spread) ? tw_number(tw_loss_db(kept.tau[i] * spread * spread)) : tw_empty(),
               file_cell(spec->sample));
}

static tw_status add_reflections(void *job, const tw_listener *listener, const tw_query *query,
                                 tw_error *error)
{
    tw_reflections found;
    TW_TRY(tw_find_reflections(query, &found, error));
    for (size_t i = 0; i < found.count; i++)
        add_reflection(job, listener, &query->pose, &found.items[i], i + 1);
    return TW_OK;
}

static tw_status add_tail(void *user, const tw_listener *listener, const tw_query *query,
                          tw_error *error)
{
    (void)listener;
    const listing *job = user;
    if (query->pose.source->tail_count == 0)
        return TW_OK;
    tw_space space;
    const tw_tail *tail;
    TW_TRY(tw_choose_tail(query, &space, &tail, error));
    TW_ROW(job->sink, tw_text(query->pose.source->name), tw_text(space.is_open ? "open" : "closed"),
           space.is_open ? tw_empty() : tw_number(space.volume_m3),
           file_cell(tail ? tail->sample : NULL));
    return TW_OK;
}

tw_status tw_trace_reflections(const tw_selection *selection, double time_s, tw_bands bands,
                               tw_sink *sink, tw_error *error)
{
    listing job = {bands, sink};
    if (tw_sink_table(sink, &reflection_table))
        TW_TRY(tw_visit_pairs(selection, time_s, add_reflections, &job, error));
    tw_selection sources = *selection;
    sources.listener_count = 1;
    if (tw_sink_table(sink, &tail_table))
        TW_TRY(tw_visit_pairs(&sources, time_s, add_tail, &job, error));
    return TW_OK;
}
