#include "measure/filter_bank.h"

#include "base/units.h"
#include "dsp/samples.h"

#include <complex.h>
#include <stdlib.h>

/* The filters run on for this long after the excerpt, so that their ringing is counted. The
 * narrowest, a third at 20 Hz, has fallen by 60 dB by then. */
#define RINGING_S 2.0

/* Short enough that no filter decays from TW_SILENCE to a denormal within it. */
enum { BLOCK_FRAMES = 512 };

/* The bilinear transform of the analogue pole `s` and its conjugate, with zeros at 0 Hz and at
 * Nyquist, scaled to unit gain at the band's centre. */
static struct tw_band_section design_section(double complex s, double centre)
{
    double complex pole = (1 + s) / (1 - s), delay = (1 - I * centre) / (1 + I * centre);
    double a1 = -2 * creal(pole), a2 = creal(pole * conj(pole));
    double gain = cabs((1 + a1 * delay + a2 * delay * delay) / (1 - delay * delay));
    return (struct tw_band_section){gain, a1, a2};
}

tw_band_filter tw_band_filter_design(double low_hz, double high_hz, double rate_hz)
{
    assert(0 < low_hz && low_hz < high_hz && high_hz < rate_hz / 2);
    double low = tan(TW_PI * low_hz / rate_hz), high = tan(TW_PI * high_hz / rate_hz);
    double centre = sqrt(low * high);
    tw_band_filter filter;
    /* The low-pass to band-pass transformation turns each pair of the Butterworth prototype's
     * poles into two pairs, one on each side of the centre. */
    for (int i = 0; i < TW_BAND_FILTER_ORDER; i += 2) {
        double complex prototype = I * cexp(I * TW_PI * (i + 1) / (2 * TW_BAND_FILTER_ORDER));
        double complex middle = prototype * (high - low) / 2;
        double complex offset = csqrt(middle * middle - centre * centre);
        filter.sections[i] = design_section(middle + offset, centre);
        filter.sections[i + 1] = design_section(middle - offset, centre);
    }
    return filter;
}

void tw_band_state_flush(tw_band_state *state)
{
    for (int i = 0; i < TW_BAND_FILTER_ORDER; i++) {
        state->sections[i][0] = tw_flush(state->sections[i][0]);
        state->sections[i][1] = tw_flush(state->sections[i][1]);
    }
}

void tw_band_group_add(const tw_band_filter *filters, tw_band_state *states, const float *samples,
                       size_t stride, size_t frames, double *energies)
{
    for (int band = 0; band < TW_BAND_GROUP; band++) {
        double energy = 0;
        for (size_t frame = 0; frame < frames; frame++) {
            double value =
                tw_band_filter_step(&filters[band], &states[band], samples[frame * stride]);
            energy += value * value;
        }
        energies[band] += energy;
    }
}

/* Filters that pass nothing fill the last group. */
enum { BANK_SIZE = (TW_MAX_BANDS + TW_BAND_GROUP - 1) / TW_BAND_GROUP * TW_BAND_GROUP };

static tw_status run_bank(tw_excerpt_reader *reader, tw_bands bands, tw_band_state *bank_states,
                          float *block, double *power, tw_error *error)
{
    const tw_stream *stream = reader->excerpt->recording->stream;
    size_t channels = stream->channels;
    tw_band_filter filters[BANK_SIZE] = {0};
    double energies[BANK_SIZE] = {0};
    int count = 0;
    for (; count < bands.count && tw_band_high_hz(bands, count) < stream->rate_hz / 2.0; count++)
        filters[count] = tw_band_filter_design(tw_band_low_hz(bands, count),
                                               tw_band_high_hz(bands, count), stream->rate_hz);

    int64_t frames = reader->excerpt->frames, end = frames + (int64_t)(RINGING_S * stream->rate_hz);
    for (int64_t frame = 0; frame < end; frame += BLOCK_FRAMES) {
        TW_TRY(tw_excerpt_read(reader, block, BLOCK_FRAMES, error));
        for (size_t channel = 0; channel < channels; channel++) {
            tw_band_state *states = bank_states + channel * BANK_SIZE;
            for (int band = 0; band < count; band += TW_BAND_GROUP)
                TW_KERNEL(tw_band_group_add)
            (filters + band, states + band, block + channel, channels, BLOCK_FRAMES,
             energies + band);
            for (int band = 0; band < count; band++)
                tw_band_state_flush(&states[band]);
        }
    }
    for (int band = 0; band < bands.count; band++)
        power[band] = energies[band] / ((double)frames * (double)channels);
    return TW_OK;
}

tw_status tw_filter_bank_powers(tw_excerpt_reader *reader, tw_bands bands,
                                double power[TW_MAX_BANDS], tw_error *error)
{
    size_t channels = reader->excerpt->recording->stream->channels;
    tw_band_state *bank_states = calloc(BANK_SIZE * channels, sizeof *bank_states);
    float *block = malloc(BLOCK_FRAMES * channels * sizeof *block);
    tw_status status = bank_states && block
                           ? run_bank(reader, bands, bank_states, block, power, error)
                           : tw_fail_memory(error);
    free(bank_states);
    free(block);
    return status;
}
