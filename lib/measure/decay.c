#include "measure/decay.h"

#include "base/units.h"
#include "measure/deconvolve.h"
#include "measure/span.h"
#include "measure/switch_offs.h"

#include <stdlib.h>
#include <string.h>

/* ISO 3382-1: a response starts where it first comes this near its peak. */
#define ONSET_DB 20.0

/* The rest are ours. */
#define SHORTEST_DECAY_S 0.05
#define LATEST_ECHO_S 0.3 /* after this, a leap in level is another sound */
#define LEAP_DB 15.0
#define LEAP_S 0.02
#define RINGING_LEADS 4.0   /* a filter spreads nearly all of an impulse over this many leads */
#define STEADY_S 1.0        /* the most of a burst that gives its level */
#define UNSWEPT_DB 50.0     /* a band with so little of the sweep's energy was not swept */
#define PASSED_SHARE 0.99   /* of its energy in a band, after which a sweep has left it */
#define HARMONIC_SHARE 0.04 /* of a sweep: half an octave of twelve, so after its distortion */
#define MIN_QUIET_SHARE 0.7 /* of the longest pause, for a decay to be averaged */

/* Starts as {0}. */
typedef struct job {
    const tw_decay_options *options;
    tw_recording recording, dry_recording;
    tw_take take, dry, deconvolved;
    tw_switch_offs offs;
    int64_t onset, end; /* of a response */
    bool is_steady;
    tw_arena arena;
} job;

typedef struct band {
    double low_hz, high_hz;
    double *steps, *curve_db; /* room for the longest stretch */
} band;

static size_t steps_in(const tw_take *take, double duration_s)
{
    return (size_t)ceil(duration_s / tw_take_step_s(take));
}

/* Of the steps from `start` on, the last are spoilt by the fade and the filter's own start. */
static tw_band_energy energy_from(const tw_take *take, const band *in, size_t start, size_t count)
{
    size_t spoilt = steps_in(take, TW_END_FADE_S + 2 * tw_band_lead_s(in->low_hz, in->high_hz));
    return (tw_band_energy){.steps = in->steps + start,
                            .count = count > spoilt ? count - spoilt : 0,
                            .step_s = tw_take_step_s(take),
                            .low_hz = in->low_hz,
                            .high_hz = in->high_hz};
}

/* ---- Impulse responses and sweeps ---- */

/* Looks no further than `reach` frames before the peak. The last tenth shows what noise can do. */
static int64_t find_onset(const tw_take *take, int64_t reach)
{
    int64_t peak = tw_take_peak(take), onset = peak > reach ? peak - reach : 0;
    double top = tw_take_energy_at(take, peak), noise = 0;
    for (int64_t frame = take->frames - (take->frames - peak) / 10; frame < take->frames; frame++)
        noise = fmax(noise, tw_take_energy_at(take, frame));
    double threshold = tw_clamp(4 * noise, top * tw_tau(ONSET_DB), top);
    while (tw_take_energy_at(take, onset) < threshold)
        onset++;
    return onset;
}

static double block_energy(const tw_take *take, int64_t first, int64_t frames)
{
    double sum = 0;
    for (int64_t frame = first; frame < first + frames; frame++)
        sum += tw_take_energy_at(take, frame);
    return sum;
}

/* A response ends early at a second clap: a leap in level, to near that of the first. */
static int64_t find_end(const tw_take *take, int64_t onset)
{
    int64_t block = llround(LEAP_S * take->rate_hz);
    double top = 0, recent = 0;
    for (int64_t at = onset; at + block <= take->frames; at += block) {
        double energy = block_energy(take, at, block);
        if ((double)(at - onset) > LATEST_ECHO_S * take->rate_hz &&
            energy > top * tw_tau(ONSET_DB) && energy > recent * tw_tau(-LEAP_DB))
            return at - block;
        top = fmax(top, energy);
        recent = (recent + energy) / 2;
    }
    return take->frames;
}

static void bound_response(job *self, const tw_take *take, int64_t reach, tw_decays *decays)
{
    self->onset = find_onset(take, reach);
    self->end = find_end(take, self->onset);
    if (self->end < take->frames)
        decays->next_s = (double)(self->end - self->onset) / take->rate_hz;
}

static tw_band_decay response_decay(const tw_take *take, int64_t onset, int64_t end, const band *in)
{
    if (end <= onset)
        return tw_no_decay(TW_DECAY_CUT);
    int64_t step = tw_take_step(take);
    size_t ahead = steps_in(take, RINGING_LEADS * tw_band_lead_s(in->low_hz, in->high_hz));
    size_t count = (size_t)((end - onset) / step);
    memset(in->steps, 0, (ahead + count) * sizeof *in->steps);
    tw_take_add_energy(take, in->low_hz, in->high_hz, onset - (int64_t)ahead * step, ahead + count,
                       in->steps);
    tw_band_energy energy = energy_from(take, in, ahead, count);
    energy.before = tw_mean_energy(in->steps, 0, ahead) * (double)ahead;
    return tw_band_decay_of(&energy, in->curve_db);
}

/* A band's response is known for as long as the recording went on after the sweep had left it. */
static tw_band_decay sweep_decay(const job *self, const band *in)
{
    const tw_take *dry = &self->dry, *response = &self->deconvolved;
    size_t count = (size_t)(dry->frames / tw_take_step(dry)), passed = 0;
    memset(in->steps, 0, count * sizeof *in->steps);
    tw_take_add_energy(dry, in->low_hz, in->high_hz, 0, count, in->steps);
    double in_band = tw_mean_energy(in->steps, 0, count) * (double)count;
    if (in_band < block_energy(dry, 0, dry->frames) * tw_tau(UNSWEPT_DB))
        return tw_no_decay(TW_DECAY_NOT_SWEPT);
    double so_far = 0;
    while (so_far < PASSED_SHARE * in_band)
        so_far += in->steps[passed++];
    int64_t end = response->frames - (int64_t)passed * tw_take_step(dry);
    return response_decay(response, self->onset, end < self->end ? end : self->end, in);
}

static tw_status prepare_response(job *self, tw_decays *decays, tw_error *error)
{
    const tw_take *take = &self->take;
    bound_response(self, take, take->frames, decays);
    decays->start_s = (double)self->onset / take->rate_hz;
    double length_s = (double)(take->frames - self->onset) / take->rate_hz;
    if (length_s < SHORTEST_DECAY_S)
        return tw_fail(error,
                       "%s: the sound ends %.3f s after its onset at %.3f s; a decay takes %g s or "
                       "more",
                       take->name, length_s, decays->start_s, SHORTEST_DECAY_S);
    TW_TRY(tw_switch_offs_find(take, &self->offs, error));
    decays->looks_steady = self->is_steady = self->offs.count > 0;
    return TW_OK;
}

static tw_status prepare_sweep(job *self, tw_decays *decays, tw_error *error)
{
    const tw_take *dry = &self->dry;
    TW_TRY(tw_take_read(&self->dry_recording, &self->dry, error));
    TW_TRY(tw_deconvolve(dry, &self->take, &self->deconvolved, error));
    bound_response(self, &self->deconvolved, llround(HARMONIC_SHARE * (double)dry->frames), decays);
    decays->start_s = (double)(self->onset - dry->frames) / dry->rate_hz;
    return TW_OK;
}

/* ---- Interrupted noise ---- */

/* The decays are averaged as energy, over the length of the shortest. */
static tw_band_decay interrupted_decay(const job *self, const band *in)
{
    const tw_take *take = &self->take;
    int64_t step = tw_take_step(take), steady = llround(STEADY_S * take->rate_hz);
    int64_t quiet = take->frames;
    for (size_t i = 0; i < self->offs.count; i++) {
        const tw_switch_off *off = &self->offs.items[i];
        steady = off->steady / 2 < steady ? off->steady / 2 : steady;
        quiet = off->quiet < quiet ? off->quiet : quiet;
    }
    size_t on = (size_t)(steady / step) + 1, count = (size_t)(quiet / step);
    size_t ahead = on + steps_in(take, 2 * tw_band_lead_s(in->low_hz, in->high_hz));
    memset(in->steps, 0, (ahead + count) * sizeof *in->steps);
    for (size_t i = 0; i < self->offs.count; i++)
        tw_take_add_energy(take, in->low_hz, in->high_hz,
                           self->offs.items[i].at - (int64_t)ahead * step, ahead + count,
                           in->steps);
    tw_band_energy energy = energy_from(take, in, ahead, count);
    energy.is_interrupted = true;
    energy.before = tw_mean_energy(in->steps, 0, on);
    return tw_band_decay_of(&energy, in->curve_db);
}

static tw_status prepare_interrupted(job *self, tw_decays *decays, tw_error *error)
{
    tw_switch_offs *offs = &self->offs;
    TW_TRY(tw_switch_offs_find(&self->take, offs, error));
    if (offs->count == 0)
        return tw_fail(error,
                       "%s: no switch-off was found; it takes steady noise for %g s or more, and "
                       "then a fall of %g dB",
                       self->take.name, TW_SHORTEST_BURST_S, TW_MIN_FALL_DB);

    /* The last pause lasts until the recorder was stopped, so it sets no standard. */
    int64_t longest = offs->items[0].quiet;
    for (size_t i = 1; i + 1 < offs->count; i++)
        longest = offs->items[i].quiet > longest ? offs->items[i].quiet : longest;
    decays->count = 0;
    for (size_t i = 0; i < offs->count; i++)
        if ((double)offs->items[i].quiet >= MIN_QUIET_SHARE * (double)longest)
            offs->items[decays->count++] = offs->items[i];
    decays->left_out = offs->count - decays->count;
    offs->count = decays->count;
    decays->start_s = (double)offs->items[0].at / self->take.rate_hz;
    return TW_OK;
}

/* ---- The whole ---- */

/* A sweep in several channels is the same in each, so its first serves. */
static tw_status open_recordings(job *self, tw_stream *stream, tw_error *error)
{
    tw_measure_options options = {.channel = self->options->channel};
    tw_excerpt whole;
    TW_TRY(tw_span_of_one(stream, &options, &self->recording, &whole, error));
    if (!self->options->sweep)
        return TW_OK;
    TW_TRY(
        tw_recording_open(&self->dry_recording, self->options->sweep, 1, stream->rate_hz, error));
    whole = (tw_excerpt){.recording = &self->dry_recording,
                         .frames = self->dry_recording.stream->frames};
    return tw_span_check(&whole, error);
}

static tw_band_decay band_decay(const job *self, const band *in)
{
    if (in->high_hz >= self->recording.top_hz)
        return tw_no_decay(TW_DECAY_ABOVE_NYQUIST);
    if (self->is_steady)
        return tw_no_decay(TW_DECAY_STEADY);
    if (self->options->sweep)
        return sweep_decay(self, in);
    return self->options->is_interrupted ? interrupted_decay(self, in)
                                         : response_decay(&self->take, self->onset, self->end, in);
}

/* Where half the bands or more end before they meet a floor, a brief one in another is not
 * believed. */
static void doubt_floors(tw_decays *decays)
{
    tw_band_decay *first = decays->band, *end = first + decays->bands.count;
    int curves = 0, cut = 0;
    for (const tw_band_decay *decay = first; decay < end; decay++) {
        curves += decay->point_count > 0;
        cut += decay->fits[TW_T30].gap == TW_DECAY_CUT;
    }
    for (tw_band_decay *decay = first; 2 * cut >= curves && decay < end; decay++)
        for (int i = 0; i < TW_DECAY_TIMES; i++)
            if (decay->fits[i].gap == TW_DECAY_IN_NOISE && !decay->has_sure_floor)
                decay->fits[i].gap = TW_DECAY_CUT;
}

static tw_status measure(job *self, tw_stream *stream, tw_decays *decays, tw_error *error)
{
    const tw_decay_options *options = self->options;
    TW_TRY(open_recordings(self, stream, error));
    TW_TRY(tw_take_read(&self->recording, &self->take, error));
    decays->clipped = self->take.clipped;
    TW_TRY(options->sweep            ? prepare_sweep(self, decays, error)
           : options->is_interrupted ? prepare_interrupted(self, decays, error)
                                     : prepare_response(self, decays, error));

    const tw_take *take = &self->take;
    tw_bands bands = options->bands;
    double lead_s = tw_band_lead_s(tw_band_low_hz(bands, 0), tw_band_high_hz(bands, 0));
    size_t room = steps_in(take, (double)(take->frames + self->dry.frames) / take->rate_hz +
                                     RINGING_LEADS * lead_s + STEADY_S);
    band in = {.steps = tw_arena_alloc(&self->arena, room, sizeof(double)),
               .curve_db = tw_arena_alloc(&self->arena, room, sizeof(double))};
    if (!in.steps || !in.curve_db)
        return tw_fail_memory(error);
    for (int i = 0; i < bands.count; i++) {
        in.low_hz = tw_band_low_hz(bands, i);
        in.high_hz = tw_band_high_hz(bands, i);
        decays->band[i] = band_decay(self, &in);
    }
    doubt_floors(decays);
    return TW_OK;
}

tw_status tw_measure_decay(tw_stream *stream, const tw_decay_options *options, tw_decays *decays,
                           tw_error *error)
{
    *decays = (tw_decays){.bands = options->bands, .count = 1};
    job self = {.options = options};
    tw_status status = measure(&self, stream, decays, error);
    tw_recording_close(&self.recording);
    tw_recording_close(&self.dry_recording);
    free(self.take.samples);
    free(self.dry.samples);
    free(self.deconvolved.samples);
    free(self.offs.items);
    tw_arena_free(&self.arena);
    return status;
}
