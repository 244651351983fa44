/* From what a bundle's rays cross to what they let through. */
#include "propagation/rays/bundle.h"

#include "propagation/models/model.h"
#include "propagation/paths/screens.h"

/* How many different stacks of layers a bundle remembers the price of, and how deep. */
enum { MAX_STACKS = 6, MAX_STACKED = 12 };

/* Two rays find the same thickness in one wall, but for this. */
#define ROUNDING_M 1e-13

/* A solid may state the thickness that it counts as. Where such solids share a layer with others,
 * the thickest reading wins, so that the ray's direction does not matter. */
static double counted_thickness_m(const tw_scene *scene, const tw_ray *ray, const tw_layer *layer)
{
    const tw_material *material = scene->materials.items[layer->tag.material];
    double thickest_m = 0;
    for (const tw_crossing *part = ray->crossings;
         part < ray->crossings + ray->count && part->entry_m <= layer->exit_m; part++) {
        if (part->tag.material != layer->tag.material || part->entry_m < layer->entry_m)
            continue;
        const tw_solid *solid = &scene->solids.items[part->tag.solid];
        double stated_m = solid->thickness_m > 0 ? solid->thickness_m : material->spec.thickness_m;
        thickest_m = fmax(thickest_m, solid->has_thickness ? stated_m : layer->thickness_m);
    }
    return thickest_m;
}

static bool is_priced(const tw_pose *pose, int solid, tw_screen_pricing pricing)
{
    if (!pose->scene->solids.items[solid].is_screen || pricing == TW_PRICE_ALL_SCREENS)
        return true;
    /* The screens' solids follow one another. */
    const tw_screen *first = pose->scene->screens.items;
    tw_screen_view view;
    return pricing == TW_PRICE_UNCLAIMED_SCREENS &&
           tw_view_screen(pose->source, first + (solid - first->tag.solid), pose->source_at,
                          pose->listener_at, &view) &&
           view.claim < 1;
}

static void price_layers(const tw_pose *pose, const tw_layer *layers, size_t count,
                         tw_screen_pricing screens, tw_spectrum *transmission)
{
    tw_bands bands = tw_model_bands(&pose->source->settings);
    tw_spectrum scratch;
    bool is_clear = true;
    for (const tw_layer *layer = layers; layer < layers + count; layer++) {
        if (!is_priced(pose, layer->tag.solid, screens))
            continue;
        const tw_spectrum *factor = tw_material_layer(
            pose->scene->materials.items[layer->tag.material], bands, layer->thickness_m, &scratch);
        if (is_clear)
            tw_spectrum_copy(transmission, factor);
        else
            tw_spectrum_multiply(transmission, factor);
        is_clear = false;
    }
    if (is_clear)
        *transmission = tw_spectrum_flat(bands, 1);
}

size_t tw_bundle_price(const tw_bundle *bundle, size_t index, tw_leg_ends leg, tw_wall_ray *ray)
{
    const tw_pose *pose = &bundle->query->pose;
    tw_ray crossed = tw_bundle_crossed_on_leg(bundle, index, leg, ray);
    tw_layer *layers = bundle->query->workspace->layers;
    size_t count = tw_find_layers(&crossed, layers);
    for (tw_layer *layer = layers; layer < layers + count; layer++)
        layer->thickness_m = counted_thickness_m(pose->scene, &crossed, layer);
    ray->is_blocked = count > 0;
    price_layers(pose, layers, count, leg.screens, &ray->transmission);
    return count;
}

/* All that the price of a ray depends on. */
typedef struct stack {
    size_t count; /* above MAX_STACKED, it is not listed and is like no other */
    struct {
        int material, screen; /* the second is -1 for any other solid */
        double thickness_m;   /* 0 where it changes nothing */
    } layers[MAX_STACKED];
    const tw_spectrum *price;
} stack;

/* Also gives each layer its counted thickness, where that matters. */
static void list_stack(const tw_scene *scene, const tw_ray *crossed, tw_layer *layers, size_t count,
                       stack *listed)
{
    listed->count = count;
    for (size_t i = 0; i < count; i++) {
        tw_tag tag = layers[i].tag;
        layers[i].thickness_m = scene->materials.items[tag.material]->has_slope
                                    ? counted_thickness_m(scene, crossed, &layers[i])
                                    : 0;
        if (i >= MAX_STACKED)
            continue;
        listed->layers[i].material = tag.material;
        listed->layers[i].screen =
            scene->screens.count > 0 && scene->solids.items[tag.solid].is_screen ? tag.solid : -1;
        listed->layers[i].thickness_m = layers[i].thickness_m;
    }
}

static bool are_alike(const stack *a, const stack *b)
{
    if (a->count != b->count || a->count > MAX_STACKED)
        return false;
    bool alike = true;
    for (size_t i = 0; i < a->count; i++)
        alike &= (a->layers[i].material == b->layers[i].material) &
                 (a->layers[i].screen == b->layers[i].screen) &
                 (fabs(a->layers[i].thickness_m - b->layers[i].thickness_m) <= ROUNDING_M);
    return alike;
}

void tw_bundle_price_all(const tw_bundle *bundle, tw_wall_ray *const *rays, size_t count)
{
    const tw_pose *pose = &bundle->query->pose;
    const tw_leg_ends leg = tw_free_leg(TW_PRICE_UNCLAIMED_SCREENS);
    tw_layer *layers = bundle->query->workspace->layers;
    stack stacks[MAX_STACKS + 1];
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        tw_wall_ray *ray = rays[i];
        tw_ray crossed = tw_bundle_crossed_on_leg(bundle, i, leg, ray);
        stack *its = &stacks[known], *like = stacks;
        list_stack(pose->scene, &crossed, layers, tw_find_layers(&crossed, layers), its);
        ray->is_blocked = its->count > 0;
        while (like < its && !are_alike(like, its))
            like++;
        if (like < its) {
            tw_spectrum_copy(&ray->transmission, like->price);
            continue;
        }
        price_layers(pose, layers, its->count, leg.screens, &ray->transmission);
        tw_spectrum_cap(&ray->transmission, pose->source->settings.ray_cap_db);
        its->price = &ray->transmission;
        known += known < MAX_STACKS;
    }
}
