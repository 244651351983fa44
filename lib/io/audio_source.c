#include "io/audio_source.h"

#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HEAD_BYTES = 1 << 18 };

/* Like read(), for a pipe whose head is kept. */
static ssize_t read_pipe(tw_audio_source *source, char *bytes, size_t count)
{
    if (!source->head && !(source->head = malloc(HEAD_BYTES)))
        return -1;
    int64_t at = source->position;
    size_t kept = source->consumed < HEAD_BYTES ? (size_t)source->consumed : HEAD_BYTES;
    if (at < (int64_t)kept) {
        count = tw_min_size(count, kept - (size_t)at);
        memcpy(bytes, source->head + at, count);
        return (ssize_t)count;
    }
    if (at != source->consumed)
        return 0;
    ssize_t got = read(source->descriptor, bytes, count);
    if (got > 0) {
        memcpy(source->head + kept, bytes, tw_min_size((size_t)got, HEAD_BYTES - kept));
        source->consumed += got;
    }
    return got;
}

size_t tw_audio_source_read(tw_audio_source *source, void *bytes, size_t count)
{
    size_t total = 0;
    while (total < count) {
        char *next = (char *)bytes + total;
        ssize_t got = source->is_pipe
                          ? read_pipe(source, next, count - total)
                          : pread(source->descriptor, next, count - total, source->position);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            source->failure = errno;
        if (got <= 0)
            break;
        total += (size_t)got;
        source->position += got;
    }
    return total;
}

bool tw_audio_source_skip(tw_audio_source *source, int64_t count)
{
    if (!source->is_pipe) {
        source->position += count;
        return source->position <= source->size;
    }
    char unwanted[4096];
    for (size_t got = 1; count > 0 && got > 0; count -= (int64_t)got)
        got = tw_audio_source_read(source, unwanted, tw_min_size((size_t)count, sizeof unwanted));
    return count == 0;
}

/* tee() copies from one pipe to another, and leaves the first as it was. */
bool tw_audio_pipe_peek(const tw_audio_source *source, unsigned char start[TW_MAGIC_BYTES])
{
    ssize_t got = recv(source->descriptor, start, TW_MAGIC_BYTES, MSG_PEEK | MSG_WAITALL);
    int copy[2];
    if (got < 0 && errno == ENOTSOCK && pipe2(copy, O_CLOEXEC) == 0) {
        if (TEMP_FAILURE_RETRY(tee(source->descriptor, copy[1], TW_MAGIC_BYTES, 0)) > 0)
            got = read(copy[0], start, TW_MAGIC_BYTES);
        close(copy[0]);
        close(copy[1]);
    }
    return got == TW_MAGIC_BYTES;
}

/* ---- libsndfile's virtual I/O ---- */

static sf_count_t virtual_length(void *user)
{
    const tw_audio_source *source = user;
    return source->size - source->origin;
}

static sf_count_t virtual_tell(void *user)
{
    const tw_audio_source *source = user;
    return source->position - source->origin;
}

static sf_count_t virtual_seek(sf_count_t offset, int whence, void *user)
{
    tw_audio_source *source = user;
    if (whence == SEEK_END && source->fakes_end) {
        source->position = source->origin;
        return source->fake_end;
    }
    int64_t from = whence == SEEK_SET   ? source->origin
                   : whence == SEEK_CUR ? source->position
                                        : source->size;
    if (offset < source->origin - from)
        return -1;
    source->position = offset < TW_ENDLESS_BYTES - from ? from + offset : TW_ENDLESS_BYTES;
    return virtual_tell(source);
}

static sf_count_t virtual_read(void *bytes, sf_count_t count, void *user)
{
    tw_audio_source *source = user;
    sf_count_t got = (sf_count_t)tw_audio_source_read(source, bytes, (size_t)count);
    if (got < count && count > source->longest_unmet)
        source->longest_unmet = count;
    return got;
}

SNDFILE *tw_audio_source_open(tw_audio_source *source, int64_t origin, SF_INFO *info)
{
    SF_VIRTUAL_IO calls = {virtual_length, virtual_seek, virtual_read, NULL, virtual_tell};
    source->position = source->origin = origin;
    return sf_open_virtual(&calls, SFM_READ, info, source);
}

void tw_audio_source_close(tw_audio_source *source)
{
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source->head);
}
