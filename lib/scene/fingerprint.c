#include "scene/fingerprint.h"

#include "base/random.h"

#include <string.h>

/* A piece's numbers are chained, and a part is the sum of its pieces. */
static uint64_t chain(uint64_t print, uint64_t word)
{
    return tw_random_bits(&(tw_random){print ^ word});
}

static uint64_t chain_number(uint64_t print, double number)
{
    double millionths = round(number * 1e6) + 0.0; /* which turns -0 into 0 */
    uint64_t word;
    memcpy(&word, &millionths, sizeof word);
    return chain(print, word);
}

static uint64_t chain_point(uint64_t print, tw_vec3 point)
{
    return chain_number(chain_number(chain_number(print, point.x), point.y), point.z);
}

static uint64_t chain_bands(uint64_t print, const tw_band_values *values)
{
    for (int third = 0; third < TW_THIRDS; third++)
        print = values->given[third] ? chain_number(print, values->value[third]) : chain(print, 1);
    return print;
}

static uint64_t material_print(const tw_scene *scene, int material)
{
    const tw_material_spec *spec = &scene->materials.items[material]->spec;
    uint64_t print = chain_bands(chain_bands(0, &spec->loss_db), &spec->slope_db);
    return chain_number(chain_number(print, spec->thickness_m), spec->leak);
}

static uint64_t box_print(tw_bounds box)
{
    return chain_point(chain_point(0, box.min), box.max);
}

tw_solid_fingerprint tw_fingerprint_box(const tw_scene *scene, tw_bounds box, double yaw_deg,
                                        tw_tag tag)
{
    uint64_t shape = chain_number(box_print(box), yaw_deg);
    return (tw_solid_fingerprint){shape, chain(shape, material_print(scene, tag.material))};
}

tw_solid_fingerprint tw_fingerprint_mesh(const tw_scene *scene, const tw_mesh *mesh,
                                         const tw_tag *tags)
{
    tw_solid_fingerprint sum = {0};
    uint64_t material = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const tw_mesh_triangle *triangle = &mesh->triangles[i];
        if (i == 0 || triangle->material != triangle[-1].material)
            material = material_print(scene, tags[triangle->material].material);
        uint64_t shape = 0;
        for (size_t corner = 0; corner < TW_COUNT(triangle->corners); corner++)
            shape += chain_point(0, triangle->corners[corner]);
        sum.shape += chain(shape, 0);
        sum.materials += chain(shape, material);
    }
    return sum;
}

static void add_doorway(const tw_scene *scene, const tw_doorway *doorway, uint64_t *prints)
{
    /* Which way its normal points follows from the order of its rooms, but a leaf shows it. */
    uint64_t print = chain_point(0, doorway->centre);
    print = chain_number(chain_number(print, doorway->width_m), doorway->height_m);
    print = chain_number(print, fabs(doorway->normal.x));
    if (doorway->has_door) {
        print = chain_number(chain_point(print, doorway->normal), doorway->hinge);
        prints[TW_PART_MATERIALS] += chain(print, material_print(scene, doorway->leaf.material));
    }
    prints[TW_PART_DOORWAYS] += print;
}

static void add_screen(const tw_scene *scene, const tw_screen *screen, uint64_t *prints)
{
    uint64_t print = chain_point(chain_point(0, screen->foot), screen->normal);
    print = chain_number(chain_number(print, screen->width_m), screen->height_m);
    prints[TW_PART_SCREENS] += print;
    prints[TW_PART_MATERIALS] += chain(print, material_print(scene, screen->tag.material));
}

void tw_fingerprint_scene(const tw_scene *scene, const tw_source *source,
                          uint64_t prints[TW_SCENE_PARTS])
{
    memset(prints, 0, TW_SCENE_PARTS * sizeof *prints);
    for (size_t i = 0; i < scene->solids.count; i++) {
        const tw_solid *solid = &scene->solids.items[i];
        if (solid->is_screen || tw_is_ignored(&source->ignored, (int)i))
            continue;
        prints[TW_PART_SOLIDS] +=
            chain_number(solid->print.shape, solid->has_thickness ? solid->thickness_m : -1);
        prints[TW_PART_MATERIALS] += solid->print.materials;
    }
    for (size_t i = 0; i < scene->rooms.count; i++)
        prints[TW_PART_ROOMS] += box_print(scene->rooms.items[i].box);
    for (size_t i = 0; i < scene->doorways.count; i++)
        add_doorway(scene, &scene->doorways.items[i], prints);
    for (size_t i = 0; i < scene->screens.count; i++)
        if (!tw_is_ignored(&source->ignored, scene->screens.items[i].tag.solid))
            add_screen(scene, &scene->screens.items[i], prints);
}
