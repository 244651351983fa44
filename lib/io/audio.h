/* Audio files, through libsndfile. Every format that it knows is read, and 32-bit float WAV is
 * written. */
#ifndef TW_IO_AUDIO_H
#define TW_IO_AUDIO_H

#include "base/outfile.h"
#include "base/stream.h"

/* Opens a file or a pipe; "-" is standard input. A pipe has an unknown length and cannot seek.
 * Audio that is cut short or cannot be read whole, or a sample that is not a number, fails here or
 * when it is read. */
tw_status tw_audio_open(const char *path, tw_run *run, tw_stream **stream, tw_error *error);

/* The same for two, of which only one may be standard input. With no second path, `*second` is left
 * alone. The caller closes the streams either way. */
tw_status tw_audio_open_pair(const char *first_path, const char *second_path, tw_run *run,
                             tw_stream **first, tw_stream **second, tw_error *error);

/* Writes all that is left of a stream. The caller commits `out`. */
tw_status tw_audio_write(tw_outfile *out, tw_stream *stream, tw_error *error);

/* Writes interleaved samples as a whole file. */
tw_status tw_audio_save(const char *path, const float *samples, size_t frames, int channels,
                        int rate_hz, tw_run *run, tw_error *error);

/* Writes a block at a time. A file that passes 4 GB becomes RF64. */
typedef struct tw_audio_writer tw_audio_writer;

/* Refuses a name that promises another format, such as "out.flac". */
tw_status tw_audio_writer_open(tw_outfile *out, int rate_hz, int channels, tw_audio_writer **writer,
                               tw_error *error);

/* Takes interleaved samples, and refuses any that is not finite. */
tw_status tw_audio_writer_add(tw_audio_writer *writer, const float *samples, size_t frames,
                              tw_error *error);

/* Completes the header, after which the caller commits the outfile. */
tw_status tw_audio_writer_finish(tw_audio_writer *writer, tw_error *error);

/* Accepts NULL. Call it before closing the outfile. */
void tw_audio_writer_close(tw_audio_writer *writer);

#endif
