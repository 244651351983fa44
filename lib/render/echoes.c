#include "render/echoes.h"

#include "base/units.h"
#include "propagation/room/tails.h"

#include <stdlib.h>
#include <string.h>

/* A faster loop is heard as one sound, and so sets things off once. */
#define SHORTEST_PERIOD_S 0.05

/* A band that a surface absorbs wholly is rendered at this, which a filter can carry. */
#define DEEPEST_LOSS_DB 60.0

/* The surfaces of one material that names a sample. */
typedef struct rattle {
    int material;
    tw_clip clip;
    double gain;
    tw_chains *chains;
} rattle;

/* One beginning of the signal. */
typedef struct onset {
    int64_t frame;
    tw_clip tail; /* of no frames if there is none */
    double tail_gain;
} onset;

/* The last choice of a tail, which took a whole probe. */
typedef struct choice {
    bool is_made;
    tw_vec3 source_at;
    double time_s;
    const tw_tail *tail; /* or NULL */
} choice;

struct tw_echoes {
    tw_echoes_options options;
    tw_clips *clips;
    tw_chains *reflected;
    TW_ARRAY(rattle) rattles;
    int64_t longest_sample; /* in frames */
    TW_ARRAY(onset) onsets; /* that still sound */
    choice chosen;
    int64_t position, next_onset;
    float block[];
};

static tw_status create_chains(const tw_echoes *echoes, tw_filter_kind filter, tw_chains **chains,
                               tw_error *error)
{
    tw_chains_options options = {echoes->options.voice, echoes->options.hrtf, .has_direct = false};
    options.voice.filter = filter;
    return tw_chains_create(&options, chains, error);
}

static tw_status add_rattle(tw_echoes *echoes, int material, tw_error *error)
{
    const tw_material_spec *spec = &echoes->options.scene->materials.items[material]->spec;
    if (!spec->sample)
        return TW_OK;
    rattle added = {material, .gain = tw_amplitude(spec->sample_gain_db)};
    TW_TRY(tw_clips_get(echoes->clips, spec->sample, &added.clip, error));
    if (added.clip.frames > echoes->longest_sample)
        echoes->longest_sample = added.clip.frames;
    if (!TW_ARRAY_RESERVE(&echoes->rattles, 1))
        return tw_fail_memory(error);
    TW_TRY(create_chains(echoes, TW_FILTER_LOWPASS, &added.chains, error));
    echoes->rattles.items[echoes->rattles.count++] = added;
    return TW_OK;
}

/* Every tail is read now, so that a fault is found before any output is begun. */
static tw_status prepare(tw_echoes *echoes, tw_error *error)
{
    const tw_echoes_options *options = &echoes->options;
    for (size_t i = 0; i < options->scene->materials.count; i++)
        TW_TRY(add_rattle(echoes, (int)i, error));
    for (size_t i = 0; i < options->source->tail_count; i++)
        TW_TRY(tw_clips_get(echoes->clips, options->source->tails[i].sample, &(tw_clip){0}, error));
    return create_chains(echoes, TW_FILTER_FIR, &echoes->reflected, error);
}

tw_status tw_echoes_create(const tw_echoes_options *options, tw_clips *clips, tw_echoes **echoes,
                           tw_error *error)
{
    tw_echoes *created = calloc(1, sizeof *created + options->voice.block_frames * sizeof(float));
    if (!created)
        return tw_fail_memory(error);
    created->options = *options;
    created->clips = clips;
    created->next_onset = options->start;
    tw_status status = prepare(created, error);
    if (status == TW_OK)
        *echoes = created;
    else
        tw_echoes_destroy(created);
    return status;
}

void tw_echoes_destroy(tw_echoes *echoes)
{
    if (!echoes)
        return;
    tw_chains_destroy(echoes->reflected);
    for (size_t i = 0; i < echoes->rattles.count; i++)
        tw_chains_destroy(echoes->rattles.items[i].chains);
    free(echoes->rattles.items);
    free(echoes->onsets.items);
    free(echoes);
}

static bool is_silent(const tw_spectrum *spectrum)
{
    for (int i = 0; i < spectrum->bands.count; i++)
        if (spectrum->tau[i] > 0)
            return false;
    return true;
}

tw_status tw_echoes_aim(tw_echoes *echoes, const tw_reflections *reflections, double yaw_deg,
                        tw_error *error)
{
    const tw_reflection *first = reflections->items, *end = first + reflections->count;
    tw_arrival arrivals[TW_MAX_REFLECTIONS];
    size_t count = 0;
    for (const tw_reflection *reflection = first; reflection < end; reflection++) {
        if (is_silent(&reflection->arrival.spectrum))
            continue;
        arrivals[count] = reflection->arrival;
        tw_spectrum_cap(&arrivals[count++].spectrum, DEEPEST_LOSS_DB);
    }
    TW_TRY(tw_chains_aim(echoes->reflected, arrivals, count, yaw_deg, error));

    for (size_t i = 0; i < echoes->rattles.count; i++) {
        const rattle *surfaces = &echoes->rattles.items[i];
        count = 0;
        for (const tw_reflection *reflection = first; reflection < end; reflection++)
            if (reflection->tag.material == surfaces->material)
                arrivals[count++] = reflection->arrival;
        TW_TRY(tw_chains_aim(surfaces->chains, arrivals, count, yaw_deg, error));
    }
    return TW_OK;
}

static void forget_ended(tw_echoes *echoes)
{
    size_t kept = 0;
    for (size_t i = 0; i < echoes->onsets.count; i++) {
        onset begun = echoes->onsets.items[i];
        int64_t age = echoes->position - begun.frame;
        if (age < begun.tail.frames || age < echoes->longest_sample)
            echoes->onsets.items[kept++] = begun;
    }
    echoes->onsets.count = kept;
}

static tw_status choose_tail(choice *last, const tw_query *query, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    if (last->is_made && tw_distance(last->source_at, pose->source_at) == 0 &&
        !tw_scene_doors_differ(pose->scene, last->time_s, pose->time_s))
        return TW_OK;
    *last = (choice){true, pose->source_at, pose->time_s, NULL};
    return tw_choose_tail(query, &(tw_space){0}, &last->tail, error);
}

static tw_status set_off(tw_echoes *echoes, const tw_query *query, tw_error *error)
{
    onset begun = {.frame = echoes->next_onset};
    if (echoes->options.source->tail_count > 0)
        TW_TRY(choose_tail(&echoes->chosen, query, error));
    const tw_tail *tail = echoes->chosen.tail;
    if (tail) {
        TW_TRY(tw_clips_get(echoes->clips, tail->sample, &begun.tail, error));
        begun.tail_gain = tw_amplitude(tail->gain_db);
    }
    return TW_ARRAY_PUSH(&echoes->onsets, begun) ? TW_OK : tw_fail_memory(error);
}

tw_status tw_echoes_advance(tw_echoes *echoes, const tw_query *query, int64_t position,
                            tw_error *error)
{
    const tw_echoes_options *options = &echoes->options;
    bool repeats = (double)options->period >= SHORTEST_PERIOD_S * options->voice.rate_hz;
    echoes->position = position;
    forget_ended(echoes);
    while (echoes->next_onset < position + (int64_t)options->voice.block_frames) {
        TW_TRY(set_off(echoes, query, error));
        echoes->next_onset = repeats ? echoes->next_onset + options->period : INT64_MAX;
    }
    return TW_OK;
}

bool tw_echoes_ring(const tw_echoes *echoes)
{
    return echoes->onsets.count > 0;
}

const float *tw_echoes_mix(tw_echoes *echoes, const float *dry, tw_mix *mix)
{
    size_t frames = echoes->options.voice.block_frames;
    const onset *onsets = echoes->onsets.items;
    tw_chains_mix(echoes->reflected, dry, mix);
    for (size_t n = 0; n < echoes->rattles.count; n++) {
        const rattle *surfaces = &echoes->rattles.items[n];
        memset(echoes->block, 0, frames * sizeof *echoes->block);
        for (size_t i = 0; i < echoes->onsets.count; i++)
            tw_clip_add(&surfaces->clip, echoes->position - onsets[i].frame, surfaces->gain,
                        echoes->block, frames);
        tw_chains_mix(surfaces->chains, echoes->block, mix);
    }

    memcpy(echoes->block, dry, frames * sizeof *dry);
    for (size_t i = 0; i < echoes->onsets.count; i++)
        tw_clip_add(&onsets[i].tail, echoes->position - onsets[i].frame, onsets[i].tail_gain,
                    echoes->block, frames);
    return echoes->block;
}
