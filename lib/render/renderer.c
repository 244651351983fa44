#include "render/renderer.h"

#include "render/distance.h"
#include "render/player.h"

#include <stdlib.h>

/* The usual blocks in one of a steady render. Longer transforms would outgrow the first cache. */
enum { STEADY_BLOCKS = 4 };

struct tw_renderer {
    tw_ensemble ensemble;
    int64_t end; /* the frame at which it stops */
    tw_player players[];
};

static bool scene_moves(const tw_ensemble *ensemble)
{
    return !ensemble->options.frozen && tw_selection_moves(&ensemble->selection);
}

/* Where no control ever changes, a block's length sets only its cost. A FIR's falls with the number
 * of its partitions. Reverberation and echoes keep their own time in blocks. */
static size_t choose_block_frames(const tw_ensemble *ensemble)
{
    const tw_render_options *options = &ensemble->options;
    size_t usual = tw_voice_defaults(ensemble->rate_hz, TW_FILTER_FIR).block_frames;
    bool is_steady =
        ensemble->is_settled && !options->reverb && !options->reflections && !options->hrtf;
    return is_steady ? STEADY_BLOCKS * usual : usual;
}

static tw_status create_follower(tw_ensemble *ensemble, tw_error *error)
{
    const tw_render_options *options = &ensemble->options;
    bool moves = scene_moves(ensemble);
    /* A still scene borrows and remembers nothing, so that it sounds exactly as it is traced. */
    tw_tracker_options following = {.from_s = options->frozen ? options->frozen_at_s : 0,
                                    .ignores_range = options->no_distance || ensemble->is_settled,
                                    .borrows = moves,
                                    .remembers = moves};
    return tw_tracker_create(&ensemble->selection, &following, &ensemble->follower, error);
}

static tw_status prepare_ensemble(tw_ensemble *ensemble, tw_error *error)
{
    const tw_render_options *options = &ensemble->options;
    ensemble->is_settled = !scene_moves(ensemble) && !options->tells_every_block;
    size_t frames = ensemble->block_frames = choose_block_frames(ensemble);
    ensemble->clips = (tw_clips){.rate_hz = ensemble->rate_hz, .run = ensemble->run};
    ensemble->dry = calloc((1 + 2 * TW_EARS) * frames, sizeof(float));
    if (!ensemble->dry)
        return tw_fail_memory(error);
    ensemble->heard.samples = ensemble->dry + frames;
    ensemble->open.samples = ensemble->heard.samples + TW_EARS * frames;
    TW_TRY(create_follower(ensemble, error));
    tw_reverb_options reverb = {ensemble->rate_hz, frames, options->hrtf, options->seed};
    if (options->reverb)
        TW_TRY(tw_reverb_create(&ensemble->selection, &reverb, &ensemble->reverb, error));
    return options->reflections ? tw_workspace_create(&ensemble->workspace, error) : TW_OK;
}

static tw_status prepare(tw_renderer *renderer, tw_signals *signals, tw_error *error)
{
    tw_ensemble *ensemble = &renderer->ensemble;
    tw_player *players = renderer->players;
    TW_TRY(prepare_ensemble(ensemble, error));
    for (size_t n = 0; n < ensemble->selection.source_count; n++) {
        TW_TRY(tw_player_open(&players[n], ensemble, n, signals, error));
        if (n > 0 && players[n].mirrors)
            tw_image_cache_share(players[n].mirrors, players[n - 1].mirrors);
    }
    return TW_OK;
}

tw_status tw_renderer_create(const tw_selection *selection, tw_signals *signals,
                             const tw_render_options *options, tw_run *run, tw_renderer **renderer,
                             tw_error *error)
{
    int rate_hz = tw_signals_rate_hz(signals);
    TW_TRY(tw_check_flights(options, selection, rate_hz, error));
    tw_renderer *created = calloc(1, sizeof *created + selection->source_count * sizeof(tw_player));
    if (!created)
        return tw_fail_memory(error);
    created->ensemble = (tw_ensemble){*selection, *options, run, .rate_hz = rate_hz};
    created->end = options->duration_s > 0 ? llround(options->duration_s * rate_hz) : INT64_MAX;
    tw_status status = prepare(created, signals, error);
    if (status == TW_OK)
        *renderer = created;
    else
        tw_renderer_destroy(created);
    return status;
}

void tw_renderer_destroy(tw_renderer *renderer)
{
    if (!renderer)
        return;
    tw_ensemble *ensemble = &renderer->ensemble;
    for (size_t n = 0; n < ensemble->selection.source_count; n++)
        tw_player_close(&renderer->players[n]);
    tw_clips_free(&ensemble->clips);
    tw_workspace_destroy(ensemble->workspace);
    tw_tracker_destroy(ensemble->follower);
    tw_reverb_destroy(ensemble->reverb);
    free(ensemble->dry);
    free(renderer);
}

static void warn_of_no_reverb(const tw_ensemble *ensemble)
{
    if (ensemble->reverb && !tw_reverb_has_rung(ensemble->reverb))
        tw_warn(ensemble->run, "'%s' hears no reverberation: %s",
                ensemble->selection.listeners->name,
                ensemble->selection.scene->rooms.count > 0
                    ? "it and a sounding source must both be in rooms"
                    : "it needs a sounding source and a closed space, which `probe` looks for");
}

static void warn_at_end(const tw_renderer *renderer)
{
    size_t count = renderer->ensemble.selection.source_count;
    for (size_t n = 0; n < count; n++)
        tw_player_warn_of_miss(&renderer->players[n]);
    warn_of_no_reverb(&renderer->ensemble);
    for (size_t n = 0; n < count; n++)
        tw_player_warn_of_cut(&renderer->players[n]);
}

tw_status tw_renderer_next(tw_renderer *renderer, tw_block *block, tw_error *error)
{
    tw_ensemble *ensemble = &renderer->ensemble;
    const tw_render_options *options = &ensemble->options;
    size_t wanted = ensemble->block_frames, longest = 0;
    if ((int64_t)wanted > renderer->end - ensemble->position)
        wanted = (size_t)(renderer->end - ensemble->position);

    ensemble->time_s =
        options->frozen ? options->frozen_at_s : (double)ensemble->position / ensemble->rate_hz;
    if (!ensemble->is_settled || ensemble->position == 0)
        TW_TRY(tw_tracker_advance(ensemble->follower, ensemble->time_s, error));
    for (size_t n = 0; wanted > 0 && n < ensemble->selection.source_count; n++) {
        size_t frames = 0;
        TW_TRY(tw_player_play(&renderer->players[n], wanted, &frames, error));
        longest = frames > longest ? frames : longest;
    }
    tw_mix_finish(&ensemble->heard, TW_EARS, ensemble->block_frames);
    tw_mix_finish(&ensemble->open, TW_EARS, ensemble->block_frames);

    *block = (tw_block){ensemble->heard.samples, ensemble->open.samples,
                        options->duration_s > 0 ? wanted : longest};
    ensemble->position += (int64_t)block->frames;
    if (block->frames == 0)
        warn_at_end(renderer);
    return TW_OK;
}
