#include "propagation/paths/path.h"

#include "propagation/paths/doorway.h"
#include "propagation/paths/screen.h"
#include "propagation/rays/bundle.h"

/* A listener this near to a bend stands on it, so the bend has no direction. */
#define ON_BEND_M 1e-3

static double between_m(const tw_path_node *a, const tw_path_node *b)
{
    return tw_distance(a->point, b->point);
}

double tw_polyline_length_m(const tw_path_node *nodes, size_t order)
{
    double sum = 0;
    for (size_t i = 0; i <= order; i++)
        sum += between_m(&nodes[i], &nodes[i + 1]);
    return sum;
}

/* Each bend's insertion loss is relative to the chord between its two neighbours, and so holds the
 * spherical spreading of its own detour. The product of several would count the shared legs twice.
 * This factor on amplitude takes each bend's own spreading out, and puts in that of the whole path,
 * relative to the straight distance from source to listener:
 *
 *     (straight distance / path length) * product over the bends of (two legs / chord) */
double tw_path_spreading(const tw_path *path)
{
    if (path->order == 1)
        return 1;
    const tw_path_node *first = path->nodes, *last = first + path->order + 1;
    double gain = fmax(between_m(first, last), TW_NEAR_PLANE_M) / path->length_m;
    for (const tw_path_node *bend = first + 1; bend < last; bend++)
        gain *= (between_m(bend - 1, bend) + between_m(bend, bend + 1)) /
                fmax(between_m(bend - 1, bend + 1), TW_NEAR_PLANE_M);
    return gain;
}

/* With the bend's two neighbours on the path as the source and the receiver. */
static void diffract_at(const tw_pose *pose, tw_path *path, size_t index)
{
    const tw_path_node *bend = &path->nodes[index];
    bool is_backwards = index < path->anchor;
    tw_vec3 from = bend[is_backwards ? 1 : -1].point, to = bend[is_backwards ? -1 : 1].point;
    tw_spectrum capped, uncapped;
    if (bend->kind == TW_PATH_SCREEN_EDGE) {
        capped = uncapped =
            tw_screen_edge(pose, &pose->scene->screens.items[bend->feature], bend->side, from, to);
    } else {
        assert(bend->kind == TW_PATH_APERTURE);
        tw_rectangle aperture = tw_doorway_aperture(&pose->scene->doorways.items[bend->feature],
                                                    bend->side != is_backwards, from, to);
        tw_doorway_transmission(pose, bend->feature, &aperture, &capped, &uncapped);
    }
    tw_spectrum_multiply(&path->transmission, &capped);
    tw_spectrum_multiply(&path->uncapped, &uncapped);
}

static int doorway_of(const tw_path_node *node)
{
    return node->kind == TW_PATH_APERTURE ? node->feature : -1;
}

static tw_status trace_legs(const tw_query *query, tw_path *path, tw_error *error)
{
    for (size_t i = 0; i <= path->order; i++) {
        bool is_backwards = i < path->anchor;
        const tw_path_node *from = &path->nodes[i + is_backwards];
        const tw_path_node *to = &path->nodes[i + !is_backwards];
        tw_bundle bundle;
        tw_wall_ray leg;
        TW_TRY(tw_bundle_cast(query, from->point, &to->point, 1, &bundle, error));
        tw_bundle_evaluate(&bundle, 0, (tw_leg){doorway_of(from), doorway_of(to), TW_SCREENS_NONE},
                           &leg);
        tw_spectrum_multiply(&path->legs, &leg.transmission);
        tw_screens_attenuate(&query->pose, from->point, to->point,
                             from->kind == TW_PATH_SCREEN_EDGE, &path->legs);
    }
    return TW_OK;
}

tw_status tw_path_evaluate(const tw_query *query, tw_path *path, tw_error *error)
{
    assert(path->order >= 1 && path->order <= TW_MAX_ORDER && path->anchor <= path->order + 1);
    tw_bands bands = tw_model_bands(&query->pose.source->settings);
    path->transmission = path->uncapped = tw_spectrum_flat(bands, pow(tw_path_spreading(path), 2));
    path->legs = tw_spectrum_flat(bands, 1);
    for (size_t i = 1; i <= path->order; i++)
        diffract_at(&query->pose, path, i);
    return trace_legs(query, path, error);
}

tw_spectrum tw_path_energy(const tw_path *path)
{
    tw_spectrum energy = tw_spectrum_flat(path->transmission.bands, 0);
    tw_spectrum_add(&energy, &path->transmission, path->weight * path->weight);
    return energy;
}

double tw_path_loudness(const tw_path *path)
{
    return tw_middle_tau(&path->transmission) * path->weight * path->weight;
}

tw_vec3 tw_path_direction(const tw_path *path)
{
    const tw_path_node *listener = &path->nodes[path->order + 1], *from = listener - 1;
    while (from > path->nodes && between_m(from, listener) <= ON_BEND_M)
        from--;
    return tw_unit(tw_sub(from->point, listener->point));
}

/* A polynomial hash of the bends' features, so that it stays the same as the ends move. */
static uint32_t id_of(const tw_path *path)
{
    enum { HASH_BASE = 65599 };
    uint32_t id = 0;
    for (const tw_path_node *bend = path->nodes + 1; bend <= path->nodes + path->order; bend++)
        id = ((id * HASH_BASE + bend->kind) * HASH_BASE + bend->feature) * HASH_BASE + bend->side;
    return id;
}

tw_arrival tw_path_arrival(const tw_pose *pose, const tw_path *path, const tw_arrival *direct)
{
    double detour_m = path->length_m - tw_distance(pose->source_at, pose->listener_at);
    tw_arrival arrival = *direct;
    arrival.id = id_of(path);
    arrival.kind = TW_ARRIVAL_DIFFRACTED;
    /* Beyond the source's range the gain is 0, and so cannot hold the weight. */
    arrival.spectrum = direct->distance_gain == 0 ? tw_path_energy(path) : path->transmission;
    arrival.delay_s += detour_m / pose->source->settings.speed_of_sound_m_s;
    arrival.distance_gain *= fabs(path->weight);
    arrival.polarity = signbit(path->weight) ? -1 : 1;
    arrival.direction = tw_path_direction(path);
    return arrival;
}
