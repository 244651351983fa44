#include "detect/extract.h"

#include <stdlib.h>
#include <string.h>

/* Squared Hann windows a quarter apart sum to this. */
#define OVERLAP_GAIN 1.5

bool tw_extractor_init(tw_extractor *extractor, int rate_hz, size_t frames)
{
    extractor->layout = tw_frame_layout_at(rate_hz);
    size_t window = extractor->layout.window / 2;
    extractor->frames = frames;
    extractor->hop = window / 4;
    extractor->steps = (frames + window) / extractor->hop + 1;
    extractor->bins = window / 2 + 1;
    size_t cells = extractor->steps * extractor->bins;
    extractor->left = calloc(3 * cells, sizeof(float));
    extractor->sums = calloc((extractor->steps + 1) * (extractor->bins + 1), sizeof(double));
    extractor->padded = calloc(2 * (frames + 2 * window), sizeof(float));
    if (!extractor->left)
        return false;
    extractor->right = extractor->left + cells;
    extractor->mask = extractor->right + cells;
    return extractor->sums && extractor->padded &&
           tw_analyser_init(&extractor->analyser, window, rate_hz);
}

void tw_extractor_free(tw_extractor *extractor)
{
    tw_analyser_free(&extractor->analyser);
    free(extractor->left);
    free(extractor->sums);
    free(extractor->padded);
}

void tw_extractor_analyse(tw_extractor *extractor, const float *clip)
{
    tw_analyser *analyser = &extractor->analyser;
    memcpy(extractor->padded + 2 * analyser->fft->size, clip, 2 * extractor->frames * sizeof *clip);
    for (size_t step = 0; step < extractor->steps; step++) {
        for (int ear = 0; ear < 2; ear++) {
            float *power = (ear == 0 ? extractor->left : extractor->right) + step * extractor->bins;
            tw_analyser_run(analyser, extractor->padded + 2 * step * extractor->hop, ear);
            for (size_t k = 0; k < extractor->bins; k++)
                power[k] = (float)tw_power(analyser->scale * analyser->fft->bins[k]);
        }
    }
}

void tw_extractor_apply(tw_extractor *extractor, float *extracted)
{
    tw_analyser *analyser = &extractor->analyser;
    size_t window = analyser->fft->size;
    float scale = (float)(1 / (OVERLAP_GAIN * (double)window));
    memset(extracted, 0, 2 * extractor->frames * sizeof *extracted);
    for (size_t step = 0; step < extractor->steps; step++) {
        size_t start = step * extractor->hop;
        for (int ear = 0; ear < 2; ear++) {
            tw_analyser_run(analyser, extractor->padded + 2 * start, ear);
            for (size_t k = 0; k < extractor->bins; k++)
                analyser->fft->bins[k] *= scale * extractor->mask[step * extractor->bins + k];
            tw_fftf_inverse(analyser->fft);
            for (size_t i = start < window ? window - start : 0;
                 i < window && start + i < extractor->frames + window; i++)
                extracted[2 * (start + i - window) + ear] +=
                    analyser->fft->samples[i] * analyser->window[i];
        }
    }
}
