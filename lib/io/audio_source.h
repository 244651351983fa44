/* The bytes of an audio file or pipe, for where libsndfile cannot be left alone with the
 * descriptor: to look at them ourselves, or to show it only a part (its virtual I/O). */
#ifndef TW_IO_AUDIO_SOURCE_H
#define TW_IO_AUDIO_SOURCE_H

#include <sndfile.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Longer than any audio, and far from overflowing. */
#define TW_ENDLESS_BYTES (INT64_C(1) << 60)

/* A pipe's offsets count only the bytes that were read through this. */
typedef struct tw_audio_source {
    int descriptor;
    bool is_pipe;
    int64_t size;     /* TW_ENDLESS_BYTES for a pipe */
    int64_t origin;   /* what libsndfile takes for the start */
    int64_t position; /* of the next read */
    int failure;      /* the errno of a read that failed, or 0 */

    bool fakes_end; /* a seek to the end leads to the start, and answers with `fake_end` */
    int64_t fake_end;
    int64_t longest_unmet; /* of libsndfile's reads that ran into the end, in bytes */

    int64_t consumed; /* of a pipe */
    char *head;       /* its first bytes, so that they can be read again */
} tw_audio_source;

/* Falls short at the end, on failure, and where a pipe would have to seek. */
size_t tw_audio_source_read(tw_audio_source *source, void *bytes, size_t count);

/* Returns false if the bytes run out. */
bool tw_audio_source_skip(tw_audio_source *source, int64_t count);

/* Looks at a pipe's first bytes without taking them. False if it has not so many yet. */
enum { TW_MAGIC_BYTES = 4 };
bool tw_audio_pipe_peek(const tw_audio_source *source, unsigned char start[TW_MAGIC_BYTES]);

/* Has libsndfile open the bytes from `origin` on. */
SNDFILE *tw_audio_source_open(tw_audio_source *source, int64_t origin, SF_INFO *info);

void tw_audio_source_close(tw_audio_source *source);

#endif
