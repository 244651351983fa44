/* `physical` and `game`: transmission through walls by their materials, and diffraction through
 * doorways and round screens.
 *
 * `physical` keeps the lab's losses, in thirds. `game` folds each material to three bands first,
 * caps each ray for flanking, and at the very end halves the loss and caps it. All of that is in
 * its settings and in its row of scene/settings.c, so the two share this query. */
#include "propagation/models/model.h"
#include "propagation/paths/combine.h"
#include "propagation/paths/edge_arrivals.h"

tw_status tw_query_physical(const tw_query *query, tw_answer *answer, tw_error *error)
{
    int count = query->pose.source->settings.rays;
    tw_wall_ray *rays = query->workspace->rays;
    tw_paths paths;
    TW_TRY(tw_cast_wall_rays(query, NULL, count, rays, error));
    TW_TRY(tw_find_paths(query, NULL, &paths, error));
    tw_paths_combine(&query->pose, rays, &paths, answer);
    for (int i = 0; i < count; i++)
        answer->rays += rays[i].is_seen;
    if (!query->edge_history)
        return TW_OK;
    tw_spectrum stopped = tw_mean_of_stopped(rays, count);
    answer->unsplit = answer->arrivals.items[0];
    return tw_split_edge_arrivals(query, &paths, &stopped, &answer->arrivals, error);
}
