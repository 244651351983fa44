#include "propagation/paths/finders.h"

#include "propagation/rooms.h"

/* In order of precedence. The first that finds a path carries all the sound that bends: between
 * rooms that a doorway joins, a path round a screen would pass that doorway too, and count twice.
 * The features of the later ones are then only obstacles on the legs. */
static const tw_path_finder *const finders[] = {&tw_doorway_finder, &tw_screen_finder};

void tw_paths_begin(const tw_pose *pose, tw_paths *paths)
{
    if (paths->bends)
        return;
    tw_bands bands = tw_model_bands(&pose->source->settings);
    paths->bends = true;
    paths->direct = paths->passing = tw_spectrum_flat(bands, 1);
    paths->overflow = tw_spectrum_flat(bands, 0);
    paths->overflow_direction = (tw_vec3){0};
}

/* Once the list is full, the quietest path of all goes to the overflow. */
static void add_path(tw_paths *paths, const tw_path *path)
{
    if (paths->count < TW_MAX_PATHS) {
        paths->items[paths->count++] = *path;
        return;
    }
    tw_path *quietest = paths->items;
    for (tw_path *kept = paths->items + 1; kept < paths->items + paths->count; kept++)
        if (tw_path_loudness(kept) < tw_path_loudness(quietest))
            quietest = kept;
    const tw_path *spilt = tw_path_loudness(path) > tw_path_loudness(quietest) ? quietest : path;
    tw_spectrum_add(&paths->overflow, &spilt->transmission, spilt->weight * spilt->weight);
    paths->overflow_direction =
        tw_along(paths->overflow_direction, tw_path_direction(spilt), tw_path_loudness(spilt));
    if (spilt == quietest)
        *quietest = *path;
}

/* Paths that could together add no more than this share, 0.04 dB, are not evaluated. */
#define NEGLIGIBLE_SHARE 0.01

/* Evaluates the candidates in turn until those that are left are negligible, and drops those. */
static tw_status evaluate_by_level(const tw_query *query, tw_candidates *found, tw_error *error)
{
    tw_bands bands = tw_model_bands(&query->pose.source->settings);
    const int bound_bands[] = {tw_band_holding(bands, TW_LOW_BOUND_THIRD),
                               tw_band_holding(bands, TW_HIGH_BOUND_THIRD)};
    double heard[2] = {0};
    for (size_t done = 0; done < found->count; done++) {
        bool is_negligible = done > 0;
        for (size_t end = 0; end < TW_COUNT(heard) && is_negligible; end++) {
            double left = 0;
            for (size_t i = done; i < found->count && left <= NEGLIGIBLE_SHARE * heard[end]; i++)
                left += found->items[i].bounds[end];
            is_negligible = left <= NEGLIGIBLE_SHARE * heard[end];
        }
        if (is_negligible) {
            *found = (tw_candidates){found->items, .count = done};
            break;
        }
        tw_path *path = &found->items[done];
        TW_TRY(tw_path_evaluate(query, path, error));
        for (size_t end = 0; end < TW_COUNT(heard); end++)
            heard[end] += path->uncapped.tau[bound_bands[end]] * path->legs.tau[bound_bands[end]];
    }
    return TW_OK;
}

static tw_status run_finder(const tw_query *query, const tw_path_finder *finder, tw_paths *paths,
                            tw_error *error)
{
    const tw_pose *pose = &query->pose;
    tw_candidates found = {query->workspace->candidates, .count = 0};
    TW_TRY(finder->find(query, paths->rooms, &found, error));
    if (found.count > 0)
        tw_paths_begin(pose, paths);
    /* Three bands could not hold a comb, so `game` keeps to one arrival for each source. */
    paths->are_arrivals =
        finder->has_phase && tw_model_of(&pose->source->settings)->filter == TW_FILTER_FIR;

    if (!finder->is_evaluated)
        TW_TRY(evaluate_by_level(query, &found, error));
    finder->balance(pose, &found, paths);
    paths->terms = found;
    for (size_t i = 0; i < found.count; i++) {
        tw_spectrum_multiply(&found.items[i].transmission, &found.items[i].legs);
        if (query->recorder && query->recorder->path && found.items[i].order > 0)
            query->recorder->path(query->recorder->user, &found.items[i]);
        add_path(paths, &found.items[i]);
    }
    return TW_OK;
}

tw_status tw_find_paths(const tw_query *query, const tw_path_finder *only, tw_paths *paths,
                        tw_error *error)
{
    paths->bends = paths->is_summed = false;
    paths->count = 0;
    TW_TRY(tw_rooms_of_ends(query, paths->rooms, error));
    if (!only && tw_settings_find_edges(&query->pose.source->settings))
        return run_finder(query, &tw_edge_finder, paths, error);
    for (size_t i = 0; i < TW_COUNT(finders) && paths->count == 0; i++)
        if (!only || only == finders[i])
            TW_TRY(run_finder(query, finders[i], paths, error));
    return TW_OK;
}
