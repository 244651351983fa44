#include "measure/take.h"

#include "base/units.h"
#include "measure/filter_bank.h"

#include <stdlib.h>

enum { STEPS_PER_S = 2000 };

tw_status tw_take_read(tw_recording *recording, tw_take *take, tw_error *error)
{
    const tw_stream *stream = recording->stream;
    double length_s = (double)stream->frames / stream->rate_hz;
    if (length_s > TW_MAX_TAKE_S)
        return tw_fail(error, "%s: it lasts %.0f s; cut out the decays, in %g s or less",
                       stream->name, length_s, TW_MAX_TAKE_S);
    *take = (tw_take){.name = stream->name,
                      .samples = calloc((size_t)stream->frames * stream->channels, sizeof(float)),
                      .frames = stream->frames,
                      .channels = stream->channels,
                      .rate_hz = stream->rate_hz};
    if (!take->samples)
        return tw_fail_memory(error);
    int64_t clipped_before = *recording->clipped;
    TW_TRY(tw_recording_read(recording, 0, (size_t)take->frames, take->samples, error));
    take->clipped = *recording->clipped - clipped_before;
    while (take->frames > 0 && tw_take_energy_at(take, take->frames - 1) == 0)
        take->frames--;
    return take->frames > 0 ? TW_OK : tw_fail(error, "%s: it holds only silence", stream->name);
}

int64_t tw_take_step(const tw_take *take)
{
    return take->rate_hz / STEPS_PER_S;
}

double tw_take_step_s(const tw_take *take)
{
    return (double)tw_take_step(take) / take->rate_hz;
}

void tw_take_add_energy(const tw_take *take, double low_hz, double high_hz, int64_t first,
                        size_t count, double *energy)
{
    tw_band_filter filter = tw_band_filter_design(low_hz, high_hz, take->rate_hz);
    int64_t step = tw_take_step(take), end = first + (int64_t)count * step;
    double fade_frames = TW_END_FADE_S * take->rate_hz;
    for (int channel = 0; channel < take->channels; channel++) {
        tw_band_memory memory = {0};
        int64_t frame = end - 1;
        for (size_t i = count; i-- > 0; tw_band_memory_flush(&memory)) {
            for (int64_t stop = frame - step; frame > stop; frame--) {
                bool is_inside = frame >= 0 && frame < take->frames;
                double value = is_inside ? take->samples[frame * take->channels + channel] : 0;
                if ((double)(end - frame) < fade_frames)
                    value *= (1 - cos(TW_PI * (double)(end - frame) / fade_frames)) / 2;
                value = tw_band_filter_step(&filter, &memory, value);
                energy[i] += value * value;
            }
        }
    }
}

/* The group delay of a Butterworth band-pass at its centre. */
double tw_band_lead_s(double low_hz, double high_hz)
{
    return 1 / (sin(TW_PI / (2 * TW_BAND_FILTER_ORDER)) * TW_PI * (high_hz - low_hz));
}

double tw_take_energy_at(const tw_take *take, int64_t frame)
{
    const float *samples = take->samples + frame * take->channels;
    double energy = 0;
    for (int channel = 0; channel < take->channels; channel++)
        energy += (double)samples[channel] * samples[channel];
    return energy;
}

int64_t tw_take_peak(const tw_take *take)
{
    int64_t peak = 0;
    double most = 0;
    for (int64_t frame = 0; frame < take->frames; frame++) {
        double energy = tw_take_energy_at(take, frame);
        if (energy > most) {
            most = energy;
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
