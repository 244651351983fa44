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

/* A pass of bubble sort for each place that is wanted. It is stable, and there are very few. */
static void keep_loudest(tw_candidates *found, size_t wanted)
{
    tw_path *items = found->items;
    for (size_t place = 0; place < wanted; place++)
        for (size_t i = found->count; i-- > place + 1;)
            if (tw_path_loudness(&items[i]) > tw_path_loudness(&items[i - 1])) {
                tw_path louder = items[i];
                items[i] = items[i - 1];
                items[i - 1] = louder;
            }
    found->count = found->count < wanted ? found->count : wanted;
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

static tw_status run_finder(const tw_query *query, const tw_path_finder *finder, tw_paths *paths,
                            tw_error *error)
{
    const tw_pose *pose = &query->pose;
    tw_candidates found = {query->workspace->candidates, 0};
    TW_TRY(finder->find(query, paths->rooms, &found, error));
    if (found.count > 0)
        tw_paths_begin(pose, paths);
    /* Three bands could not hold a comb, so `game` keeps to one arrival for each source. */
    paths->are_arrivals =
        finder->has_phase && tw_model_of(&pose->source->settings)->filter == TW_FILTER_FIR;

    for (size_t i = 0; i < found.count; i++)
        tw_path_diffract(pose, &found.items[i]);
    finder->balance(pose, &found, paths);
    for (size_t i = 0; i < found.count; i++)
        TW_TRY(tw_path_trace_legs(query, &found.items[i], error));

    if (finder->max_paths > 0)
        keep_loudest(&found, finder->max_paths);
    for (size_t i = 0; i < found.count; i++) {
        if (query->recorder && query->recorder->path)
            query->recorder->path(query->recorder->user, &found.items[i]);
        add_path(paths, &found.items[i]);
    }
    return TW_OK;
}

tw_status tw_find_paths(const tw_query *query, const tw_path_finder *only, tw_paths *paths,
                        tw_error *error)
{
    paths->bends = false;
    paths->count = 0;
    TW_TRY(tw_rooms_of_ends(query, paths->rooms, error));
    for (size_t i = 0; i < TW_COUNT(finders) && paths->count == 0; i++)
        if (!only || only == finders[i])
            TW_TRY(run_finder(query, finders[i], paths, error));
    return TW_OK;
}
