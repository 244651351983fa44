/* The impulse responses of a wave scan as one WAV file, with a channel for each of its rows. */
#ifndef TW_STUDY_WAVE_IMPULSE_FILE_H
#define TW_STUDY_WAVE_IMPULSE_FILE_H

#include "io/audio.h"
#include "study/wave/wave_scan.h"

/* Starts as {0}. */
typedef struct tw_impulse_file {
    tw_outfile *out;
    tw_audio_writer *writer;
} tw_impulse_file;

/* For a planned job, so that a file which cannot be written is refused before the solving. Close
 * it whether or not this succeeds. */
tw_status tw_impulse_file_open(const tw_wave_scan *job, const char *path, tw_impulse_file *file,
                               tw_error *error);

/* For that job, solved. Shorter responses end in silence, and a case with no answer is silent. */
tw_status tw_impulse_file_save(const tw_wave_scan *job, tw_impulse_file *file, tw_error *error);

void tw_impulse_file_close(tw_impulse_file *file);

#endif
