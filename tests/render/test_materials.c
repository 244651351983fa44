/* Every built-in material, through a voice. */
#include "support/test.h"

#include "base/units.h"
#include "material/library.h"
#include "render/voice.h"
#include "support/response.h"

enum { FRAMES = 16384 };

static const double rates_hz[] = {44100, 48000, 96000};

static void assert_renders(const char *name, tw_voice_options options, const tw_spectrum *spectrum,
                           tw_bands measured, double tolerance_db)
{
    tw_voice *voice;
    options.block_frames = FRAMES;
    assert_ok(tw_voice_create(&options, &voice, &test_error));
    tw_voice_set_target(voice,
                        &(tw_arrival){.spectrum = *spectrum, .distance_gain = 1, .polarity = 1});
    float *impulse = response_impulse(FRAMES);
    tw_voice_process(voice, impulse, impulse);
    tw_voice_destroy(voice);

    double loss_db[TW_MAX_BANDS];
    response_losses(impulse, FRAMES, options.rate_hz, measured, loss_db);
    tw_spectrum expected = tw_spectrum_fold(spectrum, measured);
    for (int i = 0; i < measured.count; i++) {
        double error_db = loss_db[i] - tw_loss_db(expected.tau[i]);
        ck_assert_msg(fabs(error_db) <= tolerance_db, "%s errs by %g dB at %g Hz", name, error_db,
                      tw_band_nominal_hz(measured, i));
    }
}

TEST_LOOP(the_fir_meets_every_material_from_50_hz_to_10_khz, index, TW_COUNT(rates_hz))
{
    tw_library *library;
    tw_bands thirds;
    assert_ok(tw_library_create(&library, &test_error));
    assert_ok(tw_bands_parse("third", "50:10000", &thirds, &test_error));
    tw_material_list list = tw_library_list(library);
    ck_assert_uint_ge(list.count, 31);
    for (size_t i = 0; i < list.count; i++)
        assert_renders(list.items[i]->spec.name, tw_voice_defaults(rates_hz[index], TW_FILTER_FIR),
                       &list.items[i]->thirds, thirds, 0.005);
    tw_library_destroy(library);
}

TEST(compensated_three_bands_meet_every_material_as_a_game_scales_it)
{
    tw_library *library;
    assert_ok(tw_library_create(&library, &test_error));
    tw_voice_options options = tw_voice_defaults(48000, TW_FILTER_THREE_BAND);
    options.compensate = true;
    tw_material_list list = tw_library_list(library);
    ck_assert_uint_ge(list.count, 31);
    for (size_t i = 0; i < list.count; i++) {
        tw_spectrum game = list.items[i]->three;
        tw_spectrum_scale_loss(&game, 0.5);
        tw_spectrum_cap(&game, 30);
        assert_renders(list.items[i]->spec.name, options, &game,
                       tw_bands_usual(TW_BANDS_THREE_CENTRES), 0.001);
    }
    tw_library_destroy(library);
}
