#include "base/random.h"
#include "dsp/fft.h"
#include "dsp/fir.h"
#include "dsp/resample.h"
#include "measure/measure.h"
#include "support/sound.h"
#include "support/test.h"

#include <string.h>

enum { RATE = 48000 };

/* Losses in the octaves from 125 to 4000 Hz. */
static const double stud_wall[] = {15, 33, 43, 53, 46, 50};
static const double cliff[] = {20, 50, 80, 80, 50, 80};
static const double concrete[] = {39, 42, 50, 58, 64, 70};
static const double vault[] = {80, 88, 96, 104, 112, 120};

static sound wall_response(const double *octaves_db, int rate_hz)
{
    double loss_db[TW_THIRDS];
    for (int third = 0; third < TW_THIRDS; third++) {
        double at = tw_clamp((third - 8) / 3.0, 0, 5);
        int below = (int)fmin(at, 4);
        loss_db[third] =
            octaves_db[below] + (at - below) * (octaves_db[below + 1] - octaves_db[below]);
    }
    tw_fir_designer *designer = tw_fir_designer_create(rate_hz);
    tw_fir fir = tw_fir_design(designer, loss_db);
    sound response = silent_sound(tw_fir_tap_count(rate_hz), 1, rate_hz);
    for (size_t i = 0; i < response.frames; i++)
        response.samples[i] = (float)(fir.gain * fir.taps[i]);
    tw_fir_designer_destroy(designer);
    return response;
}

static tw_fft *spectrum_of(sound audio, size_t size)
{
    tw_fft *fft = tw_fft_create(size);
    for (size_t i = 0; i < audio.frames; i++)
        fft->samples[i] = audio.samples[i];
    tw_fft_forward(fft);
    return fft;
}

/* From silence, and with the tail cut off. */
static sound filtered(sound dry, sound response)
{
    size_t size = tw_power_of_two(dry.frames + response.frames);
    tw_fft *fft = spectrum_of(dry, size), *filter = spectrum_of(response, size);
    for (size_t bin = 0; bin <= size / 2; bin++)
        fft->bins[bin] *= filter->bins[bin] / (double)size;
    tw_fft_inverse(fft);
    sound wet = silent_sound(dry.frames, 1, dry.rate_hz);
    for (size_t i = 0; i < wet.frames; i++)
        wet.samples[i] = (float)fft->samples[i];
    tw_fft_destroy(fft);
    tw_fft_destroy(filter);
    return wet;
}

/* The integral of |H|^2 df/f, by the midpoint rule in log f between the bins of a long FFT. */
static double true_loss_db(const tw_fft *filter, int rate_hz, tw_bands bands, int band)
{
    enum { STEPS = 2000 };
    double low = tw_band_low_hz(bands, band), high = tw_band_high_hz(bands, band), sum = 0;
    for (int i = 0; i < STEPS; i++) {
        double at = low * pow(high / low, (i + 0.5) / STEPS) * (double)filter->size / rate_hz;
        const double complex *bin = &filter->bins[(size_t)at];
        sum += tw_power(bin[0]) + (at - floor(at)) * (tw_power(bin[1]) - tw_power(bin[0]));
    }
    return -10 * log10(sum / STEPS);
}

static tw_status try_measure(sound dry, sound wet, int wet_bits, tw_measure_options options,
                             tw_measured *loss)
{
    if (options.bands.count == 0)
        options.bands = tw_bands_usual(TW_BANDS_OCTAVE);
    tw_stream *dry_stream = stream_of_sound(dry), *wet_stream = stream_of_sound(wet);
    wet_stream->sample_bits = wet_bits;
    tw_status status = tw_measure_loss(dry_stream, wet_stream, &options, loss, &test_error);
    tw_stream_close(dry_stream);
    tw_stream_close(wet_stream);
    return status;
}

static tw_measured measure(sound dry, sound wet, tw_measure_options options)
{
    tw_measured loss;
    assert_ok(try_measure(dry, wet, 0, options, &loss));
    return loss;
}

static const tw_measure_options usual = {0};

static tw_measure_options in_thirds(void)
{
    return (tw_measure_options){.bands = tw_bands_usual(TW_BANDS_THIRD)};
}

static void assert_loss_of(tw_measured loss, sound response, double tolerance_db)
{
    tw_fft *filter = spectrum_of(response, 32 * response.frames);
    for (int band = 0; band < loss.bands.count; band++) {
        ck_assert_uint_eq(loss.flags[band], 0);
        assert_near(loss.db[band], true_loss_db(filter, response.rate_hz, loss.bands, band),
                    tolerance_db);
    }
    tw_fft_destroy(filter);
}

static void assert_flat(tw_measured loss, double loss_db, double tolerance_db)
{
    for (int band = 0; band < loss.bands.count; band++) {
        ck_assert_uint_eq(loss.flags[band], 0);
        assert_near(loss.db[band], loss_db, tolerance_db);
    }
}

/* `frames` of `audio` times `gain`, which begins `delay` frames in, or before the start. */
static sound moved(sound audio, double gain, long delay, size_t frames)
{
    sound result = silent_sound(frames, 1, audio.rate_hz);
    for (long i = delay < 0 ? 0 : delay; i < (long)frames && i - delay < (long)audio.frames; i++)
        result.samples[i] = (float)(gain * audio.samples[i - delay]);
    return result;
}

static sound scaled(sound audio, double gain)
{
    return moved(audio, gain, 0, audio.frames);
}

static sound stereo(sound left, sound right)
{
    sound both = silent_sound(left.frames, 2, left.rate_hz);
    for (size_t i = 0; i < both.frames; i++) {
        both.samples[2 * i] = left.samples[i];
        both.samples[2 * i + 1] = right.samples[i];
    }
    return both;
}

static sound with_noise(sound audio, double rms)
{
    tw_random random = {7};
    sound noisy = scaled(audio, 1);
    for (size_t i = 0; i < noisy.frames; i++)
        noisy.samples[i] += (float)(rms * tw_random_normal(&random));
    return noisy;
}

/* Like a voice: a gliding buzz with a little breath, dull, and in syllables. */
static sound speech(double duration_s, int rate_hz)
{
    sound voice = sound_of_signal("white", duration_s, rate_hz);
    double cycles = 0, smooth = 0;
    for (size_t i = 0; i < voice.frames; i++) {
        double t = (double)i / rate_hz;
        cycles += (130 + 35 * sin(2.3 * t) + 10 * sin(17 * t)) / rate_hz;
        smooth += 0.2 * (cycles - floor(cycles) - 0.5 + 0.2 * voice.samples[i] - smooth);
        voice.samples[i] = (float)(0.5 * smooth * pow(fmax(sin(19 * t) + 0.3 * sin(5 * t), 0), 2));
    }
    return voice;
}

static const struct {
    const char *signal;
    double duration_s;
    int rate_hz;
    double tolerance_db; /* in thirds; half of it in octaves */
} signals[] = {{"pink", 10, 48000, 0.02},  {"pink", 5, 44100, 0.02},  {"pink", 4, 96000, 0.02},
               {"pink", 2, 48000, 0.02},   {"pink", 1, 48000, 0.05},  {"white", 5, 48000, 0.02},
               {"speech", 5, 48000, 0.05}, {"sweep", 5, 48000, 0.02}, {"impulse", 1, 48000, 0.02},
               {"burst", 1, 44100, 0.02}};

TEST_LOOP(transfer_finds_the_true_loss_whatever_the_signal, i, 2 * TW_COUNT(signals))
{
    const char *kind = signals[i / 2].signal;
    int rate_hz = signals[i / 2].rate_hz;
    double duration_s = signals[i / 2].duration_s;
    sound dry = strcmp(kind, "speech") == 0 ? speech(duration_s, rate_hz)
                                            : sound_of_signal(kind, duration_s, rate_hz);
    sound response = wall_response(i % 2 ? cliff : stud_wall, rate_hz),
          wet = filtered(dry, response);
    tw_measured loss = measure(dry, wet, in_thirds());
    ck_assert_int_eq(loss.method, TW_METHOD_TRANSFER);
    assert_loss_of(loss, response, signals[i / 2].tolerance_db);
    assert_loss_of(measure(dry, wet, usual), response, signals[i / 2].tolerance_db / 2);
}

TEST_LOOP(identical_recordings_lose_exactly_nothing, method, 4)
{
    sound dry = stereo(speech(1, RATE), sound_of_signal("pink", 1, RATE));
    assert_flat(measure(dry, dry, (tw_measure_options){.method = (tw_method)method}), 0, 0);
}

TEST(a_float_render_of_120_db_is_not_flagged)
{
    sound dry = sound_of_signal("pink", 3, RATE), response = wall_response(vault, RATE);
    assert_loss_of(measure(dry, filtered(dry, response), usual), response, 0.02);
}

TEST_LOOP(concrete_in_16_bits_is_flagged_where_it_sinks, method, 4)
{
    sound dry = sound_of_signal("pink", 2, RATE),
          wet = filtered(dry, wall_response(concrete, RATE));
    for (size_t i = 0; i < wet.frames; i++)
        wet.samples[i] = roundf(wet.samples[i] * 32768) / 32768;
    tw_measured loss;
    assert_ok(try_measure(dry, wet, 16, (tw_measure_options){.method = (tw_method)method}, &loss));
    ck_assert_uint_eq(loss.flags[0] | loss.flags[1] | loss.flags[2], 0);
    assert_contains(tw_measured_flags_text(loss.flags[5]), "quantisation");
}

TEST_LOOP(a_band_buried_in_noise_is_flagged, method, 4)
{
    sound dry = sound_of_signal("pink", 2, RATE),
          wet = filtered(dry, wall_response(concrete, RATE));
    tw_measured loss =
        measure(dry, with_noise(wet, 1e-4), (tw_measure_options){.method = (tw_method)method});
    ck_assert_uint_eq(loss.flags[0] | loss.flags[1], 0);
    ck_assert_uint_eq(loss.flags[4], TW_MEASURED_NOISY);
    ck_assert_uint_eq(loss.flags[5], TW_MEASURED_NOISY);
}

TEST(a_recording_buried_in_noise_is_flagged_unless_energy_is_asked_for)
{
    sound dry = sound_of_signal("white", 4, RATE), wet = with_noise(dry, 0.1);
    tw_measured loss = measure(dry, wet, usual);
    for (int band = 0; band < loss.bands.count; band++)
        ck_assert_uint_eq(loss.flags[band], TW_MEASURED_INCOHERENT);
    assert_near(loss.coherence[5], 0.5, 0.06);
    assert_flat(measure(dry, wet, (tw_measure_options){.method = TW_METHOD_ENERGY}), -3.01, 0.6);
}

static const double latencies_s[] = {0.137, -0.137, 0.9, 3.5, -2.25};

TEST_LOOP(latency_of_either_sign_is_found_and_removed, i, TW_COUNT(latencies_s))
{
    sound dry = sound_of_signal("pink", 6, RATE), response = wall_response(stud_wall, RATE);
    sound wet = moved(filtered(dry, response), -1, lround(latencies_s[i] * RATE), 7UL * RATE);
    tw_measured loss = measure(dry, wet, usual);
    assert_near(loss.latency_s, latencies_s[i], 0.002);
    assert_loss_of(loss, response, 0.02);
}

TEST(a_late_impulse_keeps_the_rise_of_its_response)
{
    sound dry = sound_of_signal("impulse", 1, RATE), response = wall_response(cliff, RATE);
    assert_loss_of(measure(dry, moved(response, 1, 5000, 2UL * RATE), usual), response, 0.02);
}

TEST(another_rate_is_measured_up_to_its_nyquist)
{
    sound dry = speech(4, RATE), response = wall_response(stud_wall, RATE);
    tw_stream *stream = stream_of_sound(moved(filtered(dry, response), 1, 6576, 5UL * RATE));
    assert_ok(tw_resample(&stream, 44100, &test_error));
    sound wet = sound_of_stream(stream);
    assert_loss_of(measure(dry, wet, in_thirds()), response, 0.02);

    tw_measured all =
        measure(dry, wet, (tw_measure_options){.bands = tw_bands_all(TW_BANDS_OCTAVE)});
    ck_assert_uint_eq(all.flags[8], 0);
    assert_contains(tw_measured_flags_text(all.flags[9]), "above Nyquist");
    ck_assert(isnan(all.db[9]));
}

TEST(channels_are_averaged_as_energy_unless_one_is_chosen)
{
    sound pink = sound_of_signal("pink", 1, RATE), quiet = scaled(pink, 0.1),
          none = scaled(pink, 0);
    sound wet = stereo(pink, quiet);
    assert_flat(measure(pink, wet, usual), -10 * log10(1.01 / 2), 1e-4);
    assert_flat(measure(stereo(pink, pink), wet, usual), -10 * log10(1.01 / 2), 1e-4);
    assert_flat(measure(stereo(pink, none), stereo(quiet, none), usual), 20, 1e-4);
    assert_flat(measure(pink, wet, (tw_measure_options){.channel = 2}), 20, 1e-4);
    tw_measured loss = measure(stereo(pink, none), quiet, usual);
    assert_near(loss.db[0], 20, 1e-4);
    ck_assert_uint_eq(loss.flags[0], TW_MEASURED_DEAD_CHANNEL);
    assert_bad_input(try_measure(pink, wet, 0, (tw_measure_options){.channel = 3}, &loss),
                     "no channel 3");
}

TEST(an_interval_is_measured_alone)
{
    sound dry = sound_of_signal("pink", 6, RATE), wet = moved(dry, 1, RATE / 4, dry.frames);
    for (size_t i = 3UL * RATE; i < wet.frames; i++)
        wet.samples[i] *= 0.01F;
    assert_flat(measure(dry, wet, (tw_measure_options){.to_s = 3}), 0, 1e-4);
    assert_flat(measure(dry, wet, (tw_measure_options){.from_s = 3}), 40, 1e-4);
    tw_measured loss;
    assert_bad_input(try_measure(dry, wet, 0, (tw_measure_options){.from_s = 7}, &loss),
                     "lasts 6 s");
    assert_bad_input(try_measure(dry, wet, 0, (tw_measure_options){.from_s = 2, .to_s = 1}, &loss),
                     "is empty");
    loss = measure(dry, wet, (tw_measure_options){.from_s = 4, .to_s = 4.03});
    ck_assert_uint_eq(loss.flags[0], TW_MEASURED_TOO_SHORT);
}

TEST(unrelated_recordings_are_compared_by_energy)
{
    sound dry = sound_of_signal("pink", 4, RATE),
          wet = scaled(sound_of_signal("pink", 5, RATE), 0.1);
    tw_measured loss = measure(dry, wet, usual);
    ck_assert_int_eq(loss.method, TW_METHOD_ENERGY);
    ck_assert(isnan(loss.latency_s));
    ck_assert_uint_eq(loss.flags[0], TW_MEASURED_INCOHERENT);
    assert_flat(measure(dry, wet, (tw_measure_options){.method = TW_METHOD_ENERGY}), 20, 0.1);
    loss = measure(dry, wet, (tw_measure_options){.method = TW_METHOD_TRANSFER});
    for (int band = 0; band < loss.bands.count; band++)
        ck_assert_uint_eq(loss.flags[band], TW_MEASURED_INCOHERENT);
}

TEST_LOOP(a_tone_has_no_signal_in_other_bands, method, 4)
{
    sound tone = sound_of_signal("tone", 1, RATE);
    tw_measure_options options = in_thirds();
    options.method = (tw_method)method;
    tw_measured loss = measure(tone, moved(tone, 0.1, 100, tone.frames), options);
    int own = tw_band_labelled(loss.bands, 1000);
    assert_near(loss.db[own], 20, 0.01);
    for (int band = 0; band < loss.bands.count; band++) {
        ck_assert_pstr_eq(tw_measured_flags_text(loss.flags[band]),
                          band == own ? NULL : "no signal");
        ck_assert(band == own || isnan(loss.db[band]));
    }
}

TEST(silence_has_no_loss)
{
    sound pink = sound_of_signal("pink", 1, RATE), none = scaled(pink, 0);
    tw_measured loss = measure(pink, none, usual);
    ck_assert(loss.flags[0] == TW_MEASURED_SILENT && isnan(loss.db[0]));
    loss = measure(none, pink, usual);
    ck_assert(loss.flags[0] & TW_MEASURED_NO_SIGNAL && isnan(loss.db[0]));
}

static tw_measured levels_of(sound audio, tw_method method)
{
    tw_measure_options options = {.bands = tw_bands_usual(TW_BANDS_OCTAVE), .method = method};
    tw_stream *stream = stream_of_sound(audio);
    tw_measured levels;
    assert_ok(tw_measure_levels(stream, &options, &levels, &test_error));
    tw_stream_close(stream);
    return levels;
}

TEST_LOOP(levels_are_shares_of_the_mean_square, i, 2)
{
    tw_method method = i ? TW_METHOD_FILTERS : TW_METHOD_ENERGY;
    sound tone = sound_of_signal("tone", 0.5, RATE);
    tw_measured levels = levels_of(tone, method);
    assert_near(levels.db[3], -20, 0.005);
    for (int band = 0; band < levels.bands.count; band++)
        ck_assert_int_eq(levels.flags[band] & TW_MEASURED_FAINT, band == 3 ? 0 : TW_MEASURED_FAINT);
    assert_near(levels_of(stereo(tone, scaled(tone, 0.5)), method).db[3],
                -20 + 10 * log10(1.25 / 2), 0.005);

    /* An octave's share of pink noise from 10 Hz to 24 kHz. */
    assert_flat(levels_of(sound_of_signal("pink", 4, RATE), method),
                -20 + 10 * log10(0.3 / log10(2400)), 0.06);

    double octave_hz = 1000 * (pow(10, 0.15) - pow(10, -0.15));
    assert_near(levels_of(sound_of_signal("impulse", 1, RATE), method).db[3],
                10 * log10(octave_hz / (RATE / 2.0) / RATE), 0.06);
}
