/* Stands in for libFuzzer under any compiler: runs a target once on each file that is named. */
#include "base/file.h"
#include "fuzz/harness.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    FUZZ_EXPECT(argc > 1);
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        char *bytes;
        size_t length;
        tw_error error;
        FUZZ_EXPECT(tw_read_file(argv[i], NULL, &bytes, &length, &error) == TW_OK);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, length);
        free(bytes);
    }
    printf("%s: %d seeds passed\n", tw_filename_name(argv[0]), argc - 1);
    return 0;
}
