#include "measure/envelope.h"

#include "base/units.h"
#include "measure/filter_bank.h"

#include <stdlib.h>

#define MAX_BUFFER_S 600.0

/* Ours: a dropout lasts this long, and the sound for as long on each side of it is within
 * DROPOUT_DB of the loudest. */
#define DROPOUT_S 0.005
#define DROPOUT_DB 45.0

/* Ours: a flat top is entered from under this share of its height, as no smooth crest is. */
#define FLAT_TOP_EDGE 0.95F

enum { STEPS_PER_S = 2000 };

/* Clipping that was turned down afterwards, as in a normalised response: three samples or more in
 * a row at the recording's own peak. */
static int64_t count_flat_tops(const tw_audio_buffer *audio)
{
    int64_t stride = audio->channels, samples = audio->frames * stride, count = 0;
    const float *x = audio->samples;
    float peak = 0;
    for (int64_t i = 0; i < samples; i++)
        peak = fmaxf(peak, fabsf(x[i]));
    for (int64_t i = stride; i < samples; i++) {
        if (fabsf(x[i]) < peak || fabsf(x[i - stride]) >= FLAT_TOP_EDGE * peak)
            continue;
        int64_t run = 1;
        while (i + run * stride < samples && x[i + run * stride] == x[i])
            run++;
        count += run >= 3 ? run : 0;
    }
    return count;
}

tw_status tw_audio_buffer_read(tw_recording *recording, tw_audio_buffer *audio, tw_error *error)
{
    const tw_stream *stream = recording->stream;
    double length_s = (double)stream->frames / stream->rate_hz;
    if (length_s > MAX_BUFFER_S)
        return tw_fail(error, "%s: it lasts %.0f s; cut out the decays, in %g s or less",
                       stream->name, length_s, MAX_BUFFER_S);
    *audio = (tw_audio_buffer){.name = stream->name,
                               .samples =
                                   calloc((size_t)stream->frames * stream->channels, sizeof(float)),
                               .frames = stream->frames,
                               .channels = stream->channels,
                               .rate_hz = stream->rate_hz};
    if (!audio->samples)
        return tw_fail_memory(error);
    int64_t clipped_before = *recording->clipped;
    TW_TRY(tw_recording_read(recording, 0, (size_t)audio->frames, audio->samples, error));
    audio->clipped = *recording->clipped - clipped_before;
    if (audio->clipped == 0)
        audio->clipped = count_flat_tops(audio);
    while (audio->frames > 0 && tw_frame_energy(audio, audio->frames - 1) == 0)
        audio->frames--;
    return audio->frames > 0 ? TW_OK : tw_fail(error, "%s: it holds only silence", stream->name);
}

int tw_dead_channel(const tw_audio_buffer *audio)
{
    for (int channel = 0; channel < audio->channels; channel++) {
        const float *samples = audio->samples + channel;
        int64_t frame = 1;
        while (frame < audio->frames && samples[frame * audio->channels] == samples[0])
            frame++;
        if (frame == audio->frames)
            return channel + 1;
    }
    return 0;
}

/* Whether nine frames in ten hold sound, and together more than `min_energy`. */
static bool is_sounding(const tw_audio_buffer *audio, int64_t first, int64_t frames,
                        double min_energy)
{
    int64_t silent = 0;
    for (int64_t frame = first; frame < first + frames; frame++)
        silent += tw_frame_energy(audio, frame) == 0;
    return 10 * silent <= frames && tw_block_energy(audio, first, frames) > min_energy;
}

int64_t tw_find_dropout(const tw_audio_buffer *audio, int64_t first, int64_t end)
{
    int64_t block = (int64_t)ceil(DROPOUT_S * audio->rate_hz), gap = first + block;
    double top = 0;
    for (int64_t at = first; at + block <= end; at += block)
        top = fmax(top, tw_block_energy(audio, at, block));
    double min_energy = top * tw_tau(DROPOUT_DB);
    for (int64_t frame = gap; frame + block <= end; frame++) {
        if (tw_frame_energy(audio, frame) == 0)
            continue;
        if (frame - gap >= block && is_sounding(audio, gap - block, block, min_energy) &&
            is_sounding(audio, frame, block, min_energy))
            return gap;
        gap = frame + 1;
    }
    return 0;
}

int64_t tw_envelope_step(const tw_audio_buffer *audio)
{
    return audio->rate_hz / STEPS_PER_S;
}

double tw_envelope_step_s(const tw_audio_buffer *audio)
{
    return (double)tw_envelope_step(audio) / audio->rate_hz;
}

void tw_envelope_add(const tw_audio_buffer *audio, double low_hz, double high_hz, int64_t first,
                     size_t count, double *energy)
{
    tw_band_filter filter = tw_band_filter_design(low_hz, high_hz, audio->rate_hz);
    int64_t step = tw_envelope_step(audio), end = first + (int64_t)count * step;
    double fade_frames = TW_END_FADE_S * audio->rate_hz;
    for (int channel = 0; channel < audio->channels; channel++) {
        tw_band_state state = {0};
        int64_t frame = end - 1;
        for (size_t i = count; i-- > 0; tw_band_state_flush(&state)) {
            for (int64_t stop = frame - step; frame > stop; frame--) {
                bool is_inside = frame >= 0 && frame < audio->frames;
                double value = is_inside ? audio->samples[frame * audio->channels + channel] : 0;
                if ((double)(end - frame) < fade_frames)
                    value *= (1 - cos(TW_PI * (double)(end - frame) / fade_frames)) / 2;
                value = tw_band_filter_step(&filter, &state, value);
                energy[i] += value * value;
            }
        }
    }
}

/* The group delay of a Butterworth band-pass at its centre. */
double tw_band_delay_s(double low_hz, double high_hz)
{
    return 1 / (sin(TW_PI / (2 * TW_BAND_FILTER_ORDER)) * TW_PI * (high_hz - low_hz));
}

double tw_frame_energy(const tw_audio_buffer *audio, int64_t frame)
{
    const float *samples = audio->samples + frame * audio->channels;
    double energy = 0;
    for (int channel = 0; channel < audio->channels; channel++)
        energy += (double)samples[channel] * samples[channel];
    return energy;
}

double tw_block_energy(const tw_audio_buffer *audio, int64_t first, int64_t frames)
{
    double sum = 0;
    for (int64_t frame = first; frame < first + frames; frame++)
        sum += tw_frame_energy(audio, frame);
    return sum;
}

int64_t tw_peak_frame(const tw_audio_buffer *audio)
{
    int64_t peak = 0;
    double max_energy = 0;
    for (int64_t frame = 0; frame < audio->frames; frame++) {
        double energy = tw_frame_energy(audio, frame);
        if (energy > max_energy) {
            max_energy = energy;
            peak = frame;
        }
    }
    return peak;
}

double tw_mean_energy(const double *energy, size_t first, size_t end)
{
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += energy[i];
    return end > first ? sum / (double)(end - first) : 0;
}
