/* Building a set: checking, aligning, resampling and levelling the responses of a file. */
#include "dsp/hrtf_set.h"

#include "base/stream.h"
#include "base/units.h"
#include "dsp/fft.h"
#include "dsp/sinc.h"

#include <stdlib.h>

#define UNIT_GAIN_FROM_HZ 500.0
#define UNIT_GAIN_TO_HZ 4000.0

/* A response has begun once it has gathered this share of its largest tap's energy. */
#define ONSET_SHARE 0.1

/* The least time before any onset, in frames of the lower rate, for a sinc to ring in. */
#define LEAD_FRAMES 8.0

#define HEAD_ITD_S 0.0007 /* the most, roughly */
#define LONGEST_DELAY_S 1.0
#define FAINTEST_FRONT 1e-20 /* in power */

#define OFF_PLANE 0.02 /* of a unit direction */

static bool is_usable_rate(double rate_hz)
{
    return rate_hz >= TW_MIN_RATE_HZ && rate_hz <= TW_MAX_RATE_HZ;
}

static const char *fault_of(const tw_sofa *sofa, size_t index)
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
        const char *fault = fault_of(sofa, index);
        if (fault)
            return tw_fail(error, "%s: measurement %zu %s; mend it, or use another file",
                           sofa->name, index + 1, fault);
    }
    return TW_OK;
}

static double onset_of(const float *response, size_t taps)
{
    double peak = 0, gathered = 0;
    for (size_t n = 0; n < taps; n++)
        peak = fabsf(response[n]) > peak ? fabsf(response[n]) : peak;
    double enough = ONSET_SHARE * peak * peak;
    for (size_t n = 0; n < taps; n++) {
        double energy = (double)response[n] * response[n];
        if (gathered + energy > enough)
            return (double)n + (enough - gathered) / energy;
        gathered += energy;
    }
    return 0;
}

/* Takes the file's measurements, with their times at the new rate, and gives the earliest onset. */
static double take_measurements(tw_hrtf *hrtf, const tw_sofa *sofa, double ratio)
{
    double earliest = INFINITY;
    for (size_t index = 0; index < sofa->count; index++) {
        tw_hrir *m = &hrtf->measurements[index];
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
    size_t ring = ratio == 1 ? 0 : (size_t)ceil(TW_SINC_REACH * fmax(ratio, 1));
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
    tw_hrtf_mark_needed(hrtf, TW_STRAIGHT_AHEAD, needed);
    for (size_t i = 0; i < wanted->count; i++)
        tw_hrtf_mark_needed(hrtf, wanted->items[i], needed);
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
    for (tw_hrir *m = hrtf->measurements; m < hrtf->measurements + hrtf->count; m++)
        for (size_t ear = 0; ear < TW_EARS; ear++) {
            m->delay_frames[ear] += lead_frames;
            m->onset_frames[ear] += lead_frames;
            longest = fmax(longest, m->delay_frames[ear]);
        }
    hrtf->taps = (size_t)ceil((double)hrtf->stored_taps + longest) + TW_SINC_REACH;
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
    for (const tw_hrir *m = hrtf->measurements; m < hrtf->measurements + hrtf->count; m++) {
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
        tw_hrir m = hrtf->measurements[index];
        size_t place = 0;
        while (place < kept && tw_hrir_squared_distance(&hrtf->measurements[place], m.direction) >=
                                   TW_SAME_DIRECTION * TW_SAME_DIRECTION)
            place++;
        kept += place == kept;
        if (tw_length(sofa->positions[index]) > distances_m[place]) {
            distances_m[place] = tw_length(sofa->positions[index]);
            hrtf->measurements[place] = m;
        }
    }
    hrtf->count = kept;
}

/* Ties keep the order of the file, in which the responses lie. */
static int compare_sides(const void *a, const void *b)
{
    const tw_hrir *first = a, *second = b;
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
    tw_hrtf_pair(hrtf, TW_STRAIGHT_AHEAD, left, right);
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
    double earliest = take_measurements(hrtf, sofa, ratio);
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
