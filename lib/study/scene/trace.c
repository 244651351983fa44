#include "study/scene/trace.h"

#include "propagation/models/model.h"
#include "propagation/paths/path.h"
#include "study/common/missed_paths.h"
#include "study/common/pairs.h"
#include "study/common/path_list.h"
#include "study/scene/room_tables.h"

#include <stdio.h>
#include <stdlib.h>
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
    TW_COUNT_COLUMN("path", TW_KEY), /* only with `auto`, where several paths may have one `via` */
};
static const tw_schema path_table = {"paths", path_columns, TW_COUNT(path_columns) - 1, true};
static const tw_schema edge_path_table = {"paths", path_columns, TW_COUNT(path_columns), true};

typedef struct tracing {
    tw_bands bands;
    tw_sink *sink;
    const tw_listener *listener;
    const tw_pose *pose;
    tw_recorder recorder;
    tw_caster *caster; /* to name the objects of layers */
    tw_path_list paths;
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

static void add_to_via(char *via, size_t size, const char *name, const char *side)
{
    size_t used = strlen(via);
    snprintf(via + used, size - used, "%s%s%s", used > 0 ? ">" : "", name, side);
}

/* A mirrored path is unfolded, so it bounces wherever it passes the ground's plane. */
static bool bounces(const tw_scene *scene, const tw_path_node *from)
{
    double below_m = scene->ground_z_m - TW_ON_SURFACE_M;
    return scene->has_ground && (from[0].point.z < below_m) != (from[1].point.z < below_m);
}

/* The solids that it bends round or bounces off. One that it meets twice running is named once. */
static void name_edge_path(const tw_scene *scene, const tw_path *path, char *via, size_t size)
{
    int last = -1;
    for (const tw_path_node *from = path->nodes; from <= path->nodes + path->order; from++) {
        int met[] = {bounces(scene, from) ? scene->ground_solid : -1,
                     from[1].kind == TW_PATH_EDGE ? from[1].solid : -1};
        for (size_t i = 0; i < TW_COUNT(met); i++) {
            if (met[i] < 0 || met[i] == last)
                continue;
            assert((size_t)met[i] < scene->solids.count);
            add_to_via(via, size, scene->solids.items[met[i]].name, "");
            last = met[i];
        }
    }
}

/* A path's bends from the source on, as "front>back" for doorways or "baffle:top" for an edge. */
static void name_declared_path(const tw_scene *scene, const tw_path *path, char *via, size_t size)
{
    static const char *const sides[TW_SIDES] = {":left", ":right", ":bottom", ":top"};
    for (const tw_path_node *bend = path->nodes + 1; bend <= path->nodes + path->order; bend++) {
        assert(bend->kind == TW_PATH_SCREEN_EDGE || bend->kind == TW_PATH_APERTURE);
        if (bend->kind == TW_PATH_SCREEN_EDGE)
            add_to_via(via, size, scene->screens.items[bend->feature].name, sides[bend->side]);
        else
            add_to_via(via, size, scene->doorways.items[bend->feature].name, "");
    }
}

static void add_path(const tracing *job, size_t index)
{
    const tw_pose *pose = job->pose;
    const tw_path *path = &job->paths.items[index];
    char via[1024] = "";
    if (tw_settings_find_edges(&pose->source->settings))
        name_edge_path(pose->scene, path, via, sizeof via);
    else
        name_declared_path(pose->scene, path, via, sizeof via);
    tw_spectrum energy = tw_path_energy(path), spectrum = tw_spectrum_fold(&energy, job->bands);
    double azimuth_deg =
        tw_pose_azimuth_deg(pose, tw_sub(path->nodes[path->order].point, pose->listener_at));
    for (int i = 0; i < job->bands.count; i++)
        TW_ROW(job->sink, tw_text(pose->source->name), tw_text(job->listener->name), tw_text(via),
               tw_number(path->length_m), tw_number(tw_band_nominal_hz(job->bands, i)),
               tw_number(tw_spectrum_loss_db(&spectrum, i)), tw_number(azimuth_deg),
               tw_text(path->weight < 0 ? "inverted" : tw_spectrum_note(&spectrum, i)),
               tw_number((double)index + 1));
}

static tw_status add_paths_of_pair(void *user, const tw_listener *listener, const tw_query *query,
                                   tw_error *error)
{
    tracing *job = user;
    job->listener = listener;
    job->pose = &query->pose;
    TW_TRY(tw_list_paths(query, &job->paths, error));
    for (size_t i = 0; i < job->paths.count; i++)
        add_path(job, i);
    return TW_OK;
}

static tw_status add_paths(const tw_selection *selection, double time_s, tracing *job,
                           tw_error *error)
{
    bool finds_edges = false;
    for (size_t i = 0; i < selection->source_count; i++)
        finds_edges |= tw_settings_find_edges(&selection->sources[i].settings);
    if (!tw_sink_table(job->sink, finds_edges ? &edge_path_table : &path_table))
        return TW_OK;
    tw_status status = tw_visit_pairs(selection, time_s, add_paths_of_pair, job, error);
    free(job->paths.items);
    return status;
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
    TW_TRY(tw_warn_of_missed_paths(selection, time_s, time_s, run, error));
    tw_report_settings(selection, bands, sink);
    if (tw_sink_table(sink, tw_selection_has_occlusion(selection) ? &occlusion_table : &loss_table))
        TW_TRY(tw_visit_pairs(selection, time_s, add_losses, &job, error));
    if (tw_sink_table(sink, &layer_table))
        TW_TRY(add_layers(selection, time_s, &job, error));
    TW_TRY(add_paths(selection, time_s, &job, error));
    TW_TRY(tw_trace_rooms(selection, time_s, bands, sink, error));
    return tw_trace_reflections(selection, time_s, bands, sink, error);
}
