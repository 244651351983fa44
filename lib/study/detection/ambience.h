/* The steady sound of a trial: two unrelated sources at 60 degrees to either side, which never
 * repeat. A file is looped from two places, or if it is stereo heard as it is. */
#ifndef TW_STUDY_DETECTION_AMBIENCE_H
#define TW_STUDY_DETECTION_AMBIENCE_H

#include "study/detection/protocol.h"

enum { TW_AMBIENCE_BLOCK = 1024 };

typedef struct tw_ambience tw_ambience;

tw_status tw_ambience_create(const tw_protocol *protocol, uint64_t seed, tw_run *run,
                             tw_ambience **ambience, tw_error *error);
void tw_ambience_destroy(tw_ambience *ambience);

/* Writes one block of interleaved stereo. */
tw_status tw_ambience_next(tw_ambience *ambience, float *stereo, tw_error *error);

#endif
