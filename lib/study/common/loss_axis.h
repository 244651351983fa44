/* The axis of a figure of losses. */
#ifndef TW_STUDY_COMMON_LOSS_AXIS_H
#define TW_STUDY_COMMON_LOSS_AXIS_H

#include "base/figure.h"

/* The smallest range that an axis of losses may have. Without one, a plot would magnify a hundredth
 * of a dB until it looked like a real difference. */
static inline tw_range tw_least_loss_range(void)
{
    return (tw_range){0, 10};
}

static inline tw_range tw_with_margins(tw_range range)
{
    double margin = 0.06 * (range.high - range.low);
    return (tw_range){range.low - margin, range.high + margin};
}

#endif
