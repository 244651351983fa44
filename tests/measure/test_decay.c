#include "support/decays.h"
#include "support/test.h"

#include "base/units.h"
#include "dsp/fft.h"
#include "measure/decay.h"

enum { OCTAVES = 6, AT_1K = 3, AT_2K = 4, AT_4K = 5, SEEDS = 64, BURSTS = 16 };

static const tw_decays *decays_with(sound audio, tw_decay_options options)
{
    tw_decays *decays = test_alloc(1, sizeof *decays);
    if (options.bands.count == 0)
        options.bands = tw_bands_usual(TW_BANDS_OCTAVE);
    tw_stream *stream = stream_of_sound(audio);
    assert_ok(tw_measure_decay(stream, &options, decays, &test_error));
    tw_stream_close(stream);
    tw_stream_close(options.sweep);
    return decays;
}

static const tw_decays *decays_of(sound audio)
{
    return decays_with(audio, (tw_decay_options){0});
}

static double time_s(const tw_decays *decays, int band, tw_decay_time time)
{
    return decays->band[band].fits[time].time_s;
}

/* A tone in each octave, each with a time of its own. */
static double tone_t60_s(int band)
{
    return 1.0 - 0.15 * band;
}

static void add_tones(sound audio, double on_s, double off_s)
{
    for (int band = 0; band < OCTAVES; band++)
        add_decaying_tone(audio, 125 << band, on_s, off_s, tone_t60_s(band));
}

static void assert_tones(const tw_decays *decays)
{
    for (int band = 0; band < OCTAVES; band++)
        for (tw_decay_time time = 0; time < TW_DECAY_TIMES; time++)
            assert_near(time_s(decays, band, time) / tone_t60_s(band), 1, 0.02);
}

/* ---- Impulse responses ---- */

TEST_LOOP(a_decaying_tone_reads_its_time_in_every_third, i, 4)
{
    double t60_s = (const double[]){0.25, 0.8, 2, 6}[i];
    tw_bands thirds = tw_bands_usual(TW_BANDS_THIRD);
    for (int band = 0; band < thirds.count; band++) {
        sound audio = decay_silence(0.3 + 1.2 * t60_s);
        add_decaying_tone(audio, tw_band_centre_hz(thirds, band), 0.05, 0.05, t60_s);
        tw_bands one = {TW_BANDS_THIRD, tw_band_first_third(thirds, band), 1};
        const tw_decays *decays = decays_with(audio, (tw_decay_options){.bands = one});
        bool has_edt = t60_s * (tw_band_high_hz(one, 0) - tw_band_low_hz(one, 0)) > 16;
        ck_assert_int_eq(decays->band[0].fits[TW_EDT].status,
                         has_edt ? TW_DECAY_FOUND : TW_DECAY_TOO_FAST);
        for (tw_decay_time time = has_edt ? TW_EDT : TW_T20; time < TW_DECAY_TIMES; time++)
            assert_near(time_s(decays, 0, time) / t60_s, 1, 0.02);
    }
}

TEST(tones_in_noise_keep_their_own_times)
{
    sound audio = decay_silence(3);
    add_tones(audio, 0.4, 0.4);
    add_noise_floor(audio, 48, 1);
    const tw_decays *decays = decays_of(audio);
    assert_tones(decays);
    assert_near(decays->start_s, 0.4, 0.001);
    /* The octave at 1 kHz holds 704 Hz of the floor's 6000. */
    assert_near(decays->band[AT_1K].range_db, 48 + 10 * log10(6000 / 704.0), 1);
}

/* One response scatters by 10% in T20 at 125 Hz, and by twice that in EDT. */
TEST_LOOP(decaying_noise_reads_true_over_seeds, i, 3)
{
    double floor_db = (const double[]){200, 52, 42}[i], mean[OCTAVES][TW_DECAY_TIMES] = {{0}};
    tw_decay_time last = floor_db > 45 ? TW_T30 : TW_T20;
    for (int seed = 0; seed < SEEDS; seed++) {
        sound audio = decay_silence(2);
        add_decaying_noise(audio, 0, 0.1, 0.1, 1, seed);
        add_noise_floor(audio, floor_db, seed);
        const tw_decays *decays = decays_of(audio);
        for (int band = 0; band < OCTAVES; band++)
            for (tw_decay_time time = 0; time <= last; time++)
                mean[band][time] += time_s(decays, band, time) / SEEDS;
    }
    for (int band = 0; band < OCTAVES; band++)
        for (tw_decay_time time = band == 0 ? TW_T20 : TW_EDT; time <= last; time++)
            assert_near(mean[band][time], 1, 0.05);
}

TEST_LOOP(an_evaluation_range_must_end_10_db_above_the_floor, i, 4)
{
    double floor_db = (const double[]){16, 32, 42, 48}[i];
    sound audio = decay_silence(2);
    add_decaying_noise(audio, 0, 0.1, 0.1, 0.8, 1);
    add_noise_floor(audio, floor_db, 1);
    const tw_band_decay *decay = &decays_of(audio)->band[AT_4K];
    assert_near(decay->range_db, floor_db, 1.5);
    for (int time = 0; time < TW_DECAY_TIMES; time++)
        ck_assert_int_eq(decay->fits[time].status, time < i ? TW_DECAY_FOUND : TW_DECAY_IN_NOISE);
}

TEST(a_response_that_is_cut_short_is_continued)
{
    sound audio = decay_silence(0.7);
    add_decaying_tone(audio, 1000, 0, 0, 1);
    const tw_decays *decays = decays_of(audio);
    assert_near(time_s(decays, AT_1K, TW_T20), 1, 0.002);
    ck_assert_int_eq(decays->band[AT_1K].fits[TW_T30].status, TW_DECAY_TRUNCATED);
}

TEST(padding_a_fade_out_and_an_offset_do_not_hide_the_floor)
{
    sound audio = decay_silence(5), recorded = audio;
    recorded.frames = (size_t)3 * DECAY_RATE_HZ;
    add_tones(recorded, 0.1, 0.1);
    add_noise_floor(recorded, 48, 1);
    for (size_t i = 0; i < recorded.frames; i++) {
        double left_s = (double)(recorded.frames - i) / DECAY_RATE_HZ;
        audio.samples[i] = (float)((audio.samples[i] + 0.01) * pow(fmin(left_s / 0.6, 1), 4));
    }
    assert_tones(decays_of(audio));
}

/* Each time is within a share of the true one, or is missing. */
static void assert_true_or_missing(const tw_decays *decays, int band, double t60_s, double share)
{
    for (tw_decay_time time = 0; time < TW_DECAY_TIMES; time++)
        if (decays->band[band].fits[time].status == TW_DECAY_FOUND)
            assert_near(time_s(decays, band, time) / t60_s, 1, share);
}

/* From a time to the end: a raised cosine, a straight line, 40 dB a second, or a step of 15 dB. */
static void fade_out(sound audio, double from_s, int shape)
{
    size_t first = (size_t)(from_s * audio.rate_hz);
    for (size_t i = first; i < audio.frames; i++) {
        double done = (double)(i - first) / (double)(audio.frames - first);
        double gains[] = {pow(cos(TW_PI * done / 2), 2), 1 - done,
                          tw_amplitude(-40 * (double)(i - first) / audio.rate_hz),
                          tw_amplitude(-15)};
        audio.samples[i] *= (float)gains[shape];
    }
}

TEST_LOOP(a_floor_that_is_faded_out_is_not_reverberation, shape, 4)
{
    sound audio = decay_silence(2);
    add_decaying_tone(audio, 2000, 0, 0, 0.5);
    add_noise_floor(audio, 34, 1); /* 40 dB in the octave */
    fade_out(audio, shape < 2 ? 0 : 0.8, shape);
    const tw_decays *decays = decays_of(audio);
    assert_near(time_s(decays, AT_2K, TW_T20), 0.5, 0.025);
    assert_true_or_missing(decays, AT_2K, 0.5, 0.05);
}

TEST(a_fade_within_an_evaluation_range_leaves_it_empty)
{
    sound audio = decay_silence(1.6);
    add_decaying_tone(audio, 2000, 0, 0, 2);
    fade_out(audio, 1.1, 0);
    const tw_decays *decays = decays_of(audio);
    assert_near(time_s(decays, AT_2K, TW_EDT), 2, 0.05);
    ck_assert(decays->band[AT_2K].is_faded);
    ck_assert_int_eq(decays->band[AT_2K].fits[TW_T30].status, TW_DECAY_TRUNCATED);
}

TEST(a_fade_over_the_whole_response_is_flagged)
{
    sound audio = decay_silence(1.2);
    add_decaying_noise(audio, 0, 0, 0, 1, 1);
    ck_assert(!decays_of(audio)->looks_faded);
    fade_out(audio, 0, 0);
    ck_assert(decays_of(audio)->looks_faded);
}

TEST_LOOP(padding_with_dither_does_not_hide_where_a_response_was_cut, i, 5)
{
    sound audio = decay_silence(2), recorded = audio;
    recorded.frames = (size_t)((0.3 + 0.1 * i) * DECAY_RATE_HZ);
    add_decaying_tone(recorded, 2000, 0, 0, 1);
    add_noise_floor(audio, 85, i);
    const tw_decays *decays = decays_of(audio);
    assert_true_or_missing(decays, AT_2K, 1, 0.02);
    ck_assert_double_lt(decays->band[AT_2K].range_db, 60 * (0.3 + 0.1 * i) + 1);
}

TEST_LOOP(a_click_before_a_response_is_not_its_onset, i, 2)
{
    sound audio = decay_silence(3);
    add_tones(audio, 1, 1);
    add_noise_floor(audio, 70, 1);
    audio.samples[DECAY_RATE_HZ / 5] = i ? 1 : 0.2F;
    const tw_decays *decays = decays_of(audio);
    assert_tones(decays);
    assert_near(decays->earlier_s, 0.8, 0.001);
}

TEST(a_click_too_near_to_be_left_out_spoils_only_the_early_decay)
{
    sound audio = decay_silence(2);
    add_tones(audio, 0.3, 0.3);
    add_noise_floor(audio, 70, 1);
    audio.samples[DECAY_RATE_HZ / 10] = 0.2F;
    const tw_decays *decays = decays_of(audio);
    ck_assert_int_eq(decays->band[AT_1K].fits[TW_EDT].status, TW_DECAY_LATE);
    assert_near(time_s(decays, AT_1K, TW_T30) / tone_t60_s(AT_1K), 1, 0.02);
}

TEST(a_second_clap_is_left_out)
{
    sound audio = decay_silence(3);
    add_tones(audio, 0.1, 0.1);
    add_tones(audio, 1.6, 1.6);
    add_noise_floor(audio, 60, 1);
    const tw_decays *decays = decays_of(audio);
    assert_tones(decays);
    assert_near(decays->next_s, 1.5, 0.05);
}

TEST(a_double_slope_follows_its_integral)
{
    /* Two tones whose beats are too fast to show. The second starts 20 dB lower. */
    sound audio = decay_silence(3);
    add_decaying_tone(audio, 3700, 0, 0, 0.38);
    add_decaying_tone(audio, 4300, 0, -1.34 / 3, 1.34);
    add_noise_floor(audio, 70, 1);
    const tw_band_decay *decay = &decays_of(audio)->band[AT_4K];
    ck_assert_double_gt(tw_decay_curvature_percent(decay), TW_CURVED_PERCENT);
    ck_assert_double_gt(decay->range_db, 60);
    for (size_t i = 0; decay->points[i].level_db > -50; i++) {
        double t = decay->points[i].time_s;
        double left = 0.38 * pow(10, -6 * t / 0.38) + 0.0134 * pow(10, -6 * t / 1.34);
        assert_near(decay->points[i].level_db, 10 * log10(left / (0.38 + 0.0134)), 0.2);
    }
}

TEST(a_double_slope_is_flagged_where_t20_and_t30_agree)
{
    sound audio = decay_silence(4);
    add_decaying_tone(audio, 3700, 0, 0, 0.1);
    add_decaying_tone(audio, 4300, 0, -1.4, 3); /* 28 dB lower */
    const tw_band_decay *decay = &decays_of(audio)->band[AT_4K];
    ck_assert_double_lt(tw_decay_curvature_percent(decay), TW_CURVED_PERCENT);
    ck_assert(decay->is_kinked);
}

TEST(the_filter_is_never_read_as_the_room)
{
    sound audio = decay_silence(1);
    add_decaying_tone(audio, 100, 0.1, 0.1, 0.12);
    add_noise_floor(audio, 90, 1);
    tw_decay_options thirds = {.bands = tw_bands_usual(TW_BANDS_THIRD)};
    ck_assert_int_eq(decays_with(audio, thirds)->band[0].fits[TW_T20].status, TW_DECAY_TOO_FAST);

    audio = decay_silence(1);
    add_noise_floor(audio, 60, 1);
    audio.samples[1000] = 0.9F;
    const tw_decays *decays = decays_with(audio, thirds);
    for (int band = 0; band < thirds.bands.count; band++)
        for (tw_decay_time time = 0; time < TW_DECAY_TIMES; time++)
            ck_assert(isnan(time_s(decays, band, time)));
}

TEST_LOOP(steady_noise_has_no_time, seed, 8)
{
    sound audio = decay_silence(0.2 + seed * 0.3);
    add_noise_floor(audio, 0, seed);
    tw_bands thirds = tw_bands_all(TW_BANDS_THIRD);
    const tw_decays *decays = decays_with(audio, (tw_decay_options){.bands = thirds});
    for (int band = 0; band < thirds.count; band++)
        for (tw_decay_time time = 0; time < TW_DECAY_TIMES; time++)
            ck_assert(isnan(time_s(decays, band, time)));
}

/* Between two equal rooms the energy goes as t exp(-13.8 t / T), and a wall leaves only the bass.
 */
TEST_LOOP(the_swell_of_a_coupled_room_is_not_steady_sound, seed, 24)
{
    sound audio = decay_silence(4);
    add_decaying_noise(audio, 0, 0, 0, 2 + seed % 3, seed);
    double low = 0, lower = 0;
    for (size_t i = 0; i < audio.frames; i++) {
        low += 0.05 * (audio.samples[i] * sqrt((double)i / DECAY_RATE_HZ) - low);
        lower += 0.05 * (low - lower);
        audio.samples[i] = (float)lower;
    }
    const tw_decays *decays = decays_of(audio);
    ck_assert(!decays->looks_steady && !decays->looks_faded);
    ck_assert_double_gt(time_s(decays, AT_1K, TW_T20), 2 + seed % 3);
}

/* ---- Sweeps ---- */

static sound convolve(sound a, sound b)
{
    sound out = silent_sound(a.frames + b.frames, 1, a.rate_hz);
    tw_fft *x = tw_fft_create(tw_power_of_two(out.frames)), *y = tw_fft_create(x->size);
    for (size_t i = 0; i < a.frames; i++)
        x->samples[i] = a.samples[i];
    for (size_t i = 0; i < b.frames; i++)
        y->samples[i] = b.samples[i];
    tw_fft_forward(x);
    tw_fft_forward(y);
    for (size_t i = 0; i <= x->size / 2; i++)
        x->bins[i] *= y->bins[i] / (double)x->size;
    tw_fft_inverse(x);
    for (size_t i = 0; i < out.frames; i++)
        out.samples[i] = (float)x->samples[i];
    tw_fft_destroy(x);
    tw_fft_destroy(y);
    return out;
}

/* The second harmonic is 15%. A negative latency is a recorder that was started late. */
TEST_LOOP(a_distorted_sweep_gives_the_response_at_any_latency, i, 3)
{
    double latency_s = (const double[]){0, 1.234, -0.5}[i], delay_s = fmax(latency_s, 0);
    sound dry = sound_of_signal("sweep", 10, DECAY_RATE_HZ);
    sound played = silent_sound(dry.frames, 1, DECAY_RATE_HZ), room = decay_silence(delay_s + 2);
    /* Above a quarter of the rate the harmonic would alias, as no loudspeaker's does. */
    for (size_t n = 0; n < dry.frames; n++) {
        double x = dry.samples[n], strength = tw_clamp(8.8 - (double)n / DECAY_RATE_HZ, 0, 1);
        played.samples[n] = (float)(x + 2.1 * strength * x * x);
    }
    add_tones(room, delay_s, delay_s);
    sound wet = convolve(played, room);
    add_noise_floor(wet, 20, 1);
    size_t missed = (size_t)((delay_s - latency_s) * DECAY_RATE_HZ);
    wet.samples += missed;
    wet.frames -= missed;
    const tw_decays *decays = decays_with(wet, (tw_decay_options){.sweep = stream_of_sound(dry)});
    assert_tones(decays);
    assert_near(decays->start_s, latency_s, 0.002);
}

/* A convolution has no noise of its own, so the response's floor ends in a cliff. */
TEST_LOOP(a_sweep_convolved_with_a_noisy_response_gives_its_times, seed, 4)
{
    sound dry = sound_of_signal("sweep", 1.5, DECAY_RATE_HZ), room = decay_silence(1.5);
    sound recorded = room;
    recorded.frames = (size_t)(1.2 * DECAY_RATE_HZ);
    add_tones(recorded, 0, 0);
    add_noise_floor(recorded, 45 + 4 * seed, seed);
    assert_tones(
        decays_with(convolve(dry, room), (tw_decay_options){.sweep = stream_of_sound(dry)}));
}

TEST_LOOP(a_sweep_of_another_length_gives_no_time, i, 3)
{
    sound room = decay_silence(1);
    add_decaying_noise(room, 0, 0, 0, 0.5, 1);
    sound wet = convolve(sound_of_signal("sweep", 2, DECAY_RATE_HZ), room);
    sound other = sound_of_signal("sweep", (const double[]){1, 2.2, 4}[i], DECAY_RATE_HZ);
    const tw_decays *decays = decays_with(wet, (tw_decay_options){.sweep = stream_of_sound(other)});
    ck_assert(decays->is_other_sweep);
    for (int band = 0; band < OCTAVES; band++)
        ck_assert_int_eq(decays->band[band].fits[TW_T20].status, TW_DECAY_OTHER_SWEEP);
}

TEST(bands_that_a_sweep_misses_have_no_time)
{
    sound dry = sound_of_signal("chirp", 1, DECAY_RATE_HZ), room = decay_silence(1.5);
    add_tones(room, 0, 0);
    const tw_decays *decays =
        decays_with(convolve(dry, room), (tw_decay_options){.sweep = stream_of_sound(dry)});
    ck_assert_int_eq(decays->band[0].fits[TW_T20].status, TW_DECAY_NOT_SWEPT);
    assert_near(time_s(decays, 4, TW_T20) / tone_t60_s(4), 1, 0.02);
}

/* ---- Interrupted noise ---- */

TEST(interrupted_tones_read_their_times)
{
    sound audio = decay_silence(3.5);
    add_tones(audio, 0.3, 1.5);
    add_noise_floor(audio, 55, 1);
    const tw_decays *decays = decays_with(audio, (tw_decay_options){.is_interrupted = true});
    assert_tones(decays);
    assert_near(decays->start_s, 1.5, 0.02);
}

TEST_LOOP(interrupted_noise_is_averaged_over_its_whole_decays, i, 2)
{
    /* Bursts of unequal length. The recorder stops soon after the last. */
    double t60_s = i ? 1.2 : 0.4, on_s = 0.2;
    sound audio = decay_silence(BURSTS * (1.1 + 1.2 * t60_s) + 1.2 + 0.4 * t60_s);
    for (int burst = 0; burst <= BURSTS; burst++) {
        double off_s = on_s + (burst % 2 ? 1.2 : 1), next_s = off_s + 1.2 * t60_s;
        sound so_far = audio;
        so_far.frames = (size_t)fmin(next_s * DECAY_RATE_HZ, (double)audio.frames);
        add_decaying_noise(so_far, 0, on_s, off_s, t60_s, burst);
        on_s = next_s;
    }
    add_noise_floor(audio, 48, 1);
    const tw_decays *decays = decays_with(audio, (tw_decay_options){.is_interrupted = true});
    ck_assert_uint_eq(decays->count, BURSTS);
    ck_assert_uint_eq(decays->left_out, 1);
    for (int band = 0; band < OCTAVES; band++)
        for (tw_decay_time time = TW_T20; time < TW_DECAY_TIMES; time++)
            assert_near(time_s(decays, band, time) / t60_s, 1, band < AT_1K ? 0.1 : 0.03);
}

TEST(a_noiseless_response_that_is_cut_short_is_not_called_noisy)
{
    for (int seed = 1; seed <= SEEDS; seed++) {
        sound audio = decay_silence(0.4);
        add_decaying_noise(audio, 0, 0, 0, 1.2, seed);
        const tw_decays *decays = decays_of(audio);
        for (int band = 0; band < OCTAVES; band++)
            ck_assert_int_ne(decays->band[band].fits[TW_T30].status, TW_DECAY_IN_NOISE);
    }
}

TEST(a_floor_in_one_band_is_told_from_the_end_of_the_others)
{
    sound audio = decay_silence(1.2);
    for (int band = 0; band < AT_4K; band++)
        add_decaying_tone(audio, 125 << band, 0, 0, 4);
    add_decaying_tone(audio, 4000, 0, 0, 0.3);
    add_noise_floor(audio, 30, 1);
    const tw_decays *decays = decays_of(audio);
    ck_assert_int_eq(decays->band[AT_1K].fits[TW_T30].status, TW_DECAY_TRUNCATED);
    ck_assert_int_eq(decays->band[AT_4K].fits[TW_T30].status, TW_DECAY_IN_NOISE);
}
