/* The two ends of every path: a scene's sources and its listeners. */
#include "scene/loader.h"

#include "base/file.h"
#include "base/text.h"
#include "dsp/signal.h"
#include "scene/names.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_MIN_DISTANCE_M 0.1
#define LATEST_START_S 1e7
#define LARGEST_SPACE_M3 1e12

/* No head turns faster. */
#define FASTEST_TURN_DEG_S 720.0

enum { MAX_TAILS = 64 };

static tw_status read_signal(tw_loader *loader, const tw_node *node, tw_source *source)
{
    if (!node)
        return TW_OK;
    TW_TRY(tw_node_text(node, "signal", &source->signal, loader->error));
    if (tw_signal_exists(source->signal))
        return TW_OK;

    tw_hint hint = {.typed = source->signal};
    source->signal_is_file = true;
    TW_TRY(tw_load_filename(loader, node, "signal", &source->signal));
    if (tw_file_exists(source->signal) || strpbrk(hint.typed, "./"))
        return tw_load_audio_filename(loader, node, "signal", &source->signal);
    tw_hint_offer_all(&hint, tw_signal_kinds);
    return tw_fail_at(node, loader->error, "'%s' is neither a file nor a kind of signal%s",
                      hint.typed, tw_hint_text(&hint));
}

static tw_status read_tail(tw_loader *loader, const tw_node *node, tw_tail *tail)
{
    tw_error *error = loader->error;
    *tail = (tw_tail){.up_to_m3 = INFINITY};
    TW_TRY(
        tw_expect_map(node, "a tail", TW_NAMES("sample", "up_to_m3", "open", "gain_db"), 1, error));
    TW_TRY(tw_load_audio_filename(loader, tw_node_get(node, "sample"), "sample", &tail->sample));
    TW_TRY(tw_field_number(node, "up_to_m3", 0, LARGEST_SPACE_M3, &tail->up_to_m3, error));
    TW_TRY(tw_field_flag(node, "open", &tail->is_open, error));
    if (tail->is_open && isfinite(tail->up_to_m3))
        return tw_fail_at(node, error,
                          "the open air has no volume; give 'open' or 'up_to_m3', but not both");
    return tw_field_number(node, "gain_db", -TW_LARGEST_GAIN_DB, TW_LARGEST_GAIN_DB, &tail->gain_db,
                           error);
}

static tw_status read_tails(tw_loader *loader, const tw_node *node, tw_source *source)
{
    const tw_node *list;
    TW_TRY(tw_field_list(node, "tails", MAX_TAILS, &list, loader->error));
    if (list->count == 0)
        return TW_OK;
    tw_tail *tails = tw_arena_alloc(&loader->scene->arena, list->count, sizeof *tails);
    if (!tails)
        return tw_fail_memory(loader->error);
    for (size_t i = 0; i < list->count; i++) {
        TW_TRY(read_tail(loader, &list->items[i], &tails[i]));
        for (size_t other = 0; other < i; other++)
            if (tails[other].up_to_m3 == tails[i].up_to_m3 &&
                tails[other].is_open == tails[i].is_open)
                return tw_fail_at(&list->items[i], loader->error,
                                  "tail %zu is for the same spaces; give each its own 'up_to_m3', "
                                  "or 'open: true'",
                                  other + 1);
    }
    source->tails = tails;
    source->tail_count = list->count;
    return TW_OK;
}

static int compare_solids(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* One solid's name, or a list of them. */
static tw_status read_ignored(tw_loader *loader, const tw_node *node, tw_ignored *ignored)
{
    if (!node)
        return TW_OK;
    bool is_list = node->kind == TW_NODE_LIST;
    size_t count = is_list ? node->count : 1;
    int *solids = tw_arena_alloc(&loader->scene->arena, count, sizeof *solids);
    if (!solids)
        return tw_fail_memory(loader->error);
    for (size_t i = 0; i < count; i++) {
        const tw_node *item = is_list ? &node->items[i] : node;
        const char *name;
        size_t index;
        TW_TRY(tw_node_text(item, "a solid to ignore", &name, loader->error));
        TW_TRY_AT(
            item, loader->error,
            tw_find_named(TW_NAMED(loader->scene->solids), "solid", name, &index, loader->error));
        solids[i] = (int)index;
    }
    qsort(solids, count, sizeof *solids, compare_solids);
    *ignored = (tw_ignored){solids, count};
    return TW_OK;
}

static tw_vec3 yaw_key_from_coordinates(tw_coordinates coordinates, tw_vec3 value)
{
    return (tw_vec3){tw_yaw_from_coordinates(coordinates, value.x), 0, 0};
}

static tw_status convert_track(tw_loader *loader, tw_vec3 (*convert)(tw_coordinates, tw_vec3),
                               tw_track *track)
{
    if (loader->coordinates == TW_COORDINATES_Z_UP || track->count == 0)
        return TW_OK;
    tw_key *keys = tw_arena_alloc(&loader->scene->arena, track->count, sizeof *keys);
    if (!keys)
        return tw_fail_memory(loader->error);
    for (size_t i = 0; i < track->count; i++)
        keys[i] = (tw_key){track->keys[i].at, convert(loader->coordinates, track->keys[i].value)};
    track->keys = keys;
    return TW_OK;
}

tw_status tw_load_source(tw_loader *loader, const tw_node *node)
{
    tw_error *error = loader->error;
    tw_arena *arena = &loader->scene->arena;
    TW_TRY(tw_expect_map(node, "a source",
                         TW_NAMES("name", "position", "signal", "loop", "gain_db", "start_s",
                                  "owner", "ignore", "lift_m", "min_distance_m", "attenuation",
                                  "tails", "soundmap", "settings"),
                         2, error));
    tw_source source = {.signal = "pink", .loops = true, .min_distance_m = DEFAULT_MIN_DISTANCE_M};
    TW_TRY(tw_field_text(node, "name", &source.name, error));
    TW_TRY(tw_field_point_track(node, "position", arena, &source.position, error));
    TW_TRY(convert_track(loader, tw_point_from_coordinates, &source.position));
    TW_TRY(read_signal(loader, tw_node_get(node, "signal"), &source));
    TW_TRY(tw_field_flag(node, "loop", &source.loops, error));
    TW_TRY(tw_field_number(node, "gain_db", -TW_LARGEST_GAIN_DB, TW_LARGEST_GAIN_DB,
                           &source.gain_db, error));
    TW_TRY(tw_field_number(node, "start_s", 0, LATEST_START_S, &source.start_s, error));
    TW_TRY(tw_field_text(node, "owner", &source.owner, error));
    TW_TRY(read_ignored(loader, tw_node_get(node, "ignore"), &source.ignored));
    TW_TRY(tw_field_number(node, "lift_m", 0, 100, &source.lift_m, error));
    TW_TRY(tw_field_number(node, "min_distance_m", 1e-3, 1e6, &source.min_distance_m, error));
    TW_TRY(tw_field_number_track(node, "attenuation", 0, 1000, arena, &source.attenuation, error));
    TW_TRY(read_tails(loader, node, &source));
    TW_TRY(tw_settings_read(tw_node_get(loader->root, "settings"), tw_node_get(node, "settings"),
                            &source.settings, error));
    return TW_ARRAY_PUSH(&loader->scene->sources, source) ? TW_OK : tw_fail_memory(error);
}

/* The turn that ends at a key, or 0 if there is none. */
static double turn_deg(const tw_track *yaw, size_t key)
{
    return key > 0 && key < yaw->count ? yaw->keys[key].value.x - yaw->keys[key - 1].value.x : 0;
}

/* Ours: whether the turn that ends at a key looks like a heading that was wrapped into 0 to 360, or
 * into -180 to 180. It then goes the long way round, and is too fast, or reverses a turn beside it,
 * or ends near its start. A steady sweep from 0, and a whole turn, are taken as meant. */
static bool is_wrapped(const tw_track *yaw, size_t key)
{
    const tw_key *from = &yaw->keys[key - 1], *to = from + 1;
    double turn = turn_deg(yaw, key), size = fabs(turn);
    double low = fmin(from->value.x, to->value.x), high = fmax(from->value.x, to->value.x);
    if (size <= 180 || !((low >= 0 && high <= 360) || (low >= -180 && high <= 180)))
        return false;
    int reversed = 0;
    for (size_t beside = key - 1; beside <= key + 1; beside += 2)
        reversed += turn_deg(yaw, beside) * turn < 0 && fabs(turn_deg(yaw, beside)) <= 180;
    if (size == 360)
        return reversed == 2;
    return reversed > 0 || size > FASTEST_TURN_DEG_S * (to->at - from->at) ||
           (size > 270 && from->value.x != 0);
}

/* Of the first wrap alone, in the scene's own coordinates. */
static void warn_of_wrapped_yaw(const tw_loader *loader, const tw_listener *listener)
{
    const tw_track *yaw = &listener->yaw_deg;
    for (size_t key = 1; key < yaw->count; key++) {
        if (!is_wrapped(yaw, key))
            continue;
        const tw_key *from = &yaw->keys[key - 1], *to = from + 1;
        double turn = turn_deg(yaw, key);
        tw_warn(loader->run,
                "listener '%s' turns the long way round from %g to %g degrees at %g s, %g degrees "
                "of a whole turn; yaw_deg does not wrap, so for the short way write %g, and count "
                "on from there",
                listener->name, from->value.x, to->value.x, from->at, fabs(turn),
                to->value.x - copysign(360, turn));
        return;
    }
}

tw_status tw_load_listener(tw_loader *loader, const tw_node *node)
{
    tw_error *error = loader->error;
    tw_arena *arena = &loader->scene->arena;
    TW_TRY(tw_expect_map(node, "a listener", TW_NAMES("name", "position", "yaw_deg", "placard"), 2,
                         error));
    tw_listener listener = {0};
    TW_TRY(tw_field_text(node, "name", &listener.name, error));
    TW_TRY(tw_field_point_track(node, "position", arena, &listener.position, error));
    TW_TRY(tw_field_number_track(node, "yaw_deg", -TW_LARGEST_ANGLE_DEG, TW_LARGEST_ANGLE_DEG,
                                 arena, &listener.yaw_deg, error));
    warn_of_wrapped_yaw(loader, &listener);
    TW_TRY(convert_track(loader, tw_point_from_coordinates, &listener.position));
    TW_TRY(convert_track(loader, yaw_key_from_coordinates, &listener.yaw_deg));
    const tw_node *placard = tw_node_get(node, "placard");
    if (placard)
        TW_TRY(tw_load_placard(loader, placard, &listener.placard));
    return TW_ARRAY_PUSH(&loader->scene->listeners, listener) ? TW_OK : tw_fail_memory(error);
}
