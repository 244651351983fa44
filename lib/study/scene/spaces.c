#include "study/scene/spaces.h"

#include "base/steps.h"
#include "propagation/room/absorption.h"
#include "study/common/pairs.h"

#include <stdlib.h>

enum { MAX_STEPS = 10000 };

static const tw_column space_columns[] = {
    TW_TEXT_COLUMN("listener", TW_KEY),     TW_TIME_COLUMN(TW_AS_NEEDED),
    TW_VALUE_COLUMN("area_m2", "m2", 1),    TW_VALUE_COLUMN("volume_m3", "m3", 1),
    TW_VALUE_COLUMN("surface_m2", "m2", 1), TW_BAND_COLUMN,
    TW_VALUE_COLUMN("t60_s", "s", 3),       TW_VALUE_COLUMN("sabine_s", "s", 3),
    TW_VALUE_COLUMN("absorption", NULL, 3), TW_VALUE_COLUMN("open_share", NULL, 3),
    TW_TEXT_COLUMN("status", TW_VALUE),
};
static const tw_schema space_table = {"space", space_columns, TW_COUNT(space_columns), false};

static const tw_column material_columns[] = {
    TW_TEXT_COLUMN("listener", TW_KEY),        TW_TIME_COLUMN(TW_AS_NEEDED),
    TW_TEXT_COLUMN("material", TW_KEY),        TW_VALUE_COLUMN("surface_m2", "m2", 1),
    TW_VALUE_COLUMN("surface_share", NULL, 3), TW_BAND_COLUMN,
    TW_VALUE_COLUMN("absorption", NULL, 3),    TW_TEXT_COLUMN("note", TW_VALUE),
};
static const tw_schema material_table = {"materials", material_columns, TW_COUNT(material_columns),
                                         true};

tw_query tw_stop_query(const tw_spaces *spaces, const tw_stop *stop)
{
    tw_query query = {.pose = tw_scene_pose(spaces->selection.scene, &spaces->source,
                                            stop->listener, stop->time_s),
                      .workspace = spaces->workspace};
    query.pose.source_at = query.pose.listener_at;
    return query;
}

static double last_key_s(const tw_track *track)
{
    return track->count > 1 ? track->keys[track->count - 1].at : 0;
}

static tw_status plan_walk(const tw_spaces *spaces, const tw_listener *listener, tw_steps *steps,
                           tw_error *error)
{
    const tw_scene *scene = spaces->selection.scene;
    *steps = (tw_steps){spaces->options.time_s, spaces->options.step_s, 1};
    if (steps->step == 0)
        return TW_OK;
    double end_s = fmax(steps->first, last_key_s(&listener->position));
    for (size_t i = 0; i < scene->doorways.count; i++)
        end_s = fmax(end_s, last_key_s(&scene->doorways.items[i].angle_deg));
    double further = ceil((end_s - steps->first) / steps->step - 1e-9);
    if (further > MAX_STEPS)
        return tw_fail(error,
                       "the walk of '%s' lasts until %g s, which is more than %d steps of %g s; "
                       "give a longer --step",
                       listener->name, end_s, MAX_STEPS, steps->step);
    steps->count += (uint64_t)further;
    return TW_OK;
}

static tw_status probe_stop(tw_spaces *spaces, tw_prober *prober, tw_stop *stop, tw_error *error)
{
    tw_query query = tw_stop_query(spaces, stop);
    if (spaces->options.follows) {
        TW_TRY(tw_prober_update(prober, &query, query.pose.listener_at, NULL, error));
        stop->space = prober->space;
        return TW_OK;
    }
    stop->material_m2 =
        tw_arena_alloc(&spaces->arena, query.pose.scene->materials.count + 1, sizeof(double));
    if (!stop->material_m2)
        return tw_fail_memory(error);
    return tw_probe_materials(&query, query.pose.listener_at, &stop->space, stop->material_m2,
                              error);
}

static void warn_of_stop(const tw_spaces *spaces, const tw_stop *stop, tw_run *run)
{
    const tw_scene *scene = spaces->selection.scene;
    if (stop->space.is_in_solid)
        tw_warn(run,
                "listener '%s' is inside a solid, where there is no space; move it into the air",
                stop->listener->name);
    for (size_t i = 0; stop->material_m2 && i < scene->materials.count; i++)
        if (stop->material_m2[i] > 0 && !scene->materials.items[i]->has_absorption)
            tw_warn(
                run,
                "material '%s' has no absorption, so settings.default_absorption, %g, stands in",
                scene->materials.items[i]->spec.name, scene->settings.default_absorption);
}

tw_status tw_spaces_probe(const tw_selection *selection, const tw_spaces_options *options,
                          tw_run *run, tw_spaces *spaces, tw_error *error)
{
    *spaces = (tw_spaces){*selection, *options, .source.settings = selection->scene->settings};
    TW_TRY(tw_workspace_create(&spaces->workspace, error));
    for (size_t i = 0; i < selection->listener_count; i++) {
        tw_steps steps;
        TW_TRY(plan_walk(spaces, &selection->listeners[i], &steps, error));
        tw_prober prober = {0};
        for (uint64_t step = 0; step < steps.count; step++) {
            tw_stop stop = {&selection->listeners[i], .time_s = tw_step(&steps, step)};
            TW_TRY(probe_stop(spaces, &prober, &stop, error));
            warn_of_stop(spaces, &stop, run);
            if (!TW_ARRAY_PUSH(&spaces->stops, stop))
                return tw_fail_memory(error);
        }
    }
    if (options->step_s > 0 && spaces->stops.count == selection->listener_count)
        tw_warn(run, "no listener or door moves after %g s, so the walk has one step",
                options->time_s);
    return TW_OK;
}

void tw_spaces_free(tw_spaces *spaces)
{
    tw_workspace_destroy(spaces->workspace);
    free(spaces->stops.items);
    tw_arena_free(&spaces->arena);
}

double tw_band_decay_s(const double thirds_s[TW_THIRDS], tw_bands bands, int band)
{
    const double *first = thirds_s + tw_band_first_third(bands, band);
    double rates = 0;
    for (int i = 0; i < tw_bands_width(bands); i++) {
        if (first[i] == 0)
            return 0;
        rates += 1 / first[i];
    }
    return tw_bands_width(bands) / rates;
}

static const char *status_of(const tw_space *space)
{
    if (space->is_in_solid)
        return "in a solid";
    return space->is_open ? "open" : space->open_share > 0 ? "partly open" : "closed";
}

static void add_space(const tw_stop *stop, tw_bands bands, tw_sink *sink)
{
    const tw_space *space = &stop->space;
    for (int i = 0; i < bands.count; i++)
        TW_ROW(sink, tw_text(stop->listener->name), tw_number(stop->time_s),
               tw_number(space->area_m2), tw_number(space->volume_m3), tw_number(space->surface_m2),
               tw_number(tw_band_nominal_hz(bands, i)),
               tw_number(tw_band_decay_s(space->t60_s, bands, i)),
               tw_number(tw_band_decay_s(space->sabine_s, bands, i)),
               space->is_in_solid ? tw_empty()
                                  : tw_number(tw_band_mean(space->absorption, bands, i)),
               tw_number(space->open_share), tw_text(status_of(space)));
}

/* A NULL material stands for the openings. */
static void add_material(const tw_spaces *spaces, const tw_stop *stop, const tw_material *material,
                         double surface_m2, tw_sink *sink)
{
    if (surface_m2 == 0)
        return;
    double thirds[TW_THIRDS];
    for (int third = 0; third < TW_THIRDS; third++)
        thirds[third] = material ? tw_absorption(material, &spaces->source.settings, third) : 1;
    const char *note = !material                  ? "rays that escape"
                       : material->has_absorption ? NULL
                                                  : "default_absorption";
    tw_bands bands = spaces->options.bands;
    for (int i = 0; i < bands.count; i++)
        TW_ROW(sink, tw_text(stop->listener->name), tw_number(stop->time_s),
               tw_text(material ? material->spec.name : "(open)"), tw_number(surface_m2),
               tw_number(surface_m2 / stop->space.surface_m2),
               tw_number(tw_band_nominal_hz(bands, i)), tw_number(tw_band_mean(thirds, bands, i)),
               tw_text(note));
}

static void add_materials(const tw_spaces *spaces, const tw_stop *stop, tw_sink *sink)
{
    const tw_scene *scene = spaces->selection.scene;
    for (size_t i = 0; i < scene->materials.count; i++)
        add_material(spaces, stop, scene->materials.items[i], stop->material_m2[i], sink);
    add_material(spaces, stop, NULL, stop->space.open_share * stop->space.surface_m2, sink);
}

static void add_remarks(const tw_spaces *spaces, tw_sink *sink)
{
    tw_bands bands = spaces->options.bands;
    bool is_open = false, is_endless = false, is_dead = false;
    for (size_t i = 0; i < spaces->stops.count; i++) {
        const tw_space *space = &spaces->stops.items[i].space;
        is_open |= space->is_open;
        for (int band = 0; band < bands.count && space->volume_m3 > 0; band++) {
            double t60_s = tw_band_decay_s(space->t60_s, bands, band);
            is_endless |= t60_s > TW_LONGEST_T60_S - 1e-9;
            is_dead |= t60_s == 0;
        }
    }
    if (is_open)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "An open space, from which over %g%% of the rays escape, has no diffuse "
                       "field: its sizes and times are only a guide.",
                       100 * TW_OPEN_SHARE);
    if (is_endless)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "A time of %g s stands for that or longer: almost nothing absorbs.",
                       TW_LONGEST_T60_S);
    if (is_dead)
        tw_sink_remark(sink, TW_REMARK_NOTE,
                       "A time of 0 s means that every surface absorbs everything; Sabine's "
                       "formula does not hold there.");
}

void tw_spaces_report(const tw_spaces *spaces, tw_sink *sink)
{
    tw_selection of_scene = spaces->selection;
    of_scene.sources = &spaces->source;
    tw_report_settings(&of_scene, spaces->options.bands, sink);
    if (tw_sink_table(sink, &space_table))
        for (size_t i = 0; i < spaces->stops.count; i++)
            add_space(&spaces->stops.items[i], spaces->options.bands, sink);
    if (tw_sink_table(sink, &material_table) && !spaces->options.follows)
        for (size_t i = 0; i < spaces->stops.count; i++)
            add_materials(spaces, &spaces->stops.items[i], sink);
    add_remarks(spaces, sink);
}
