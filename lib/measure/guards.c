#include "measure/guards.h"

#include "base/units.h"
#include "dsp/fft.h"

#include <stdlib.h>

/* A path that reaches this in an octave from 125 to 4000 Hz neither changes nor reverberates. */
#define STEADY_COHERENCE 0.99

unsigned tw_low_coherence_flag(const tw_overlap *overlap, tw_method asked)
{
    if (overlap &&
        tw_are_coherent(&overlap->spectra, tw_bands_usual(TW_BANDS_OCTAVE), STEADY_COHERENCE))
        return TW_MEASURED_NOISY;
    return asked == TW_METHOD_ENERGY || asked == TW_METHOD_FILTERS ? 0 : TW_MEASURED_INCOHERENT;
}

/* ---- Dead channels ---- */

/* A channel under this coherence holds only noise, if another follows the dry recording. */
#define DEAD_COHERENCE 0.5

static double broadband_coherence(const tw_spectra *spectra, int channel)
{
    const tw_channel_pair *pair = &spectra->pairs[channel];
    double coherent = 0, total = 0;
    for (size_t bin = 0; bin < spectra->bin_count; bin++) {
        if (pair->reference[bin] > 0)
            coherent += tw_power(pair->cross[bin]) / pair->reference[bin];
        total += pair->wet[bin];
    }
    return total > 0 ? coherent / total : 0;
}

static void mark_incoherent_channels(tw_overlap *overlap)
{
    tw_level_history *wet = &overlap->wet_history;
    int best = 0;
    for (int i = 1; i < wet->channel_count; i++)
        if (broadband_coherence(&overlap->spectra, i) >
            broadband_coherence(&overlap->spectra, best))
            best = i;
    if (wet->channels[best].is_dead ||
        broadband_coherence(&overlap->spectra, best) < TW_MIN_COHERENCE)
        return;
    for (int i = 0; i < wet->channel_count; i++)
        wet->channels[i].is_dead |= broadband_coherence(&overlap->spectra, i) < DEAD_COHERENCE;
}

static double live_share(const tw_level_history *history)
{
    return 1 - (double)tw_dead_channels(history).dead_channels / history->channel_count;
}

/* Channels that are compared in pairs count by their dry energy. A pair that is dead on both sides
 * is unused, and no fault. Returns the gain that leaves the dead channels out. */
static double name_dead_pairs(const tw_overlap *overlap, tw_measured *loss)
{
    const tw_channel_history *dry = overlap->dry_history.channels;
    const tw_channel_history *wet = overlap->wet_history.channels;
    double all = 0, heard = 0;
    for (int i = overlap->wet_history.channel_count - 1; i >= 0; i--) {
        all += dry[i].energy;
        heard += wet[i].is_dead ? 0 : dry[i].energy;
        if (dry[i].is_dead != wet[i].is_dead) {
            tw_silence *silence = dry[i].is_dead ? &loss->dry_silence : &loss->wet_silence;
            silence->dead_channels++;
            silence->first_dead = i + 1;
        } else if (!dry[i].is_dead) {
            loss->dry_silence.first_live = loss->wet_silence.first_live = i + 1;
        }
    }
    return loss->wet_silence.dead_channels > 0 && heard > 0 ? all / heard : 1;
}

static double name_dead_channels(tw_overlap *overlap, tw_measured *loss)
{
    const tw_level_history *dry = &overlap->dry_history, *wet = &overlap->wet_history;
    mark_incoherent_channels(overlap);
    if (dry->channel_count == wet->channel_count)
        return name_dead_pairs(overlap, loss);
    loss->dry_silence = tw_dead_channels(dry);
    loss->wet_silence = tw_dead_channels(wet);
    return live_share(dry) / live_share(wet);
}

/* ---- Dropouts ---- */

static double reference_power(const tw_overlap *overlap, int wet_channel, size_t block)
{
    const tw_level_history *dry = &overlap->dry_history;
    if (dry->channel_count == overlap->wet_history.channel_count)
        return dry->channels[wet_channel].power[block];
    double sum = 0;
    for (int i = 0; i < dry->channel_count; i++)
        sum += dry->channels[i].power[block];
    return sum;
}

typedef struct dropouts {
    double share; /* of the dry energy, under the part's fades */
    double duration_s, first_s;
} dropouts;

static dropouts dropouts_in(const tw_overlap *overlap, int channel, const tw_excerpt *part)
{
    const tw_level_history *wet = &overlap->wet_history;
    int64_t offset = part->first - overlap->wet.first, size = wet->block_frames;
    dropouts found = {0};
    double all = 0, lost = 0;
    for (int64_t block = offset > 0 ? offset / size : 0;
         block < (int64_t)wet->block_count && block * size < offset + part->frames; block++) {
        double gain = tw_excerpt_gain(part, block * size - offset);
        double power = gain * gain * reference_power(overlap, channel, (size_t)block);
        all += power;
        if (wet->channels[channel].kinds[block] != TW_BLOCK_CUT || power == 0)
            continue;
        if (lost == 0)
            found.first_s = (double)(overlap->wet.first + block * size) / wet->rate_hz;
        found.duration_s += (double)size / wet->rate_hz;
        lost += power;
    }
    found.share = all > 0 ? lost / all : 0;
    return found;
}

/* Those of the live channel that loses most, or zeros if that is slight. */
static dropouts worst_dropouts(const tw_overlap *overlap, const tw_excerpt *part)
{
    dropouts worst = {0};
    for (int i = 0; i < overlap->wet_history.channel_count; i++) {
        dropouts found = dropouts_in(overlap, i, part);
        if (!overlap->wet_history.channels[i].is_dead &&
            found.share > fmax(worst.share, TW_SLIGHT_SILENCE))
            worst = found;
    }
    return worst;
}

unsigned tw_dropout_flag(const tw_overlap *overlap, const tw_excerpt *part)
{
    return worst_dropouts(overlap, part).share > 0 ? TW_MEASURED_GAPS : 0;
}

/* ---- Coverage ---- */

/* A verdict may go without this share of a sound, which a capture loses to its latency. */
#define MAX_MISSING_SHARE 0.1

/* Sound outside the overlap is louder than that within if most of its blocks are, by this much. A
 * reverberant tail, the room's noise, a knock and a loop that plays on are not. */
#define LOUDER_DB 1.0
#define STRETCH_BLOCK_S 0.1

typedef struct stretch {
    double energy;
    bool is_louder;
} stretch;

static tw_status read_stretch(tw_excerpt_reader *reader, const tw_excerpt_reader *measured,
                              float *samples, size_t frames, stretch *found, tw_error *error)
{
    double limit =
        measured->energy * (double)frames / (double)measured->excerpt->frames * tw_tau(-LOUDER_DB);
    int64_t louder_frames = 0;
    while (reader->position < reader->excerpt->frames) {
        double before = reader->energy;
        TW_TRY(tw_excerpt_read(reader, samples, frames, error));
        louder_frames += reader->energy - before > limit ? (int64_t)frames : 0;
    }
    found->energy += reader->energy;
    found->is_louder |=
        2 * louder_frames > reader->excerpt->frames &&
        (double)louder_frames > MAX_MISSING_SHARE * (double)measured->excerpt->frames;
    return TW_OK;
}

/* Adds the frames from `first` to `end` of the recording that `measured` read. */
static tw_status add_stretch(const tw_excerpt_reader *measured, int64_t first, int64_t end,
                             stretch *found, tw_error *error)
{
    if (end <= first)
        return TW_OK;
    tw_excerpt excerpt = {measured->excerpt->recording, first, end - first, 0, 0};
    const tw_stream *stream = excerpt.recording->stream;
    size_t frames = (size_t)(STRETCH_BLOCK_S * stream->rate_hz);
    float *samples = malloc(frames * stream->channels * sizeof *samples);
    tw_status status = samples ? read_stretch(&(tw_excerpt_reader){.excerpt = &excerpt}, measured,
                                              samples, frames, found, error)
                               : tw_fail_memory(error);
    free(samples);
    return status;
}

/* All of the dry recording is asked for, unless the options name an interval. */
static tw_status find_missing(const tw_overlap *overlap, const tw_measure_options *options,
                              tw_measured *loss, tw_error *error)
{
    const tw_excerpt *dry = &overlap->dry;
    double rate_hz = dry->recording->stream->rate_hz, lag = (double)overlap->lag;
    double frames = (double)dry->recording->stream->frames;
    tw_time_range asked = tw_asked_interval(options);
    int64_t first = llround(tw_clamp(asked.from_s * rate_hz - lag, 0, frames));
    int64_t end = llround(tw_clamp(asked.to_s * rate_hz - lag, 0, frames));
    stretch missing = {0};
    TW_TRY(add_stretch(&overlap->dry_reader, first, dry->first, &missing, error));
    TW_TRY(add_stretch(&overlap->dry_reader, dry->first + dry->frames, end, &missing, error));
    loss->lacks_sound =
        missing.energy > MAX_MISSING_SHARE * (missing.energy + overlap->dry_reader.energy);
    return TW_OK;
}

static tw_status find_surplus(const tw_overlap *overlap, const tw_excerpt *selection,
                              tw_measured *loss, tw_error *error)
{
    const tw_excerpt *wet = &overlap->wet;
    stretch surplus = {0};
    TW_TRY(add_stretch(&overlap->wet_reader, selection->first, wet->first, &surplus, error));
    TW_TRY(add_stretch(&overlap->wet_reader, wet->first + wet->frames,
                       selection->first + selection->frames, &surplus, error));
    loss->has_louder_surplus = surplus.is_louder;
    if (surplus.energy > MAX_MISSING_SHARE * overlap->wet_reader.energy)
        loss->surplus_s = tw_excerpt_duration_s(selection) - tw_excerpt_duration_s(wet);
    return TW_OK;
}

static void describe_timing(const tw_overlap *overlap, tw_measured *loss)
{
    const tw_stream *dry = overlap->dry.recording->stream, *wet = overlap->wet.recording->stream;
    double rate_hz = dry->rate_hz;
    int64_t lag = overlap->lag, period = dry->frames;
    loss->overlap_s = tw_excerpt_duration_s(&overlap->wet);
    loss->drift = overlap->drift;
    loss->loops = overlap->loops;
    if (loss->loops) {
        loss->loop_start_s = (double)((period - lag % period) % period) / rate_hz;
        return;
    }
    loss->latency_s = overlap->is_aligned ? (double)lag / rate_hz : NAN;
    loss->late_s = fmax((double)-lag / rate_hz, 0);
    loss->early_s = fmax((double)(period + lag - wet->frames) / rate_hz, 0);
}

tw_status tw_guard_overlap(tw_overlap *overlap, const tw_excerpt *selection,
                           const tw_measure_options *options, tw_measured *loss, double *live_gain,
                           tw_error *error)
{
    assert(overlap->exists);
    describe_timing(overlap, loss);
    loss->dry_clipped = overlap->dry_reader.clipped;
    loss->wet_clipped = overlap->wet_reader.clipped;

    *live_gain = name_dead_channels(overlap, loss);
    if (loss->dry_silence.dead_channels + loss->wet_silence.dead_channels > 0)
        tw_measured_flag_all(loss, TW_MEASURED_DEAD_CHANNEL);
    dropouts gaps = worst_dropouts(overlap, &overlap->wet);
    loss->wet_silence.within_s = gaps.duration_s;
    loss->wet_silence.first_gap_s = gaps.first_s;

    TW_TRY(find_surplus(overlap, selection, loss, error));
    return overlap->loops ? TW_OK : find_missing(overlap, options, loss, error);
}
