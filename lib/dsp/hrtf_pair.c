/* From a direction to its pair of responses: finding the neighbours, and blending them. */
#include "dsp/hrtf_set.h"

#include "dsp/sinc.h"

#include <string.h>

#define WIDEST_BLEND 0.17
enum { NEIGHBOURS = 4 };

/* The nearest thing to a direction that the set covers. Both folds keep the angle off the median
 * plane, and so the time between the ears. */
static tw_vec3 fold(const tw_hrtf *hrtf, tw_vec3 direction)
{
    double length = tw_length(direction);
    tw_vec3 unit = isnormal(length) ? tw_scale(direction, 1 / length) : TW_STRAIGHT_AHEAD;
    if (hrtf->has_rear)
        return unit;
    return hrtf->has_height ? (tw_vec3){fabs(unit.x), unit.y, unit.z}
                            : (tw_vec3){hypot(unit.x, unit.z), unit.y, 0};
}

/* The first measurement that is at least so far to the left. */
static const tw_hrir *first_from(const tw_hrtf *hrtf, double y)
{
    const tw_hrir *first = hrtf->measurements;
    for (const tw_hrir *end = first + hrtf->count; first < end;) {
        const tw_hrir *middle = first + (end - first) / 2;
        if (middle->direction.y < y)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

typedef struct search {
    tw_vec3 direction;
    double least[NEIGHBOURS + 1]; /* squared distances, rising */
    const tw_hrir *nearest;
} search;

/* False once it lies so far to one side that none beyond it can be among the nearest. */
static inline bool consider(search *found, const tw_hrir *m)
{
    double *least = found->least, squared = tw_hrir_squared_distance(m, found->direction);
    if (squared >= least[NEIGHBOURS]) {
        double aside = m->direction.y - found->direction.y;
        return aside * aside < least[NEIGHBOURS];
    }
    size_t place = NEIGHBOURS;
    for (; place > 0 && squared < least[place - 1]; place--)
        least[place] = least[place - 1];
    least[place] = squared;
    if (place == 0)
        found->nearest = m;
    return true;
}

static search search_round(const tw_hrtf *hrtf, tw_vec3 direction)
{
    search found = {direction, .nearest = hrtf->measurements};
    for (size_t i = 0; i <= NEIGHBOURS; i++)
        found.least[i] = INFINITY;
    const tw_hrir *left = first_from(hrtf, direction.y), *right = left;
    while (left < hrtf->measurements + hrtf->count && consider(&found, left))
        left++;
    while (right > hrtf->measurements && consider(&found, right - 1))
        right--;
    return found;
}

/* How far from a direction measurements count: as far as the first that is not a neighbour, and
 * further in a gap, so that both its sides are heard. It changes continuously with direction. */
static double blend_radius(const search *found)
{
    double nearest = sqrt(found->least[0]);
    return fmax(sqrt(found->least[NEIGHBOURS]), nearest + fmin(nearest, WIDEST_BLEND));
}

static inline double weight_of(const tw_hrir *m, tw_vec3 direction, double radius)
{
    double squared = tw_hrir_squared_distance(m, direction);
    return squared < radius * radius ? fmax(1 / sqrt(squared) - 1 / radius, 0) : 0;
}

static void add_response(const tw_hrtf *hrtf, const tw_hrir *m, double share,
                         const double *onset_frames, float *const *ears)
{
    for (size_t ear = 0; ear < TW_EARS; ear++)
        tw_sinc_add_shifted(m->response[ear], hrtf->stored_taps,
                            m->delay_frames[ear] + (onset_frames[ear] - m->onset_frames[ear]),
                            share * hrtf->gain, ears[ear], hrtf->taps);
}

static void blend(const tw_hrtf *hrtf, tw_vec3 direction, double radius, float *const *ears)
{
    const tw_hrir *end = first_from(hrtf, direction.y + radius), *first = end, *last = NULL;
    double total = 0, onset_frames[TW_EARS] = {0};
    for (const tw_hrir *m = first_from(hrtf, direction.y - radius); m < end; m++) {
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
    for (const tw_hrir *m = first; last && m <= last; m++) {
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
    direction = fold(hrtf, direction);
    search found = search_round(hrtf, direction);
    if (found.least[0] < TW_SAME_DIRECTION * TW_SAME_DIRECTION)
        add_response(hrtf, found.nearest, 1, found.nearest->onset_frames, ears);
    else
        blend(hrtf, direction, blend_radius(&found), ears);
}

void tw_hrtf_mark_needed(const tw_hrtf *hrtf, tw_vec3 direction, bool *needed)
{
    direction = fold(hrtf, direction);
    search found = search_round(hrtf, direction);
    bool is_measured = found.least[0] < TW_SAME_DIRECTION * TW_SAME_DIRECTION;
    double radius = TW_SAME_DIRECTION + (is_measured ? 0 : blend_radius(&found));
    for (size_t i = 0; i < hrtf->count; i++)
        needed[i] |= tw_hrir_squared_distance(&hrtf->measurements[i], direction) <= radius * radius;
}
