#include "render/chains.h"

#include "base/memory.h"
#include "base/units.h"
#include "dsp/binaural.h"
#include "dsp/samples.h"

#include <stdlib.h>
#include <string.h>

#define FADE_S 0.03

/* A new chain has room for twice its delay and this much more. An arrival that outgrows that fades
 * over to another chain. */
#define SPARE_DELAY_S 0.1

/* Longer than any head's response. */
#define EARS_RING_S 0.05

typedef struct chain {
    tw_voice *voice;
    tw_binaural *binaural; /* NULL for mono */
    double longest_delay_s;
    uint32_t id;
    bool is_wanted;       /* by the last aim */
    double gate;          /* on its input, from 0 to 1 */
    int64_t drain_frames; /* until nothing is left in it, once the gate is shut; idle at 0 */
} chain;

struct tw_chains {
    tw_chains_options options;
    TW_ARRAY(chain) pool; /* the direct one is the first */
    bool is_aimed;
    double yaw_deg;
    float wet[]; /* a block for each ear */
};

static tw_status add_chain(tw_chains *chains, double longest_delay_s, tw_error *error)
{
    if (!TW_ARRAY_PUSH(&chains->pool, ((chain){.longest_delay_s = longest_delay_s})))
        return tw_fail_memory(error);
    chain *added = &chains->pool.items[chains->pool.count - 1];
    const tw_hrtf *hrtf = chains->options.hrtf;
    tw_voice_options options = chains->options.voice;
    options.longest_delay_s = longest_delay_s;
    TW_TRY(tw_voice_create(&options, &added->voice, error));
    return hrtf ? tw_binaural_create(hrtf, options.block_frames, &added->binaural, error) : TW_OK;
}

tw_status tw_chains_create(const tw_chains_options *options, tw_chains **chains, tw_error *error)
{
    tw_chains *created =
        calloc(1, sizeof *created + TW_EARS * options->voice.block_frames * sizeof(float));
    if (!created)
        return tw_fail_memory(error);
    created->options = *options;
    tw_status status =
        options->has_direct ? add_chain(created, options->voice.longest_delay_s, error) : TW_OK;
    if (status == TW_OK)
        *chains = created;
    else
        tw_chains_destroy(created);
    return status;
}

void tw_chains_destroy(tw_chains *chains)
{
    if (!chains)
        return;
    for (size_t i = 0; i < chains->pool.count; i++) {
        tw_voice_destroy(chains->pool.items[i].voice);
        tw_binaural_destroy(chains->pool.items[i].binaural);
    }
    free(chains->pool.items);
    free(chains);
}

static bool is_idle(const chain *path)
{
    return path->drain_frames <= 0;
}

/* The place of the chain that has been following this arrival, or else of an idle one, or else the
 * count. */
static size_t place_for(const tw_chains *chains, const tw_arrival *arrival)
{
    size_t count = chains->pool.count, idle = count;
    if (chains->options.has_direct && arrival->id == TW_DIRECT_ID)
        return 0;
    for (size_t i = chains->options.has_direct; i < count; i++) {
        const chain *path = &chains->pool.items[i];
        if (arrival->delay_s > path->longest_delay_s)
            continue;
        if (is_idle(path))
            idle = i;
        else if (path->id == arrival->id)
            return i;
    }
    return idle;
}

/* The whole of its delay line must fall silent, since its next arrival may read from any of it. */
static int64_t frames_to_drain(const tw_chains *chains, const chain *path)
{
    const tw_voice_options *options = &chains->options.voice;
    return llround((path->longest_delay_s + EARS_RING_S) * options->rate_hz) +
           (int64_t)(tw_voice_tail_frames(path->voice) + options->block_frames);
}

tw_status tw_chains_aim(tw_chains *chains, const tw_arrival *arrivals, size_t count, double yaw_deg,
                        tw_error *error)
{
    for (size_t i = 0; i < chains->pool.count; i++)
        chains->pool.items[i].is_wanted = false;
    for (const tw_arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        size_t place = place_for(chains, arrival);
        if (place == chains->pool.count)
            TW_TRY(add_chain(chains, 2 * arrival->delay_s + SPARE_DELAY_S, error));
        chain *path = &chains->pool.items[place];
        if (is_idle(path)) {
            tw_voice_restart(path->voice);
            path->id = arrival->id;
            path->gate = chains->is_aimed ? 0 : 1;
        }
        path->is_wanted = true;
        path->drain_frames = frames_to_drain(chains, path);
        tw_voice_set_target(path->voice, arrival);
    }
    chains->is_aimed = true;
    chains->yaw_deg = yaw_deg;
    return TW_OK;
}

static void pass_gate(const tw_voice_options *options, chain *path, float *samples)
{
    double from = path->gate, step = (double)options->block_frames / (FADE_S * options->rate_hz);
    path->gate = tw_clamp(path->is_wanted ? from + step : from - step, 0, 1);
    if (from < 1 || path->gate < 1)
        tw_apply_gain(samples, options->block_frames, from, path->gate);
    if (from == 0 && !path->is_wanted)
        path->drain_frames -= (int64_t)options->block_frames;
}

static void mix_chain(tw_chains *chains, chain *path, const float *dry, tw_mix *mix)
{
    size_t frames = chains->options.voice.block_frames;
    float *wet[TW_EARS] = {chains->wet, chains->wet + frames};
    memcpy(wet[0], dry, frames * sizeof *dry);
    pass_gate(&chains->options.voice, path, wet[0]);
    tw_voice_process(path->voice, wet[0], wet[0]);
    if (path->binaural) {
        tw_binaural_set_direction(
            path->binaural, tw_turn(tw_voice_direction(path->voice), -tw_radians(chains->yaw_deg)));
        tw_binaural_process(path->binaural, wet[0], wet[TW_LEFT_EAR], wet[TW_RIGHT_EAR]);
    }
    tw_mix_add(mix, chains->wet, path->binaural ? TW_EARS : 1, frames);
}

void tw_chains_mix(tw_chains *chains, const float *dry, tw_mix *mix)
{
    for (size_t i = 0; i < chains->pool.count; i++)
        if (!is_idle(&chains->pool.items[i]))
            mix_chain(chains, &chains->pool.items[i], dry, mix);
}

const tw_voice *tw_chains_direct_voice(const tw_chains *chains)
{
    return chains->pool.items[0].voice;
}

void tw_chains_reached(const tw_chains *chains, tw_arrivals *arrivals)
{
    arrivals->count = 0;
    for (size_t i = 0; i < chains->pool.count && arrivals->count < TW_MAX_ARRIVALS; i++) {
        const chain *path = &chains->pool.items[i];
        if (i > 0 && path->gate == 0)
            continue;
        tw_arrival *reached = &arrivals->items[arrivals->count++];
        *reached = tw_voice_reached(path->voice);
        reached->distance_gain *= path->gate;
    }
}

size_t tw_chains_count(const tw_chains *chains)
{
    return chains->pool.count;
}
