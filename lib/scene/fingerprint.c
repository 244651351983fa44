#include "scene/fingerprint.h"

#include "base/random.h"

#include <string.h>

/* The numbers of one piece are hashed in a chain. A part is the sum of its pieces' hashes, so
 * that their order does not matter. */
static uint64_t chain(uint64_t hash, uint64_t word)
{
    return tw_random_bits(&(tw_random){hash ^ word});
}

static uint64_t chain_number(uint64_t hash, double number)
{
    double millionths = round(number * 1e6) + 0.0; /* which turns -0 into 0 */
    uint64_t word;
    memcpy(&word, &millionths, sizeof word);
    return chain(hash, word);
}

static uint64_t chain_point(uint64_t hash, tw_vec3 point)
{
    return chain_number(chain_number(chain_number(hash, point.x), point.y), point.z);
}

static uint64_t chain_bands(uint64_t hash, const tw_band_values *values)
{
    for (int third = 0; third < TW_THIRDS; third++)
        hash = values->given[third] ? chain_number(hash, values->value[third]) : chain(hash, 1);
    return hash;
}

static uint64_t transmission_hash(const tw_material_spec *spec)
{
    uint64_t hash = chain_bands(chain_bands(0, &spec->loss_db), &spec->slope_db);
    return chain_number(chain_number(hash, spec->thickness_m), spec->leak);
}

static uint64_t material_hash(const tw_scene *scene, int material)
{
    return transmission_hash(&scene->materials.items[material]->spec);
}

uint64_t tw_fingerprint_material(const tw_material_spec *spec)
{
    return chain_bands(transmission_hash(spec), &spec->absorption);
}

static uint64_t box_hash(tw_bounds box)
{
    return chain_point(chain_point(0, box.min), box.max);
}

tw_solid_fingerprint tw_fingerprint_box(const tw_scene *scene, tw_bounds box, double yaw_deg,
                                        tw_tag tag)
{
    uint64_t shape = chain_number(box_hash(box), yaw_deg);
    return (tw_solid_fingerprint){shape, chain(shape, material_hash(scene, tag.material))};
}

tw_solid_fingerprint tw_fingerprint_mesh(const tw_scene *scene, const tw_mesh *mesh,
                                         const tw_tag *tags)
{
    tw_solid_fingerprint sum = {0};
    uint64_t material = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const tw_mesh_triangle *triangle = &mesh->triangles[i];
        if (i == 0 || triangle->material != triangle[-1].material)
            material = material_hash(scene, tags[triangle->material].material);
        uint64_t shape = 0;
        for (size_t corner = 0; corner < TW_COUNT(triangle->corners); corner++)
            shape += chain_point(0, triangle->corners[corner]);
        sum.shape += chain(shape, 0);
        sum.materials += chain(shape, material);
    }
    return sum;
}

static void add_doorway(const tw_scene *scene, const tw_doorway *doorway, uint64_t *hashes)
{
    /* Which way its normal points follows from the order of its rooms, but a leaf shows it. */
    uint64_t hash = chain_point(0, doorway->centre);
    hash = chain_number(chain_number(hash, doorway->width_m), doorway->height_m);
    hash = chain_number(hash, fabs(doorway->normal.x));
    if (doorway->has_door) {
        hash = chain_number(chain_point(hash, doorway->normal), doorway->hinge);
        hashes[TW_PART_MATERIALS] += chain(hash, material_hash(scene, doorway->leaf.material));
    }
    hashes[TW_PART_DOORWAYS] += hash;
}

static void add_screen(const tw_scene *scene, const tw_screen *screen, uint64_t *hashes)
{
    uint64_t hash = chain_point(chain_point(0, screen->foot), screen->normal);
    hash = chain_number(chain_number(hash, screen->width_m), screen->height_m);
    hashes[TW_PART_SCREENS] += hash;
    hashes[TW_PART_MATERIALS] += chain(hash, material_hash(scene, screen->tag.material));
}

void tw_fingerprint_scene(const tw_scene *scene, const tw_source *source,
                          uint64_t hashes[TW_SCENE_PARTS])
{
    memset(hashes, 0, TW_SCENE_PARTS * sizeof *hashes);
    for (size_t i = 0; i < scene->solids.count; i++) {
        const tw_solid *solid = &scene->solids.items[i];
        if (solid->is_screen || tw_is_ignored(&source->ignored, (int)i))
            continue;
        uint64_t shape =
            solid->is_room ? chain(solid->fingerprint.shape, 1) : solid->fingerprint.shape;
        hashes[TW_PART_SOLIDS] +=
            chain_number(shape, solid->has_thickness ? solid->thickness_m : -1);
        hashes[TW_PART_MATERIALS] += solid->fingerprint.materials;
    }
    for (size_t i = 0; i < scene->rooms.count; i++)
        hashes[TW_PART_ROOMS] += box_hash(scene->rooms.items[i].box);
    for (size_t i = 0; i < scene->doorways.count; i++)
        add_doorway(scene, &scene->doorways.items[i], hashes);
    for (size_t i = 0; i < scene->screens.count; i++)
        if (!tw_is_ignored(&source->ignored, scene->screens.items[i].tag.solid))
            add_screen(scene, &scene->screens.items[i], hashes);
}
