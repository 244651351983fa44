/* The mask of `whitened`. A clip is mostly noise, so a Wiener gain from each bin alone would let
 * more of it through than there is signal. Each bin's ratio to the noise is instead taken over the
 * smallest patch round it that is surely above chance: sharp for a chirp, and broad for a hiss. */
#include "detect/extract.h"

#include <math.h>

/* Steps and bins each side of the middle, from fine to broad. */
static const struct {
    size_t steps, bins;
} patches[] = {{0, 1}, {1, 2}, {2, 6}, {2, 24}};
enum { PATCHES = sizeof patches / sizeof *patches };

/* Windows overlap in time and in frequency, so it takes about this many cells to make one look at
 * the noise by both ears. */
#define CELLS_A_LOOK 2.6

/* A patch is believed half at this many standard deviations, and is sure a little beyond. */
#define HALF_SURE_Z 4.3
#define SURENESS 3.0

/* The detector's bins are half as wide. Above its last, the noise is taken to stay level. */
static double noise_power(const tw_extractor *extractor, const tw_covariance *noise, size_t bin)
{
    size_t last = (size_t)extractor->layout.bins - 2, middle = 2 * bin;
    middle = middle < 3 ? 3 : middle > last ? last : middle;
    double power = 2 * TW_NOISE_FLOOR;
    for (size_t k = middle - 1; k <= middle + 1; k++)
        power += (noise[k].left + noise[k].right) / 3;
    return power;
}

/* A summed-area table of each cell's ratio to the noise. The lowest bin, whose noise is not known,
 * counts as just noise. */
static void sum_ratios(tw_extractor *extractor, const tw_covariance *noise)
{
    size_t width = extractor->bins + 1;
    for (size_t k = 0; k < extractor->bins; k++) {
        double usual = noise_power(extractor, noise, k), column = 0;
        for (size_t t = 0; t < extractor->steps; t++) {
            column += k < 2 ? 1 : tw_extractor_power(extractor, t, k) / usual;
            extractor->sums[(t + 1) * width + k + 1] =
                extractor->sums[(t + 1) * width + k] + column;
        }
    }
}

static double gain_at(const tw_extractor *extractor, size_t t, size_t k)
{
    const double *sums = extractor->sums;
    size_t width = extractor->bins + 1;
    double gain = 0, own_gain = 0;
    for (size_t i = PATCHES; i-- > 0;) {
        size_t t0 = t > patches[i].steps ? t - patches[i].steps : 0, t1 = t + patches[i].steps + 1;
        size_t k0 = k > patches[i].bins ? k - patches[i].bins : 0, k1 = k + patches[i].bins + 1;
        t1 = t1 < extractor->steps ? t1 : extractor->steps;
        k1 = k1 < extractor->bins ? k1 : extractor->bins;
        double cells = (double)((t1 - t0) * (k1 - k0));
        double ratio = (sums[t1 * width + k1] - sums[t0 * width + k1] - sums[t1 * width + k0] +
                        sums[t0 * width + k0]) /
                       cells;
        own_gain = ratio > 1 ? 1 - 1 / ratio : 0;
        if (ratio <= 1 && gain < 1e-3)
            continue;
        double looks = cells / CELLS_A_LOOK + 1, z = (cbrt(fmax(ratio, 0)) - 1) * 3 * sqrt(looks);
        double belief = 1 / (1 + exp(SURENESS * (HALF_SURE_Z - z)));
        /* A finer patch may also show that the broad one's sound is elsewhere. */
        double doubt =
            gain > own_gain
                ? 1 / (1 +
                       exp(SURENESS * (2 - (cbrt(1 / (1 - gain + 1e-9) / fmax(ratio, 1e-9)) - 1) *
                                               3 * sqrt(looks))))
                : 0;
        gain += fmax(fmax(belief, doubt), 0.5 * gain) * (own_gain - gain);
    }
    return gain;
}

void tw_wiener_mask(tw_extractor *extractor, const tw_covariance *noise)
{
    sum_ratios(extractor, noise);
    for (size_t t = 0; t < extractor->steps; t++)
        for (size_t k = 0; k < extractor->bins; k++)
            extractor->mask[t * extractor->bins + k] = k < 2 ? 0 : (float)gain_at(extractor, t, k);
}
