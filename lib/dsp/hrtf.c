#include "dsp/hrtf.h"

#include "base/stream.h"
#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/sinc.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Distances between directions are chords of the unit sphere, which are nearly radians. */
#define SAME_DIRECTION 1e-5

#define STRAIGHT_AHEAD ((tw_vec3){1, 0, 0})

/* One measured direction. */
typedef struct hrir {
    tw_vec3 direction;
    const float *response[TW_EARS]; /* prepared for shifting, once built */
    double delay_frames[TW_EARS];   /* still to be applied to the response */
    double onset_frames[TW_EARS];   /* once it has been */
} hrir;

struct tw_hrtf {
    int rate_hz;
    size_t count, stored_taps, taps;
    hrir *measurements; /* from right to left, once built */
    bool has_rear, has_height;
    double gain;
    tw_arena arena;
};

static inline double squared_distance(const hrir *m, tw_vec3 direction)
{
    tw_vec3 apart = tw_sub(m->direction, direction);
    return tw_dot(apart, apart);
}

/* ---- Interpolating the pair for a direction ---- */

#define WIDEST_BLEND 0.17
enum { NEIGHBOURS = 4 };

/* Maps a direction into the part of the sphere that the set covers. Both folds stay on the same
 * cone of confusion, and so keep the interaural time difference. */
static tw_vec3 fold_into_set(const tw_hrtf *hrtf, tw_vec3 direction)
{
    double length = tw_length(direction);
    tw_vec3 unit = isnormal(length) ? tw_scale(direction, 1 / length) : STRAIGHT_AHEAD;
    if (hrtf->has_rear)
        return unit;
    return hrtf->has_height ? (tw_vec3){fabs(unit.x), unit.y, unit.z}
                            : (tw_vec3){hypot(unit.x, unit.z), unit.y, 0};
}

/* Binary search for the first measurement that is at least this far to the left. */
static const hrir *lower_bound(const tw_hrtf *hrtf, double y)
{
    const hrir *first = hrtf->measurements;
    for (const hrir *end = first + hrtf->count; first < end;) {
        const hrir *middle = first + (end - first) / 2;
        if (middle->direction.y < y)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

typedef struct neighbours {
    tw_vec3 direction;
    double squared_distances[NEIGHBOURS + 1]; /* in rising order */
    const hrir *nearest;
} neighbours;

/* Insertion sort into the nearest few. Returns false once the distance along y alone rules out
 * this measurement, and so all those beyond it. */
static inline bool insert_neighbour(neighbours *found, const hrir *m)
{
    double *best = found->squared_distances, squared = squared_distance(m, found->direction);
    if (squared >= best[NEIGHBOURS]) {
        double aside = m->direction.y - found->direction.y;
        return aside * aside < best[NEIGHBOURS];
    }
    size_t rank = NEIGHBOURS;
    for (; rank > 0 && squared < best[rank - 1]; rank--)
        best[rank] = best[rank - 1];
    best[rank] = squared;
    if (rank == 0)
        found->nearest = m;
    return true;
}

/* A k-nearest-neighbour search. The measurements are sorted by y, so it sweeps outwards from the
 * direction's own y, and stops early on each side. */
static neighbours find_neighbours(const tw_hrtf *hrtf, tw_vec3 direction)
{
    assert(hrtf->count > 0);
    neighbours found = {direction, .nearest = hrtf->measurements};
    for (size_t i = 0; i <= NEIGHBOURS; i++)
        found.squared_distances[i] = INFINITY;
    const hrir *left = lower_bound(hrtf, direction.y), *right = left;
    while (left < hrtf->measurements + hrtf->count && insert_neighbour(&found, left))
        left++;
    while (right > hrtf->measurements && insert_neighbour(&found, right - 1))
        right--;
    return found;
}

/* How far from a direction measurements count: as far as the first that is not a neighbour, and
 * further in a gap, so that both its sides are heard. It changes continuously with direction. */
static double blend_radius(const neighbours *found)
{
    double nearest = sqrt(found->squared_distances[0]);
    return fmax(sqrt(found->squared_distances[NEIGHBOURS]), nearest + fmin(nearest, WIDEST_BLEND));
}

/* Shepard's inverse-distance weight, lowered so that it reaches 0 at the radius. */
static inline double weight_of(const hrir *m, tw_vec3 direction, double radius)
{
    double squared = squared_distance(m, direction);
    return squared < radius * radius ? fmax(1 / sqrt(squared) - 1 / radius, 0) : 0;
}

static void add_response(const tw_hrtf *hrtf, const hrir *m, double weight,
                         const double *onset_frames, float *const *ears)
{
    for (size_t ear = 0; ear < TW_EARS; ear++)
        tw_sinc_add_shifted(m->response[ear], hrtf->stored_taps,
                            m->delay_frames[ear] + (onset_frames[ear] - m->onset_frames[ear]),
                            weight * hrtf->gain, ears[ear], hrtf->taps);
}

/* Two passes: the weighted mean of the onsets, and then the sum of the responses shifted to it. */
static void blend(const tw_hrtf *hrtf, tw_vec3 direction, double radius, float *const *ears)
{
    const hrir *end = lower_bound(hrtf, direction.y + radius), *first = end, *last = NULL;
    double total = 0, onset_frames[TW_EARS] = {0};
    for (const hrir *m = lower_bound(hrtf, direction.y - radius); m < end; m++) {
        double weight = weight_of(m, direction, radius);
        if (weight == 0)
            continue;
        first = last ? first : m;
        last = m;
        total += weight;
        for (size_t ear = 0; ear < TW_EARS; ear++)
            onset_frames[ear] += weight * m->onset_frames[ear];
    }
    for (size_t ear = 0; ear < TW_EARS; ear++)
        onset_frames[ear] /= total;
    for (const hrir *m = first; last && m <= last; m++) {
        double weight = weight_of(m, direction, radius);
        if (weight > 0)
            add_response(hrtf, m, weight / total, onset_frames, ears);
    }
}

void tw_hrtf_pair(const tw_hrtf *hrtf, tw_vec3 direction, float *left, float *right)
{
    float *const ears[TW_EARS] = {left, right};
    memset(left, 0, hrtf->taps * sizeof *left);
    memset(right, 0, hrtf->taps * sizeof *right);
    direction = fold_into_set(hrtf, direction);
    neighbours found = find_neighbours(hrtf, direction);
    if (found.squared_distances[0] < SAME_DIRECTION * SAME_DIRECTION)
        add_response(hrtf, found.nearest, 1, found.nearest->onset_frames, ears);
    else
        blend(hrtf, direction, blend_radius(&found), ears);
}

/* Marks the measurements that a direction's pair is blended from, and the one that sets its
 * radius. */
static void mark_needed(const tw_hrtf *hrtf, tw_vec3 direction, bool *needed)
{
    direction = fold_into_set(hrtf, direction);
    neighbours found = find_neighbours(hrtf, direction);
    bool is_measured = found.squared_distances[0] < SAME_DIRECTION * SAME_DIRECTION;
    double radius = SAME_DIRECTION + (is_measured ? 0 : blend_radius(&found));
    for (size_t i = 0; i < hrtf->count; i++)
        needed[i] |= squared_distance(&hrtf->measurements[i], direction) <= radius * radius;
}

/* ---- Building a set: checking, aligning, resampling and normalising ---- */

#define UNIT_GAIN_FROM_HZ 500.0
#define UNIT_GAIN_TO_HZ 4000.0

/* The onset is where the cumulative energy reaches this fraction of the largest tap's. */
#define ONSET_FRACTION 0.1

/* The minimum time before any onset, in frames of the lower rate, for a sinc's pre-ringing. */
#define LEAD_FRAMES 8.0

#define HEAD_ITD_S 0.0007 /* roughly the largest of a human head */
#define LONGEST_DELAY_S 1.0
#define FAINTEST_FRONT 1e-20 /* in power */

#define OFF_PLANE 0.02 /* of a unit direction */

static bool is_usable_rate(double rate_hz)
{
    return rate_hz >= TW_MIN_RATE_HZ && rate_hz <= TW_MAX_RATE_HZ;
}

static const char *measurement_fault(const tw_sofa *sofa, size_t index)
{
    if (!isnormal(tw_length(sofa->positions[index])))
        return "has no direction";
    for (size_t i = index * TW_EARS; i < (index + 1) * TW_EARS; i++) {
        double delay_s = sofa->delays_frames[i] / sofa->rate_hz;
        if (!(fabs(delay_s) <= LONGEST_DELAY_S))
            return "has a delay of more than a second";
        for (size_t n = 0; n < sofa->taps; n++)
            if (!isfinite(sofa->responses[i * sofa->taps + n]))
                return "holds a sample that is not a finite number";
    }
    return NULL;
}

static tw_status validate(const tw_sofa *sofa, int rate_hz, tw_error *error)
{
    if (!is_usable_rate(rate_hz) || !is_usable_rate(sofa->rate_hz))
        return tw_fail(error, "%s: cannot go from %g Hz to %d Hz; both must be from %d to %d Hz",
                       sofa->name, sofa->rate_hz, rate_hz, TW_MIN_RATE_HZ, TW_MAX_RATE_HZ);
    if (sofa->count == 0 || sofa->taps == 0)
        return tw_fail(error, "%s: holds no responses; use another file", sofa->name);
    for (size_t index = 0; index < sofa->count; index++) {
        const char *fault = measurement_fault(sofa, index);
        if (fault)
            return tw_fail(error, "%s: measurement %zu %s; fix it, or use another file", sofa->name,
                           index + 1, fault);
    }
    return TW_OK;
}

static double onset_of(const float *response, size_t taps)
{
    double peak = 0, gathered = 0;
    for (size_t n = 0; n < taps; n++)
        peak = fabsf(response[n]) > peak ? fabsf(response[n]) : peak;
    double enough = ONSET_FRACTION * peak * peak;
    for (size_t n = 0; n < taps; n++) {
        double energy = (double)response[n] * response[n];
        if (gathered + energy > enough)
            return (double)n + (enough - gathered) / energy;
        gathered += energy;
    }
    return 0;
}

/* Copies the file's measurements, with their times at the new rate. Returns the earliest onset. */
static double copy_measurements(tw_hrtf *hrtf, const tw_sofa *sofa, double ratio)
{
    double earliest = INFINITY;
    for (size_t index = 0; index < sofa->count; index++) {
        hrir *m = &hrtf->measurements[index];
        m->direction = tw_unit(sofa->positions[index]);
        hrtf->has_rear |= m->direction.x < -OFF_PLANE;
        hrtf->has_height |= fabs(m->direction.z) > OFF_PLANE;
        for (size_t ear = 0; ear < TW_EARS; ear++) {
            size_t i = index * TW_EARS + ear;
            m->response[ear] = sofa->responses + i * sofa->taps;
            m->delay_frames[ear] = ratio * sofa->delays_frames[i];
            m->onset_frames[ear] =
                m->delay_frames[ear] + ratio * onset_of(m->response[ear], sofa->taps);
            earliest = fmin(earliest, m->onset_frames[ear]);
        }
    }
    hrtf->count = sofa->count;
    hrtf->stored_taps = sofa->taps;
    return earliest;
}

/* The responses keep all of the sinc's ringing, and their delays take back the room for it. */
static tw_sinc_resampling plan_resampling(tw_hrtf *hrtf, double ratio)
{
    size_t ring = ratio == 1 ? 0 : (size_t)ceil(TW_SINC_HALF_WIDTH * fmax(ratio, 1));
    size_t from_taps = hrtf->stored_taps;
    hrtf->stored_taps = (size_t)ceil((double)from_taps * ratio) + 2 * ring;
    for (size_t i = 0; i < hrtf->count * TW_EARS; i++)
        hrtf->measurements[i / TW_EARS].delay_frames[i % TW_EARS] -= (double)ring;
    return (tw_sinc_resampling){
        .from_taps = from_taps, .to_taps = hrtf->stored_taps, .ratio = ratio, .lead_frames = ring};
}

static tw_status resample(tw_hrtf *hrtf, tw_sinc_resampling plan, tw_arena *scratch,
                          tw_error *error)
{
    plan.count = hrtf->count * TW_EARS;
    size_t size = tw_sinc_prepared_size(plan.to_taps);
    const float **from = tw_arena_alloc(scratch, plan.count, sizeof *from);
    float *prepared = tw_arena_alloc(&hrtf->arena, plan.count * size, sizeof *prepared);
    if (!from || !prepared)
        return tw_fail_memory(error);
    for (size_t i = 0; i < plan.count; i++) {
        const float **response = &hrtf->measurements[i / TW_EARS].response[i % TW_EARS];
        from[i] = *response;
        *response = prepared + i * size;
    }
    return tw_sinc_resample(&plan, from, prepared) ? TW_OK : tw_fail_memory(error);
}

/* The front stays too, since it sets the level. */
static tw_status drop_unneeded(tw_hrtf *hrtf, const tw_directions *wanted, tw_arena *scratch,
                               tw_error *error)
{
    bool *needed = tw_arena_alloc(scratch, hrtf->count, sizeof *needed);
    if (!needed)
        return tw_fail_memory(error);
    mark_needed(hrtf, STRAIGHT_AHEAD, needed);
    for (size_t i = 0; i < wanted->count; i++)
        mark_needed(hrtf, wanted->items[i], needed);
    size_t kept = 0;
    for (size_t i = 0; i < hrtf->count; i++)
        if (needed[i])
            hrtf->measurements[kept++] = hrtf->measurements[i];
    hrtf->count = kept;
    return TW_OK;
}

/* Delays the whole set, and finds how long a pair must be. */
static void add_lead(tw_hrtf *hrtf, double lead_frames)
{
    double longest = -(double)hrtf->stored_taps;
    for (hrir *m = hrtf->measurements; m < hrtf->measurements + hrtf->count; m++)
        for (size_t ear = 0; ear < TW_EARS; ear++) {
            m->delay_frames[ear] += lead_frames;
            m->onset_frames[ear] += lead_frames;
            longest = fmax(longest, m->delay_frames[ear]);
        }
    hrtf->taps = (size_t)ceil((double)hrtf->stored_taps + longest) + TW_SINC_HALF_WIDTH;
}

static double energy_of(const float *response, size_t taps)
{
    double energy = 0;
    for (size_t n = 0; n < taps; n++)
        energy += (double)response[n] * response[n];
    return energy;
}

/* A sound on the left is earlier and louder in the left ear. A file's own receiver positions are no
 * guide: well-known sets have them the wrong way round, and their responses right. */
static bool is_mirrored(const tw_hrtf *hrtf)
{
    double agreement = 0, weight = 0;
    for (const hrir *m = hrtf->measurements; m < hrtf->measurements + hrtf->count; m++) {
        double left = energy_of(m->response[TW_LEFT_EAR], hrtf->stored_taps);
        double right = energy_of(m->response[TW_RIGHT_EAR], hrtf->stored_taps);
        double itd_s =
            (m->onset_frames[TW_RIGHT_EAR] - m->onset_frames[TW_LEFT_EAR]) / hrtf->rate_hz;
        double louder = left + right > 0 ? (left - right) / (left + right) : 0;
        agreement += m->direction.y * (itd_s / HEAD_ITD_S + louder);
        weight += fabs(m->direction.y) + OFF_PLANE;
    }
    return agreement < -OFF_PLANE * weight;
}

/* Where a direction was measured at several distances, the farthest stands for it. */
static void drop_nearer(tw_hrtf *hrtf, const tw_sofa *sofa, double *distances_m)
{
    size_t kept = 0;
    for (size_t index = 0; index < sofa->count; index++) {
        hrir m = hrtf->measurements[index];
        size_t match = 0;
        while (match < kept && squared_distance(&hrtf->measurements[match], m.direction) >=
                                   SAME_DIRECTION * SAME_DIRECTION)
            match++;
        kept += match == kept;
        if (tw_length(sofa->positions[index]) > distances_m[match]) {
            distances_m[match] = tw_length(sofa->positions[index]);
            hrtf->measurements[match] = m;
        }
    }
    hrtf->count = kept;
}

/* Ties keep the order of the file, in which the responses lie. */
static int compare_sides(const void *a, const void *b)
{
    const hrir *first = a, *second = b;
    if (first->direction.y != second->direction.y)
        return first->direction.y < second->direction.y ? -1 : 1;
    return (first->response[0] > second->response[0]) - (first->response[0] < second->response[0]);
}

static double pink_power(const float *response, const tw_hrtf *hrtf, tw_fft *fft)
{
    tw_fft_forward_padded(fft, response, hrtf->taps);
    double bin_hz = hrtf->rate_hz / (double)fft->size, sum = 0, total = 0;
    size_t last = (size_t)(UNIT_GAIN_TO_HZ / bin_hz);
    for (size_t bin = (size_t)ceil(UNIT_GAIN_FROM_HZ / bin_hz); bin <= last; bin++) {
        sum += tw_power(fft->bins[bin]) / (double)bin;
        total += 1 / (double)bin;
    }
    return sum / total;
}

/* Scales the set so that the frontal pair has a gain of 1. */
static tw_status normalise(tw_hrtf *hrtf, const char *name, tw_error *error)
{
    float *left = tw_arena_alloc(&hrtf->arena, TW_EARS * hrtf->taps, sizeof *left);
    /* Bins of 4 Hz or less. */
    tw_fft *fft =
        left ? tw_fft_create_forward(tw_power_of_two(hrtf->taps + hrtf->rate_hz / 4)) : NULL;
    if (!fft)
        return tw_fail_memory(error);
    float *right = left + hrtf->taps;
    hrtf->gain = 1;
    tw_hrtf_pair(hrtf, STRAIGHT_AHEAD, left, right);
    double power = (pink_power(left, hrtf, fft) + pink_power(right, hrtf, fft)) / TW_EARS;
    tw_fft_destroy(fft);
    if (!isfinite(power) || power < FAINTEST_FRONT)
        return tw_fail(error,
                       "%s: the response straight ahead is silent or out of range, so it cannot "
                       "set the level; use another file",
                       name);
    hrtf->gain = 1 / sqrt(power);
    return TW_OK;
}

static tw_status build(tw_hrtf *hrtf, const tw_sofa *sofa, const tw_directions *wanted, tw_run *run,
                       tw_arena *scratch, tw_error *error)
{
    hrtf->measurements = tw_arena_alloc(&hrtf->arena, sofa->count, sizeof *hrtf->measurements);
    double *distances_m = tw_arena_alloc(scratch, sofa->count, sizeof *distances_m);
    if (!hrtf->measurements || !distances_m)
        return tw_fail_memory(error);

    double ratio = hrtf->rate_hz / sofa->rate_hz;
    double earliest = copy_measurements(hrtf, sofa, ratio);
    if (is_mirrored(hrtf)) {
        tw_warn(run,
                "%s is mirrored: a sound at its +90 degrees reaches the right ear first; its "
                "azimuths have been reversed to correct that",
                sofa->name);
        for (size_t index = 0; index < hrtf->count; index++)
            hrtf->measurements[index].direction.y *= -1;
    }
    tw_sinc_resampling plan = plan_resampling(hrtf, ratio);
    drop_nearer(hrtf, sofa, distances_m);
    qsort(hrtf->measurements, hrtf->count, sizeof *hrtf->measurements, compare_sides);
    add_lead(hrtf, ceil(fmax(LEAD_FRAMES * fmax(ratio, 1) - earliest, 0)));
    if (wanted)
        TW_TRY(drop_unneeded(hrtf, wanted, scratch, error));
    TW_TRY(resample(hrtf, plan, scratch, error));
    return normalise(hrtf, sofa->name, error);
}

static tw_status create(const tw_sofa *sofa, int rate_hz, const tw_directions *wanted, tw_run *run,
                        tw_hrtf **hrtf, tw_error *error)
{
    TW_TRY(validate(sofa, rate_hz, error));
    tw_hrtf *created = calloc(1, sizeof *created);
    if (!created)
        return tw_fail_memory(error);
    created->rate_hz = rate_hz;
    tw_arena scratch = {0};
    tw_status status = build(created, sofa, wanted, run, &scratch, error);
    tw_arena_free(&scratch);
    if (status == TW_OK)
        *hrtf = created;
    else
        tw_hrtf_close(created);
    return status;
}

tw_status tw_hrtf_create(const tw_sofa *sofa, int rate_hz, tw_run *run, tw_hrtf **hrtf,
                         tw_error *error)
{
    return create(sofa, rate_hz, NULL, run, hrtf, error);
}

tw_status tw_hrtf_open(const char *path, int rate_hz, tw_run *run, tw_hrtf **hrtf, tw_error *error)
{
    return tw_hrtf_open_towards(path, rate_hz, NULL, run, hrtf, error);
}

tw_status tw_hrtf_open_towards(const char *path, int rate_hz, const tw_directions *wanted,
                               tw_run *run, tw_hrtf **hrtf, tw_error *error)
{
    tw_arena arena = {0};
    tw_sofa sofa = {0};
    tw_status status = tw_sofa_read(path, run, &arena, &sofa, error);
    if (status == TW_OK)
        status = create(&sofa, rate_hz, wanted, run, hrtf, error);
    tw_sofa_close(&sofa);
    tw_arena_free(&arena);
    return status;
}

void tw_hrtf_close(tw_hrtf *hrtf)
{
    if (!hrtf)
        return;
    tw_arena_free(&hrtf->arena);
    free(hrtf);
}

int tw_hrtf_rate_hz(const tw_hrtf *hrtf)
{
    return hrtf->rate_hz;
}

size_t tw_hrtf_taps(const tw_hrtf *hrtf)
{
    return hrtf->taps;
}
