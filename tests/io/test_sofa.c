/* One measurement, of a source 2 m to the left of the head and 1 m above it, described in each of
 * the ways that AES69 allows. */
#include "io/sofa.h"
#include "support/test.h"

#include <mysofa.h>
#include <string.h>

static struct MYSOFA_ATTRIBUTE *with(struct MYSOFA_ATTRIBUTE *list, const char *name,
                                     const char *value)
{
    struct MYSOFA_ATTRIBUTE *first = test_alloc(1, sizeof *first);
    *first = (struct MYSOFA_ATTRIBUTE){
        list, memcpy(test_alloc(strlen(name) + 1, 1), name, strlen(name) + 1),
        memcpy(test_alloc(strlen(value) + 1, 1), value, strlen(value) + 1)};
    return first;
}

static struct MYSOFA_ARRAY array(const char *type, const float *values, size_t bytes)
{
    return (struct MYSOFA_ARRAY){memcpy(test_alloc(bytes, 1), values, bytes),
                                 (unsigned)(bytes / sizeof *values),
                                 type ? with(NULL, "Type", type) : NULL};
}

#define ARRAY(type, ...) array(type, (float[]){__VA_ARGS__}, sizeof(float[]){__VA_ARGS__})
#define CARTESIAN(...) ARRAY("cartesian", __VA_ARGS__)
#define SPHERICAL(...) ARRAY("spherical", __VA_ARGS__)

static struct MYSOFA_HRTF plain_file(void)
{
    return (struct MYSOFA_HRTF){
        .I = 1,
        .C = 3,
        .R = 2,
        .E = 1,
        .N = 2,
        .M = 1,
        .ListenerPosition = CARTESIAN(0, 0, 0),
        .ListenerView = CARTESIAN(1, 0, 0),
        .ListenerUp = ARRAY(NULL, 0, 0, 1),
        .ReceiverPosition = CARTESIAN(0, 0.09F, 0, 0, -0.09F, 0),
        .SourcePosition = CARTESIAN(0, 2, 1),
        .EmitterPosition = CARTESIAN(0, 0, 0),
        .DataIR = ARRAY(NULL, 1, 2, 3, 4),
        .DataDelay = ARRAY(NULL, 5, 6),
        .DataSamplingRate = ARRAY(NULL, 48000),
        .attributes =
            with(with(NULL, "SOFAConventions", "SimpleFreeFieldHRIR"), "DataType", "FIR")};
}

static void assert_as_plain(struct MYSOFA_HRTF file)
{
    tw_arena arena = {0};
    tw_sofa sofa;
    assert_ok(tw_sofa_describe(&file, "a.sofa", &arena, &sofa, &test_error));
    for (size_t m = 0; m < file.M; m++)
        assert_near(tw_distance(sofa.positions[m], (tw_vec3){0, 2, 1}), 0, 1e-6);
    for (int n = 0; n < 4; n++)
        assert_near(sofa.responses[n], 1 + n, 0);
    assert_near(sofa.delays_frames[TW_LEFT_EAR], 5, 0);
    assert_near(sofa.delays_frames[TW_RIGHT_EAR], 6, 0);
    tw_arena_free(&arena);
}

static void assert_refused(struct MYSOFA_HRTF file, const char *words)
{
    tw_arena arena = {0};
    tw_sofa sofa;
    assert_bad_input(tw_sofa_describe(&file, "a.sofa", &arena, &sofa, &test_error), words);
    tw_arena_free(&arena);
}

TEST(a_source_is_placed_from_the_listeners_position)
{
    struct MYSOFA_HRTF file = plain_file();
    file.ListenerPosition = CARTESIAN(3, 0, 1.5F);
    file.SourcePosition = CARTESIAN(3, 2, 2.5F);
    assert_as_plain(file);
    file.ListenerPosition = SPHERICAL(270, 0, 2);
    file.SourcePosition = SPHERICAL(0, 90, 1);
    assert_as_plain(file);
}

TEST(the_listener_may_face_any_way_with_a_view_of_any_length)
{
    struct MYSOFA_HRTF file = plain_file();
    file.ListenerView = CARTESIAN(1.4F, 0, 0);
    assert_as_plain(file);
    file.SourcePosition = CARTESIAN(-2, 0, 1);
    file.ListenerView = SPHERICAL(90, 0, 3);
    assert_as_plain(file);
    file.ListenerUp = ARRAY(NULL, 0, 90, 1);
    assert_as_plain(file);

    file = plain_file(); /* lying on the left ear */
    file.ListenerUp = ARRAY(NULL, 0, 1, 0);
    file.SourcePosition = CARTESIAN(0, 1, -2);
    assert_as_plain(file);
}

TEST(the_listener_may_move_and_turn_about_one_source)
{
    struct MYSOFA_HRTF file = plain_file();
    file.M = 2;
    file.DataIR = ARRAY(NULL, 1, 2, 3, 4, 1, 2, 3, 4);
    file.ListenerPosition = CARTESIAN(0, 0, 0, 0, 4, 0);
    file.ListenerView = CARTESIAN(1, 0, 0, -1, 0, 0);
    assert_as_plain(file);
}

TEST(the_ears_may_be_anywhere_and_the_room_of_any_type)
{
    struct MYSOFA_HRTF file = plain_file();
    file.attributes = with(file.attributes, "RoomType", "hemi-anechoic");
    file.ReceiverPosition = CARTESIAN(-0.025F, 0.07F, 0, -0.025F, -0.07F, 0);
    assert_as_plain(file);
    file.ReceiverPosition = SPHERICAL(100, 0, 0.09F, 260, 0, 0.09F);
    assert_as_plain(file);
}

TEST(the_right_ear_may_come_first_except_from_the_api_that_misplaced_it)
{
    struct MYSOFA_HRTF file = plain_file();
    file.ReceiverPosition = CARTESIAN(0, -0.09F, 0, 0, 0.09F, 0);
    file.attributes = with(file.attributes, "APIName", "ARI SOFA API for Matlab/Octave");
    file.attributes = with(file.attributes, "APIVersion", "1.1.0");
    assert_as_plain(file);
    file.attributes = with(file.attributes, "APIVersion", "1.1.1");
    file.DataIR = ARRAY(NULL, 3, 4, 1, 2);
    file.DataDelay = ARRAY(NULL, 6, 5);
    assert_as_plain(file);
}

TEST(a_file_that_cannot_be_used_is_refused_with_its_fault)
{
    struct MYSOFA_HRTF file = plain_file();
    file.ListenerView = CARTESIAN(0, 0, 1);
    assert_refused(file, "measurement 1, ListenerView is zero or along ListenerUp");
    file.EmitterPosition = CARTESIAN(1, 0, 0);
    assert_refused(file, "its emitter is not at its source");
    file.SourcePosition = CARTESIAN(1, 0);
    assert_refused(file, "SourcePosition is of the wrong size");
    file.N = 3;
    assert_refused(file, "Data.IR is of the wrong size");
    file.R = 4;
    assert_refused(file, "two receivers");
    file.attributes = with(file.attributes, "DataType", "TF");
    assert_refused(file, "another convention");
}
