#include "support/test.h"

#include "render/playback.h"

enum { CHANNELS = 2, FRAMES = 40000, PIECE = 777, START = 20001, PLAYED = 3 * FRAMES };

TEST(reading_ahead_changes_no_sample_of_a_loop)
{
    static float counted[CHANNELS * FRAMES];
    for (size_t i = 0; i < TW_COUNT(counted); i++)
        counted[i] = (float)i;
    tw_error error;
    tw_stream *stream = NULL;
    ck_assert(tw_stream_from_memory("count", counted, FRAMES, CHANNELS, 48000, &stream, &error) ==
              TW_OK);
    ck_assert(tw_read_ahead(&stream, &error) == TW_OK);
    ck_assert(tw_loop(&stream, START, PLAYED, &error) == TW_OK);
    size_t frame = 0, wrong = 0;
    for (size_t got = PIECE; got == PIECE; frame += got) {
        float piece[CHANNELS * PIECE];
        ck_assert(tw_stream_read(stream, piece, PIECE, &got, &error) == TW_OK);
        for (size_t i = 0; i < CHANNELS * got; i++)
            wrong += piece[i] != counted[(CHANNELS * (START + frame) + i) % TW_COUNT(counted)];
    }
    ck_assert_uint_eq(frame, PLAYED);
    ck_assert_uint_eq(wrong, 0);
    tw_stream_close(stream);
}
