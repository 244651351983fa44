#include "io/mesh_count.h"
#include "support/test.h"

#include <stdio.h>

static uint64_t count_repeated(const char *path, const char *text, int times)
{
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < times; i++)
        fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
    uint64_t triangles = 0;
    assert_ok(tw_mesh_count(path, &triangles, &test_error));
    return triangles;
}

/* With lines of an odd length, a word falls across the end of a read in every way. */
TEST(words_are_counted_once_wherever_they_fall)
{
    ck_assert_uint_eq(count_repeated("a.stl", "endfacet\n", 20000), 20000);
    ck_assert_uint_eq(count_repeated("a.fbx", "PolygonVertexIndex: *3000 \n", 20000), 20000000);
}

TEST(a_polygon_is_two_triangles_fewer_than_its_corners)
{
    const char *faces = "v 0 0 0\nf 1 2 3 # a b\nf  1/1 2/2\t3/3 4/4 \r\nf 1 2\nl 1 2 3 4\n";
    ck_assert_uint_eq(count_repeated("a.obj", faces, 7), 21);
}
