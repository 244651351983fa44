/* Inside a tw_hrtf: hrtf.c builds one, and hrtf_pair.c looks directions up in it. */
#ifndef TW_DSP_HRTF_SET_H
#define TW_DSP_HRTF_SET_H

#include "dsp/hrtf.h"

/* Distances between directions are chords of the unit sphere, which are nearly radians. */
#define TW_SAME_DIRECTION 1e-5

#define TW_STRAIGHT_AHEAD ((tw_vec3){1, 0, 0})

/* One measured direction. */
typedef struct tw_hrir {
    tw_vec3 direction;
    const float *response[TW_EARS]; /* prepared for shifting, once built */
    double delay_frames[TW_EARS];   /* still to be applied to the response */
    double onset_frames[TW_EARS];   /* once it has been */
} tw_hrir;

struct tw_hrtf {
    int rate_hz;
    size_t count, stored_taps, taps;
    tw_hrir *measurements; /* from right to left, once built */
    bool has_rear, has_height;
    double gain;
    tw_arena arena;
};

static inline double tw_hrir_squared_distance(const tw_hrir *m, tw_vec3 direction)
{
    tw_vec3 apart = tw_sub(m->direction, direction);
    return tw_dot(apart, apart);
}

/* Marks what a direction's pair is made from, and the measurement that sets its radius. */
void tw_hrtf_mark_needed(const tw_hrtf *hrtf, tw_vec3 direction, bool *needed);

#endif
