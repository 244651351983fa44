/* Each source's soundmap: a baked file, which must fit the scene, or images laid over its plan. */
#include "scene/loader.h"

#include "base/file.h"
#include "base/text.h"
#include "io/png.h"
#include "scene/fingerprint.h"
#include "scene/names.h"

#include <stdlib.h>
#include <string.h>

static const tw_door_states *door_named(const tw_soundmap *map, const char *name)
{
    for (size_t i = 0; i < map->door_count; i++)
        if (strcmp(map->doors[i].name, name) == 0)
            return &map->doors[i];
    return NULL;
}

static bool find_door(const tw_scene *scene, const char *name, size_t *doorway)
{
    return tw_find_named(TW_NAMED(scene->doorways), "doorway", name, doorway, NULL) == TW_OK &&
           scene->doorways.items[*doorway].has_door;
}

static tw_status check_fit(const tw_scene *scene, const tw_source *source, tw_soundmap *map,
                           tw_error *error)
{
    for (size_t i = 0; i < map->door_count; i++)
        if (!find_door(scene, map->doors[i].name, &map->doors[i].doorway))
            return tw_fail(error, "%s was baked with a door '%s', which %s lacks; bake it again",
                           map->name, map->doors[i].name, scene->name);
    for (size_t i = 0; i < scene->doorways.count; i++) {
        const tw_doorway *doorway = &scene->doorways.items[i];
        if (doorway->has_door && !door_named(map, doorway->name))
            return tw_fail(error, "%s was baked without the door '%s' that %s has; bake it again",
                           map->name, doorway->name, scene->name);
    }
    uint64_t fingerprints[TW_SCENE_PARTS];
    tw_fingerprint_scene(scene, source, fingerprints);
    for (size_t i = 0; i < TW_SCENE_PARTS; i++)
        if (fingerprints[i] != map->fingerprints[i])
            return tw_fail(error, "%s was baked with other %s than %s has now; bake it again",
                           map->name, tw_scene_part_names[i], scene->name);
    return TW_OK;
}

static tw_status read_baked(tw_loader *loader, const tw_node *node, const tw_source *source,
                            tw_soundmap *map)
{
    const char *path;
    TW_TRY(tw_load_filename(loader, node, "soundmap", &path));
    if (!tw_file_exists(path))
        return tw_fail_at(node, loader->error,
                          "there is no soundmap %s; paths are relative to the scene file, and "
                          "`thruwall scan --model physical --grid AXES --bake FILE` makes one",
                          path);
    TW_TRY_AT(node, loader->error,
              tw_soundmap_read(path, loader->run, &loader->scene->arena, map, loader->error));
    TW_TRY_AT(node, loader->error, check_fit(loader->scene, source, map, loader->error));
    return TW_OK;
}

static tw_steps pixel_centres(double from_m, double to_m, size_t count)
{
    double step_m = (to_m - from_m) / (double)count;
    return (tw_steps){from_m + step_m / 2, step_m, count};
}

/* The first image sets the size of all, and makes room for them. */
static tw_status lay_image(tw_loader *loader, const tw_grey_image *image, size_t state,
                           tw_soundmap *map, float **values)
{
    size_t width = image->width, height = image->height;
    if (!*values) {
        map->axes[0] = pixel_centres(map->image_min.x, map->image_max.x, width);
        map->axes[1] = pixel_centres(map->image_min.y, map->image_max.y, height);
        map->axes[2] = pixel_centres(map->image_min.z, map->image_max.z, 1);
        if (tw_soundmap_nodes(map) > TW_MAX_PIXELS)
            return tw_fail(
                loader->error,
                "together the images have more pixels than 4096 by 4096; scale them down");
        *values =
            tw_arena_alloc(&loader->scene->arena, (size_t)tw_soundmap_nodes(map), sizeof **values);
        if (!*values)
            return tw_fail_memory(loader->error);
        map->values = *values;
    }
    if (width != map->axes[0].count || height != map->axes[1].count)
        return tw_fail(
            loader->error,
            "this image has %zu by %zu pixels, and the first %zu by %zu; make them alike", width,
            height, (size_t)map->axes[0].count, (size_t)map->axes[1].count);
    float *value = *values + state * width * height;
    for (size_t row = height; row-- > 0;)
        for (size_t column = 0; column < width; column++)
            *value++ = 1 - image->pixels[row * width + column];
    return TW_OK;
}

static tw_status read_image(tw_loader *loader, const tw_node *node, size_t state, tw_soundmap *map,
                            float **values)
{
    const char *path;
    tw_grey_image image;
    TW_TRY(tw_load_filename(loader, node, "image", &path));
    TW_TRY_AT(node, loader->error, tw_png_read(path, loader->run, &image, loader->error));
    map->name = map->name ? map->name : path;
    tw_status status = lay_image(loader, &image, state, map, values);
    free(image.pixels);
    TW_TRY_AT(node, loader->error, status);
    return TW_OK;
}

/* The door, and the angles that key its images. */
static tw_status read_states(tw_loader *loader, const tw_node *door, const tw_node *images,
                             tw_soundmap *map)
{
    tw_error *error = loader->error;
    if (!door || images->kind != TW_NODE_MAP || images->count == 0)
        return tw_fail_at(door ? door : images, error,
                          "give one image, or a door with an image for each of its angles, as "
                          "`door: front, image: {0: shut.png, 90: open.png}`");
    double *angles_deg = tw_arena_alloc(&loader->scene->arena, images->count, sizeof *angles_deg);
    map->doors = tw_arena_alloc(&loader->scene->arena, 1, sizeof *map->doors);
    if (!angles_deg || !map->doors)
        return tw_fail_memory(error);
    map->door_count = 1;
    *map->doors = (tw_door_states){.angles_deg = angles_deg, .count = images->count};
    TW_TRY(tw_node_text(door, "door", &map->doors->name, error));
    TW_TRY_AT(door, error,
              tw_find_named(TW_NAMED(loader->scene->doorways), "doorway", map->doors->name,
                            &map->doors->doorway, error));
    if (!loader->scene->doorways.items[map->doors->doorway].has_door)
        return tw_fail_at(door, error, "doorway '%s' has no `door` to swing; give one image",
                          map->doors->name);
    for (size_t i = 0; i < images->count; i++) {
        const tw_node *key = tw_node_key(images, i);
        TW_TRY(tw_node_number(key, "a door's angle", 0, 180, &angles_deg[i], error));
        if (i > 0 && angles_deg[i] <= angles_deg[i - 1])
            return tw_fail_at(key, error, "the angles should rise, but %g follows %g",
                              angles_deg[i], angles_deg[i - 1]);
    }
    return TW_OK;
}

static tw_status read_images(tw_loader *loader, const tw_node *node, const tw_source *source,
                             tw_soundmap *map)
{
    TW_TRY(tw_expect_map(node, "a soundmap of images", TW_NAMES("image", "box", "door"), 2,
                         loader->error));
    const tw_node *images = tw_node_get(node, "image"), *door = tw_node_get(node, "door");
    tw_bounds box;
    TW_TRY(tw_load_box(loader, tw_node_get(node, "box"), &box));
    *map = (tw_soundmap){.source = source->name,
                         .source_at = tw_track_point(&source->position, 0),
                         .is_image = true,
                         .image_min = box.min,
                         .image_max = box.max};
    float *values = NULL;
    if (!door && images->kind == TW_NODE_SCALAR)
        return read_image(loader, images, 0, map, &values);
    TW_TRY(read_states(loader, door, images, map));
    for (size_t i = 0; i < images->count; i++)
        TW_TRY(read_image(loader, tw_node_value(images, i), i, map, &values));
    return TW_OK;
}

/* A file that comes with the request goes to the source that it was baked for. */
static tw_status attach_requested(tw_loader *loader, const char *path)
{
    tw_scene *scene = loader->scene;
    tw_soundmap *map = tw_arena_alloc(&scene->arena, 1, sizeof *map);
    path = tw_arena_strdup(&scene->arena, path);
    if (!map || !path)
        return tw_fail_memory(loader->error);
    TW_TRY(tw_soundmap_read(path, loader->run, &scene->arena, map, loader->error));
    size_t index;
    if (tw_find_named(TW_NAMED(scene->sources), "source", map->source, &index, loader->error) !=
        TW_OK)
        return tw_fail(loader->error,
                       "%s was baked for a source '%s', which %s lacks; bake it again", path,
                       map->source, scene->name);
    tw_source *source = &scene->sources.items[index];
    if (source->soundmap)
        return tw_fail(loader->error, "%s and %s are both for source '%s'; give one",
                       source->soundmap->name, path, source->name);
    if (source->settings.model != TW_MODEL_SOUNDMAP)
        return TW_OK;
    source->soundmap = map;
    return check_fit(scene, source, map, loader->error);
}

/* Other models leave a source's key unread, so that they can bake a map that is missing or stale.
 */
tw_status tw_load_soundmaps(tw_loader *loader, const tw_scene_request *request)
{
    for (size_t i = 0; i < request->soundmap_count; i++)
        TW_TRY(attach_requested(loader, request->soundmaps[i]));
    const tw_node *list = tw_node_get(loader->root, "sources");
    for (size_t i = 0; i < loader->scene->sources.count; i++) {
        tw_source *source = &loader->scene->sources.items[i];
        const tw_node *node = tw_node_get(&list->items[i], "soundmap");
        if (!node || source->soundmap || source->settings.model != TW_MODEL_SOUNDMAP)
            continue;
        tw_soundmap *map = tw_arena_alloc(&loader->scene->arena, 1, sizeof *map);
        if (!map)
            return tw_fail_memory(loader->error);
        TW_TRY(node->kind == TW_NODE_MAP ? read_images(loader, node, source, map)
                                         : read_baked(loader, node, source, map));
        source->soundmap = map;
    }
    return TW_OK;
}
