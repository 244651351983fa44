#include "render/renderer.h"

#include "base/units.h"
#include "propagation/interference.h"
#include "propagation/model.h"
#include "render/chains.h"
#include "render/echoes.h"
#include "render/follower.h"
#include "render/reverb.h"

#include <stdlib.h>
#include <string.h>

/* A filter that misses its target by more than this deserves a warning. */
#define NOTABLE_MISS_DB 0.1

/* A delay line this long takes 12 MB at 48 kHz, and sound has gone 20 km. */
#define LONGEST_FLIGHT_S 60.0

/* Of all the sources together. Their delay lines then take at most 400 MB. */
#define MOST_FRAMES_IN_FLIGHT 50e6

/* The usual blocks in one of a steady render. Longer transforms would outgrow the first cache. */
enum { STEADY_BLOCKS = 4 };

typedef struct player {
    const tw_source *source;
    tw_stream *signal;
    int64_t start;           /* the frame at which it begins */
    tw_chains *heard, *open; /* `open` may be NULL */
    tw_mirrors *mirrors;     /* these two are NULL without reflections */
    tw_echoes *echoes;
} player;

struct tw_renderer {
    tw_selection selection;
    tw_render_options options;
    tw_run *run;
    int rate_hz;
    size_t block_frames;
    int64_t position, end;
    bool is_settled; /* every source is followed once, in the first block */
    tw_follower *follower;
    tw_workspace *workspace; /* for reflections */
    tw_clips clips;
    player *players;
    tw_reverb *reverb; /* or NULL */
    float *dry;        /* a block */
    tw_mix heard, open;
    tw_arena arena;
};

/* The distance between two points that move in straight lines is greatest at a key of one. */
static double farthest_m(const tw_track *a, const tw_track *b)
{
    double farthest = 0;
    for (const tw_key *key = a->keys; key < a->keys + a->count; key++)
        farthest = fmax(farthest, tw_distance(key->value, tw_track_point(b, key->at)));
    for (const tw_key *key = b->keys; key < b->keys + b->count; key++)
        farthest = fmax(farthest, tw_distance(key->value, tw_track_point(a, key->at)));
    return farthest;
}

static bool has_flight(const tw_renderer *renderer)
{
    return !renderer->options.no_distance && !renderer->options.frozen;
}

static tw_voice_options voice_options(const tw_renderer *renderer, const tw_settings *settings)
{
    tw_voice_options options = tw_voice_defaults(renderer->rate_hz, tw_model_of(settings)->filter);
    options.block_frames = renderer->block_frames;
    options.compensate = settings->compensate;
    options.louder_s = settings->louder_s;
    options.quieter_s = settings->quieter_s;
    return options;
}

static tw_status check_flights(const tw_renderer *renderer, tw_error *error)
{
    const tw_selection *selection = &renderer->selection;
    double total_s = 0, most_s = MOST_FRAMES_IN_FLIGHT / renderer->rate_hz;
    for (size_t n = 0; has_flight(renderer) && n < selection->source_count; n++) {
        const tw_source *source = &selection->sources[n];
        double distance_m = farthest_m(&source->position, &selection->listeners->position),
               flight_s = distance_m / source->settings.speed_of_sound_m_s;
        if (flight_s > LONGEST_FLIGHT_S)
            return tw_fail(
                error,
                "source '%s' is %.0f m from the listener, more than the limit of %g s of "
                "flight; positions are in metres",
                source->name, distance_m, LONGEST_FLIGHT_S);
        total_s += flight_s;
    }
    if (total_s <= most_s)
        return TW_OK;
    return tw_fail(
        error,
        "the sources' times of flight add up to %.0f s, more than the limit of %.0f s at "
        "%d Hz; render fewer at a time with --source, or give --no-distance",
        total_s, most_s, renderer->rate_hz);
}

static tw_status create_chains(const tw_renderer *renderer, player *playing, tw_error *error)
{
    const tw_source *source = playing->source;
    const tw_settings *settings = &source->settings;
    tw_voice_options options = voice_options(renderer, settings);
    double distance_m = farthest_m(&source->position, &renderer->selection.listeners->position);
    if (has_flight(renderer))
        options.longest_delay_s = distance_m / settings->speed_of_sound_m_s;
    if (renderer->reverb)
        TW_TRY(tw_reverb_add(renderer->reverb, playing - renderer->players, &options, error));

    tw_chains_options chains = {options, renderer->options.hrtf, .has_direct = true};
    TW_TRY(tw_chains_create(&chains, &playing->heard, error));
    chains.voice.filter = TW_FILTER_LOWPASS; /* the cheapest, as it will never be used */
    return renderer->options.with_open ? tw_chains_create(&chains, &playing->open, error) : TW_OK;
}

static tw_status create_echoes(tw_renderer *renderer, player *playing, int64_t period,
                               tw_error *error)
{
    if (!renderer->workspace)
        TW_TRY(tw_workspace_create(&renderer->workspace, error));
    tw_echoes_options options = {.scene = renderer->selection.scene,
                                 .source = playing->source,
                                 .voice = voice_options(renderer, &playing->source->settings),
                                 .hrtf = renderer->options.hrtf,
                                 .start = playing->start,
                                 .period = period > 0 ? period : 0};
    TW_TRY(tw_mirrors_create(&playing->mirrors, error));
    if (playing > renderer->players)
        tw_mirrors_borrow(playing->mirrors, playing[-1].mirrors);
    return tw_echoes_create(&options, &renderer->clips, &playing->echoes, error);
}

static bool scene_moves(const tw_renderer *renderer)
{
    return !renderer->options.frozen && tw_selection_moves(&renderer->selection);
}

/* Where no control ever changes, a block's length sets only its cost. A FIR's falls with the number
 * of its partitions. Reverberation and echoes keep their own time in blocks. */
static size_t choose_block_frames(const tw_renderer *renderer)
{
    const tw_render_options *options = &renderer->options;
    size_t usual = tw_voice_defaults(renderer->rate_hz, TW_FILTER_FIR).block_frames;
    bool is_steady =
        renderer->is_settled && !options->reverb && !options->reflections && !options->hrtf;
    return is_steady ? STEADY_BLOCKS * usual : usual;
}

static tw_status create_follower(tw_renderer *renderer, tw_error *error)
{
    const tw_render_options *options = &renderer->options;
    bool moves = scene_moves(renderer);
    /* A still scene borrows and remembers nothing, so that it sounds exactly as it is traced. */
    tw_follower_options following = {.from_s = options->frozen ? options->frozen_at_s : 0,
                                     .ignores_range = options->no_distance || renderer->is_settled,
                                     .borrows = moves,
                                     .remembers = moves};
    return tw_follower_create(&renderer->selection, &following, &renderer->follower, error);
}

static tw_status prepare(tw_renderer *renderer, tw_signals *signals, tw_error *error)
{
    const tw_render_options *options = &renderer->options;
    TW_TRY(check_flights(renderer, error));
    renderer->is_settled = !scene_moves(renderer) && !options->tells_every_block;
    size_t frames = renderer->block_frames = choose_block_frames(renderer);
    renderer->clips = (tw_clips){.rate_hz = renderer->rate_hz, .run = renderer->run};
    renderer->end =
        options->duration_s > 0 ? llround(options->duration_s * renderer->rate_hz) : INT64_MAX;
    renderer->dry = tw_arena_alloc(&renderer->arena, (1 + 2 * TW_EARS) * frames, sizeof(float));
    renderer->players =
        tw_arena_alloc(&renderer->arena, renderer->selection.source_count, sizeof(player));
    if (!renderer->dry || !renderer->players)
        return tw_fail_memory(error);
    renderer->heard.samples = renderer->dry + frames;
    renderer->open.samples = renderer->heard.samples + TW_EARS * frames;
    TW_TRY(create_follower(renderer, error));
    tw_reverb_options reverb = {renderer->rate_hz, frames, options->hrtf, options->seed};
    if (options->reverb)
        TW_TRY(tw_reverb_create(&renderer->selection, &reverb, &renderer->reverb, error));

    for (size_t n = 0; n < renderer->selection.source_count; n++) {
        player *playing = &renderer->players[n];
        const tw_source *source = playing->source = &renderer->selection.sources[n];
        playing->start = options->frozen ? 0 : llround(source->start_s * renderer->rate_hz);
        bool loops = source->loops && options->duration_s > 0;
        TW_TRY(tw_signals_play(signals, n, loops, &playing->signal, error));
        TW_TRY(create_chains(renderer, playing, error));
        if (options->reflections)
            TW_TRY(
                create_echoes(renderer, playing, loops ? tw_signals_frames(signals, n) : 0, error));
    }
    return TW_OK;
}

tw_status tw_renderer_create(const tw_selection *selection, tw_signals *signals,
                             const tw_render_options *options, tw_run *run, tw_renderer **renderer,
                             tw_error *error)
{
    tw_renderer *created = malloc(sizeof *created);
    if (!created)
        return tw_fail_memory(error);
    *created = (tw_renderer){*selection, *options, run, .rate_hz = tw_signals_rate_hz(signals)};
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
    for (size_t n = 0; renderer->players && n < renderer->selection.source_count; n++) {
        tw_stream_close(renderer->players[n].signal);
        tw_chains_destroy(renderer->players[n].heard);
        tw_chains_destroy(renderer->players[n].open);
        tw_mirrors_destroy(renderer->players[n].mirrors);
        tw_echoes_destroy(renderer->players[n].echoes);
    }
    tw_clips_free(&renderer->clips);
    tw_workspace_destroy(renderer->workspace);
    tw_follower_destroy(renderer->follower);
    tw_reverb_destroy(renderer->reverb);
    tw_arena_free(&renderer->arena);
    free(renderer);
}

/* Without the flight or the distance of the straight line, an arrival keeps what it has beyond. */
static void adjust(const tw_renderer *renderer, const tw_pose *pose, tw_arrival *arrivals,
                   size_t count)
{
    tw_arrival straight = tw_free_field(pose);
    for (tw_arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        if (renderer->options.no_distance && straight.distance_gain > 0)
            arrival->distance_gain /= straight.distance_gain;
        else if (renderer->options.no_distance) /* beyond the end of `attenuation`: by 1/r */
            arrival->distance_gain =
                arrival->delay_s > straight.delay_s ? straight.delay_s / arrival->delay_s : 1;
        arrival->distance_gain *= tw_amplitude(pose->source->gain_db);
        if (!has_flight(renderer))
            arrival->delay_s = fmax(arrival->delay_s - straight.delay_s, 0);
    }
}

static tw_status aim(const tw_renderer *renderer, const tw_pose *pose, tw_chains *chains,
                     tw_arrival *arrivals, size_t count, tw_error *error)
{
    adjust(renderer, pose, arrivals, count);
    return tw_chains_aim(chains, arrivals, count, pose->yaw_deg, error);
}

static tw_status reflect(const tw_renderer *renderer, const player *playing, const tw_pose *pose,
                         tw_reflections *found, tw_error *error)
{
    for (size_t i = 0; i < found->count; i++)
        adjust(renderer, pose, &found->items[i].arrival, 1);
    return tw_echoes_aim(playing->echoes, found, pose->yaw_deg, error);
}

static void tell(const tw_render_options *options, const player *playing,
                 const tw_followed *followed)
{
    tw_answer answer = {.filter = tw_model_of(&playing->source->settings)->filter,
                        .rays = followed->rays,
                        .occlusion = NAN};
    tw_chains_reached(playing->heard, &answer.arrivals);
    options->on_answer(options->user, &followed->pose, &answer);
}

/* A room is excited before distance. */
static tw_status send_to_reverb(const tw_renderer *renderer, size_t source, const tw_pose *pose,
                                tw_arrival direct, const tw_reflections *reflected, tw_error *error)
{
    direct.distance_gain = 1;
    adjust(renderer, pose, &direct, 1);
    return tw_reverb_aim(renderer->reverb, source, pose, &direct, reflected, error);
}

static tw_status follow(tw_renderer *renderer, size_t source, tw_error *error)
{
    player *playing = &renderer->players[source];
    tw_followed followed;
    TW_TRY(tw_follower_ask(renderer->follower, source, &followed, error));
    const tw_pose *pose = &followed.pose;
    if (followed.is_off_map)
        tw_warn(renderer->run,
                "'%s' goes off the soundmap of '%s', and there hears what `soundmap_outside` says",
                renderer->selection.listeners->name, pose->source->name);
    tw_arrivals *arrivals = &followed.arrivals;
    if (arrivals->count == 0)
        return TW_OK;
    tw_reflections found;
    found.count = 0;
    if (playing->mirrors)
        TW_TRY(tw_mirrors_reflect(playing->mirrors,
                                  &(tw_query){.pose = *pose, .workspace = renderer->workspace},
                                  &found, error));
    if (renderer->reverb)
        TW_TRY(send_to_reverb(renderer, source, pose, tw_arrivals_as_one(arrivals), &found, error));
    TW_TRY(aim(renderer, pose, playing->heard, arrivals->items, arrivals->count, error));
    if (playing->echoes)
        TW_TRY(reflect(renderer, playing, pose, &found, error));
    if (playing->open) {
        tw_arrival straight = tw_free_field(pose);
        TW_TRY(aim(renderer, pose, playing->open, &straight, 1, error));
    }
    if (renderer->options.on_answer)
        tell(&renderer->options, playing, &followed);
    return TW_OK;
}

/* `frames` of the block pass before the source's signal has ended. */
static tw_status follow_if_sounding(tw_renderer *renderer, size_t source, size_t frames,
                                    tw_error *error)
{
    if (renderer->is_settled)
        return renderer->position == 0 ? follow(renderer, source, error) : TW_OK;
    if (frames == 0)
        tw_follower_end(renderer->follower, source);
    else if (renderer->position + (int64_t)frames > renderer->players[source].start)
        return follow(renderer, source, error);
    return TW_OK;
}

/* A source goes on sounding through the whole block while a sample or a tail of it rings. */
static tw_status advance_echoes(const tw_renderer *renderer, const player *playing, double time_s,
                                size_t *sounding, tw_error *error)
{
    const tw_selection *selection = &renderer->selection;
    tw_query query = {
        .pose = tw_scene_pose(selection->scene, playing->source, selection->listeners, time_s),
        .workspace = renderer->workspace};
    TW_TRY(tw_echoes_advance(playing->echoes, &query, renderer->position, error));
    if (tw_echoes_ring(playing->echoes))
        *sounding = renderer->block_frames;
    return TW_OK;
}

/* Fills `dry`, and gives how much of the block passes before the source's signal has ended. */
static tw_status read_dry(tw_renderer *renderer, const player *playing, size_t wanted,
                          size_t *frames, tw_error *error)
{
    int64_t until_start = playing->start - renderer->position;
    size_t silent = (size_t)tw_clamp((double)until_start, 0, (double)wanted), got = 0;
    memset(renderer->dry, 0, renderer->block_frames * sizeof *renderer->dry);
    if (silent < wanted)
        TW_TRY(
            tw_stream_read(playing->signal, renderer->dry + silent, wanted - silent, &got, error));
    *frames = silent + got;
    return TW_OK;
}

/* Everything that is made of a source's block of `dry`. */
static void mix_player(tw_renderer *renderer, const player *playing)
{
    const float *sent = playing->echoes
                            ? tw_echoes_mix(playing->echoes, renderer->dry, &renderer->heard)
                            : renderer->dry;
    tw_chains_mix(playing->heard, sent, &renderer->heard);
    if (renderer->reverb)
        tw_reverb_mix(renderer->reverb, playing - renderer->players, renderer->dry,
                      &renderer->heard);
    if (playing->open)
        tw_chains_mix(playing->open, renderer->dry, &renderer->open);
}

static void warn_of_misses(const tw_renderer *renderer)
{
    for (size_t n = 0; n < renderer->selection.source_count; n++) {
        tw_voice_miss miss =
            tw_voice_worst_miss(tw_chains_direct_voice(renderer->players[n].heard));
        if (fabs(miss.error_db) > NOTABLE_MISS_DB)
            tw_warn(renderer->run,
                    "the filter cannot carry the loss from '%s' to '%s', and is %+.1f dB off at "
                    "%g Hz",
                    renderer->players[n].source->name, renderer->selection.listeners->name,
                    miss.error_db, miss.band_hz);
    }
}

static void warn_of_cuts(const tw_renderer *renderer)
{
    for (size_t n = 0; n < renderer->selection.source_count; n++) {
        const player *playing = &renderer->players[n];
        if (renderer->options.duration_s == 0 && playing->echoes && tw_echoes_ring(playing->echoes))
            tw_warn(renderer->run,
                    "a sample or tail of '%s' is cut off where the signal ends; to hear it out, "
                    "give --duration, and the source `loop: false`",
                    playing->source->name);
    }
}

static void warn_of_no_reverb(const tw_renderer *renderer)
{
    if (renderer->reverb && !tw_reverb_has_rung(renderer->reverb))
        tw_warn(renderer->run, "'%s' hears no reverberation: %s",
                renderer->selection.listeners->name,
                renderer->selection.scene->rooms.count > 0
                    ? "it and a sounding source must both be in rooms"
                    : "it needs a sounding source and a closed space, which `probe` looks for");
}

tw_status tw_renderer_next(tw_renderer *renderer, tw_block *block, tw_error *error)
{
    size_t wanted = renderer->block_frames, longest = 0;
    if ((int64_t)wanted > renderer->end - renderer->position)
        wanted = (size_t)(renderer->end - renderer->position);

    const tw_render_options *options = &renderer->options;
    double time_s =
        options->frozen ? options->frozen_at_s : (double)renderer->position / renderer->rate_hz;
    if (!renderer->is_settled || renderer->position == 0)
        TW_TRY(tw_follower_advance(renderer->follower, time_s, error));
    for (size_t n = 0; wanted > 0 && n < renderer->selection.source_count; n++) {
        player *playing = &renderer->players[n];
        size_t frames = 0;
        TW_TRY(read_dry(renderer, playing, wanted, &frames, error));
        longest = frames > longest ? frames : longest;
        if (playing->echoes)
            TW_TRY(advance_echoes(renderer, playing, time_s, &frames, error));
        TW_TRY(follow_if_sounding(renderer, n, frames, error));
        mix_player(renderer, playing);
    }
    tw_mix_finish(&renderer->heard, TW_EARS, renderer->block_frames);
    tw_mix_finish(&renderer->open, TW_EARS, renderer->block_frames);

    *block = (tw_block){renderer->heard.samples, renderer->open.samples,
                        options->duration_s > 0 ? wanted : longest};
    renderer->position += (int64_t)block->frames;
    if (block->frames == 0) {
        warn_of_misses(renderer);
        warn_of_no_reverb(renderer);
        warn_of_cuts(renderer);
    }
    return TW_OK;
}
