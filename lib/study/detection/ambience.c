#include "study/detection/ambience.h"

#include "base/random.h"
#include "dsp/binaural.h"
#include "dsp/resample.h"
#include "io/audio.h"
#include "render/playback.h"

#include <stdlib.h>
#include <string.h>

#define AZIMUTH_DEG 60.0
#define SWING_DEG 45.0
#define WHITE_PEAK 0.05

/* White noise turns pink through poles two octaves apart from 10 Hz up, each with a zero an octave
 * above it. That is within 0.1 dB of 1/f through the audio band. */
#define LOWEST_POLE_HZ 10.0
#define PINK_PEAK 1.0
enum { MAX_POLES = 8 };

typedef struct noise_source {
    tw_random random;
    double states[MAX_POLES];
    tw_stream *file;
    tw_binaural *ears;
} noise_source;

struct tw_ambience {
    const tw_protocol *protocol;
    double poles[MAX_POLES], zeros[MAX_POLES], peak;
    int pole_count;
    noise_source sources[2];
    int64_t position;
};

static tw_status open_file(tw_ambience *ambience, int side, tw_run *run, tw_error *error)
{
    tw_stream **file = &ambience->sources[side].file;
    TW_TRY(tw_audio_open(ambience->protocol->ambience, run, file, error));
    if ((*file)->channels != 2)
        TW_TRY(tw_mix_to_mono(file, error));
    TW_TRY(tw_resample(file, ambience->protocol->rate_hz, error));
    return tw_loop(file, side * (*file)->frames / 2, INT64_MAX, error);
}

static tw_status prepare(tw_ambience *ambience, uint64_t seed, tw_run *run, tw_error *error)
{
    const tw_protocol *protocol = ambience->protocol;
    bool is_pink = strcmp(protocol->ambience, "pink") == 0;
    ambience->peak = is_pink ? PINK_PEAK : WHITE_PEAK;
    for (int i = 0; is_pink && i < MAX_POLES; i++) {
        double angle = 2 * TW_PI * LOWEST_POLE_HZ * pow(4, i) / protocol->rate_hz;
        if (angle > TW_PI)
            break;
        ambience->poles[i] = exp(-angle);
        ambience->zeros[i] = exp(-2 * angle);
        ambience->peak *= (1 - ambience->poles[i]) / (1 - ambience->zeros[i]);
        ambience->pole_count++;
    }
    tw_random seeds = {seed};
    for (int side = 0; side < 2; side++) {
        ambience->sources[side].random.state = tw_random_bits(&seeds);
        if (!is_pink && strcmp(protocol->ambience, "white") != 0)
            TW_TRY(open_file(ambience, side, run, error));
        TW_TRY(tw_binaural_create(protocol->hrtf, TW_AMBIENCE_BLOCK, &ambience->sources[side].ears,
                                  error));
    }
    return TW_OK;
}

tw_status tw_ambience_create(const tw_protocol *protocol, uint64_t seed, tw_run *run,
                             tw_ambience **ambience, tw_error *error)
{
    tw_ambience *made = calloc(1, sizeof *made);
    if (!made)
        return tw_fail_memory(error);
    made->protocol = protocol;
    tw_status status = prepare(made, seed, run, error);
    if (status == TW_OK)
        *ambience = made;
    else
        tw_ambience_destroy(made);
    return status;
}

void tw_ambience_destroy(tw_ambience *ambience)
{
    for (int side = 0; ambience && side < 2; side++) {
        tw_stream_close(ambience->sources[side].file);
        tw_binaural_destroy(ambience->sources[side].ears);
    }
    free(ambience);
}

static void make_noise(const tw_ambience *ambience, noise_source *source, float *samples)
{
    for (size_t i = 0; i < TW_AMBIENCE_BLOCK; i++) {
        double value = tw_random_between(&source->random, -ambience->peak, ambience->peak);
        for (int pole = 0; pole < ambience->pole_count; pole++) {
            double output = value + source->states[pole];
            source->states[pole] = ambience->poles[pole] * output - ambience->zeros[pole] * value;
            value = output;
        }
        samples[i] = (float)value;
    }
}

tw_status tw_ambience_next(tw_ambience *ambience, float *stereo, tw_error *error)
{
    const tw_protocol *protocol = ambience->protocol;
    size_t got;
    memset(stereo, 0, sizeof(float[TW_AMBIENCE_BLOCK][2]));
    if (ambience->sources[0].file && ambience->sources[0].file->channels == 2)
        return tw_stream_read(ambience->sources[0].file, stereo, TW_AMBIENCE_BLOCK, &got, error);

    double time_s = (double)ambience->position / protocol->rate_hz;
    double yaw_deg = SWING_DEG * sin(time_s * protocol->turn_deg_s / SWING_DEG);
    for (int side = 0; side < 2; side++) {
        noise_source *source = &ambience->sources[side];
        float mono[TW_AMBIENCE_BLOCK] = {0}, left[TW_AMBIENCE_BLOCK], right[TW_AMBIENCE_BLOCK];
        if (source->file)
            TW_TRY(tw_stream_read(source->file, mono, TW_AMBIENCE_BLOCK, &got, error));
        else
            make_noise(ambience, source, mono);
        double azimuth_deg = (side == 0 ? AZIMUTH_DEG : -AZIMUTH_DEG) - yaw_deg;
        if (ambience->position == 0 || protocol->turn_deg_s > 0)
            tw_binaural_set_direction(source->ears,
                                      tw_turn((tw_vec3){1, 0, 0}, tw_radians(azimuth_deg)));
        tw_binaural_process(source->ears, mono, left, right);
        for (size_t i = 0; i < TW_AMBIENCE_BLOCK; i++) {
            stereo[2 * i] += left[i];
            stereo[2 * i + 1] += right[i];
        }
    }
    ambience->position += TW_AMBIENCE_BLOCK;
    return TW_OK;
}
