/* A game in miniature. Its own thread shuts a door on a radio and runs the ticks, while an audio
 * thread filters the radio's hum. `make` builds it as build/engine. */
#include <thruwall/voices.h>

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum { RATE_HZ = 48000, BUFFER_FRAMES = 480, TICKS_PER_S = 60, TICKS = 90 };

typedef struct game_state {
    tw_voices *voices;
    tw_voice_id radio;
    atomic_bool is_over;
    float first_peak, last_peak; /* the audio thread's */
} game_state;

static void sleep_for(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

/* In an engine, the sound device calls this. */
static float play_buffer(const game_state *game)
{
    float samples[BUFFER_FRAMES], peak = 0;
    for (int i = 0; i < BUFFER_FRAMES; i++)
        samples[i] = (float)sin(2 * M_PI * 700 * i / RATE_HZ);
    tw_voices_process(game->voices, game->radio, samples, BUFFER_FRAMES);
    for (int i = 0; i < BUFFER_FRAMES; i++)
        peak = fmaxf(peak, fabsf(samples[i]));
    return peak;
}

static void *run_audio(void *user)
{
    game_state *game = user;
    game->first_peak = game->last_peak = play_buffer(game);
    while (!atomic_load(&game->is_over)) {
        sleep_for((double)BUFFER_FRAMES / RATE_HZ);
        game->last_peak = play_buffer(game);
    }
    return NULL;
}

static tw_status run_tick(const game_state *game, int tick, tw_error *error)
{
    double time_s = (double)tick / TICKS_PER_S, door_deg = fmax(0, 90 - 180 * time_s);
    tw_status status = tw_voices_set_door(game->voices, "front", door_deg, error);
    if (status == TW_OK)
        status = tw_voices_update(game->voices, time_s, error);

    double loss_db[3], azimuth_deg;
    if (tick % 15 == 0 && tw_voices_heard(game->voices, game->radio, loss_db, 3, &azimuth_deg))
        printf("%.2f s: door at %2.0f degrees, loss %4.1f %4.1f %4.1f dB, from %+.0f degrees\n",
               time_s, door_deg, loss_db[0], loss_db[1], loss_db[2], azimuth_deg);
    sleep_for(1.0 / TICKS_PER_S);
    return status;
}

static tw_status play(game_state *game, tw_error *error)
{
    pthread_t audio;
    if (pthread_create(&audio, NULL, run_audio, game) != 0) {
        *error = (tw_error){"cannot start the audio thread"};
        return TW_BAD_ENVIRONMENT;
    }
    tw_status status = TW_OK;
    for (int tick = 0; tick < TICKS && status == TW_OK; tick++)
        status = run_tick(game, tick, error);
    atomic_store(&game->is_over, true);
    pthread_join(audio, NULL);
    printf("the hum went from %.1f to %.1f dBFS\n", 20 * log10f(game->first_peak),
           20 * log10f(game->last_peak));
    return status;
}

int main(void)
{
    tw_scene_options options = tw_scene_defaults();
    options.overrides = (const char *const[]){"settings.model=game"};
    options.override_count = 1;

    tw_error error;
    tw_scene *scene = NULL;
    game_state game = {0};
    tw_status status = tw_scene_open("two_rooms", &options, &scene, &error);
    if (status == TW_OK)
        status = tw_voices_create(scene, NULL, &game.voices, &error);
    if (status == TW_OK)
        status = tw_voices_set_door(game.voices, "front", 90, &error);
    if (status == TW_OK)
        status = tw_voices_start(game.voices, NULL, &game.radio, &error);
    if (status == TW_OK)
        status = play(&game, &error);
    if (status != TW_OK)
        fprintf(stderr, "engine: %s\n", error.message);

    tw_voices_destroy(game.voices);
    tw_scene_close(scene);
    return status;
}
