#include "study/scene/trace.h"

#include "propagation/models/model.h"
#include "propagation/paths/path.h"
#include "study/common/pairs.h"
#include "study/scene/room_tables.h"

#include <stdio.h>
#include <string.h>

static const tw_column loss_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("listener", TW_KEY),
    TW_BAND_COLUMN,
    TW_DB_COLUMN("loss_db"),
    TW_VALUE_COLUMN("azimuth_deg", "deg", 1),
    TW_TEXT_COLUMN("condition", TW_VALUE),
    TW_VALUE_COLUMN("distance_m", "m", 2),
    TW_TEXT_COLUMN("note", TW_VALUE),
    TW_VALUE_COLUMN("occlusion", NULL, 2), /* only where a model gives one */
};
static const tw_schema loss_table = {"loss", loss_columns, TW_COUNT(loss_columns) - 1, false};
static const tw_schema occlusion_table = {"loss", loss_columns, TW_COUNT(loss_columns), false};

static const tw_column layer_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),       TW_TEXT_COLUMN("listener", TW_KEY),
    TW_COUNT_COLUMN("ray", TW_KEY),         TW_COUNT_COLUMN("layer", TW_KEY),
    TW_TEXT_COLUMN("solid", TW_VALUE),      TW_TEXT_COLUMN("material", TW_VALUE),
    TW_VALUE_COLUMN("thickness_m", "m", 4), TW_TEXT_COLUMN("note", TW_VALUE),
    TW_TEXT_COLUMN("object", TW_VALUE),
};
static const tw_schema layer_table = {"layers", layer_columns, TW_COUNT(layer_columns), true};

static const tw_column path_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("listener", TW_KEY),
    TW_TEXT_COLUMN("via", TW_KEY),
    TW_VALUE_COLUMN("length_m", "m", 2),
    TW_BAND_COLUMN,
    TW_DB_COLUMN("loss_db"),
    TW_VALUE_COLUMN("azimuth_deg", "deg", 1),
    TW_TEXT_COLUMN("note", TW_VALUE),
};
static const tw_schema path_table = {"paths", path_columns, TW_COUNT(path_columns), true};

typedef struct tracing {
    tw_bands bands;
    tw_sink *sink;
    const tw_listener *listener;
    const tw_pose *pose;
    tw_recorder recorder;
    tw_caster *caster; /* to name the objects of layers */
} tracing;

static tw_status add_losses(void *user, const tw_listener *listener, const tw_query *query,
                            tw_error *error)
{
    const tracing *job = user;
    const tw_pose *pose = &query->pose;
    tw_answer answer;
    TW_TRY(tw_propagate(query, &answer, error));
    tw_bands bands = job->bands;
    tw_heard heard = tw_answer_heard(pose, &answer, bands);
    for (int i = 0; i < bands.count; i++)
        TW_ROW(job->sink, tw_text(pose->source->name), tw_text(listener->name),
               tw_number(tw_band_nominal_hz(bands, i)),
               tw_number(tw_spectrum_loss_db(&heard.spectrum, i)), tw_number(heard.azimuth_deg),
               tw_text(tw_condition_name(answer.condition)),
               tw_number(tw_distance(pose->source_at, pose->listener_at)),
               tw_text(tw_spectrum_note(&heard.spectrum, i)), tw_number(answer.occlusion));
    return TW_OK;
}

static const char *layer_note(const tw_layer *layer)
{
    if (layer->starts_inside || layer->ends_inside)
        return layer->ends_inside ? "holds the source" : "holds the listener";
    if (layer->thickness_m == 0)
        return layer->open ? "open surface, as tested" : "as tested";
    return NULL;
}

static void add_ray(void *user, const tw_ray_record *ray)
{
    const tracing *job = user;
    const tw_scene *scene = job->pose->scene;
    for (size_t i = 0; i < ray->layer_count; i++) {
        const tw_layer *layer = &ray->layers[i];
        const tw_material_spec *material = &scene->materials.items[layer->tag.material]->spec;
        const tw_mesh_object *object =
            tw_scene_mesh_object(scene, job->caster, ray->from, ray->to, layer->tag,
                                 (tw_ray_interval){layer->entry_m, layer->exit_m});
        double thickness_m = layer->thickness_m > 0 ? layer->thickness_m : material->thickness_m;
        TW_ROW(job->sink, tw_text(job->pose->source->name), tw_text(job->listener->name),
               tw_number((double)ray->index), tw_number((double)i + 1),
               tw_text(scene->solids.items[layer->tag.solid].name), tw_text(material->name),
               thickness_m > 0 ? tw_number(thickness_m) : tw_empty(), tw_text(layer_note(layer)),
               tw_text(object ? object->name : NULL));
    }
}

/* A path's bends from the source on, as "front>back" for doorways or "baffle:top" for an edge. */
static void name_path(const tw_scene *scene, const tw_path *path, char *via, size_t size)
{
    static const char *const sides[TW_SIDES] = {":left", ":right", ":bottom", ":top"};
    for (const tw_path_node *bend = path->nodes + 1; bend <= path->nodes + path->order; bend++) {
        bool is_edge = bend->kind == TW_PATH_SCREEN_EDGE;
        assert(is_edge || bend->kind == TW_PATH_APERTURE);
        size_t used = strlen(via);
        snprintf(via + used, size - used, "%s%s%s", bend > path->nodes + 1 ? ">" : "",
                 is_edge ? scene->screens.items[bend->feature].name
                         : scene->doorways.items[bend->feature].name,
                 is_edge ? sides[bend->side] : "");
    }
}

static void add_path(void *user, const tw_path *path)
{
    const tracing *job = user;
    const tw_pose *pose = job->pose;
    char via[1024] = "";
    name_path(pose->scene, path, via, sizeof via);
    tw_spectrum energy = tw_path_energy(path), spectrum = tw_spectrum_fold(&energy, job->bands);
    double azimuth_deg =
        tw_pose_azimuth_deg(pose, tw_sub(path->nodes[path->order].point, pose->listener_at));
    for (int i = 0; i < job->bands.count; i++)
        TW_ROW(job->sink, tw_text(pose->source->name), tw_text(job->listener->name), tw_text(via),
               tw_number(path->length_m), tw_number(tw_band_nominal_hz(job->bands, i)),
               tw_number(tw_spectrum_loss_db(&spectrum, i)), tw_number(azimuth_deg),
               tw_text(path->weight < 0 ? "inverted" : tw_spectrum_note(&spectrum, i)));
}

static tw_status explain(void *user, const tw_listener *listener, const tw_query *query,
                         tw_error *error)
{
    tracing *job = user;
    job->listener = listener;
    job->pose = &query->pose;
    tw_answer answer;
    return tw_explain(query, &job->recorder, &answer, error);
}

static tw_status add_layers(const tw_selection *selection, double time_s, tracing *job,
                            tw_error *error)
{
    job->recorder = (tw_recorder){job, .ray = add_ray};
    job->caster = tw_caster_create();
    tw_status status = job->caster ? tw_visit_pairs(selection, time_s, explain, job, error)
                                   : tw_fail_memory(error);
    tw_caster_destroy(job->caster);
    return status;
}

tw_status tw_study_trace(const tw_selection *selection, double time_s, tw_bands bands, tw_run *run,
                         tw_sink *sink, tw_error *error)
{
    tracing job = {.bands = bands, .sink = sink};
    TW_TRY(tw_warn_of_layers(selection, time_s, run, error));
    tw_report_settings(selection, bands, sink);
    if (tw_sink_table(sink, tw_selection_has_occlusion(selection) ? &occlusion_table : &loss_table))
        TW_TRY(tw_visit_pairs(selection, time_s, add_losses, &job, error));
    if (tw_sink_table(sink, &layer_table))
        TW_TRY(add_layers(selection, time_s, &job, error));
    job.recorder = (tw_recorder){&job, .path = add_path};
    if (tw_sink_table(sink, &path_table))
        TW_TRY(tw_visit_pairs(selection, time_s, explain, &job, error));
    TW_TRY(tw_trace_rooms(selection, time_s, bands, sink, error));
    return tw_trace_reflections(selection, time_s, bands, sink, error);
}
