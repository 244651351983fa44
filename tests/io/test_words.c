#include "support/test.h"

#include "base/random.h"
#include "io/words.h"

#include <stdlib.h>
#include <string.h>

static tw_arena arena;

TEST_LOOP(any_words_come_back_as_they_were_written, seed, 2)
{
    static const char alphabet[] = "ab ,\"\\#:[\n\t\xc3\xa9";
    char separator = seed ? ',' : ' ';
    tw_random random = {(uint64_t)seed};
    for (int round = 0; round < 3000; round++) {
        char words[4][6] = {""};
        const char *items[] = {words[0], words[1], words[2], words[3]}, *comment;
        size_t count = 1 + tw_random_bits(&random) % 4, length;
        for (size_t i = 0; i < count; i++)
            for (size_t j = tw_random_bits(&random) % 6; j-- > 0;)
                words[i][j] = alphabet[tw_random_bits(&random) % (sizeof alphabet - 1)];

        char *line;
        FILE *stream = open_memstream(&line, &length);
        tw_write_words(stream, (tw_words){items, count}, separator);
        fputs("  # said", stream);
        fclose(stream);
        tw_words read;
        assert_ok(tw_split_words(&arena, line, separator, &read, &comment, &test_error));
        bool same = read.count == count && strcmp(comment, "  # said") == 0 && !strchr(line, '\n');
        for (size_t i = 0; same && i < count; i++)
            same = strcmp(read.items[i], items[i]) == 0;
        if (!same)
            ck_abort_msg("%s", line);
        free(line);
    }
}
