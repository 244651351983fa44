#include "measure/align.h"

#include "dsp/fft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOW_HZ 40.0
#define HIGH_HZ 8000.0
#define QUICK_SEARCH_S 1.0 /* which is enough for most latencies */
#define LONG_SEARCH_S 20.0
#define MAX_DRY_SEARCH_S 600.0

/* The peak over the correlation's RMS. Unrelated noises reach about 7. */
#define MIN_PROMINENCE 12.0

/* Where the dry recording is 40 dB under pink noise of its own power, its phase is not heard. */
#define FLOOR_SHARE 1e-4

enum { BLOCK_FRAMES = 4096, MAX_SEARCH_FRAMES = 1 << 20 };

typedef struct search {
    tw_fftf *fft; /* twice as long as what is searched, so that lags do not wrap */
    float complex *dry_bins;
    float *block;
} search;

/* Transforms the sum of the channels. The end is faded, or the two ends would match each other. */
static tw_status transform(search *work, tw_excerpt part, tw_error *error)
{
    size_t channels = part.recording->stream->channels;
    memset(work->fft->samples, 0, work->fft->size * sizeof *work->fft->samples);
    part.fade_out = part.frames / 32;
    tw_excerpt_reader reader = {.excerpt = &part};
    for (float *sum = work->fft->samples; reader.position < part.frames; sum += BLOCK_FRAMES) {
        TW_TRY(tw_excerpt_read(&reader, work->block, BLOCK_FRAMES, error));
        for (size_t i = 0; i < BLOCK_FRAMES; i++)
            for (size_t channel = 0; channel < channels; channel++)
                sum[i] += work->block[i * channels + channel];
    }
    tw_fftf_forward(work->fft);
    return TW_OK;
}

static void correlate(search *work, double rate_hz)
{
    tw_fftf *fft = work->fft;
    double bin_hz = rate_hz / (double)fft->size, energy = 0;
    for (size_t bin = 0; bin <= fft->size / 2; bin++)
        energy += tw_power(work->dry_bins[bin]);
    double floor_at_1_hz = FLOOR_SHARE * energy * bin_hz / log(HIGH_HZ / LOW_HZ);

    for (size_t bin = 0; bin <= fft->size / 2; bin++) {
        double hz = (double)bin * bin_hz;
        double complex cross = 0;
        if (hz >= LOW_HZ && hz <= HIGH_HZ && tw_power(work->dry_bins[bin]) * hz > floor_at_1_hz)
            cross = fft->bins[bin] * conj(work->dry_bins[bin]);
        fft->bins[bin] = cross == 0 ? 0 : (float complex)(cross / sqrt(tw_power(cross) * hz));
    }
    tw_fftf_inverse(fft);
}

static tw_alignment find_peak(const tw_fftf *fft)
{
    size_t peak = 0;
    double energy = 0, highest = 0;
    for (size_t i = 0; i < fft->size; i++) {
        double power = (double)fft->samples[i] * fft->samples[i];
        energy += power;
        if (power > highest) {
            highest = power;
            peak = i;
        }
    }
    double prominence = energy > 0 ? sqrt(highest * (double)fft->size / energy) : 0;
    if (prominence <= MIN_PROMINENCE)
        return (tw_alignment){0};
    int64_t lag = (int64_t)peak - (peak > fft->size / 2 ? (int64_t)fft->size : 0);
    return (tw_alignment){true, lag, prominence};
}

/* The dry part starts at `first`, as far as the dry recording reaches. */
static tw_status match(search *work, tw_recording *dry, int64_t first, const tw_excerpt *wet,
                       tw_alignment *alignment, tw_error *error)
{
    int64_t frames = (int64_t)work->fft->size / 2;
    tw_excerpt wet_part = {wet->recording, wet->first, wet->frames < frames ? wet->frames : frames,
                           0, 0};

    int64_t last_first = dry->stream->frames - frames;
    first = first < last_first ? first : last_first;
    tw_excerpt dry_part = {dry, first, frames, 0, 0};
    if (first < 0)
        dry_part = (tw_excerpt){dry, 0, last_first < 0 ? dry->stream->frames : frames, 0, 0};

    TW_TRY(transform(work, dry_part, error));
    memcpy(work->dry_bins, work->fft->bins, (frames + 1) * sizeof *work->dry_bins);
    TW_TRY(transform(work, wet_part, error));
    correlate(work, dry->stream->rate_hz);
    *alignment = find_peak(work->fft);
    if (alignment->found)
        alignment->lag += wet_part.first - dry_part.first;
    return TW_OK;
}

typedef tw_status matcher(search *work, tw_recording *dry, const tw_excerpt *wet,
                          tw_alignment *alignment, tw_error *error);

static tw_status match_nearby(search *work, tw_recording *dry, const tw_excerpt *wet,
                              tw_alignment *alignment, tw_error *error)
{
    return match(work, dry, wet->first - (int64_t)work->fft->size / 4, wet, alignment, error);
}

static tw_status match_anywhere(search *work, tw_recording *dry, const tw_excerpt *wet,
                                tw_alignment *alignment, tw_error *error)
{
    int64_t end =
        (int64_t)fmin((double)dry->stream->frames, MAX_DRY_SEARCH_S * dry->stream->rate_hz);
    *alignment = (tw_alignment){0};
    for (int64_t first = 0; first < end; first += (int64_t)work->fft->size / 2) {
        tw_alignment here;
        TW_TRY(match(work, dry, first, wet, &here, error));
        if (here.prominence > alignment->prominence)
            *alignment = here;
    }
    return TW_OK;
}

static tw_status search_frames(matcher *find, tw_recording *dry, const tw_excerpt *wet,
                               size_t frames, tw_alignment *alignment, tw_error *error)
{
    size_t channels = dry->stream->channels + wet->recording->stream->channels;
    search work = {tw_fftf_create(2 * frames), malloc((frames + 1) * sizeof *work.dry_bins),
                   malloc(BLOCK_FRAMES * channels * sizeof *work.block)};
    tw_status status = work.fft && work.dry_bins && work.block
                           ? find(&work, dry, wet, alignment, error)
                           : tw_fail_memory(error);
    tw_fftf_destroy(work.fft);
    free(work.dry_bins);
    free(work.block);
    return status;
}

static size_t thorough_frames(const tw_recording *dry, const tw_excerpt *wet)
{
    double longer = fmax(fmax((double)dry->stream->frames, (double)wet->frames), BLOCK_FRAMES);
    double most = fmin(LONG_SEARCH_S * dry->stream->rate_hz, MAX_SEARCH_FRAMES);
    return tw_power_of_two((size_t)fmin(most, longer));
}

tw_status tw_align(tw_recording *dry, const tw_excerpt *wet, tw_alignment *alignment,
                   tw_error *error)
{
    size_t quick = tw_power_of_two((size_t)(QUICK_SEARCH_S * dry->stream->rate_hz));
    size_t thorough = thorough_frames(dry, wet);
    TW_TRY(search_frames(match_nearby, dry, wet, quick, alignment, error));
    return alignment->found || thorough <= quick
               ? TW_OK
               : search_frames(match_nearby, dry, wet, thorough, alignment, error);
}

tw_status tw_align_anywhere(tw_recording *dry, const tw_excerpt *wet, tw_alignment *alignment,
                            tw_error *error)
{
    return search_frames(match_anywhere, dry, wet, thorough_frames(dry, wet), alignment, error);
}
