/* The finder of `paths: auto`: diffraction round the edges of any geometry, with nothing declared.
 *
 *   edge_search.h   which sequences of edges carry sound, and passage.h what stands on their legs
 *   chain.h         the pressure of each (in diffraction/)
 *   edge_sum.h      their sum, which takes in the direct sound
 *
 * The search must rank each path and cast its legs in order to find it, so the paths come already
 * evaluated. docs/edges.md gives the method, and tests/propagation/test_edges.c holds it to the
 * wave equation. */
#include "propagation/paths/edge_search.h"
#include "propagation/paths/edge_sum.h"
#include "propagation/paths/finders.h"

#include <stdio.h>
#include <stdlib.h>
static_assert((int)TW_MAX_EDGE_PATHS <= (int)TW_MAX_CANDIDATES &&
                  (int)TW_MAX_CHAIN <= (int)TW_MAX_ORDER,
              "a tw_path holds what the search finds");

/* A path that wraps round a thick edge has a node at each of its two corners, while there is room.
 * The last bend comes first, since it gives the direction. */
static void list_nodes(const tw_edge_path *found, tw_path *path)
{
    const tw_edge_chain *chain = &found->chain;
    bool wraps[TW_MAX_CHAIN];
    path->order = chain->order;
    for (int i = chain->order - 1; i >= 0; i--) {
        const tw_bend *bend = &chain->bends[i];
        wraps[i] = bend->sense * (bend->corners[1] - bend->corners[0]) > 0 &&
                   bend->edge->radius_m > TW_END_CLEARANCE_M && path->order < TW_MAX_ORDER;
        path->order += wraps[i];
    }
    tw_path_node *node = path->nodes;
    *node++ = (tw_path_node){.point = chain->ends[0]};
    for (int i = 0; i < chain->order; i++) {
        const tw_bend *bend = &chain->bends[i];
        for (int which = !wraps[i]; which < 2; which++)
            *node++ = (tw_path_node){TW_PATH_EDGE, (int)found->ids[i], bend->sense,
                                     tw_bend_point(bend, which), bend->edge->tag.solid};
    }
    *node = (tw_path_node){.point = chain->ends[1]};
}

static void make_path(const tw_edge_paths *all, const tw_edge_path *found, const double *roots,
                      tw_path *path)
{
    const tw_pose *pose = all->passage->pose;
    const tw_edge_chain *chain = &found->chain;
    list_nodes(found, path);
    path->length_m = chain->length_m;
    path->anchor = 0;
    path->weight = 1;
    path->bounds[0] = path->bounds[1] = INFINITY;

    double spreading =
        tw_max(tw_distance(pose->source_at, pose->listener_at), 1e-9) / chain->length_m;
    double scale = spreading * tw_smoothstep(found->rank / all->cut - 1), energy[TW_OCTAVES];
    tw_chain_pressure(chain, roots, TW_OCTAVES, path->pressure);
    for (int octave = 0; octave < TW_OCTAVES; octave++) {
        int third = tw_band_middle_third(tw_bands_all(TW_BANDS_OCTAVE), octave);
        double complex pressure = path->pressure[octave] *=
            scale * tw_passage_gain(all->passage, chain, &found->crossed, third);
        energy[octave] = creal(pressure) * creal(pressure) + cimag(pressure) * cimag(pressure);
    }
    if(getenv("DBG")){fprintf(stderr,"P %d",chain->ends[0].z!=pose->source_at.z);for(int i=0;i<chain->order;i++)fprintf(stderr,",%d%s",found->ids[i],chain->bends[i].step.x>0?"+":chain->bends[i].step.x<0?"-":"");double complex q=path->pressure[3]*cexp(-I*4.6*chain->length_m);fprintf(stderr," %.4f %.4f r%.3f L%.3f",creal(q),cimag(q),found->rank,chain->length_m);for(int i=0;i<chain->order;i++){const tw_bend*b=&chain->bends[i];fprintf(stderr," [W%.0f z%.3f/%.2f a%.0f>%.0f phi%.3f f%.2f w%.2f v%.3f e%.2f,%.2f]",tw_degrees(b->edge->open_rad),b->z_m,b->edge->length_m,tw_degrees(b->angles[0]),tw_degrees(b->angles[1]),TW_PI-b->sense*(b->angles[1]-b->angles[0]),b->faces_weight,b->weight,b->fresnel/2,b->to_ends[0],b->to_ends[1]);}fprintf(stderr,"\n");}
    path->transmission = tw_spectrum_from_octaves(&pose->source->settings, energy);
    path->legs = tw_spectrum_flat(path->transmission.bands, 1);
}

static tw_status find_edge_paths(const tw_query *query, const int rooms[2], tw_candidates *found,
                                 tw_error *error)
{
    (void)rooms, (void)error;
    assert(query->pose.scene->obstacles);
    tw_edge_paths all = tw_search_edges(query->workspace->edge_search, &query->pose);
    double roots[TW_OCTAVES];
    tw_octave_wavenumbers(&query->pose.source->settings, roots);
    for (int octave = 0; octave < TW_OCTAVES; octave++)
        roots[octave] = sqrt(roots[octave]);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].rank > all.cut)
            make_path(&all, &all.items[i], roots, tw_next_candidate(found));
    if(getenv("DBG"))fprintf(stderr,"END %g\n",all.cut);
    found->is_partial = all.is_partial;
    found->effort = all.effort;
    return TW_OK;
}

static void sum_edge_paths(const tw_pose *pose, tw_candidates *found, tw_paths *paths)
{
    tw_paths_begin(pose, paths);
    paths->is_summed = true;
    tw_sum_edge_paths(&pose->source->settings, found->items, found->count, &paths->airborne,
                      &paths->airborne_direction);
    for (int band = 0; band < paths->airborne.bands.count && found->is_partial; band++)
        paths->airborne.flags[band] |= TW_BAND_PARTIAL;
}

const tw_path_finder tw_edge_finder = {find_edge_paths, sum_edge_paths, .is_evaluated = true};
