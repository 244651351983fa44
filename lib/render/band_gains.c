#include "render/band_gains.h"

#include "base/units.h"
#include "dsp/samples.h"

#include <string.h>

enum { PART_FRAMES = 512 };

tw_band_gains tw_band_gains_at(double rate_hz, size_t block_frames)
{
    return (tw_band_gains){rate_hz, block_frames, .crossovers = tw_three_band_at(rate_hz)};
}

void tw_band_gains_set(tw_band_gains *bands, const double *loss_db,
                       const tw_three_band_overlap *overlap, bool at_once)
{
    bool has_loss = false;
    for (int i = 0; i < TW_THREE_BANDS; i++) {
        /* This runs in every block of a glide, and tw_amplitude()'s pow() is slower. */
        bands->newest.band[i] = exp(loss_db[i] * (-M_LN10 / 20));
        has_loss = has_loss || loss_db[i] != 0;
    }
    if (overlap && has_loss)
        bands->newest = tw_three_band_compensate(overlap, &bands->newest);
    if (at_once) {
        bands->heard = bands->newest;
        bands->was_in = has_loss;
    }
    bands->is_in = bands->was_in || has_loss;
}

static tw_three_gains gains_after(const tw_band_gains *bands, size_t frames)
{
    double to_go = (double)(bands->block_frames - frames) / (double)bands->block_frames;
    return tw_three_gains_between(&bands->heard, &bands->newest, to_go);
}

static void process_part(tw_band_gains *bands, float *samples, size_t frames)
{
    float dry[PART_FRAMES], *wet = bands->is_in ? samples : dry;
    if (!bands->was_in)
        memcpy(dry, samples, frames * sizeof *samples);
    /* The crossovers run even while they are out, so that they come in with no transient. */
    tw_three_gains from = gains_after(bands, bands->position);
    tw_three_gains to = gains_after(bands, bands->position + frames);
    tw_three_band_process(&bands->crossovers, &from, &to, wet, frames);
    /* One sample that is no number would otherwise stay in them for ever. */
    if (!isfinite(wet[frames - 1]))
        bands->crossovers = tw_three_band_at(bands->rate_hz);
    if (bands->is_in && !bands->was_in)
        tw_crossfade(dry, samples, frames, bands->position, bands->block_frames);
    bands->position += frames;
}

size_t tw_band_gains_process(tw_band_gains *bands, float *samples, size_t frames)
{
    if (frames > bands->block_frames - bands->position)
        frames = bands->block_frames - bands->position;
    for (size_t done = 0; done < frames; done += PART_FRAMES)
        process_part(bands, samples + done, tw_min_size(frames - done, PART_FRAMES));
    if (bands->position == bands->block_frames) {
        bands->position = 0;
        bands->heard = bands->newest;
        bands->was_in = bands->is_in;
    }
    return frames;
}
