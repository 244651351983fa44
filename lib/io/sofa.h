/* Head-related impulse responses from a SOFA file (AES69), through libmysofa. They are returned as
 * the file has them, since libmysofa does not normalise to the frontal direction, and its
 * resampling changes the gain. */
#ifndef TW_IO_SOFA_H
#define TW_IO_SOFA_H

#include "base/memory.h"
#include "base/run.h"
#include "base/vec3.h"

enum { TW_LEFT_EAR, TW_RIGHT_EAR, TW_EARS };

typedef struct tw_sofa {
    const char *name; /* for messages */
    double rate_hz;
    size_t count, taps;
    const tw_vec3 *positions;    /* of the sources, from the head: +x ahead, +y left, +z up */
    const float *responses;      /* [count][TW_EARS][taps] */
    const double *delays_frames; /* [count][TW_EARS], still to be applied */
    struct MYSOFA_HRTF *file;    /* which holds the responses, if they were read */
} tw_sofa;

/* A NULL path means the MIT KEMAR set that libmysofa installs. The data lives in the arena
 * and the open file, so after success it lasts until either is freed. */
tw_status tw_sofa_read(const char *path, tw_run *run, tw_arena *arena, tw_sofa *sofa,
                       tw_error *error);

/* The same for a file that libmysofa has loaded, which `sofa` owns after success. */
tw_status tw_sofa_describe(struct MYSOFA_HRTF *file, const char *name, tw_arena *arena,
                           tw_sofa *sofa, tw_error *error);
void tw_sofa_close(tw_sofa *sofa);

#endif
