/* What the setting `paths` means for the other settings, once every source has been read. */
#include "scene/loader.h"

#include "io/soundmap.h"

#include <string.h>

/* A search round edges is charged to this budget too, at tens or hundreds of rays. */
enum { AUTO_RAYS_PER_FRAME = 2048 };

/* These rule the paths through declared doorways and round screens, and no others. */
static const char *const declared_keys[] = {"diffraction", "max_doorways", "doorway_cap_db"};

/* Warns of each that `settings`, a map or NULL, gives. */
static void warn_of_declared_keys(const tw_loader *loader, const tw_node *settings)
{
    for (size_t i = 0; i < TW_COUNT(declared_keys); i++)
        if (tw_node_get(settings, declared_keys[i]))
            tw_warn(loader->run,
                    "`%s` plays no part with `paths: auto`, which finds the edges itself and has "
                    "one diffraction model for them all",
                    declared_keys[i]);
}

/* Its map was baked with `auto`, so the scene's settings for that have had their effect. */
static bool plays_map_of_edges(const tw_source *source)
{
    return source->soundmap && source->soundmap->diffraction &&
           strcmp(source->soundmap->diffraction, tw_paths_names[TW_PATHS_AUTO]) == 0;
}

static void warn_of_idle_settings(const tw_loader *loader, size_t finding_edges)
{
    const tw_scene *scene = loader->scene;
    const tw_node *sources = tw_node_get(loader->root, "sources");
    bool is_ground_heard = finding_edges > 0;
    for (size_t i = 0; i < scene->sources.count; i++) {
        const tw_settings *settings = &scene->sources.items[i].settings;
        if (plays_map_of_edges(&scene->sources.items[i]))
            is_ground_heard = true;
        else if (tw_settings_find_edges(settings))
            warn_of_declared_keys(loader, tw_node_get(&sources->items[i], "settings"));
        else if (settings->paths == TW_PATHS_AUTO)
            tw_warn(loader->run,
                    "`paths: auto` changes nothing under the model `%s`; only `physical` and "
                    "`game` find the edges that sound bends round",
                    tw_model_names[settings->model]);
    }
    if (finding_edges == scene->sources.count)
        warn_of_declared_keys(loader, tw_node_get(loader->root, "settings"));
    if (scene->has_ground && !is_ground_heard)
        tw_warn(loader->run, "`ground` mirrors nothing without `paths: auto`, under `physical` or "
                             "`game`");
}

static void raise_ray_budget(const tw_loader *loader)
{
    tw_scene *scene = loader->scene;
    if (tw_node_get(tw_node_get(loader->root, "settings"), "rays_per_frame"))
        return;
    scene->settings.rays_per_frame = AUTO_RAYS_PER_FRAME;
    for (size_t i = 0; i < scene->sources.count; i++)
        scene->sources.items[i].settings.rays_per_frame = AUTO_RAYS_PER_FRAME;
}

tw_status tw_settle_paths(tw_loader *loader, const tw_scene_request *request)
{
    tw_scene *scene = loader->scene;
    size_t finding_edges = 0;
    for (size_t i = 0; i < scene->sources.count; i++)
        finding_edges += tw_settings_find_edges(&scene->sources.items[i].settings);
    if (finding_edges > 0)
        raise_ray_budget(loader);
    if (!request->is_variant)
        warn_of_idle_settings(loader, finding_edges);
    return scene->has_ground && finding_edges > 0 ? tw_warn_of_ends_off_ground(loader) : TW_OK;
}
