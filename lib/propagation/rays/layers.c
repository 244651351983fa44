#include "propagation/rays/layers.h"

/* Gaps are measured along the normal, but a ray that skims a face must not bridge a room. */
#define MIN_SLOPE 0.01

/* The layer that a crossing continues, or NULL. Only the latest of its material can be that. */
static tw_layer *find_touching(tw_layer *layers, size_t count, const tw_crossing *crossing,
                               tw_vec3 direction)
{
    while (count > 0 && layers[count - 1].tag.material != crossing->tag.material)
        count--;
    if (count == 0)
        return NULL;
    double slope = fabs(tw_dot(crossing->entry_normal, direction));
    double gap_m = crossing->entry_m - layers[count - 1].exit_m;
    return gap_m * (slope > MIN_SLOPE ? slope : MIN_SLOPE) <= TW_TOUCHING_M ? &layers[count - 1]
                                                                            : NULL;
}

static void extend(tw_layer *layer, const tw_crossing *crossing)
{
    layer->open &= (crossing->flags & TW_CROSSING_OPEN) != 0;
    layer->starts_inside |= (crossing->flags & TW_CROSSING_STARTS_INSIDE) != 0;
    layer->ends_inside |= (crossing->flags & TW_CROSSING_ENDS_INSIDE) != 0;
    if (crossing->exit_m <= layer->exit_m)
        return;
    layer->exit_m = crossing->exit_m;
    /* With no entry face, the face by which the ray leaves stands in for it. */
    if (layer->starts_inside && !(crossing->flags & TW_CROSSING_ENDS_INSIDE))
        layer->normal = tw_scale(crossing->exit_normal, -1);
}

size_t tw_find_layers(const tw_ray *ray, tw_layer *layers)
{
    size_t count = 0;
    for (size_t i = 0; i < ray->count; i++) {
        const tw_crossing *crossing = &ray->crossings[i];
        tw_layer *layer = find_touching(layers, count, crossing, ray->direction);
        if (!layer) {
            layer = &layers[count++];
            *layer = (tw_layer){.tag = crossing->tag,
                                .entry_m = crossing->entry_m,
                                .exit_m = crossing->entry_m,
                                .normal = crossing->entry_normal,
                                .open = true};
        }
        extend(layer, crossing);
    }
    for (size_t i = 0; i < count; i++) {
        tw_layer *layer = &layers[i];
        if (layer->starts_inside && layer->ends_inside)
            layer->normal = tw_scale(ray->direction, -1);
        double slope = fabs(tw_dot(layer->normal, ray->direction));
        layer->thickness_m = layer->open ? 0 : (layer->exit_m - layer->entry_m) * slope;
    }
    return count;
}
