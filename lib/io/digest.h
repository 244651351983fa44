/* SHA-256, as `sha256sum` prints it. */
#ifndef TW_IO_DIGEST_H
#define TW_IO_DIGEST_H

#include "base/error.h"

#include <nettle/sha2.h>
#include <stdio.h>

typedef struct tw_digest {
    struct sha256_ctx state;
    uint64_t bytes;
} tw_digest;

typedef struct tw_digest_text {
    char text[2 * SHA256_DIGEST_SIZE + 1];
} tw_digest_text;

tw_digest tw_digest_start(void);
void tw_digest_add(tw_digest *digest, const void *bytes, size_t length);

/* The digest of what has been added so far. More may be added afterwards. */
tw_digest_text tw_digest_read(tw_digest digest);

/* Adds a file's first `max_bytes`, or all that it has. */
tw_status tw_digest_file(tw_digest *digest, const char *path, uint64_t max_bytes, tw_error *error);

#endif
