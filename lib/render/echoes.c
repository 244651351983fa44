#include "render/echoes.h"

#include "base/units.h"
#include "propagation/room/tails.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A faster loop is heard as one sound, and so triggers only once. */
#define SHORTEST_PERIOD_S 0.05

/* A band that a surface absorbs wholly is rendered at this, which a filter can carry. */
#define DEEPEST_LOSS_DB 60.0

/* The sample that one material plays, and the voices of the reflections off that material. */
typedef struct surface_sample {
    int material;
    tw_clip clip;
    double gain;
    tw_voice_pool *pool;
} surface_sample;

/* One start of the source's signal, which starts the samples and a tail. */
typedef struct trigger {
    int64_t frame;
    tw_clip tail; /* of no frames if there is none */
    double tail_gain;
} trigger;

/* The last choice of a tail is cached, since making it takes a whole probe of the space. */
typedef struct tail_choice {
    bool is_made;
    tw_vec3 source_at;
    double time_s;
    const tw_tail *tail; /* or NULL */
} tail_choice;

struct tw_echoes {
    tw_echoes_options options;
    tw_clips *clips;
    tw_voice_pool *reflected;
    TW_ARRAY(surface_sample) samples;
    int64_t longest_sample;     /* in frames */
    TW_ARRAY(trigger) triggers; /* that still sound */
    tail_choice chosen;
    int64_t position, next_trigger;
    float block[];
};

static tw_status create_pool(const tw_echoes *echoes, tw_filter_kind filter, tw_voice_pool **pool,
                             tw_error *error)
{
    tw_voice_pool_options options = {echoes->options.voice, echoes->options.hrtf,
                                     .has_direct = false};
    options.voice.filter = filter;
    return tw_voice_pool_create(&options, pool, error);
}

static tw_status add_surface_sample(tw_echoes *echoes, int material, tw_error *error)
{
    const tw_material_spec *spec = &echoes->options.scene->materials.items[material]->spec;
    if (!spec->sample)
        return TW_OK;
    surface_sample added = {material, .gain = tw_amplitude(spec->sample_gain_db)};
    TW_TRY(tw_clips_get(echoes->clips, spec->sample, &added.clip, error));
    if (added.clip.frames > echoes->longest_sample)
        echoes->longest_sample = added.clip.frames;
    if (!TW_ARRAY_RESERVE(&echoes->samples, 1))
        return tw_fail_memory(error);
    TW_TRY(create_pool(echoes, TW_FILTER_LOWPASS, &added.pool, error));
    echoes->samples.items[echoes->samples.count++] = added;
    return TW_OK;
}

/* Every tail is read now, so that a fault is found before any output is begun. */
static tw_status prepare(tw_echoes *echoes, tw_error *error)
{
    const tw_echoes_options *options = &echoes->options;
    for (size_t i = 0; i < options->scene->materials.count; i++)
        TW_TRY(add_surface_sample(echoes, (int)i, error));
    for (size_t i = 0; i < options->source->tail_count; i++)
        TW_TRY(tw_clips_get(echoes->clips, options->source->tails[i].sample, &(tw_clip){0}, error));
    return create_pool(echoes, TW_FILTER_FIR, &echoes->reflected, error);
}

tw_status tw_echoes_create(const tw_echoes_options *options, tw_clips *clips, tw_echoes **echoes,
                           tw_error *error)
{
    tw_echoes *created = calloc(1, sizeof *created + options->voice.block_frames * sizeof(float));
    if (!created)
        return tw_fail_memory(error);
    created->options = *options;
    created->clips = clips;
    created->next_trigger = options->start;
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
    tw_voice_pool_destroy(echoes->reflected);
    for (size_t i = 0; i < echoes->samples.count; i++)
        tw_voice_pool_destroy(echoes->samples.items[i].pool);
    free(echoes->samples.items);
    free(echoes->triggers.items);
    free(echoes);
}

static bool is_silent(const tw_spectrum *spectrum)
{
    for (int i = 0; i < spectrum->bands.count; i++)
        if (spectrum->tau[i] > 0)
            return false;
    return true;
}

tw_status tw_echoes_set_targets(tw_echoes *echoes, const tw_reflections *reflections,
                                double yaw_deg, tw_error *error)
{
    assert(reflections->count <= TW_MAX_REFLECTIONS);
    const tw_reflection *first = reflections->items, *end = first + reflections->count;
    tw_arrival arrivals[TW_MAX_REFLECTIONS];
    size_t count = 0;
    for (const tw_reflection *reflection = first; reflection < end; reflection++) {
        if (is_silent(&reflection->arrival.spectrum))
            continue;
        arrivals[count] = reflection->arrival;
        tw_spectrum_cap(&arrivals[count++].spectrum, DEEPEST_LOSS_DB);
    }
    TW_TRY(tw_voice_pool_set_targets(echoes->reflected, arrivals, count, yaw_deg, error));

    for (size_t i = 0; i < echoes->samples.count; i++) {
        const surface_sample *sample = &echoes->samples.items[i];
        count = 0;
        for (const tw_reflection *reflection = first; reflection < end; reflection++)
            if (reflection->tag.material == sample->material)
                arrivals[count++] = reflection->arrival;
        TW_TRY(tw_voice_pool_set_targets(sample->pool, arrivals, count, yaw_deg, error));
    }
    return TW_OK;
}

static void remove_ended(tw_echoes *echoes)
{
    size_t kept = 0;
    for (size_t i = 0; i < echoes->triggers.count; i++) {
        trigger fired = echoes->triggers.items[i];
        int64_t age = echoes->position - fired.frame;
        if (age < fired.tail.frames || age < echoes->longest_sample)
            echoes->triggers.items[kept++] = fired;
    }
    echoes->triggers.count = kept;
}

static tw_status choose_tail(tail_choice *last, const tw_query *query, tw_error *error)
{
    const tw_pose *pose = &query->pose;
    if (last->is_made && tw_distance(last->source_at, pose->source_at) == 0 &&
        !tw_scene_doors_differ(pose->scene, last->time_s, pose->time_s))
        return TW_OK;
    *last = (tail_choice){true, pose->source_at, pose->time_s, NULL};
    return tw_choose_tail(query, &(tw_space){0}, &last->tail, error);
}

static tw_status fire_trigger(tw_echoes *echoes, const tw_query *query, tw_error *error)
{
    trigger fired = {.frame = echoes->next_trigger};
    if (echoes->options.source->tail_count > 0)
        TW_TRY(choose_tail(&echoes->chosen, query, error));
    const tw_tail *tail = echoes->chosen.tail;
    if (tail) {
        TW_TRY(tw_clips_get(echoes->clips, tail->sample, &fired.tail, error));
        fired.tail_gain = tw_amplitude(tail->gain_db);
    }
    return TW_ARRAY_PUSH(&echoes->triggers, fired) ? TW_OK : tw_fail_memory(error);
}

tw_status tw_echoes_advance(tw_echoes *echoes, const tw_query *query, int64_t position,
                            tw_error *error)
{
    const tw_echoes_options *options = &echoes->options;
    bool repeats = (double)options->period >= SHORTEST_PERIOD_S * options->voice.rate_hz;
    echoes->position = position;
    remove_ended(echoes);
    while (echoes->next_trigger < position + (int64_t)options->voice.block_frames) {
        TW_TRY(fire_trigger(echoes, query, error));
        echoes->next_trigger = repeats ? echoes->next_trigger + options->period : INT64_MAX;
    }
    return TW_OK;
}

bool tw_echoes_are_playing(const tw_echoes *echoes)
{
    return echoes->triggers.count > 0;
}

const float *tw_echoes_mix(tw_echoes *echoes, const float *dry, tw_mix *mix)
{
    size_t frames = echoes->options.voice.block_frames;
    const trigger *triggers = echoes->triggers.items;
    tw_voice_pool_mix(echoes->reflected, dry, mix);
    for (size_t n = 0; n < echoes->samples.count; n++) {
        const surface_sample *sample = &echoes->samples.items[n];
        memset(echoes->block, 0, frames * sizeof *echoes->block);
        for (size_t i = 0; i < echoes->triggers.count; i++)
            tw_clip_add(&sample->clip, echoes->position - triggers[i].frame, sample->gain,
                        echoes->block, frames);
        tw_voice_pool_mix(sample->pool, echoes->block, mix);
    }

    memcpy(echoes->block, dry, frames * sizeof *dry);
    for (size_t i = 0; i < echoes->triggers.count; i++)
        tw_clip_add(&triggers[i].tail, echoes->position - triggers[i].frame, triggers[i].tail_gain,
                    echoes->block, frames);
    return echoes->block;
}
