/* One thread's scratch memory, with room for what any model needs, so that a query allocates
 * nothing. thruwall/scene.h declares these functions, and propagation/query.h the structure. */
#include "base/units.h"
#include "propagation/paths/edge_search.h"
#include "propagation/paths/finders.h"
#include "propagation/paths/portal_search.h"
#include "propagation/rays/wall_rays.h"

#include <stdlib.h>

/* The Halton low-discrepancy sequence: the index's digits in a prime base, mirrored at the point.
 */
static double halton(size_t index, size_t base)
{
    double value = 0, digit_weight = 1;
    for (; index > 0; index /= base) {
        digit_weight /= (double)base;
        value += digit_weight * (double)(index % base);
    }
    return value;
}

/* Evenly through the volume, as in Steam Audio's volumetric occlusion. Point 0 is the centre. */
static tw_vec3 sample_point(size_t index)
{
    double cos_polar = 1 - 2 * halton(index, 2), sin_polar = sqrt(1 - cos_polar * cos_polar);
    double azimuth = 2 * TW_PI * halton(index, 3);
    return tw_scale((tw_vec3){sin_polar * cos(azimuth), sin_polar * sin(azimuth), cos_polar},
                    cbrt(halton(index, 5)));
}

tw_status tw_workspace_create(tw_workspace **workspace, tw_error *error)
{
    *workspace = NULL;
    tw_workspace *created = calloc(1, sizeof *created);
    if (!created)
        return tw_fail_memory(error);
    created->caster = tw_caster_create();
    created->second_caster = tw_caster_create();
    created->crossings = calloc(TW_MAX_CROSSINGS, sizeof *created->crossings);
    created->layers = calloc(TW_MAX_CROSSINGS, sizeof *created->layers);
    created->rays = calloc(TW_MAX_RAYS, sizeof *created->rays);
    created->candidates = calloc(TW_MAX_CANDIDATES, sizeof *created->candidates);
    created->portal_search = calloc(1, sizeof *created->portal_search);
    created->edge_search = tw_edge_search_create();
    if (!created->edge_search || !created->portal_search || !created->caster ||
        !created->second_caster || !created->crossings || !created->layers || !created->rays ||
        !created->candidates) {
        tw_workspace_destroy(created);
        return tw_fail_memory(error);
    }
    for (size_t i = 0; i < TW_MAX_RAYS; i++)
        created->sample_points[i] = sample_point(i);
    *workspace = created;
    return TW_OK;
}

void tw_workspace_destroy(tw_workspace *workspace)
{
    if (!workspace)
        return;
    tw_caster_destroy(workspace->caster);
    tw_caster_destroy(workspace->second_caster);
    free(workspace->crossings);
    free(workspace->layers);
    free(workspace->rays);
    free(workspace->candidates);
    free(workspace->portal_search);
    free(workspace->edge_search);
    free(workspace);
}
