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

/* In standard deviations, at which a patch is half believed: when it claims more than the noise,
 * and when it claims less than the broader patch round it. */
#define ABOVE_NOISE_Z 4.3
#define BELOW_BROADER_Z 2.0
#define STEEPNESS 3.0

/* Where a broad patch has found sound, a finer one counts for this share of its gain at least. */
#define DETAIL 0.5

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

typedef struct patch_mean {
    double ratio, looks;
} patch_mean;

static patch_mean mean_round(const tw_extractor *extractor, size_t t, size_t k, size_t patch)
{
    size_t steps = patches[patch].steps, bins = patches[patch].bins, width = extractor->bins + 1;
    size_t t0 = t > steps ? t - steps : 0,
           t1 = t + steps < extractor->steps ? t + steps + 1 : extractor->steps;
    size_t k0 = k > bins ? k - bins : 0,
           k1 = k + bins < extractor->bins ? k + bins + 1 : extractor->bins;
    const double *early = extractor->sums + t0 * width, *late = extractor->sums + t1 * width;
    double cells = (double)((t1 - t0) * (k1 - k0));
    return (patch_mean){fmax((late[k1] - early[k1] - late[k0] + early[k0]) / cells, 1e-9),
                        cells / CELLS_A_LOOK + 1};
}

/* From 0 to 1, that a ratio of powers is above 1 by more than chance. */
static double belief(double ratio, double looks, double half_z)
{
    return 1 / (1 + exp(STEEPNESS * (half_z - (cbrt(ratio) - 1) * 3 * sqrt(looks))));
}

static double gain_at(const tw_extractor *extractor, size_t t, size_t k)
{
    double gain = 0;
    for (size_t patch = PATCHES; patch-- > 0;) {
        patch_mean mean = mean_round(extractor, t, k, patch);
        if (mean.ratio <= 1 && gain < 1e-3)
            continue;
        double own = fmax(1 - 1 / mean.ratio, 0),
               trust = belief(mean.ratio, mean.looks, ABOVE_NOISE_Z);
        if (own < gain)
            trust = fmax(trust, belief(1 / ((1 - gain) * mean.ratio), mean.looks, BELOW_BROADER_Z));
        gain += fmax(trust, DETAIL * gain) * (own - gain);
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
