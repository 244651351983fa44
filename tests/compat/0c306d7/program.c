/* A program of release 0c306d7. It calls every function of that release, sets or reads every field
 * of its structs, and prints what it gets as CSV. Run it in a copy of stored/. */
#include <thruwall/thruwall.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BANDS = 18, RATE_HZ = 16000, BLOCK = 160 };

static tw_error error;

static void require(tw_status status)
{
    if (status != TW_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void print(const char *what, double value)
{
    printf("%s,%.4f\n", what, value);
}

static void print_losses(const char *what, tw_band_set bands, const double *loss_db)
{
    for (size_t band = 0; band < tw_band_count(bands); band++)
        printf("%s at %g Hz,%.4f\n", what, tw_band_hz(bands, band), loss_db[band]);
}

/* Uniform from -1 to 1, by a linear congruential generator. */
static float noise(void)
{
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return (float)(state >> 8) / (float)(1U << 23) - 1;
}

static void use_materials(void)
{
    double loss_db[MAX_BANDS];
    require(tw_material_loss("glass_6mm", 0, TW_IN_THIRDS, loss_db, 18, &error));
    print_losses("glass", TW_IN_THIRDS, loss_db);
    print("status of an unknown material",
          tw_material_loss("unobtainium", 0, TW_IN_OCTAVES, loss_db, 6, &error));
    print("its message names it", strstr(error.message, "unobtainium") != NULL);
}

static void use_diffraction(void)
{
    double loss_db[MAX_BANDS];
    tw_diffraction_options options = tw_diffraction_defaults();
    options.bands = TW_IN_THREE_BANDS;
    options.speed_of_sound_m_s = 330;
    options.width_m = 1.2;
    options.height_m = 1.8;
    memcpy(options.source, (double[]){-0.3, -2, 1}, sizeof options.source);
    memcpy(options.receiver, (double[]){2, 1.5, 1.4}, sizeof options.receiver);
    options.model = "utd";
    require(tw_diffraction_loss(&options, loss_db, 3, &error));
    print_losses("opening", options.bands, loss_db);

    options.model = "btm";
    options.shape = TW_SHAPE_SCREEN;
    options.is_on_floor = true;
    options.receiver[0] = 0.2;
    require(tw_diffraction_loss(&options, loss_db, 3, &error));
    print_losses("screen", options.bands, loss_db);

    options.shape = TW_SHAPE_WEDGE;
    options.is_on_floor = false;
    options.open_angle_deg = 270;
    options.edge_from_m = -1;
    options.edge_to_m = 2;
    memcpy(options.source, (double[]){2, 20, 0}, sizeof options.source);
    memcpy(options.receiver, (double[]){3, 250, 0.5}, sizeof options.receiver);
    require(tw_diffraction_loss(&options, loss_db, 3, &error));
    print_losses("wedge", options.bands, loss_db);
}

static void count_warning(void *user, const char *message)
{
    *(int *)user += *message != '\0';
}

static tw_scene *open_scene(const char *const *overrides, size_t count)
{
    int warnings = 0;
    tw_scene_options options = tw_scene_defaults();
    options.overrides = overrides;
    options.override_count = count;
    options.warn = count_warning;
    options.user = &warnings;
    tw_scene *scene;
    require(tw_scene_open("scene.yaml", &options, &scene, &error));
    print("warned", warnings > 0);
    return scene;
}

static void trace(const tw_scene *scene, const tw_trace_options *options)
{
    double loss_db[MAX_BANDS];
    tw_trace_details details = tw_trace_details_defaults();
    tw_workspace *workspace;
    require(tw_workspace_create(&workspace, &error));
    require(tw_trace(scene, workspace, options, loss_db, tw_band_count(options->bands), &details,
                     &error));
    tw_workspace_destroy(workspace);
    printf("source,%s\nlistener,%s\n", tw_scene_source_name(scene, options->source),
           tw_scene_listener_name(scene, options->listener));
    print_losses("loss", options->bands, loss_db);
    print("condition", details.condition);
    print("is_off_map", details.is_off_map);
    print("azimuth_deg", details.azimuth_deg);
    print("distance_m", details.distance_m);
    print("occlusion", isnan(details.occlusion) ? -1 : details.occlusion);
}

static void use_scenes(void)
{
    tw_scene *scene = open_scene(NULL, 0);
    tw_trace_options options = tw_trace_defaults();
    options.time_s = 1.5;
    trace(scene, &options);
    options.source = options.listener = 1;
    options.bands = TW_IN_THREE_BANDS;
    options.source_at = (double[]){1, 4, 1};
    trace(scene, &options);
    tw_scene_close(scene);

    /* The second override makes the doorway taller than its rooms, which draws a warning. */
    scene = open_scene((const char *[]){"settings.model=shadow", "doorways.front.height_m=3"}, 2);
    options = tw_trace_defaults();
    options.listener = 1;
    trace(scene, &options);
    tw_scene_close(scene);

    scene = open_scene(
        (const char *[]){"settings.model=soundmap", "sources.radio.soundmap=radio.soundmap"}, 2);
    options.listener_at = (double[]){0.5, 4.5, 1.6};
    trace(scene, &options);
    tw_scene_close(scene);
}

/* Half a second of a game's frames, each with one block of noise. */
static void play(tw_voices *voices, tw_voice_id id, int first_frame)
{
    double energy = 0, loss_db[3], azimuth_deg;
    for (int frame = first_frame; frame < first_frame + 50; frame++) {
        float samples[BLOCK];
        for (int i = 0; i < BLOCK; i++)
            samples[i] = noise();
        require(tw_voices_update(voices, (double)frame * BLOCK / RATE_HZ, &error));
        tw_voices_process(voices, id, samples, BLOCK);
        for (int i = 0; i < BLOCK; i++)
            energy += (double)samples[i] * samples[i];
    }
    print("energy_db", 10 * log10(energy));
    print("is heard", tw_voices_heard(voices, id, loss_db, 3, &azimuth_deg));
    print_losses("voice", TW_IN_THREE_BANDS, loss_db);
    print("azimuth_deg", azimuth_deg);
}

static void use_voices(void)
{
    tw_scene *scene = open_scene(NULL, 0);
    tw_voices_options options = tw_voices_defaults();
    options.rate_hz = RATE_HZ;
    options.most_voices = 1;
    options.listener = 1;
    tw_voices *voices;
    require(tw_voices_create(scene, &options, &voices, &error));

    tw_voices_start_options start = tw_voices_start_defaults();
    start.source = 1;
    start.at = (double[]){1, 4, 1};
    start.owner = 7;
    tw_voice_id id, refused;
    require(tw_voices_start(voices, &start, &id, &error));
    print("status of a voice too many", tw_voices_start(voices, &start, &refused, NULL));
    play(voices, id, 0);

    require(tw_voices_move(voices, id, (double[]){2, 2, 1}, &error));
    require(tw_voices_set_listener(voices, (double[]){5, 3, 1.6}, 90, &error));
    require(tw_voices_set_door(voices, "front", 5, &error));
    require(tw_voices_set_silent(voices, id, false, &error));
    play(voices, id, 50);

    tw_voices_stop(voices, id);
    print("is heard once stopped", tw_voices_heard(voices, id, NULL, 0, NULL));
    tw_voices_destroy(voices);
    tw_scene_close(scene);
}

/* Quiet noise in each ear, and at 2.5 s a burst that reaches the right ear later and weaker. */
static void use_detector(tw_live_method method)
{
    enum { FRAMES = 3 * RATE_HZ, ONSET = 5 * RATE_HZ / 2, BURST = 640, LAG = 6 };
    static float ears[FRAMES][2];
    for (int i = 0; i < FRAMES; i++)
        for (int ear = 0; ear < 2; ear++)
            ears[i][ear] = 0.005F * noise();
    for (int i = ONSET; i < ONSET + BURST; i++) {
        float sample = 0.3F * noise();
        ears[i][0] += sample;
        ears[i + LAG][1] += 0.5F * sample;
    }

    tw_live_detector_options options = tw_live_detector_defaults();
    options.rate_hz = RATE_HZ;
    options.method = method;
    options.calibrate_s = 2;
    options.buffer_s = 0.5;
    tw_live_detector *detector;
    options.hrtf_path = "missing.sofa";
    print("status of a missing head", tw_live_detector_create(&options, &detector, &error));
    options.hrtf_path = NULL;
    require(tw_live_detector_create(&options, &detector, &error));
    for (int i = 0; i < FRAMES; i += BLOCK) {
        tw_live_detector_push(detector, ears[i], BLOCK);
        for (const tw_live_event *event; (event = tw_live_detector_poll(detector));) {
            print("the event has every field", event->size >= sizeof *event);
            print("time_s", event->time_s);
            print("side", event->side);
            print("lag_ms", event->lag_us / 1000);
            print("ild_db", event->ild_db);
            print("azimuth_deg", event->azimuth_deg);
            print("confidence", event->confidence);
        }
    }
    print("is calibrated", tw_live_detector_is_calibrated(detector));
    print("has a fault", tw_live_detector_fault(detector) != NULL);
    tw_live_detector_push(detector, ears[0], FRAMES);
    print("overruns", (double)tw_live_detector_overruns(detector));
    print("has lost frames", tw_live_detector_lost_frames(detector) > 0);
    tw_live_detector_destroy(detector);
}

int main(void)
{
    puts("what,value");
    print("the library is no older", strverscmp(tw_version(), TW_VERSION) >= 0);
    use_materials();
    use_diffraction();
    use_scenes();
    use_voices();
    use_detector(TW_LIVE_WHITENED);
    use_detector(TW_LIVE_CLASSIC);
    return EXIT_SUCCESS;
}
