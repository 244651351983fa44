#include "support/test.h"

#include "detect/cues.h"

#include <math.h>

/* The noise is straight ahead, and the far ear has a tenth of the sound's power. Left in, the noise
 * would bring those 10 dB down to 7.4 at the lowest level. */
TEST_LOOP(a_sounds_level_difference_is_its_own_whatever_the_noise, level, 3)
{
    tw_cues *cues = test_alloc(1, sizeof *cues);
    tw_stft_layout layout = tw_stft_layout_at(48000);
    ck_assert(tw_cues_init(cues, &layout, NULL));
    tw_covariance noise[TW_MAX_BINS];
    tw_segment segment;
    double near = 10 * pow(10, level), far = near / 10;
    for (int k = 0; k < layout.bins; k++) {
        noise[k] = (tw_covariance){1, 1, 0.5};
        segment.bins[k] = (tw_covariance){1 + near, 1 + far, 0.5 + sqrt(near * far)};
    }
    tw_cues_from_onset(cues, (const tw_segment *[]){&segment}, 1, noise);
    assert_near(tw_cues_ild_db(cues, 1000, INFINITY), 10, 1e-9);
    tw_cues_free(cues);
}
