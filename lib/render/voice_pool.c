#include "render/voice_pool.h"

#include "base/memory.h"
#include "base/units.h"
#include "dsp/binaural.h"
#include "dsp/samples.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define FADE_S 0.03

/* A new voice has room for twice its delay, for a spare, and for as much as the direct sound's
 * delay can yet grow, up to a limit. An arrival that outgrows that is crossfaded to another voice.
 */
#define SPARE_DELAY_S 0.1
#define MAX_GROWTH_S 5.0

/* With `gates_on_arrival`, the direct voice's line holds this much more, for the longer paths. */
#define LONGEST_DETOUR_S 1.0

/* Longer than any head's response. */
#define HRIR_TAIL_S 0.05

typedef struct entry {
    tw_voice *voice;
    tw_binaural *binaural; /* NULL for mono */
    double longest_delay_s;
    uint32_t id;
    bool has_arrival;     /* among the latest targets */
    double gate;          /* the gain on its input, from 0 to 1 */
    int64_t drain_frames; /* until nothing is left in it, once the gate is shut; idle at 0 */
} entry;

struct tw_voice_pool {
    tw_voice_pool_options options;
    TW_ARRAY(entry) entries; /* the direct one is the first */
    bool has_targets;
    double yaw_deg;
    float wet[]; /* a block for each ear */
};

static tw_status add_entry(tw_voice_pool *pool, double longest_delay_s, tw_error *error)
{
    if (!TW_ARRAY_PUSH(&pool->entries, ((entry){.longest_delay_s = longest_delay_s})))
        return tw_fail_memory(error);
    entry *added = &pool->entries.items[pool->entries.count - 1];
    const tw_hrtf *hrtf = pool->options.hrtf;
    tw_voice_options options = pool->options.voice;
    options.longest_delay_s = longest_delay_s;
    TW_TRY(tw_voice_create(&options, &added->voice, error));
    return hrtf ? tw_binaural_create(hrtf, options.block_frames, &added->binaural, error) : TW_OK;
}

tw_status tw_voice_pool_create(const tw_voice_pool_options *options, tw_voice_pool **pool,
                               tw_error *error)
{
    tw_voice_pool *created =
        calloc(1, sizeof *created + TW_EARS * options->voice.block_frames * sizeof(float));
    if (!created)
        return tw_fail_memory(error);
    created->options = *options;
    assert(options->has_direct || !options->gates_on_arrival);
    double direct_s =
        options->voice.longest_delay_s + (options->gates_on_arrival ? LONGEST_DETOUR_S : 0);
    tw_status status = options->has_direct ? add_entry(created, direct_s, error) : TW_OK;
    if (status == TW_OK)
        *pool = created;
    else
        tw_voice_pool_destroy(created);
    return status;
}

void tw_voice_pool_destroy(tw_voice_pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->entries.count; i++) {
        tw_voice_destroy(pool->entries.items[i].voice);
        tw_binaural_destroy(pool->entries.items[i].binaural);
    }
    free(pool->entries.items);
    free(pool);
}

static bool is_idle(const entry *member)
{
    return member->drain_frames <= 0;
}

/* The index of the entry that is already rendering this arrival, or else of an idle one whose
 * delay line is long enough, or else the count. */
static size_t find_entry(const tw_voice_pool *pool, const tw_arrival *arrival)
{
    size_t count = pool->entries.count, idle = count;
    if (pool->options.has_direct && arrival->id == TW_DIRECT_ID)
        return 0;
    for (size_t i = pool->options.has_direct; i < count; i++) {
        const entry *member = &pool->entries.items[i];
        if (arrival->delay_s > member->longest_delay_s)
            continue;
        if (is_idle(member))
            idle = i;
        else if (member->id == arrival->id)
            return i;
    }
    return idle;
}

/* The whole of its delay line must fall silent, since its next arrival may read from any of it. */
static int64_t frames_to_drain(const tw_voice_pool *pool, const entry *member)
{
    const tw_voice_options *options = &pool->options.voice;
    if (pool->options.gates_on_arrival)
        return llround(HRIR_TAIL_S * options->rate_hz) + (int64_t)options->block_frames;
    return llround((member->longest_delay_s + HRIR_TAIL_S) * options->rate_hz) +
           (int64_t)(tw_voice_tail_frames(member->voice) + options->block_frames);
}

static double line_length_s(const tw_voice_pool *pool, const tw_arrival *arrival)
{
    double growth_s = pool->options.voice.longest_delay_s - arrival->delay_s;
    return 2 * arrival->delay_s + SPARE_DELAY_S + tw_clamp(growth_s, 0, MAX_GROWTH_S);
}

tw_status tw_voice_pool_set_targets(tw_voice_pool *pool, const tw_arrival *arrivals, size_t count,
                                    double yaw_deg, tw_error *error)
{
    for (size_t i = 0; i < pool->entries.count; i++)
        pool->entries.items[i].has_arrival = false;
    for (const tw_arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        size_t index = find_entry(pool, arrival);
        if (index == pool->entries.count)
            TW_TRY(add_entry(pool, line_length_s(pool, arrival), error));
        entry *member = &pool->entries.items[index];
        if (is_idle(member)) {
            tw_voice_restart(member->voice);
            if (pool->options.gates_on_arrival && index > 0)
                tw_voice_copy_flight(member->voice, pool->entries.items->voice);
            member->id = arrival->id;
            member->gate = pool->has_targets ? 0 : 1;
        }
        member->has_arrival = true;
        member->drain_frames = frames_to_drain(pool, member);
        tw_voice_set_target(member->voice, arrival);
    }
    for (size_t i = 0; i < pool->entries.count; i++)
        if (!pool->entries.items[i].has_arrival)
            tw_voice_coast(pool->entries.items[i].voice);
    pool->has_targets = true;
    pool->yaw_deg = yaw_deg;
    return TW_OK;
}

static void apply_gate(const tw_voice_options *options, entry *member, float *samples)
{
    double from = member->gate, step = (double)options->block_frames / (FADE_S * options->rate_hz);
    member->gate = tw_clamp(member->has_arrival ? from + step : from - step, 0, 1);
    if (from < 1 || member->gate < 1)
        tw_apply_gain(samples, options->block_frames, from, member->gate);
    if (from == 0 && !member->has_arrival)
        member->drain_frames -= (int64_t)options->block_frames;
}

static void mix_entry(tw_voice_pool *pool, entry *member, const float *dry, tw_mix *mix)
{
    size_t frames = pool->options.voice.block_frames;
    float *wet[TW_EARS] = {pool->wet, pool->wet + frames};
    memcpy(wet[0], dry, frames * sizeof *dry);
    if (!pool->options.gates_on_arrival)
        apply_gate(&pool->options.voice, member, wet[0]);
    tw_voice_process(member->voice, wet[0], wet[0]);
    if (pool->options.gates_on_arrival)
        apply_gate(&pool->options.voice, member, wet[0]);
    if (member->binaural) {
        tw_binaural_set_direction(member->binaural, tw_turn(tw_voice_direction(member->voice),
                                                            -tw_radians(pool->yaw_deg)));
        tw_binaural_process(member->binaural, wet[0], wet[TW_LEFT_EAR], wet[TW_RIGHT_EAR]);
    }
    tw_mix_add(mix, pool->wet, member->binaural ? TW_EARS : 1, frames);
}

void tw_voice_pool_mix(tw_voice_pool *pool, const float *dry, tw_mix *mix)
{
    for (size_t i = 0; i < pool->entries.count; i++)
        if (!is_idle(&pool->entries.items[i]))
            mix_entry(pool, &pool->entries.items[i], dry, mix);
}

const tw_voice *tw_voice_pool_direct(const tw_voice_pool *pool)
{
    assert(pool->options.has_direct);
    return pool->entries.items[0].voice;
}

void tw_voice_pool_current(const tw_voice_pool *pool, tw_arrivals *arrivals)
{
    assert(pool->options.has_direct);
    arrivals->count = 0;
    for (size_t i = 0; i < pool->entries.count && arrivals->count < TW_MAX_ARRIVALS; i++) {
        const entry *member = &pool->entries.items[i];
        if (i > 0 && member->gate == 0)
            continue;
        tw_arrival *current = &arrivals->items[arrivals->count++];
        *current = tw_voice_current(member->voice);
        current->distance_gain *= member->gate;
    }
}

size_t tw_voice_pool_size(const tw_voice_pool *pool)
{
    return pool->entries.count;
}
