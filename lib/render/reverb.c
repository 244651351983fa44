#include "render/reverb.h"

#include "base/random.h"
#include "dsp/fft.h"
#include "dsp/pink.h"
#include "dsp/samples.h"
#include "propagation/room/probe.h"
#include "propagation/rooms.h"
#include "render/reverb_network.h"

#include <stdlib.h>
#include <string.h>

/* Between two looks at the rooms. Each fade takes as long. */
#define LOOK_S 0.1

/* A probed space whose decay time is this many times another's gets other delay lines. */
#define SIZE_CLASS_RATIO 4.0

/* Ours. Beside a wall one reflection can outweigh the whole diffuse field, which is still there. */
#define MAX_EARLY_SHARE 0.5

enum { DIFFUSE_DIRECTIONS = 256 };

/* The reverberation from one room in another, or in probed spaces of one class. */
typedef struct field {
    int key[2]; /* the source's room and the listener's, or the class */
    tw_reverb_plan plan;
    tw_network *network;
    bool is_wanted;       /* by the last look */
    double gate;          /* on its input, from 0 to 1 */
    int64_t drain_frames; /* until nothing is left in it, once the gate is shut; idle at 0 */
} field;

typedef struct send {
    tw_voice *voice;
    TW_ARRAY(field) fields;
    tw_prober prober;
    uint64_t seed;
    bool has_looked;
    size_t blocks_to_look;
    double looked_s; /* when it last looked */
} send;

struct tw_reverb {
    tw_selection selection;
    tw_network_options network;
    tw_workspace *workspace;
    tw_diffuse *diffuse; /* NULL until a room is heard */
    float *sent, *gated; /* a block each */
    bool has_rung;
    tw_arena arena;
    send sends[];
};

/* What each ear makes of a diffuse field: the mean of its responses' power over the sphere. */
static tw_status weigh_ears(tw_reverb *reverb, const tw_hrtf *hrtf, tw_error *error)
{
    tw_network_options *options = &reverb->network;
    size_t taps = tw_hrtf_taps(hrtf), size = tw_power_of_two(4 * taps), bins = size / 2 + 1;
    float *pair = tw_arena_alloc(&reverb->arena, TW_EARS * taps, sizeof *pair);
    double *power = tw_arena_alloc(&reverb->arena, TW_EARS * bins, sizeof *power);
    tw_fft *fft = pair && power ? tw_fft_create(size) : NULL;
    if (!fft)
        return tw_fail_memory(error);
    for (size_t i = 0; i < DIFFUSE_DIRECTIONS; i++) {
        tw_hrtf_pair(hrtf, tw_sphere_direction(i, DIFFUSE_DIRECTIONS, 0.5), pair, pair + taps);
        for (size_t ear = 0; ear < TW_EARS; ear++) {
            tw_fft_forward_padded(fft, pair + ear * taps, taps);
            for (size_t bin = 0; bin < bins; bin++)
                power[ear * bins + bin] += tw_power(fft->bins[bin]) / DIFFUSE_DIRECTIONS;
        }
    }
    tw_fft_destroy(fft);

    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    for (size_t ear = 0; ear < TW_EARS; ear++)
        for (int i = 0; i < TW_THIRDS; i++)
            options->gain[ear][i] =
                tw_pink_mean(power + ear * bins, bins, options->rate_hz / (double)size,
                             tw_band_low_hz(thirds, i), tw_band_high_hz(thirds, i));
    return TW_OK;
}

static tw_status prepare(tw_reverb *reverb, const tw_reverb_options *options, tw_error *error)
{
    size_t frames = options->block_frames;
    reverb->network = (tw_network_options){
        .rate_hz = options->rate_hz,
        .block_frames = frames,
        .fade_blocks = (size_t)fmax(round(LOOK_S * options->rate_hz / (double)frames), 1),
        .hrtf = options->hrtf,
        .seed = options->seed};
    reverb->sent = tw_arena_alloc(&reverb->arena, 2 * frames, sizeof(float));
    if (!reverb->sent)
        return tw_fail_memory(error);
    reverb->gated = reverb->sent + frames;
    for (int i = 0; i < TW_THIRDS; i++)
        reverb->network.gain[0][i] = 1;
    if (options->hrtf)
        TW_TRY(weigh_ears(reverb, options->hrtf, error));
    return tw_workspace_create(&reverb->workspace, error);
}

tw_status tw_reverb_create(const tw_selection *selection, const tw_reverb_options *options,
                           tw_reverb **reverb, tw_error *error)
{
    tw_reverb *created = calloc(1, sizeof *created + selection->source_count * sizeof(send));
    if (!created)
        return tw_fail_memory(error);
    created->selection = *selection;
    tw_status status = prepare(created, options, error);
    if (status == TW_OK)
        *reverb = created;
    else
        tw_reverb_destroy(created);
    return status;
}

static void free_field(field *gone)
{
    tw_network_destroy(gone->network);
    free(gone->plan.stages.items);
}

void tw_reverb_destroy(tw_reverb *reverb)
{
    if (!reverb)
        return;
    for (send *from = reverb->sends; from < reverb->sends + reverb->selection.source_count;
         from++) {
        for (size_t i = 0; i < from->fields.count; i++)
            free_field(&from->fields.items[i]);
        free(from->fields.items);
        tw_voice_destroy(from->voice);
    }
    tw_diffuse_destroy(reverb->diffuse);
    tw_workspace_destroy(reverb->workspace);
    tw_arena_free(&reverb->arena);
    free(reverb);
}

static bool has_rooms(const tw_reverb *reverb)
{
    return reverb->selection.scene->rooms.count > 0;
}

static uint64_t stir(uint64_t seed, int64_t number)
{
    return tw_random_bits(&(tw_random){seed}) + (uint64_t)number;
}

/* With where a track starts, to the millimetre, so that each place has a response of its own. */
static uint64_t stir_place(uint64_t seed, const tw_track *position)
{
    tw_vec3 mm = tw_scale(tw_track_point(position, 0), 1000);
    return stir(stir(stir(seed, llround(mm.x)), llround(mm.y)), llround(mm.z));
}

tw_status tw_reverb_add(tw_reverb *reverb, size_t source, const tw_voice_options *voice,
                        tw_error *error)
{
    const tw_selection *selection = &reverb->selection;
    send *from = &reverb->sends[source];
    from->seed = stir_place(stir_place(reverb->network.seed, &selection->sources[source].position),
                            &selection->listeners->position);
    tw_voice_options options = *voice;
    if (has_rooms(reverb))
        options.filter = TW_FILTER_LOWPASS; /* the cheapest, as it will never be used */
    return tw_voice_create(&options, &from->voice, error);
}

static bool is_idle(const field *heard)
{
    return heard->drain_frames <= 0;
}

/* Gives the field with this key, which is made if there is none, and opens its gate. */
static tw_status want_field(const tw_reverb *reverb, send *from, const int key[2], field **wanted,
                            tw_error *error)
{
    size_t place = 0, count = from->fields.count;
    while (place < count && memcmp(from->fields.items[place].key, key, 2 * sizeof *key) != 0)
        place++;
    field fresh = {{key[0], key[1]}, .gate = from->has_looked ? 0 : 1};
    if (place == count && !TW_ARRAY_PUSH(&from->fields, fresh))
        return tw_fail_memory(error);
    *wanted = &from->fields.items[place];
    (*wanted)->is_wanted = true;
    tw_network_options options = reverb->network;
    options.seed = stir(stir(stir(from->seed, key[0]), key[1]), 0);
    return place == count ? tw_network_create(&options, &(*wanted)->network, error) : TW_OK;
}

static tw_status tune(field *heard, tw_error *error)
{
    TW_TRY(tw_network_tune(heard->network, &heard->plan, error));
    heard->drain_frames = tw_network_tail_frames(heard->network);
    return TW_OK;
}

/* Outside there is nothing to excite, and nothing to hear. */
static tw_status look_at_rooms(tw_reverb *reverb, send *from, const tw_query *query,
                               tw_error *error)
{
    const tw_pose *pose = &query->pose;
    size_t room_count = pose->scene->rooms.count;
    int rooms[2];
    TW_TRY(tw_rooms_of_ends(query, rooms, error));
    if (rooms[0] == (int)room_count || rooms[1] == (int)room_count)
        return TW_OK;
    field *heard = NULL;
    TW_TRY(want_field(reverb, from, rooms, &heard, error));
    if (heard->gate == 1 && !is_idle(heard) &&
        !tw_scene_doors_differ(pose->scene, from->looked_s, pose->time_s))
        return TW_OK;
    if (reverb->diffuse)
        tw_diffuse_update(reverb->diffuse, pose);
    else
        TW_TRY(tw_diffuse_create(query, &reverb->diffuse, error));
    TW_TRY(tw_plan_reverb(&heard->plan, reverb->diffuse, room_count, rooms, error));
    return tune(heard, error);
}

/* An open space holds no diffuse field. */
static tw_status look_around(const tw_reverb *reverb, send *from, const tw_query *query,
                             tw_error *error)
{
    tw_space settled;
    const tw_space *space = from->has_looked ? &from->prober.space : &settled;
    TW_TRY(from->has_looked
               ? tw_prober_update(&from->prober, query, query->pose.listener_at, NULL, error)
               : tw_probe(query, query->pose.listener_at, &settled, error));
    if (space->is_open || space->volume_m3 == 0)
        return TW_OK;
    int key[2] = {(int)lround(log(tw_middle_t60_s(space->t60_s)) / log(SIZE_CLASS_RATIO))};
    field *heard = NULL;
    TW_TRY(want_field(reverb, from, key, &heard, error));
    TW_TRY(tw_plan_lone_reverb(&heard->plan, space, error));
    return tune(heard, error);
}

static tw_status look(tw_reverb *reverb, send *from, const tw_pose *pose, tw_error *error)
{
    for (size_t i = from->fields.count; i-- > 0;) {
        field *heard = &from->fields.items[i];
        heard->is_wanted = false;
        if (is_idle(heard)) {
            free_field(heard);
            *heard = from->fields.items[--from->fields.count];
        }
    }
    tw_query query = {.pose = *pose, .workspace = reverb->workspace};
    TW_TRY(has_rooms(reverb) ? look_at_rooms(reverb, from, &query, error)
                             : look_around(reverb, from, &query, error));
    from->has_looked = true;
    from->looked_s = pose->time_s;
    from->blocks_to_look = reverb->network.fade_blocks;
    return TW_OK;
}

/* The diffuse field holds the first reflections too. This is their share of it, in the middle
 * bands: one gain on the send can glide with each step, where a filter would need a new fit. */
static double early_share(const send *from, const tw_reflections *reflected)
{
    double early = 0, whole = 0;
    for (size_t i = 0; i < reflected->count; i++) {
        const tw_arrival *arrival = &reflected->items[i].arrival;
        early +=
            arrival->distance_gain * arrival->distance_gain * tw_middle_of(arrival->spectrum.tau);
    }
    for (size_t i = 0; i < from->fields.count; i++)
        if (from->fields.items[i].is_wanted)
            whole = tw_middle_of(from->fields.items[i].plan.energy);
    return whole > 0 ? fmin(early / whole, MAX_EARLY_SHARE) : 0;
}

tw_status tw_reverb_aim(tw_reverb *reverb, size_t source, const tw_pose *pose,
                        const tw_arrival *sent, const tw_reflections *reflected, tw_error *error)
{
    send *from = &reverb->sends[source];
    if (from->blocks_to_look == 0)
        TW_TRY(look(reverb, from, pose, error));
    tw_arrival arrival = *sent;
    arrival.distance_gain *= sqrt(1 - early_share(from, reflected));
    if (has_rooms(reverb))
        arrival.lowpass = TW_NO_LOWPASS;
    tw_voice_set_target(from->voice, &arrival);
    for (size_t i = 0; i < from->fields.count; i++)
        TW_TRY(tw_network_aim(from->fields.items[i].network, pose, error));
    return TW_OK;
}

/* Two networks are uncorrelated, so their fades keep the sum of their powers. Both ends of
 * the curve are level. */
static double gate_gain(double gate)
{
    return sin(TW_PI / 2 * gate * gate * (3 - 2 * gate));
}

static void pass_gate(const tw_network_options *options, field *heard, float *samples)
{
    double from = heard->gate, step = 1 / (double)options->fade_blocks;
    heard->gate = tw_clamp(heard->is_wanted ? from + step : from - step, 0, 1);
    for (size_t n = 0; (from < 1 || heard->gate < 1) && n < options->block_frames; n++)
        samples[n] *= (float)gate_gain(tw_ramp(from, heard->gate, n, options->block_frames));
    if (from == 0 && !heard->is_wanted)
        heard->drain_frames -= (int64_t)options->block_frames;
}

void tw_reverb_mix(tw_reverb *reverb, size_t source, const float *dry, tw_mix *mix)
{
    send *from = &reverb->sends[source];
    from->blocks_to_look -= from->blocks_to_look > 0;
    tw_voice_process(from->voice, dry, reverb->sent);
    for (size_t i = 0; i < from->fields.count; i++) {
        field *heard = &from->fields.items[i];
        if (is_idle(heard))
            continue;
        memcpy(reverb->gated, reverb->sent, reverb->network.block_frames * sizeof *dry);
        pass_gate(&reverb->network, heard, reverb->gated);
        tw_network_mix(heard->network, reverb->gated, mix);
        reverb->has_rung = true;
    }
}

bool tw_reverb_has_rung(const tw_reverb *reverb)
{
    return reverb->has_rung;
}
