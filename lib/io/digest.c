#include "io/digest.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>

tw_digest tw_digest_start(void)
{
    tw_digest digest = {.bytes = 0};
    sha256_init(&digest.state);
    return digest;
}

void tw_digest_add(tw_digest *digest, const void *bytes, size_t length)
{
    sha256_update(&digest->state, length, bytes);
    digest->bytes += length;
}

tw_digest_text tw_digest_read(tw_digest digest)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    tw_digest_text hex;
    sha256_digest(&digest.state, sizeof bytes, bytes);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", bytes[i]);
    return hex;
}

tw_status tw_digest_file(tw_digest *digest, const char *path, uint64_t max_bytes, tw_error *error)
{
    FILE *file;
    TW_TRY(tw_open_input(path, NULL, &file, error));
    char block[1 << 16];
    for (size_t got;
         (got = fread(block, 1, max_bytes < sizeof block ? max_bytes : sizeof block, file)) > 0;
         max_bytes -= got)
        tw_digest_add(digest, block, got);
    int number = ferror(file) ? errno : 0;
    fclose(file);
    return number ? tw_fail(error, "%s: cannot read it: %s", path, strerror(number)) : TW_OK;
}
