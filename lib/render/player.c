#include "render/player.h"

#include "base/units.h"
#include "propagation/interference.h"
#include "propagation/models/model.h"
#include "render/distance.h"

#include <string.h>

/* A filter that misses its target by more than this deserves a warning. */
#define NOTABLE_MISS_DB 0.1

static tw_voice_options voice_options(const tw_player *player)
{
    const tw_settings *settings = &player->source->settings;
    tw_voice_options options =
        tw_voice_defaults(player->ensemble->rate_hz, tw_model_of(settings)->filter);
    options.block_frames = player->ensemble->block_frames;
    options.compensate = settings->compensate;
    options.louder_s = settings->louder_s;
    options.quieter_s = settings->quieter_s;
    return options;
}

static tw_status create_chains(tw_player *player, tw_error *error)
{
    const tw_ensemble *ensemble = player->ensemble;
    const tw_render_options *options = &ensemble->options;
    tw_voice_options voice = voice_options(player);
    voice.longest_delay_s = tw_longest_flight_s(options, &ensemble->selection, player->source);
    if (ensemble->reverb)
        TW_TRY(tw_reverb_add(ensemble->reverb, player->place, &voice, error));

    tw_chains_options chains = {voice, options->hrtf, .has_direct = true};
    TW_TRY(tw_chains_create(&chains, &player->heard, error));
    chains.voice.filter = TW_FILTER_LOWPASS; /* the cheapest, as it will never be used */
    return options->with_open ? tw_chains_create(&chains, &player->open, error) : TW_OK;
}

static tw_status create_echoes(tw_player *player, int64_t period, tw_error *error)
{
    tw_ensemble *ensemble = player->ensemble;
    tw_echoes_options options = {.scene = ensemble->selection.scene,
                                 .source = player->source,
                                 .voice = voice_options(player),
                                 .hrtf = ensemble->options.hrtf,
                                 .start = player->start,
                                 .period = period > 0 ? period : 0};
    TW_TRY(tw_image_cache_create(&player->mirrors, error));
    return tw_echoes_create(&options, &ensemble->clips, &player->echoes, error);
}

tw_status tw_player_open(tw_player *player, tw_ensemble *ensemble, size_t place,
                         tw_signals *signals, tw_error *error)
{
    const tw_render_options *options = &ensemble->options;
    const tw_source *source = &ensemble->selection.sources[place];
    *player =
        (tw_player){ensemble, place, source,
                    .start = options->frozen ? 0 : llround(source->start_s * ensemble->rate_hz)};
    bool loops = source->loops && options->duration_s > 0;
    TW_TRY(tw_signals_play(signals, place, loops, &player->signal, error));
    TW_TRY(create_chains(player, error));
    if (!options->reflections)
        return TW_OK;
    return create_echoes(player, loops ? tw_signals_frames(signals, place) : 0, error);
}

void tw_player_close(tw_player *player)
{
    tw_stream_close(player->signal);
    tw_chains_destroy(player->heard);
    tw_chains_destroy(player->open);
    tw_image_cache_destroy(player->mirrors);
    tw_echoes_destroy(player->echoes);
}

static tw_status aim(const tw_player *player, const tw_pose *pose, tw_chains *chains,
                     tw_arrival *arrivals, size_t count, tw_error *error)
{
    tw_adjust_arrivals(&player->ensemble->options, pose, arrivals, count);
    return tw_chains_aim(chains, arrivals, count, pose->yaw_deg, error);
}

static tw_status aim_echoes(const tw_player *player, const tw_pose *pose, tw_reflections *found,
                            tw_error *error)
{
    for (size_t i = 0; i < found->count; i++)
        tw_adjust_arrivals(&player->ensemble->options, pose, &found->items[i].arrival, 1);
    return tw_echoes_aim(player->echoes, found, pose->yaw_deg, error);
}

/* A room is excited before distance. */
static tw_status aim_reverb(const tw_player *player, const tw_pose *pose, tw_arrival direct,
                            const tw_reflections *reflected, tw_error *error)
{
    direct.distance_gain = 1;
    tw_adjust_arrivals(&player->ensemble->options, pose, &direct, 1);
    return tw_reverb_aim(player->ensemble->reverb, player->place, pose, &direct, reflected, error);
}

static void tell(const tw_player *player, const tw_tracked *followed)
{
    const tw_render_options *options = &player->ensemble->options;
    tw_answer answer = {.filter = tw_model_of(&player->source->settings)->filter,
                        .rays = followed->rays,
                        .occlusion = NAN};
    tw_chains_reached(player->heard, &answer.arrivals);
    options->on_answer(options->user, &followed->pose, &answer);
}

static tw_status follow(const tw_player *player, tw_error *error)
{
    const tw_ensemble *ensemble = player->ensemble;
    tw_tracked followed;
    TW_TRY(tw_tracker_ask(ensemble->follower, player->place, &followed, error));
    const tw_pose *pose = &followed.pose;
    if (followed.is_off_map)
        tw_warn(ensemble->run,
                "'%s' goes off the soundmap of '%s', and there hears what `soundmap_outside` says",
                ensemble->selection.listeners->name, pose->source->name);
    tw_arrivals *arrivals = &followed.arrivals;
    if (arrivals->count == 0)
        return TW_OK;
    tw_reflections found;
    found.count = 0;
    if (player->mirrors)
        TW_TRY(tw_image_cache_find(player->mirrors,
                                   &(tw_query){.pose = *pose, .workspace = ensemble->workspace},
                                   &found, error));
    if (ensemble->reverb)
        TW_TRY(aim_reverb(player, pose, tw_arrivals_as_one(arrivals), &found, error));
    TW_TRY(aim(player, pose, player->heard, arrivals->items, arrivals->count, error));
    if (player->echoes)
        TW_TRY(aim_echoes(player, pose, &found, error));
    if (player->open) {
        tw_arrival straight = tw_free_field(pose);
        TW_TRY(aim(player, pose, player->open, &straight, 1, error));
    }
    if (ensemble->options.on_answer)
        tell(player, &followed);
    return TW_OK;
}

/* `frames` of the block pass before the source falls silent for good. */
static tw_status follow_if_sounding(const tw_player *player, size_t frames, tw_error *error)
{
    const tw_ensemble *ensemble = player->ensemble;
    if (ensemble->is_settled)
        return ensemble->position == 0 ? follow(player, error) : TW_OK;
    if (frames == 0)
        tw_tracker_end(ensemble->follower, player->place);
    else if (ensemble->position + (int64_t)frames > player->start)
        return follow(player, error);
    return TW_OK;
}

static tw_status advance_echoes(const tw_player *player, tw_error *error)
{
    const tw_ensemble *ensemble = player->ensemble;
    const tw_selection *selection = &ensemble->selection;
    tw_query query = {.pose = tw_scene_pose(selection->scene, player->source, selection->listeners,
                                            ensemble->time_s),
                      .workspace = ensemble->workspace};
    return tw_echoes_advance(player->echoes, &query, ensemble->position, error);
}

/* Whether a sample or a tail of the source has yet to end. */
static bool rings(const tw_player *player)
{
    return player->echoes && tw_echoes_ring(player->echoes);
}

static tw_status read_dry(const tw_player *player, size_t wanted, size_t *frames, tw_error *error)
{
    const tw_ensemble *ensemble = player->ensemble;
    int64_t until_start = player->start - ensemble->position;
    size_t silent = (size_t)tw_clamp((double)until_start, 0, (double)wanted), got = 0;
    memset(ensemble->dry, 0, ensemble->block_frames * sizeof *ensemble->dry);
    if (silent < wanted)
        TW_TRY(
            tw_stream_read(player->signal, ensemble->dry + silent, wanted - silent, &got, error));
    *frames = silent + got;
    return TW_OK;
}

/* Everything that is made of the source's block of `dry`. */
static void mix(const tw_player *player)
{
    tw_ensemble *ensemble = player->ensemble;
    const float *dry = ensemble->dry;
    const float *sent = player->echoes ? tw_echoes_mix(player->echoes, dry, &ensemble->heard) : dry;
    tw_chains_mix(player->heard, sent, &ensemble->heard);
    if (ensemble->reverb)
        tw_reverb_mix(ensemble->reverb, player->place, dry, &ensemble->heard);
    if (player->open)
        tw_chains_mix(player->open, dry, &ensemble->open);
}

tw_status tw_player_play(tw_player *player, size_t wanted, size_t *frames, tw_error *error)
{
    TW_TRY(read_dry(player, wanted, frames, error));
    if (player->echoes)
        TW_TRY(advance_echoes(player, error));
    size_t sounding = rings(player) ? player->ensemble->block_frames : *frames;
    TW_TRY(follow_if_sounding(player, sounding, error));
    mix(player);
    return TW_OK;
}

void tw_player_warn_of_miss(const tw_player *player)
{
    const tw_ensemble *ensemble = player->ensemble;
    tw_voice_miss miss = tw_voice_worst_miss(tw_chains_direct_voice(player->heard));
    if (fabs(miss.error_db) > NOTABLE_MISS_DB)
        tw_warn(ensemble->run,
                "the filter cannot carry the loss from '%s' to '%s', and is %+.1f dB off at %g Hz",
                player->source->name, ensemble->selection.listeners->name, miss.error_db,
                miss.band_hz);
}

void tw_player_warn_of_cut(const tw_player *player)
{
    if (player->ensemble->options.duration_s == 0 && rings(player))
        tw_warn(player->ensemble->run,
                "a sample or tail of '%s' is cut off where the signal ends; to hear it out, "
                "give --duration, and the source `loop: false`",
                player->source->name);
}
